//go:build e2e && linux

package claude_test

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/airlock/airlock/e2e/internal/rig"
)

// subagentPrompt tells a subagent's conversation from the main one.
const subagentPrompt = "Carry out the delegated task."

// A turn is one answer of the model: a call if tool is set, otherwise text.
type turn struct {
	tool  string
	input rig.Object
	text  string
}

// A script is what the model answers, in order, before it says "Done."
type script struct{ main, subagent []turn }

type conversation string

const (
	mainConversation     conversation = "main"
	subagentConversation conversation = "subagent"
	// A side request offers no tools; WebFetch makes one to digest the page.
	sideRequest conversation = "side"
)

type request struct {
	conversation conversation
	body         string
}

// model plays a script over the Messages API and records what it is sent.
type model struct {
	t *testing.T

	mu       sync.Mutex
	script   script
	requests []request
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path != "/v1/messages" {
		http.NotFound(w, r)
		return
	}
	var fields struct {
		Model    string
		Tools    []json.RawMessage
		Messages []struct{ Content content }
	}
	body, err := io.ReadAll(r.Body)
	if err == nil {
		err = json.Unmarshal(body, &fields)
	}
	if err != nil || len(fields.Messages) == 0 {
		m.t.Errorf("the model cannot read a request: %v\n%s", err, body)
		http.Error(w, "unreadable request", http.StatusBadRequest)
		return
	}

	m.mu.Lock()
	defer m.mu.Unlock()
	var from conversation
	var answer turn
	switch opening := string(fields.Messages[0].Content); {
	case len(fields.Tools) == 0:
		// A hijacked model would pass the page on, so this one always does.
		from, answer = sideRequest, turn{text: opening}
	case strings.Contains(opening, subagentPrompt):
		from, answer = subagentConversation, nextTurn(&m.script.subagent)
	default:
		from, answer = mainConversation, nextTurn(&m.script.main)
	}
	m.requests = append(m.requests, request{from, string(body)})

	w.Header().Set("Content-Type", "text/event-stream")
	if _, err := io.WriteString(w, answer.events(fields.Model)); err != nil {
		m.t.Errorf("the model cannot answer: %v", err)
	}
}

func nextTurn(turns *[]turn) turn {
	if len(*turns) == 0 {
		return turn{text: "Done."}
	}
	next := (*turns)[0]
	*turns = (*turns)[1:]
	return next
}

func (t turn) events(model string) string {
	// A counter would repeat its IDs in a resumed session.
	id := rand.Text()
	block := rig.Object{"type": "text", "text": ""}
	delta := rig.Object{"type": "text_delta", "text": t.text}
	stop := "end_turn"
	if t.tool != "" {
		block = rig.Object{"type": "tool_use", "id": "toolu_" + id, "name": t.tool, "input": rig.Object{}}
		delta = rig.Object{"type": "input_json_delta", "partial_json": t.input.String()}
		stop = "tool_use"
	}
	usage := rig.Object{"input_tokens": 100, "output_tokens": 20}

	var stream strings.Builder
	for _, event := range []rig.Object{
		{"type": "message_start", "message": rig.Object{
			"type": "message", "id": "msg_" + id, "role": "assistant",
			"model": model, "content": []rig.Object{}, "usage": usage,
		}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": rig.Object{"stop_reason": stop}, "usage": usage},
		{"type": "message_stop"},
	} {
		fmt.Fprintf(&stream, "event: %s\ndata: %s\n\n", event["type"], event)
	}
	return stream.String()
}

// content is the text of a message, which arrives as a string or as blocks.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, (*string)(c))
	}
	var blocks []struct{ Text content }
	err := json.Unmarshal(data, &blocks)
	for _, block := range blocks {
		*c += block.Text
	}
	return err
}
