package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/syntax"
)

// checkCalls fails for each call of airlock in a script that the command line would refuse, and counts the calls.
func checkCalls(t *testing.T, where, script string) (calls int) {
	t.Helper()
	file, err := syntax.NewParser().Parse(strings.NewReader(script), where)
	if err != nil {
		t.Error(err)
		return 0
	}
	for node := range syntax.Preorder(file) {
		call, ok := node.(*syntax.CallExpr)
		if !ok || len(call.Args) == 0 || call.Args[0].Lit() != "airlock" {
			continue
		}
		var args []string
		for _, arg := range call.Args[1:] {
			args = append(args, strings.Trim(script[arg.Pos().Offset():arg.End().Offset()], `"'`))
		}
		cmd, rest, err := newRoot().Find(args)
		if err == nil && !cmd.DisableFlagParsing {
			cmd.InitDefaultHelpFlag()
			if err = cmd.ParseFlags(rest); err == nil {
				err = cmd.ValidateArgs(cmd.Flags().Args())
			}
		}
		if calls++; err != nil {
			t.Errorf("%s: airlock %s: %v", where, strings.Join(args, " "), err)
		}
	}
	return calls
}

func TestEveryCommandHasAGroupAndExamplesThatWork(t *testing.T) {
	var check func(*cobra.Command)
	check = func(cmd *cobra.Command) {
		checkCalls(t, cmd.CommandPath(), cmd.Example)
		isExempt := cmd.Hidden || slices.Contains([]string{"completion", "version"}, cmd.Name())
		if cmd.Parent() == cmd.Root() && !isExempt && (cmd.Example == "" || cmd.GroupID == "") {
			t.Errorf("%s has no example, or is in no group", cmd.CommandPath())
		}
		for _, each := range cmd.Commands() {
			check(each)
		}
	}
	check(newRoot())
}

func TestTheDocsCallCommandsAsTheyAre(t *testing.T) {
	pages, err := filepath.Glob("../../docs/*.md")
	if err != nil {
		t.Fatal(err)
	}
	calls := 0
	for _, page := range append(pages, "../../README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, block := range regexp.MustCompile("(?s)```sh\r?\n(.*?)```").FindAllSubmatch(text, -1) {
			calls += checkCalls(t, page, string(block[1]))
		}
	}
	if calls == 0 {
		t.Error("found no call to check")
	}
}
