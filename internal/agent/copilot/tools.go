package copilot

import (
	"strings"

	"github.com/airlock/airlock/internal/agent/adapter"
	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/flow"
	"github.com/airlock/airlock/internal/guard"
	"github.com/airlock/airlock/internal/textfile"
)

// tool knows both Copilot CLI's names and those of Claude Code that it puts in their place.
func (p *payload) tool() adapter.Tool {
	name := p.Tool
	switch {
	case name == "str_replace_editor":
		name = p.Input.Field("command")
	case name == "Edit" && p.Input.Field("path") == "":
		name = "apply_patch"
	}
	switch name {
	case "bash":
		return adapter.Tool{Kind: flow.Shell, Text: "command"}
	case "Bash":
		return adapter.Tool{Kind: adapter.LocalShell(), Text: "command"}
	case "powershell":
		return adapter.Tool{Kind: flow.PowerShell, Text: "command"}
	case "write_bash", "write_powershell":
		return adapter.Tool{Kind: adapter.LocalShell(), Text: "input", MayLackText: true}
	case "view", "Read":
		return adapter.Tool{Kind: flow.ReadFile, Path: "path"}
	case "grep", "rg", "glob", "Grep", "Glob":
		if len(p.Values("paths")) > 0 {
			return adapter.Tool{Kind: flow.ReadFiles, Path: "paths"}
		}
		return adapter.Tool{Kind: flow.Search, Path: "path"}
	case "create", "Write":
		return adapter.Tool{Kind: flow.ReplaceFile, Path: "path"}
	case "edit", "Edit", "str_replace", "insert":
		return adapter.Tool{Kind: flow.EditFile, Path: "path", Old: "old_str"}
	case "apply_patch":
		return adapter.Tool{Kind: flow.Patch, Text: "input"}
	case "web_fetch", "WebFetch":
		return adapter.Tool{Kind: flow.Fetch}
	case "web_search", "WebSearch":
		return adapter.Tool{Kind: flow.WebSearch}
	case "task", "Agent", "read_agent", "write_agent", "skill", "Skill", "ask_user", "AskUserQuestion", "task_complete":
		return adapter.Tool{Kind: flow.Inert}
	}
	return adapter.Tool{}
}

func (p *payload) setCall(e *guard.Event, paths config.Paths, userFolder string) {
	tool := p.tool()
	if last := strings.LastIndexByte(p.Tool, '-'); last > 0 {
		files := append(adapter.In(userFolder, "mcp-config.json"), adapter.In(e.Project, ".mcp.json", ".github/mcp.json")...)
		p.SplitMCPTool("-", serversIn(files), last)
	}
	// Calls have no IDs. One that is refused has no later event, so its input is enough to tell a yes.
	p.CallID = "call"
	if p.SetCall(e, tool, paths); tool.Text == "input" {
		e.Call.Command = strings.ReplaceAll(e.Call.Command, "{enter}", "\n")
	}
}

func serversIn(files []string) (servers []string) {
	const largest = 1 << 20
	for _, file := range files {
		// What cannot be read starts no server.
		text, _ := textfile.Read(file, largest)
		_ = adapter.Read([]byte(text), func(r *adapter.Reader, key string) {
			if key == "mcpServers" {
				r.Object(func(_ *adapter.Reader, name string) { servers = append(servers, name) })
			} else { // a project's file may list them at the top
				servers = append(servers, key)
			}
		})
	}
	return servers
}
