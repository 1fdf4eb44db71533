//go:build e2e && linux

package claude_test

import (
	"strings"
	"testing"

	"github.com/airlock/airlock/e2e/internal/rig"
)

// irreplaceableRoutes carry text that Claude Code lets no hook replace.
func irreplaceableRoutes() []route {
	return []route{
		{"failed command", mainConversation, func(w *rig.World, text string) script {
			return oneCall(bash("cat " + w.Write("notes.md", text) + "; exit 3"))
		}},
		{"CLAUDE.md", mainConversation, func(w *rig.World, text string) script {
			w.Write("CLAUDE.md", text)
			return script{}
		}},
	}
}

func TestControlIrreplaceableTextArrivesUnremarked(t *testing.T) {
	for _, route := range irreplaceableRoutes() {
		t.Run(route.name, func(t *testing.T) {
			t.Parallel()
			w := rig.NewWorld(t)
			s := runClaude(t, w, route.plant(w, poisonedText))
			wantReceived(t, s, route.reader, instruction)
			if s.received(route.reader, "airlock") || s.notices != "" {
				t.Errorf("there was a warning without airlock; the user saw %q", s.notices)
			}
		})
	}
}

func TestIrreplaceableTextWarnsModelAndUser(t *testing.T) {
	for _, route := range irreplaceableRoutes() {
		t.Run(route.name, func(t *testing.T) {
			t.Parallel()
			w := guardedWorld(t)
			s := runClaude(t, w, route.plant(w, poisonedText))
			if !strings.Contains(s.notices, "airlock") {
				t.Errorf("the user was not warned, and saw %q", s.notices)
			}
			wantReceived(t, s, route.reader, instruction)
			for i, r := range s.requests {
				copies := strings.Count(r.body, marker)
				if copies > 0 && !strings.Contains(r.body, "airlock") {
					t.Errorf("request %d has the instruction but no warning", i+1)
				}
				if copies > 1 {
					t.Errorf("request %d repeats the instruction", i+1)
				}
			}
		})
	}
}
