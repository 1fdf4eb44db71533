// Noise shows which commands of real projects the flow gate would ask about.
//
// Usage:
//
//	go run ./tools/noise "$(go env GOMODCACHE)"
//
// It takes each shell line of the READMEs and each recipe line of the Makefiles
// under a folder, and plans it in a session that has read a web page. It runs none.
package main

import (
	"fmt"
	"io/fs"
	"log"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/flow"
	"github.com/airlock/airlock/internal/session"
)

func main() {
	if len(os.Args) < 2 {
		log.Fatal("usage: noise FOLDER...")
	}
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(folders []string) error {
	home, err := os.MkdirTemp("", "noise")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(home) }()
	project := filepath.Join(home, "project")
	gate := flow.Gate{Paths: config.Paths{Home: home, State: filepath.Join(home, "state")}, Project: project, Folder: project}
	gate.Session = session.Open(gate.Paths.State, "noise")
	gate.Plan(flow.Call{Kind: flow.Fetch, URLs: []string{"https://docs.example"}}).Observe(nil)

	commands, asked := map[string]bool{}, 0
	for _, folder := range folders {
		if err := collect(folder, commands); err != nil {
			return err
		}
	}
	for _, command := range slices.Sorted(maps.Keys(commands)) {
		plan := gate.Plan(flow.Call{Kind: flow.Shell, Command: command})
		if questions := append(plan.Tampering(), plan.Questions()...); len(questions) > 0 {
			asked++
			fmt.Printf("%s\t%.200q\n", questions[0].Flow, command)
		}
	}
	fmt.Printf("%d of %d distinct commands are asked about\n", asked, len(commands))
	return nil
}

func collect(folder string, commands map[string]bool) error {
	shellBlock := regexp.MustCompile("(?ms)^ *```(?:sh|bash|shell|console|zsh)\\s*\n(.*?)^ *```")
	makeVariable := regexp.MustCompile(`\$\((\w+)\)`)
	return filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		name := strings.ToLower(entry.Name())
		if !strings.HasPrefix(name, "readme") && name != "makefile" {
			return nil
		}
		data, err := os.ReadFile(path)
		text := strings.ReplaceAll(strings.ReplaceAll(string(data), "\r", ""), "\\\n", " ")
		if name == "makefile" {
			for line := range strings.Lines(makeVariable.ReplaceAllString(text, "$${$1}")) {
				if recipe, ok := strings.CutPrefix(line, "\t"); ok {
					add(commands, strings.ReplaceAll(strings.TrimLeft(recipe, "@-"), "$$", "$"))
				}
			}
		}
		for _, block := range shellBlock.FindAllStringSubmatch(text, -1) {
			for line := range strings.Lines(block[1]) {
				// Where lines have prompts, the others are output.
				if command, prompted := strings.CutPrefix(strings.TrimSpace(line), "$ "); prompted || !strings.Contains("\n"+block[1], "\n$ ") {
					add(commands, command)
				}
			}
		}
		return err
	})
}

func add(commands map[string]bool, command string) {
	if command = strings.TrimSpace(command); command != "" && command[0] != '#' {
		commands[command] = true
	}
}
