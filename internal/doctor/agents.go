package doctor

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/agent/install"
)

// An agentExamination is the part of an examination that concerns one agent.
type agentExamination struct {
	*examination
	agent  install.Agent
	report install.Report
}

// agents fails an agent that was never guarded only if no other is: a person may have left it out on purpose.
func (e *examination) agents(ctx context.Context) {
	var guarded, unguarded []agentExamination
	for _, agent := range install.Agents() {
		a := agentExamination{e, agent, agent.Inspect(install.Place{Home: e.Policy.Paths.Home, Project: e.Policy.Project})}
		if len(a.report.Installations) > 0 || a.report.Damaged {
			guarded = append(guarded, a)
		} else if agent.IsPresent(e.Policy.Paths.Home) {
			unguarded = append(unguarded, a)
		}
	}
	for _, a := range guarded {
		a.examine(ctx)
	}
	for _, a := range unguarded {
		if len(guarded) == 0 {
			a.examine(ctx)
		} else {
			e.add("hooks", Warn, a.agent.Title+" is on this machine, and is not guarded", a.installCommand(install.User))
		}
	}
	if len(guarded)+len(unguarded) == 0 {
		e.add("hooks", Fail, "airlock is in no agent's settings, and no agent was found", "airlock install "+strings.Join(install.Names(), "|"))
	}
}

func (a agentExamination) examine(ctx context.Context) {
	for _, problem := range a.report.Obstacles(a.Short) {
		detail, fix, _ := strings.Cut(problem.Error(), "\nhint: ")
		a.add("hooks", Fail, detail, fix)
	}
	if len(a.report.Problems)+len(a.report.Installations) == 0 {
		a.add("hooks", Fail, "airlock is not in "+a.agent.Title+"'s settings", a.installCommand(install.User))
	}
	for _, installation := range a.report.Installations {
		file, reinstall := a.Short(installation.Path), a.installCommand(installation.Scope)
		if gaps := slices.Concat(installation.Missing, installation.Narrowed); len(gaps) > 0 {
			a.add("hooks", Fail, fmt.Sprintf("%s does not send airlock every %v event", file, gaps), reinstall)
		}
		if installation.Altered {
			a.add("hooks", Fail, file+" was edited, or written by another version of airlock", reinstall)
		}
		a.probe(ctx, installation, reinstall)
	}
	if len(a.report.Installations) > 0 {
		a.conditions(ctx)
	}
	a.version(ctx)
}

func (a agentExamination) installCommand(scope install.Scope) string {
	switch scope {
	case install.Plugin:
		return "claude plugin update airlock"
	case install.Project, install.ProjectLocal:
		return "airlock install " + a.agent.Name + " --project"
	}
	return "airlock install " + a.agent.Name
}

// conditions checks what else must hold for an agent to run the hooks in its settings.
func (a agentExamination) conditions(ctx context.Context) {
	switch a.agent.Name {
	case "claude":
		if a.report.Has(install.Plugin) && a.report.Has(install.User) {
			a.add("hooks", Warn, "Claude Code has airlock both as a plugin and in your settings, so every event starts it twice",
				"claude plugin uninstall airlock, or airlock uninstall claude")
		}
	case "codex":
		a.codexTrust(ctx)
	case "gemini":
		a.geminiTrust()
	case "opencode":
		if isSet("OPENCODE_PURE") {
			a.add("hooks", Fail, "OPENCODE_PURE makes OpenCode skip every plugin, airlock's included", "unset OPENCODE_PURE")
		}
	}
}

func (a agentExamination) version(ctx context.Context) {
	agent := a.agent
	if agent.Tested == "" {
		a.add("agent", Warn, "airlock follows "+agent.Title+"'s documentation, and has not been tested with "+agent.Title+" itself", "")
		return
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	check := "check that it is " + cmp.Or(agent.Oldest, agent.Tested) + " or later"
	output, err := command(ctx, agent.Programs[0], "--version").Output()
	if err != nil {
		a.add("agent", Warn, agent.Title+"'s version is unknown: "+err.Error(), check)
		return
	}
	switch version, support := agent.JudgeVersion(string(output)); support {
	case install.Supported:
		a.add("agent", OK, agent.Title+" "+version, "")
		if agent.Name == "claude" && a.report.Has(install.User) { // the doctor of an older one waits for a key
			a.claudeSettings(ctx)
		}
	case install.Untested:
		a.add("agent", Warn, agent.Title+" "+version+" is older than "+agent.Tested+", which airlock is tested with", agent.Update)
	case install.TooOld:
		a.add("agent", Fail, agent.Title+" "+version+" is too old to run these hooks; they need "+agent.Oldest, agent.Update)
	default:
		a.add("agent", Warn, "`"+agent.Programs[0]+" --version` printed no version", check)
	}
}

// isSet reads a variable as the agents read their switches.
func isSet(variable string) bool {
	value := strings.ToLower(os.Getenv(variable))
	return value == "1" || value == "true"
}
