// Command nokeys fails if a file that git tracks holds a private key.
//
// Run it anywhere in a checkout: go run ./tools/nokeys. It prints file:line for
// each key, never the key. It exits 1 if it found any, and 2 if it could not
// check every file. It reads the working tree, not the history.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/airlock/airlock/internal/secret"
)

const (
	exitClean = iota
	exitFound
	exitIncomplete
)

func main() {
	os.Exit(run(context.Background(), ".", os.Stdout, os.Stderr))
}

func run(ctx context.Context, dir string, stdout, stderr io.Writer) int {
	places, err := findKeys(ctx, dir)
	for _, place := range places {
		fmt.Fprintf(stdout, "%s: private key\n", place)
	}
	switch {
	case err != nil:
		fmt.Fprintf(stderr, "nokeys: %v\n", err)
		return exitIncomplete
	case len(places) > 0:
		fmt.Fprintln(stderr, "hint: generate test keys at run time, and revoke any key that was pushed")
		return exitFound
	}
	return exitClean
}

// findKeys returns file:line for each key in the checkout that holds dir.
func findKeys(ctx context.Context, dir string) ([]string, error) {
	top, err := git(ctx, dir, "rev-parse", "--show-toplevel")
	if err != nil {
		return nil, err
	}
	top = strings.TrimSuffix(top, "\n")
	names, err := git(ctx, top, "ls-files", "-z")
	if err != nil {
		return nil, err
	}
	var places []string
	var unread error
	for name := range strings.FieldsFuncSeq(names, func(r rune) bool { return r == 0 }) {
		text, err := readRegular(filepath.Join(top, name))
		unread = errors.Join(unread, err)
		for _, m := range secret.Find(text) {
			if m.Kind == secret.KindPrivateKey {
				places = append(places, fmt.Sprintf("%s:%d", name, 1+strings.Count(text[:m.Start], "\n")))
			}
		}
	}
	return places, unread
}

// readRegular gives no text for a link, a submodule or a deleted file: none has
// content that the next commit would hold.
func readRegular(path string) (string, error) {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
		return "", nil
	}
	data, err := os.ReadFile(path)
	return string(data), err
}

func git(ctx context.Context, dir string, args ...string) (string, error) {
	var complaint strings.Builder
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Stderr = dir, &complaint
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, strings.TrimSpace(complaint.String()))
	}
	return string(out), nil
}
