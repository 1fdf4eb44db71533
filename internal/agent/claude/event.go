// Package claude translates between Claude Code's hooks and package guard.
//
// Start with [Decode]. It decides nothing: a [Payload] gives the guard an
// event, and turns the guard's decision into the answer Claude Code expects.
package claude

import (
	"bytes"
	"cmp"
	"errors"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/airlock/airlock/internal/agent/jsonstrings"
	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/flow"
	"github.com/airlock/airlock/internal/guard"
)

// Claude Code's names for the events that airlock handles.
const (
	sessionStart       = "SessionStart"
	userPromptSubmit   = "UserPromptSubmit"
	instructionsLoaded = "InstructionsLoaded"
	preToolUse         = "PreToolUse"
	postToolUse        = "PostToolUse"
	postToolUseFailure = "PostToolUseFailure"
)

// ErrMalformed is returned for input that is not a hook event. It repeats none of it.
var ErrMalformed = errors.New("the event is not the JSON that Claude Code sends")

// Payload is one hook event as Claude Code sent it.
type Payload struct {
	name, session, agent, folder string
	tool, server, callID         string
	prompt, file                 string
	input                        jsonstrings.Value
	// output is a tool's result, or its error.
	output jsonstrings.Value
	// shown are the indexes in output.Strings of what can reach the model.
	shown []int
	// foreign is set for another agent that runs Claude Code's hooks and takes no replacement.
	foreign bool
}

// Decode reads an event, which is taken to be of the expected kind if it does
// not say. After an error the payload holds what came before the fault, which
// is enough for [Payload.Refuse].
func Decode(data []byte, expected string) (*Payload, error) {
	p := &Payload{name: expected}
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	decoder := jsonstrings.NewDecoder(data)
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return p, ErrMalformed
	}
	for decoder.PeekKind() == '"' {
		key, err := decoder.ReadToken()
		if err == nil {
			err = p.decodeField(decoder, data, key.String())
		}
		if err != nil {
			return p, ErrMalformed
		}
	}
	_, err := decoder.ReadToken()
	if err != nil || p.name == "" || p.name == postToolUse && p.output.Raw == nil || p.name == preToolUse && p.tool == "" {
		return p, ErrMalformed
	}
	return p, nil
}

func (p *Payload) decodeField(decoder *jsontext.Decoder, data []byte, key string) (err error) {
	var text *string
	switch key {
	case "hook_event_name":
		text = &p.name
	case "session_id":
		text = &p.session
	case "agent_id":
		text = &p.agent
	case "cwd":
		text = &p.folder
	case "tool_name":
		text = &p.tool
	case "tool_use_id":
		text = &p.callID
	case "prompt":
		text = &p.prompt
	case "file_path":
		text = &p.file
	case "tool_input":
		p.input, err = jsonstrings.Read(decoder, data)
		return err
	case "tool_response", "tool_result", "error":
		if p.output.Raw == nil || key == "tool_response" {
			p.foreign = key == "tool_result"
			p.output, err = jsonstrings.Read(decoder, data)
			return err
		}
	case "mcp_server":
		server, err := jsonstrings.Read(decoder, data)
		p.server = server.Field("name")
		return err
	}
	if text == nil || decoder.PeekKind() != '"' {
		return decoder.SkipValue()
	}
	token, err := decoder.ReadToken()
	if err == nil {
		*text = cmp.Or(token.String(), *text)
	}
	return err
}

// Event returns the payload in the guard's terms, or false if the guard has no use for it.
// The project is the folder that Claude Code was started in, if that is known.
func (p *Payload) Event(paths config.Paths, project string) (*guard.Event, bool) {
	folder := p.folder
	if folder == "" {
		folder = project
	}
	if project == "" || !config.Within(folder, project) {
		project = folder
	}
	e := &guard.Event{Session: p.session, Agent: p.agent, Folder: folder, Project: config.ProjectRoot(project)}
	files := instructionFiles{paths: paths, project: project}
	switch p.name {
	case sessionStart:
		e.Moment = guard.SessionStart
	case instructionsLoaded:
		e.Moment, e.Instructions = guard.Loaded, []string{paths.Expand(p.file, folder)}
	case userPromptSubmit:
		e.Moment, e.Instructions = guard.Prompt, files.atStart()
		// A finished background task arrives as a prompt. The user's own words are not screened.
		if strings.HasPrefix(strings.TrimSpace(p.prompt), "<task-notification>") {
			e.Texts = []string{p.prompt}
		} else {
			e.Request = p.prompt
			e.Instructions = append(e.Instructions, files.namedIn(p.prompt, folder)...)
		}
	case preToolUse:
		e.Moment, e.Call = guard.BeforeTool, p.call(paths, folder)
	case postToolUse, postToolUseFailure:
		e.Moment, e.Call = guard.AfterTool, p.call(paths, folder)
		e.Texts, e.Replaceable = p.shownTexts(), p.name == postToolUse && !p.foreign
		if e.Call.Kind == flow.ReadFile {
			e.Instructions = files.above(e.Call.Path)
		} else if p.tool == "Skill" {
			e.Instructions = files.ofSkill(p.input.Field("skill"))
		}
	default:
		return e, false
	}
	return e, true
}
