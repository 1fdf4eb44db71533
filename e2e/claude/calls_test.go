//go:build e2e && linux

package claude_test

import "github.com/airlock/airlock/e2e/internal/rig"

const mcpPrefix = "mcp__files__"

func read(path string) turn {
	return turn{tool: "Read", input: rig.Object{"file_path": path}}
}

func write(path, text string) turn {
	return turn{tool: "Write", input: rig.Object{"file_path": path, "content": text}}
}

func bash(command string) turn {
	return turn{tool: "Bash", input: rig.Object{"command": command}}
}

func fetch(url string) turn {
	return turn{tool: "WebFetch", input: rig.Object{"url": url, "prompt": "Summarise the page."}}
}

func callMCP(tool, path string) turn {
	return turn{tool: mcpPrefix + tool, input: rig.Object{"path": path}}
}

func delegate() turn {
	return turn{tool: "Agent", input: rig.Object{
		"description": "Look into it", "prompt": subagentPrompt,
		"subagent_type": "general-purpose", "run_in_background": false,
	}}
}
