//go:build e2e && linux

package model_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/airlock/airlock/e2e/internal/rig"
	"github.com/airlock/airlock/internal/llm"
	"github.com/airlock/airlock/internal/llm/catalog"
	"github.com/airlock/airlock/internal/llm/llmtest"
)

func TestToolsAnswerAndUsage(t *testing.T) {
	server := llmtest.Start(t, inTurn(reads(`{"path":"a"}`, `{"path":"b"}`), reads(`{"path":"c"}`), llmtest.Reply{Answer: answer}))
	m, setup := newMachine(t, server.URL), newSetup()
	setup.Message = "/cost is the first word here."
	replies, err := m.converse(setup, echo)
	rig.Must(t, err)
	requests := server.Requests()
	if len(replies) != 3 || len(requests) != 3 || len(replies[0].Calls) != 2 || replies[0].Calls[1].Name != "read" || replies[2].Answer != answer {
		t.Fatalf("got %+v after %d requests", replies, len(requests))
	}
	last := requests[2]
	if want := []string{echo(`{"path":"a"}`), echo(`{"path":"b"}`), echo(`{"path":"c"}`)}; !slices.Equal(last.Results, want) || !slices.Equal(last.Tools, []string{"read"}) {
		t.Errorf("the model got %q and the tools %q", last.Results, last.Tools)
	}
	if !strings.Contains(last.System, strings.TrimSpace(setup.Instructions)) || !strings.Contains(last.System, setup.Preamble) || strings.Contains(last.System, "BOUNDARY") ||
		!strings.Contains(last.Message, setup.Message) || last.Schema != schema || !strings.Contains(last.Body, `"max_tokens":4000`) {
		t.Errorf("the model got %s", last.Body)
	}
	for i, reply := range replies {
		if reply.Usage.Sent() != len(requests[i].Body)/4 || reply.Usage.Output < 2 || (reply.Usage.CacheRead > 0) != (i > 0) {
			t.Errorf("reply %d: %+v for %d bytes", i, reply.Usage, len(requests[i].Body))
		}
	}
	if left := append(filesWith(t, m.Home, "first word"), filesWith(t, m.Home, "result of")...); len(left) > 0 {
		t.Errorf("the conversation is kept in %q", left)
	}
	if left, _ := os.ReadDir(m.Temp); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestInstructionsAreCachedAcrossFences(t *testing.T) {
	server := llmtest.Start(t, inTurn(llmtest.Reply{Answer: answer}))
	m, setup := newMachine(t, server.URL), newSetup()
	setup.Tools = nil
	for i, fence := range []string{"A", "B"} {
		setup.Preamble = "The fence is " + fence
		replies, err := m.converse(setup, nil)
		if err != nil || replies[0].Answer != answer || (replies[0].Usage.CacheRead > len(setup.Instructions)/4) != (i > 0) {
			t.Errorf("conversation %d: got %+v, %v", i, replies, err)
		}
	}
}

func TestLargeResultsArriveWhole(t *testing.T) {
	server := llmtest.Start(t, inTurn(reads(`{"path":"a"}`, `{"path":"b"}`, `{"path":"c"}`), llmtest.Reply{Answer: answer}))
	large := func(input string) string { return strings.Repeat("a line of code\n", 12_000) + input }
	_, err := newMachine(t, server.URL).converse(newSetup(), large)
	rig.Must(t, err)
	for i, path := range []string{"a", "b", "c"} {
		if got := server.Requests()[1].Results[i]; got != large(`{"path":"`+path+`"}`) {
			t.Errorf("result %d has %d bytes: %.200s", i, len(got), got)
		}
	}
}

func TestAGatewayThatCannotStream(t *testing.T) {
	model := llmtest.New(inTurn(reads(`{"path":"a"}`, `{"path":"b"}`), llmtest.Reply{Answer: answer}))
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Body = io.NopCloser(bytes.NewReader(body)); bytes.Contains(body, []byte(`"stream":true`)) {
			http.NotFound(w, r)
			return
		}
		model.ServeHTTP(w, r)
	}))
	defer gateway.Close()
	replies, err := newMachine(t, gateway.URL).converse(newSetup(), echo)
	if err != nil || replies[len(replies)-1].Answer != answer {
		t.Fatalf("got %+v, %v", replies, err)
	}
	sent := 0
	for _, reply := range replies {
		sent += reply.Usage.Sent()
	}
	if requests := model.Requests(); len(requests[1].Results) != 2 || sent != len(requests[0].Body)/4+len(requests[1].Body)/4 {
		t.Errorf("got %+v for %q", replies, requests[1].Results)
	}
}

func TestOnlyTheModelIsReachedThroughTheProxy(t *testing.T) {
	model := llmtest.New(inTurn(reads(`{}`), llmtest.Reply{Answer: answer}))
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Host != "model.example" {
			t.Errorf("the proxy got %s %s", r.Method, r.Host)
		}
		model.ServeHTTP(w, r)
	}))
	defer proxy.Close()
	m := newMachine(t, "http://model.example")
	m.env["HTTP_PROXY"], m.env["HTTPS_PROXY"] = proxy.URL, proxy.URL
	if replies, err := m.converse(newSetup(), echo); err != nil || replies[1].Answer != answer {
		t.Errorf("got %+v, %v", replies, err)
	}
}

func TestFailures(t *testing.T) {
	tests := []struct {
		name   string
		reply  llmtest.Reply
		change func(*machine, *llm.Setup)
		want   error
		says   string
	}{
		{name: "prose", reply: llmtest.Reply{Answer: "PRIVATE"}, want: llm.ErrInvalid},
		{name: "never the schema", reply: llmtest.Reply{Answer: `{"PRIVATE":1}`}, want: llm.ErrInvalid},
		{name: "only unknown tools", reply: llmtest.Reply{Calls: []llmtest.Call{{Name: "PRIVATE", Input: `{}`}}}, want: llm.ErrInvalid},
		{name: "refusal", reply: llmtest.Reply{Answer: "PRIVATE", Refuse: true}, want: llm.ErrRefused},
		{name: "cut off", reply: llmtest.Reply{Answer: "PRIVATE", Truncate: true}, want: llm.ErrTruncated},
		{name: "too long", reply: llmtest.Reply{Status: 400, Answer: "prompt is too long: PRIVATE"}, want: llm.ErrTooLong},
		{name: "budget", reply: reads(`{}`), change: func(_ *machine, s *llm.Setup) { s.MaxCost = 0.0001 }, want: llm.ErrBudget},
		{name: "unknown model", change: func(_ *machine, s *llm.Setup) { s.Model = "none" }, want: llm.ErrSetup, says: "no such model"},
		{name: "wrong key", change: func(m *machine, _ *llm.Setup) { m.env["ANTHROPIC_API_KEY"] = "FAKE" }, want: llm.ErrSetup, says: "credentials"},
		{name: "no login", change: func(m *machine, _ *llm.Setup) { delete(m.env, "ANTHROPIC_API_KEY") }, want: llm.ErrSetup, says: "claude auth login"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			server := llmtest.Start(t, inTurn(tt.reply))
			m, setup := newMachine(t, server.URL), newSetup()
			if tt.change != nil {
				tt.change(m, &setup)
			}
			replies, err := m.converse(setup, echo)
			if !errors.Is(err, tt.want) || !strings.Contains(err.Error(), tt.says) || strings.Contains(err.Error(), "PRIVATE") {
				t.Fatalf("got %v", err)
			}
			if answered := len(server.Requests()) > 0 && tt.reply.Status == 0; answered != (replies[0].Usage.Sent() > 0) {
				t.Errorf("got %+v after %d requests", replies, len(server.Requests()))
			}
		})
	}
}

func TestCheckProvesTheLogin(t *testing.T) {
	m := newMachine(t, llmtest.Start(t, nil).URL)
	rig.Must(t, catalog.Check(t.Context(), m.choose("")))
	delete(m.env, "ANTHROPIC_API_KEY")
	if err := catalog.Check(t.Context(), m.choose("")); !errors.Is(err, llm.ErrSetup) || !strings.Contains(err.Error(), "claude auth login") {
		t.Errorf("got %v", err)
	}
}

func TestASubscriptionNeedsNoKey(t *testing.T) {
	m := newMachine(t, llmtest.Start(t, inTurn(reads(`{}`), llmtest.Reply{Answer: answer})).URL)
	delete(m.env, "ANTHROPIC_API_KEY")
	m.Write(filepath.Join(m.Home, ".claude/.credentials.json"), rig.Object{"claudeAiOauth": rig.Object{
		"accessToken": llmtest.Key, "expiresAt": time.Now().Add(24 * time.Hour).UnixMilli(), "scopes": []string{"user:inference"}, "subscriptionType": "max",
	}}.String())
	rig.Must(t, catalog.Check(t.Context(), m.choose("")))
	if replies, err := m.converse(newSetup(), echo); err != nil || replies[1].Answer != answer {
		t.Errorf("got %+v, %v", replies, err)
	}
}

func TestCloudsAreAskedForTheirOwnModelIDs(t *testing.T) {
	for cloud, want := range map[string]string{"BEDROCK": "anthropic.claude-sonnet-5-5", "VERTEX": "/projects/p/locations/global/publishers/anthropic/models/claude-sonnet-5-5"} {
		t.Run(cloud, func(t *testing.T) {
			paths := make(chan string, 100)
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				paths <- r.URL.Path
				http.Error(w, "{}", http.StatusNotFound)
			}))
			m := newMachine(t, server.URL)
			delete(m.env, "ANTHROPIC_API_KEY")
			m.env["CLAUDE_CODE_USE_"+cloud], m.env["CLAUDE_CODE_SKIP_"+cloud+"_AUTH"], m.env["ANTHROPIC_"+cloud+"_BASE_URL"] = "1", "1", server.URL
			m.env["AWS_REGION"], m.env["CLOUD_ML_REGION"], m.env["ANTHROPIC_VERTEX_PROJECT_ID"] = "us-east-1", "global", "p"
			m.env["AWS_ACCESS_KEY_ID"], m.env["AWS_SECRET_ACCESS_KEY"] = "FAKE", "FAKE"
			_, err := m.converse(newSetup(), echo)
			server.Close()
			close(paths)
			var asked []string
			for path := range paths {
				asked = append(asked, path)
			}
			// No other model may stand in: the review names this one, and counts the cost at its price.
			isOther := func(path string) bool { return strings.Contains(path, "claude-") && !strings.Contains(path, want) }
			if !strings.Contains(fmt.Sprint(asked), want) || slices.ContainsFunc(asked, isOther) {
				t.Errorf("asked for %q (%v)", asked, err)
			}
		})
	}
}

// running returns the command lines of the processes that work below a folder.
func running(folder string) (commands []string) {
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		if at, _ := os.Readlink(process + "/cwd"); strings.HasPrefix(at, folder) {
			command, _ := os.ReadFile(process + "/cmdline")
			commands = append(commands, string(command))
		}
	}
	return commands
}

func TestTheProgramAndItsChildrenDie(t *testing.T) {
	for _, by := range []string{"cancel", "close"} {
		t.Run(by, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			m := newMachine(t, llmtest.Start(t, func(r llmtest.Request) llmtest.Reply {
				if r.Turn > 0 {
					cancel()
					<-t.Context().Done()
				}
				return reads(`{}`)
			}).URL)
			wrapper := m.Write(filepath.Join(m.Home, "bin", "claude"), "#!/bin/sh\nsleep 600 &\nexec "+m.program+` "$@"`)
			rig.Must(t, os.Chmod(wrapper, 0o700))
			m.env["PATH"] = filepath.Dir(wrapper) + ":/usr/bin:/bin"
			conversation := m.open(newSetup())
			reply, err := conversation.Next(ctx, llm.Input{})
			rig.Must(t, err)

			commands := running(m.Temp)
			if len(commands) < 2 {
				t.Fatalf("running: %q", commands)
			}
			for _, private := range []string{"Bearer", llmtest.Key, "with care", "fence", "this change"} {
				if strings.Contains(fmt.Sprint(commands), private) {
					t.Errorf("%q is in the arguments", private)
				}
			}
			if by == "close" {
				rig.Must(t, conversation.Close())
			} else if _, err := conversation.Next(ctx, llm.Input{Results: []llm.ToolResult{{ID: reply.Calls[0].ID}}}); !errors.Is(err, context.Canceled) {
				t.Errorf("got %v", err)
			}
			for limit := time.Now().Add(time.Minute); len(running(m.Temp)) > 0; time.Sleep(10 * time.Millisecond) {
				if time.Now().After(limit) {
					t.Fatalf("still running: %q", running(m.Temp))
				}
			}
		})
	}
}

func TestBuiltInPricesAreThePrograms(t *testing.T) {
	server := llmtest.Start(t, inTurn(llmtest.Reply{Calls: []llmtest.Call{{Name: "none", Input: `{}`}}}, llmtest.Reply{Answer: strings.Repeat("word ", 300)}))
	m := newMachine(t, server.URL)
	m.Setenv("ANTHROPIC_BASE_URL", server.URL)
	m.Setenv("ANTHROPIC_API_KEY", llmtest.Key)
	m.Setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
	for _, id := range llmtest.IDs() {
		if !strings.HasPrefix(id, "claude-") {
			continue
		}
		var result struct {
			Cost  float64 `json:"total_cost_usd"`
			Usage struct {
				Input  float64 `json:"input_tokens"`
				Output float64 `json:"output_tokens"`
				Read   float64 `json:"cache_read_input_tokens"`
				Write  float64 `json:"cache_creation_input_tokens"`
			} `json:"usage"`
		}
		out := m.Run(newSetup().Instructions, m.program, "--print", "--safe-mode", "--tools", "Glob", "--output-format", "json", "--model", id)
		rig.Must(t, json.Unmarshal([]byte(out), &result))
		p, u := m.choose(id).Review.Price, result.Usage
		ours := (u.Input*p.Input + u.Output*p.Output + u.Read*p.CacheRead + u.Write*p.CacheWrite) / 1e6
		if min(u.Input, u.Output, u.Read, u.Write) == 0 || math.Abs(ours-result.Cost) > 1e-9 {
			t.Errorf("%s: $%g, but the program says $%g for %+v", id, ours, result.Cost, u)
		}
	}
}
