package doctor

import (
	"context"
	"os"
	"strings"

	"github.com/airlock/airlock/internal/agent/install"
	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/flow"
)

// claudeSettings asks Claude Code itself, since one value that breaks its schema makes it skip the whole file.
func (a agentExamination) claudeSettings(ctx context.Context) {
	report, err := runClaudeDoctor(ctx)
	if err != nil {
		a.add("hooks", Warn, "cannot tell whether Claude Code accepts your settings: "+err.Error(), "run `claude doctor`, and mend any invalid settings")
		return
	}
	for _, installation := range a.report.Installations {
		if keys := fatalKeys(report, installation.Path); installation.Scope == install.User && len(keys) > 0 {
			a.add("hooks", Fail, "Claude Code skips all of "+a.Short(installation.Path)+", airlock's hooks included, because of "+strings.Join(keys, ", "),
				"correct that as `claude doctor` says")
		}
	}
}

// runClaudeDoctor runs it offline, and in an empty folder so that nothing of a stranger's project is started.
func runClaudeDoctor(ctx context.Context) (string, error) {
	folder, err := os.MkdirTemp("", "airlock-doctor-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	cmd := command(ctx, "claude", "doctor")
	cmd.Dir, cmd.Env = folder, append(os.Environ(), "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1")
	output, err := cmd.Output()
	if len(output) > 0 && ctx.Err() == nil { // its status may only say that it found something
		return string(output), nil
	}
	return "", err
}

// fatalKeys reads lines of the form "- FILE › KEY: FAULT". A fault that Claude Code says it worked around does no harm.
func fatalKeys(report, path string) (keys []string) {
	for line := range strings.Lines(report) {
		file, rest, isFault := strings.Cut(strings.TrimPrefix(line, "- "), " › ")
		key, fault, _ := strings.Cut(rest, ": ")
		isMended := strings.Contains(fault, "skipped") || strings.Contains(fault, "removed") || strings.Contains(fault, "ignored")
		if !isFault || isMended || config.Resolve(file) != config.Resolve(path) {
			continue
		}
		if !flow.IsPlainName(key) {
			key = "a key with an odd name"
		}
		keys = append(keys, key)
	}
	return keys
}
