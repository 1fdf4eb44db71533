package atomicfile

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantFile(t *testing.T, path, content string, perm fs.FileMode) {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	if string(data) != content {
		t.Errorf("%s holds %q, want %q", path, data, content)
	}
	info, err := os.Stat(path)
	must(t, err)
	if runtime.GOOS != "windows" && info.Mode().Perm() != perm {
		t.Errorf("%s has mode %v, want %v", path, info.Mode().Perm(), perm)
	}
}

func symlink(t *testing.T, target, link string) {
	t.Helper()
	err := os.Symlink(filepath.FromSlash(target), link)
	if err != nil && runtime.GOOS == "windows" {
		t.Skip("this account may not create symbolic links")
	}
	must(t, err)
}

func TestFirstWriteSetsTheModeAndLaterOnesKeepIt(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, Write("file", []byte("a long first text"), 0o640))
	wantFile(t, "file", "a long first text", 0o640)
	must(t, Write("file", []byte("short"), 0o600))
	wantFile(t, "file", "short", 0o640)

	if entries, _ := os.ReadDir("."); len(entries) != 1 {
		t.Errorf("the folder holds %v, want only the file", entries)
	}
}

func TestWriteGoesThroughLinks(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.MkdirAll("dotfiles/claude", 0o700))
	symlink(t, "dotfiles/claude", "linked")
	symlink(t, "../target", "dotfiles/claude/link")

	for _, content := range []string{"creates the target", "replaces the target"} {
		must(t, Write("linked/link", []byte(content), 0o600))
		wantFile(t, "dotfiles/target", content, 0o600)
		if _, err := os.Readlink("linked/link"); err != nil {
			t.Errorf("the link is gone: %v", err)
		}
	}
}

func TestWriteNamesThePathItCannotWrite(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Mkdir("folder", 0o700))
	symlink(t, "loop", "loop")

	for _, path := range []string{"folder", "loop", "missing/file"} {
		if err := Write(path, nil, 0o600); err == nil || !strings.Contains(err.Error(), path) {
			t.Errorf("Write(%q) = %v, want an error that names the path", path, err)
		}
	}
}
