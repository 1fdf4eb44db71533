package claude

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/airlock/airlock/internal/agent/jsonstrings"
	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/flow"
)

const alphanumerics = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

func kindOf(tool string) flow.ToolKind {
	switch tool {
	case "Bash", "Monitor":
		return flow.Shell
	case "PowerShell":
		return flow.PowerShell
	case "WebSearch":
		return flow.WebSearch
	case "CronCreate", "RemoteTrigger":
		return flow.Schedule
	case "Read":
		return flow.ReadFile
	case "Grep", "Glob":
		return flow.Search
	case "Write":
		return flow.ReplaceFile
	case "Edit", "MultiEdit", "NotebookEdit":
		return flow.EditFile
	case "WebFetch":
		return flow.Fetch
	case "Agent", "Task", "TodoWrite", "TaskCreate", "TaskUpdate", "AskUserQuestion", "ExitPlanMode", "SendMessage", "Skill", "ToolSearch":
		return flow.Inert
	}
	return flow.Unknown
}

func (p *Payload) call(paths config.Paths, folder string) flow.Call {
	in := p.input
	call := flow.Call{ID: p.callID, Replaced: in.Field("old_string"), Tool: p.tool, Kind: kindOf(p.tool), Server: p.server, Command: in.Field("command")}
	if name, isMCP := strings.CutPrefix(p.tool, "mcp__"); isMCP && call.Server == "" {
		call.Server = name[:max(strings.LastIndex(name, "__"), 0)]
	} else if p.tool == "ReadMcpResourceTool" {
		call.Server = in.Field("server")
	}
	if path := cmp.Or(in.Field("file_path"), in.Field("notebook_path"), in.Field("path")); path != "" || call.Kind == flow.Search {
		call.Path = paths.Expand(path, folder)
	}
	if call.Kind == flow.Fetch || call.Kind == flow.Unknown {
		call.URLs = slices.DeleteFunc([]string{in.Field("url"), in.Field("uri"), p.output.Field("url")}, func(url string) bool { return url == "" })
	}
	if offset, limit := in.Field("offset"), in.Field("limit"); offset != "" || limit != "" {
		line, _ := strconv.Atoi(offset)
		call.FirstLine = max(line, 1)
	}
	for _, s := range slices.Concat(in.Strings, in.Numbers) {
		// A marker in the text to find only makes the edit fail.
		if !s.IsKey && s.Key != "old_string" && (s.Key != "description" || call.Kind != flow.Shell) {
			call.Arguments = append(call.Arguments, flow.Argument{Name: s.Key, Value: s.Text})
		}
	}
	return call
}

// shownTexts returns every string of the result, known shape or not, except
// its labels and what the model wrote itself or gets as a picture.
func (p *Payload) shownTexts() []string {
	texts := make([]string, 0, len(p.output.Strings))
	p.shown = make([]int, 0, len(p.output.Strings))
	kind := kindOf(p.tool)
	for i, s := range p.output.Strings {
		if s.Text != "" && !p.isLabel(s) && !isPicture(s) && !p.isEcho(kind, s) {
			texts, p.shown = append(texts, s.Text), append(p.shown, i)
		}
	}
	return texts
}

// isLabel reports whether a string is part of the result's shape. If a rule
// changed one, Claude Code would refuse the shape and show the original.
func (p *Payload) isLabel(s jsonstrings.String) bool {
	// An MCP server chooses its own keys, and a long one can spell an order.
	const longestFromServer = 16
	return (s.IsKey || s.Key == "type" || s.Key == "mode" || s.Key == "status") &&
		(len(s.Text) <= longestFromServer || !strings.HasPrefix(p.tool, "mcp__")) && strings.Trim(s.Text, alphanumerics+"_") == ""
}

// isEcho reports whether a string only repeats the call. After a change to a
// file the model gets one line of status, and the rest draws the user's diff.
func (p *Payload) isEcho(kind flow.ToolKind, s jsonstrings.String) bool {
	switch {
	case kind == flow.ReplaceFile || kind == flow.EditFile:
		return slices.Contains([]string{"content", "originalFile", "oldString", "newString", "lines", "patch", "new_source", "original_file", "updated_file"}, s.Key)
	case kind == flow.Shell:
		return s.Key == "lines"
	case (kind == flow.Inert || kind == flow.WebSearch) && s.Depth == 1 && !s.IsKey:
		return s.Text == p.input.Field(s.Key)
	}
	return false
}

// isPicture recognises the data of an image or PDF, which a change would only break.
func isPicture(s jsonstrings.String) bool {
	return (s.Key == "base64" || s.Key == "data") &&
		slices.ContainsFunc([]string{"iVBORw0KGgo", "/9j/", "R0lGOD", "UklGR", "JVBERi0"}, func(magic string) bool { return strings.HasPrefix(s.Text, magic) }) &&
		strings.TrimLeft(s.Text, alphanumerics+"+/=") == ""
}
