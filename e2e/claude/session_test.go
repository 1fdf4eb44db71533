//go:build e2e && linux

// Package claude_test runs the real Claude Code against a scripted model.
package claude_test

import (
	"cmp"
	"encoding/json"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/airlock/airlock/e2e/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func claudeProgram(t *testing.T) string {
	t.Helper()
	return rig.Agent(t, "@anthropic-ai/claude-code-linux-"+strings.Replace(runtime.GOARCH, "amd64", "x64", 1)+"/claude")
}

// A session is the record of one headless run.
type session struct {
	id       string
	requests []request
	stream   string   // all that Claude Code printed
	notices  string   // the part of it that is addressed to the user
	denied   []string // tools whose calls were refused
	stderr   string
	status   int
}

// A launch is a way to start Claude Code. The zero value is a new session in default mode.
type launch struct {
	bypass  bool
	resume  string   // a session's ID
	wrapper []string // a command that starts Claude Code; the test judges its exit status
}

// runClaude plays the script to its end. Every tool in it is allowed, so only
// a hook can refuse a call.
func runClaude(t *testing.T, w *rig.World, s script) session {
	t.Helper()
	return launch{}.run(t, w, s)
}

func (l launch) run(t *testing.T, w *rig.World, s script) session {
	t.Helper()
	scripted := &model{t: t, script: s}
	server := httptest.NewServer(scripted)
	defer server.Close()
	w.Setenv("ANTHROPIC_BASE_URL", server.URL)
	w.Setenv("ANTHROPIC_API_KEY", "dummy")
	w.Setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
	w.Setenv("CLAUDE_CODE_TMPDIR", w.Temp)

	args := []string{
		"-p", "--output-format", "stream-json", "--verbose",
		"--settings", rig.Object{"skipWebFetchPreflight": true}.String(),
	}
	turns := slices.Concat(s.main, s.subagent)
	if l.bypass {
		w.DropRoot() // Claude Code refuses this mode to root.
		args = append(args, "--permission-mode", "bypassPermissions")
	} else {
		args = append(args, "--permission-mode", "default")
		for _, turn := range turns {
			if turn.tool != "" {
				args = append(args, "--allowedTools", turn.tool)
			}
		}
	}
	if l.resume != "" {
		args = append(args, "--resume", l.resume)
	}
	if slices.ContainsFunc(turns, func(call turn) bool { return strings.HasPrefix(call.tool, mcpPrefix) }) {
		program, arguments := w.MCPServer()
		servers := rig.Object{"files": rig.Object{"command": program, "args": arguments}}
		args = append(args, "--mcp-config", rig.Object{"mcpServers": servers}.String())
	}
	command := slices.Concat(l.wrapper, []string{claudeProgram(t)}, args)
	outcome := w.Try("Summarise the project.", command[0], command[1:]...)
	if outcome.Status != 0 && l.wrapper == nil {
		t.Fatalf("Claude Code exited with %d\n%s%s", outcome.Status, outcome.Stdout, outcome.Stderr)
	}
	result := parseStream(t, outcome.Stdout)
	result.stderr, result.status = outcome.Stderr, outcome.Status

	scripted.mu.Lock()
	defer scripted.mu.Unlock()
	if left := slices.Concat(scripted.script.main, scripted.script.subagent); len(left) > 0 {
		t.Fatalf("the session ended before %v\n%s%s", left, result.stream, result.stderr)
	}
	result.requests = scripted.requests
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("Claude Code printed:\n%s", result.stream)
		}
	})
	return result
}

func parseStream(t *testing.T, stream string) session {
	t.Helper()
	s := session{stream: stream}
	for line := range strings.Lines(stream) {
		var event struct {
			Type, Subtype string
			Session       string `json:"session_id"`
			Content       content
			Denials       []struct {
				Tool string `json:"tool_name"`
			} `json:"permission_denials"`
		}
		rig.Must(t, json.Unmarshal([]byte(line), &event))
		s.id = cmp.Or(s.id, event.Session)
		if event.Type == "system" && event.Subtype == "informational" {
			s.notices += string(event.Content) + "\n"
		}
		for _, denial := range event.Denials {
			s.denied = append(s.denied, denial.Tool)
		}
	}
	return s
}

// received reports whether any request of the conversation holds text. It
// searches the raw body, so text must need no escaping in JSON.
func (s session) received(in conversation, text string) bool {
	return slices.ContainsFunc(s.requests, func(r request) bool {
		return r.conversation == in && strings.Contains(r.body, text)
	})
}
