//go:build unix

package tui

import (
	"os"
	"path/filepath"
	"testing"
)

func TestTheEditorGetsTheTextAndLeavesNoFile(t *testing.T) {
	temporary := filepath.Join(t.TempDir(), "é $(x) y")
	if err := os.Mkdir(temporary, 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("TMPDIR", temporary)
	t.Setenv("EDITOR", "false")
	for visual, want := range map[string]string{`printf ' two\r\nthree\n' >>`: "one two\nthree", " ": ""} {
		t.Setenv("VISUAL", visual)
		command, finish, err := editing(t.Context(), "one")
		if err != nil {
			t.Fatal(err)
		}
		if got, err := finish(command.Run()); got != want || (err != nil) != (want == "") {
			t.Errorf("VISUAL=%q: got %q and %v, want %q", visual, got, err, want)
		}
		if left, err := os.ReadDir(temporary); err != nil || len(left) > 0 {
			t.Errorf("left behind: %v, %v", left, err)
		}
	}
}
