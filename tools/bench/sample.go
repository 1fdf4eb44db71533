//go:build unix

package main

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"
)

// A sample is honest text that comes with Go and with this module's dependencies.
type sample struct {
	kinds  []kind
	goroot string
}

type kind struct {
	name  string
	files []string
}

func loadSample() (sample, error) {
	goroot, err := output(exec.Command("go", "env", "GOROOT"))
	if err != nil {
		return sample{}, err
	}
	modules, err := output(exec.Command("go", "list", "-f", "{{.Module.Dir}}",
		"golang.org/x/text/unicode/norm", "golang.org/x/net/html", "github.com/spf13/cobra", "github.com/yuin/goldmark/v2/parser", "github.com/pelletier/go-toml/v2", "mvdan.cc/sh/v3/syntax"))
	if err != nil {
		return sample{}, err
	}
	folders := strings.Split(modules, "\n")
	s := sample{goroot: goroot}
	for _, source := range []struct {
		name, suffix string
		roots        []string
	}{
		{"Go code", ".go", []string{filepath.Join(goroot, "src/net/http"), filepath.Join(goroot, "src/go/types")}},
		{"Markdown", ".md", append(folders[2:], filepath.Join(goroot, "src"))},
		{"HTML", ".html", []string{filepath.Join(goroot, "doc"), folders[1]}},
		{"French, Japanese, Chinese, Korean", "utf-8.txt", folders[:1]},
	} {
		files := readFiles(source.roots, source.suffix)
		if files == nil {
			return s, fmt.Errorf("no %s under %v", source.name, source.roots)
		}
		s.kinds = append(s.kinds, kind{source.name, files})
	}
	return s, nil
}

func readFiles(roots []string, suffix string) (files []string) {
	const enough = 1_500_000
	for _, root := range roots {
		_ = filepath.WalkDir(root, func(path string, _ fs.DirEntry, _ error) error {
			if strings.HasSuffix(path, suffix) && total(files) < enough {
				if data, err := os.ReadFile(path); err == nil && utf8.Valid(data) {
					files = append(files, string(data))
				}
			}
			return nil
		})
	}
	return files
}

func total(files []string) (bytes int) {
	for _, file := range files {
		bytes += len(file)
	}
	return bytes
}

func (s sample) mixed() (files []string) {
	for _, k := range s.kinds {
		files = slices.Concat(files, k.files)
	}
	return files
}

// text returns about n bytes with each kind in its share of the whole sample.
func (s sample) text(n int) string {
	var text strings.Builder
	all := total(s.mixed())
	for _, k := range s.kinds {
		joined := strings.Join(k.files, "\n")
		share := n * total(k.files) / all
		text.WriteString(strings.ToValidUTF8(strings.Repeat(joined, share/len(joined)+1)[:share], "") + "\n")
	}
	return text.String()
}
