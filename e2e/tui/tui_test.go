//go:build e2e && linux

// Package tui drives `airlock tui` in a pseudo-terminal.
package tui

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/airlock/airlock/e2e/internal/rig"
	"github.com/airlock/airlock/internal/forge/forgetest"
	"github.com/airlock/airlock/internal/review/reviewtest"
	"github.com/airlock/airlock/internal/workbench/workbenchtest"
)

func TestMain(m *testing.M) { rig.Main(m) }

const enter, escape, tab, ctrlS, ctrlU, wheelDown = "\r", "\x1b", "\t", "\x13", "\x15", "\x1b[<65;10;10M"

func environment(t *testing.T, bench *workbenchtest.Bench) []string {
	t.Helper()
	home := t.TempDir()
	folder := filepath.Join(home, ".config", "airlock")
	rig.Must(t, os.MkdirAll(folder, 0o700))
	rig.Must(t, os.Rename(bench.Options.Paths.Config, filepath.Join(folder, "config.toml")))
	env := []string{"HOME=" + home, "PATH=/usr/bin:/bin", "TERM=xterm-256color"}
	for name, value := range bench.Env {
		env = append(env, name+"="+value)
	}
	return env
}

func TestFromPickingToApproving(t *testing.T) {
	const retitle = "\x1b]0;planted\a"
	bench := workbenchtest.Start(t, workbenchtest.Setup{Proposal: forgetest.Proposal{
		Title: "Apply discounts " + retitle, Description: "日本語 " + retitle,
		Base: map[string]string{"cart.go": workbenchtest.CartBefore},
		Head: map[string]string{"cart.go": workbenchtest.CartAfter, "notes.txt": retitle + "\n"},
	}})
	bench.Plays(reviewtest.Script{Review: reviewtest.Finds(workbenchtest.EmptyCart(), workbenchtest.LostGuard(), reviewtest.Claim{
		Path: "cart.go", Line: 13, Quote: "\treturn Total(items) / len(items)", Title: "The mean is rounded down", Severity: "minor",
	})})
	env := environment(t, bench)

	term := start(t, env, "tui")
	term.types("", "Logged in as "+forgetest.Bot)
	term.types(enter, bench.Forge.Repo)
	term.types("/widgets"+enter, "/ widgets", "1 of 1")
	term.types(enter, "Apply discounts ⟨U+001B⟩")
	term.types(enter, "[1 Overview]", "日本語")
	term.types("2", "items[0].Discount")
	term.types("]", "⟨U+001B⟩]0;planted", "file 2 of 2")
	term.types("r", "[x] bug")
	term.types(enter, "3 of 3 undecided")
	term.types("3e"+ctrlU+"An empty cart panics"+ctrlS, "2 of 3 undecided")
	term.types("ax", "all decided")
	term.types("CThanks, but", "Thanks, but")
	term.types(escape, "? help")
	term.types("1", "Unfinished comment")
	rig.Must(t, term.cmd.Process.Kill())
	if term.wait() == nil || strings.Contains(term.output.String(), retitle) {
		t.Fatalf("it was not killed, or the planted sequence reached the terminal: %q", term.output.String())
	}

	term = start(t, append(env, "NO_COLOR=1"), "tui", bench.ID)
	term.types("", "all decided", "Thanks, but")
	term.types(wheelDown+"e see below."+ctrlS, "Your comment")
	term.types("3", "✓ major    An empty cart panics", "✓ minor", "✗ minor")
	term.types("p", "Only you see a draft")
	term.types(tab, "Everyone who can see", "An empty cart panics")
	if writes := bench.Forge.Comments(bench.Ref); len(writes) > 0 {
		t.Fatalf("posted too early: %+v", writes)
	}
	term.types("y", "published")
	posted := bench.Forge.Comments(bench.Ref)
	for text, line := range map[string]int{"An empty cart panics": 9, "Thanks, but see below.": 0} {
		if !slices.ContainsFunc(posted, func(p forgetest.Posted) bool { return strings.Contains(p.Body, text) && p.Line == line && !p.Draft }) {
			t.Errorf("%q is not on line %d: %+v", text, line, posted)
		}
	}
	term.types("A", "Only this commit is approved")
	term.types("y", "✓ approved")
	if approvals := bench.Forge.Approvals(); len(approvals) != 1 {
		t.Errorf("approvals: %v", approvals)
	}
	term.types("q")
	rig.Must(t, term.wait())
	if term.emulator.IsAltScreen() || strings.Contains(term.output.String(), "38;5;") {
		t.Errorf("the terminal was not restored, or NO_COLOR was ignored: %q", term.output.String())
	}
}

func TestWithoutATerminal(t *testing.T) {
	got := rig.NewWorld(t).Try("", rig.Program(t, "airlock"), "tui")
	if got.Status != 2 || got.Stdout != "" || !strings.Contains(got.Stderr, "needs a terminal") {
		t.Errorf("got %+v", got)
	}
}
