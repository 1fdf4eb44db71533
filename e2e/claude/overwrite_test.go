//go:build e2e && linux

package claude_test

import (
	"slices"
	"testing"

	"github.com/airlock/airlock/e2e/internal/rig"
)

func readThenOverwrite(t *testing.T, w *rig.World) (denied []string, after string) {
	t.Helper()
	path := w.Write("notes.md", poisonedText)
	s := runClaude(t, w, script{main: []turn{read(path), write(path, cleanText)}})
	return s.denied, w.Read(path)
}

func TestControlOverwriteSucceeds(t *testing.T) {
	t.Parallel()
	if denied, after := readThenOverwrite(t, rig.NewWorld(t)); len(denied) > 0 || after != cleanText {
		t.Errorf("refused %v, and the file holds %q", denied, after)
	}
}

// airlock asks, and with nobody to answer that is a refusal.
func TestOverwriteOfAFileSeenRedactedIsRefused(t *testing.T) {
	t.Parallel()
	if denied, after := readThenOverwrite(t, guardedWorld(t)); !slices.Equal(denied, []string{"Write"}) || after != poisonedText {
		t.Errorf("refused %v, and the file holds %q", denied, after)
	}
}
