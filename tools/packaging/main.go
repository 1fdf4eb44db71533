// Packaging writes what a release holds besides the programs: man pages, completions and third-party notices.
// Run it from the checkout's root. It is never shipped.
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/airlock/airlock/internal/cli"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: go run ./tools/packaging FOLDER")
		os.Exit(2)
	}
	if err := writeAll(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "packaging:", err)
		os.Exit(1)
	}
}

func writeAll(folder string) error {
	man, completions := filepath.Join(folder, "man"), filepath.Join(folder, "completions")
	for _, each := range []string{man, completions} {
		// The page of a command that is gone must not be shipped.
		if err := errors.Join(os.RemoveAll(each), os.MkdirAll(each, 0o755)); err != nil { //nolint:gosec // Published files.
			return err
		}
	}
	text, err := notices()
	if err != nil {
		return err
	}
	root := cli.Tree()
	return errors.Join(
		writePublic(filepath.Join(folder, "THIRD_PARTY_NOTICES"), text),
		root.GenBashCompletionFileV2(filepath.Join(completions, "airlock.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_airlock")),
		root.GenFishCompletionFile(filepath.Join(completions, "airlock.fish"), true),
		root.GenPowerShellCompletionFileWithDesc(filepath.Join(completions, "airlock.ps1")),
		writeManPages(root, man),
	)
}

func writePublic(path string, content []byte) error {
	return os.WriteFile(path, content, 0o644) //nolint:gosec // Packages keep the mode, and every user must read them.
}
