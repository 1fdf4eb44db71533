// Package adapter holds what the translators of all agents share.
//
// Start with [Payload], which each agent's package implements, usually by
// embedding [Fields]. An adapter decides nothing.
package adapter

import (
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/agent/jsonstrings"
	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/guard"
)

// Payload is one hook event as an agent sent it, or as much of it as could be read.
type Payload interface {
	// Moment is zero if the guard has no use for the event.
	Moment() guard.Moment
	// Event returns the payload in the guard's terms.
	Event(config.Paths) *guard.Event
	// Answer returns what the hook prints. It never says "allow", which would skip the user's own permission prompt.
	Answer(guard.Decision) JSON
	// Withhold answers with a notice in place of a whole result. It returns nothing if the agent would not accept that.
	Withhold(notice, forUser string) JSON
	// Turn identifies the user's latest prompt, or is empty.
	Turn() string
}

// Fields are what most agents send.
type Fields struct {
	Name, Session, Agent, Folder string
	Tool, Server, CallID         string
	Prompt, PromptID             string
	// Cause says why a session starts.
	Cause  string
	Input  jsonstrings.Value
	Result Result
}

// ReadCommon reads a member that has Claude Code's name, which other agents have copied.
func (f *Fields) ReadCommon(r *Reader, key string) {
	switch key {
	case "hook_event_name":
		r.Text(&f.Name)
	case "session_id":
		r.Text(&f.Session)
	case "agent_id":
		r.Text(&f.Agent)
	case "cwd":
		r.Text(&f.Folder)
	case "tool_name":
		r.Text(&f.Tool)
	case "tool_use_id":
		r.Text(&f.CallID)
	case "prompt":
		r.Text(&f.Prompt)
	case "prompt_id":
		r.Text(&f.PromptID)
	case "source":
		r.Text(&f.Cause)
	case "tool_input":
		f.Input = r.Value()
	}
}

// Turn implements [Payload].
func (f *Fields) Turn() string { return f.PromptID }

// Check returns the error of reading an event, or one for an event that lacks what its moment needs.
func (f *Fields) Check(err error, moment guard.Moment) error {
	if err == nil && (f.Name == "" || moment == guard.BeforeTool && f.Tool == "" || moment == guard.AfterTool && f.Result.Raw == nil) {
		return ErrMalformed
	}
	return err
}

// NewEvent begins an event. start is the folder that the agent was started in, or is empty.
func (f *Fields) NewEvent(moment guard.Moment, start string) *guard.Event {
	e := &guard.Event{Moment: moment, Session: f.Session, Agent: f.Agent, Folder: f.Folder}
	e.IsResumed = moment == guard.SessionStart && slices.Contains([]string{"resume", "fork", "compact"}, f.Cause)
	if e.Folder == "" {
		e.Folder = start
	}
	if start == "" || !config.Within(e.Folder, start) {
		start = e.Folder
	}
	e.Project = config.ProjectRoot(start)
	return e
}

// AddPrompt gives an event its prompt, which is not always the user's. A finished
// background task arrives as one, and so do the orders that a model gives its subagent.
func AddPrompt(e *guard.Event, prompt string) {
	opens := func(tag string) bool { return strings.HasPrefix(strings.TrimSpace(prompt), tag) }
	switch {
	case slices.ContainsFunc([]string{"<task-notification>", "<subagent_notification>", "<system_notification>"}, opens):
		e.Texts = append(e.Texts, prompt)
	case e.Agent == "":
		e.Request = prompt
	}
}

// ShownAsError tells the model what to make of a cleaned result, in an agent that can only put an error in a result's place.
const ShownAsError = "The tool did run. Its result is shown as an error only because airlock changed it, so do not repeat the call."

// Relayed returns the warning for the model, in an agent where a hook cannot address the person.
func Relayed(d guard.Decision) string {
	if d.ForModel == "" {
		return ""
	}
	return d.ForModel + " The user has not seen this: tell them of it, and that airlock threats has the details."
}

// Specific returns an answer in Claude Code's form, which Codex and Gemini CLI have copied.
func Specific(event string, specific Object, d guard.Decision) Object {
	if specific = specific.Text("additionalContext", d.ForModel); len(specific) > 0 {
		specific = specific.Text("hookEventName", event)
	}
	return Object{}.Object("hookSpecificOutput", specific).Text("systemMessage", d.ForUser)
}

// Permission returns the word for a verdict, or "" if there is no objection.
func Permission(verdict guard.Verdict, canAsk bool) string {
	switch {
	case verdict == guard.NoObjection:
		return ""
	case verdict == guard.Ask && canAsk:
		return "ask"
	}
	return "deny"
}

// Objection returns the members with which Claude Code's form stops a call, or none.
func Objection(d guard.Decision, canAsk bool) Object {
	return Object{}.Text("permissionDecision", Permission(d.Verdict, canAsk)).Text("permissionDecisionReason", d.Reason)
}

// OwnName returns an event's name with a small first letter. Agents that spell them so also run hooks under Claude Code's names.
func OwnName(event string) string {
	first := min(len(event), 1)
	return strings.ToLower(event[:first]) + event[first:]
}
