package guard

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/address"
	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/flow"
	"github.com/airlock/airlock/internal/guard/approval"
	"github.com/airlock/airlock/internal/shell"
	"github.com/airlock/airlock/screen"
)

// Policy is the settings and approvals that apply in one project.
type Policy struct {
	config.Config
	Paths     config.Paths
	Project   string
	Approvals approval.List
	// Problems are the files that could not be used. Safe defaults stand in for them.
	Problems []error
	// ProjectFile is the project's configuration, if it has one, and Ignored
	// the keys of it that have no effect until a person trusts it.
	ProjectFile string
	Ignored     []string

	confirmed []screen.Threat
	screener  *screen.Screener
}

// LoadPolicy never fails: what is broken is left out and listed in Problems.
func LoadPolicy(paths config.Paths, project string) *Policy {
	p := loadUsersPart(paths, project)
	file, err := config.ReadFile(filepath.Join(project, config.ProjectFile))
	if err == nil {
		p.ProjectFile = file.Path
		p.Config, p.Ignored, err = p.WithProject(file, p.Approvals.Trusts(file), paths)
	}
	if !errors.Is(err, fs.ErrNotExist) {
		p.note(err)
	}
	return p.withScreener()
}

// LoadUserPolicy leaves out the project's file, for work in which the checkout must have no say.
func LoadUserPolicy(paths config.Paths, project string) (*Policy, error) {
	p := loadUsersPart(paths, project).withScreener()
	return p, errors.Join(p.Problems...)
}

func loadUsersPart(paths config.Paths, project string) *Policy {
	p := &Policy{Paths: paths, Project: project}
	var err error
	p.Config, err = config.Load(paths)
	p.note(err)
	p.Approvals, err = approval.Load(paths.State)
	p.note(err)
	if len(p.Approvals.Entries) > 0 {
		p.Project = config.Resolve(project)
	}
	p.confirmed, err = approval.LoadConfirmed(paths.State)
	p.note(err)
	// A passage that is confirmed everywhere may still be allowed in one project.
	allowed := p.Approvals.Values(approval.Alarm, p.Project)
	p.confirmed = slices.DeleteFunc(p.confirmed, func(t screen.Threat) bool { return slices.Contains(allowed, t.ID) })
	return p
}

// ScreenOptions returns the settings for a screener, with what a person has allowed and confirmed.
func (p *Policy) ScreenOptions() screen.Options {
	options := p.Config.ScreenOptions()
	options.Allowed, options.Confirmed = p.Approvals.Values(approval.Alarm, p.Project), p.confirmed
	return options
}

func (p *Policy) withScreener() *Policy {
	var err error
	if p.screener, err = screen.New(p.ScreenOptions()); err != nil {
		p.note(err)
		p.screener, _ = screen.New(screen.Options{}) // the defaults are valid
	}
	return p
}

func (p *Policy) note(err error) {
	if err != nil {
		p.Problems = append(p.Problems, err)
	}
}

// IgnoredNotice explains Ignored, or is empty.
func (p *Policy) IgnoredNotice() string {
	if len(p.Ignored) == 0 {
		return ""
	}
	return fmt.Sprintf("%s would loosen %s, which is ignored. To accept this exact file: airlock trust %s",
		displayed(p.ProjectFile), strings.Join(p.Ignored, ", "), shell.Quote(p.ProjectFile))
}

// Screener returns the screener for text of unknown origin.
func (p *Policy) Screener() *screen.Screener { return p.screener }

// ScreenerForFile returns the screener for the file or folder at an absolute
// path, or nil if a person has said that it needs none.
func (p *Policy) ScreenerForFile(file string) *screen.Screener {
	unscreened := slices.Concat(p.Sources.UnscreenedPaths, p.Approvals.Values(approval.Path, p.Project))
	if len(unscreened)+len(p.Sources.TrustedFolders) == 0 {
		return p.screener
	}
	// A link in a trusted folder may lead anywhere, so what counts is where the file really is.
	resolved := config.Resolve(file)
	holds := func(folder string) bool { return config.Within(resolved, config.Resolve(folder)) }
	switch {
	case p.isAlwaysScreened(file) || p.isAlwaysScreened(resolved):
		// Only naming this very file lifts that.
		if slices.ContainsFunc(unscreened, func(named string) bool { return config.Resolve(named) == resolved }) {
			return nil
		}
	case slices.ContainsFunc(unscreened, holds):
		return nil
	case slices.ContainsFunc(p.Sources.TrustedFolders, holds):
		return p.screener.HighOnly()
	}
	return p.screener
}

// alwaysScreened are what agents take orders from, what holds secrets, and
// where an agent saves the output of its tools.
var alwaysScreened = [...]string{
	"claude.md", "claude.local.md", "agents.md", "agents.override.md", "gemini.md", "skill.md", "copilot-instructions.md", "*.instructions.md",
	".cursorrules", ".windsurfrules", ".clinerules", ".mcp.json", ".env", ".env.*",
	".claude", ".cursor", ".codex", ".gemini", ".opencode", ".copilot", "tool-results", "*.output", "tool-output*", "hook_outputs",
}

// isAlwaysScreened reports whether the file's name, or that of a folder above it, is on a list.
func (p *Policy) isAlwaysScreened(file string) bool {
	names := strings.Split(strings.ToLower(filepath.ToSlash(file)), "/")
	return slices.ContainsFunc(slices.Concat(alwaysScreened[:], p.Sources.AlwaysScreen), func(pattern string) bool {
		pattern = strings.Trim(strings.ToLower(pattern), "/")
		for i, depth := 0, strings.Count(pattern, "/")+1; i+depth <= len(names); i++ {
			if matched, _ := path.Match(pattern, path.Join(names[i:i+depth]...)); matched {
				return true
			}
		}
		return false
	})
}

// screenerForCall returns the screener for a call's result, or nil.
func (p *Policy) screenerForCall(call flow.Call, texts []string) *screen.Screener {
	switch {
	case call.Server != "":
		if slices.ContainsFunc(p.Sources.UnscreenedServers, func(name string) bool { return strings.TrimSpace(name) == call.Server }) {
			return nil
		}
	case call.Kind == flow.Fetch:
		hosts := slices.Concat(p.Sources.UnscreenedHosts, p.approvedHosts(approval.Host))
		if len(call.URLs) > 0 && !slices.ContainsFunc(call.URLs, func(url string) bool { return !hosts.Covers(url) }) {
			return nil
		}
	case call.Kind == flow.ReadFile:
		return p.screenerForRead(call.Path)
	case call.Kind == flow.Search:
		if screener := p.screenerForRead(call.Path); screener != p.screener && !slices.ContainsFunc(texts, p.quotesAlwaysScreened) {
			return screener
		}
	}
	return p.screener
}

func (p *Policy) screenerForRead(file string) *screen.Screener {
	if !p.Screen.Files && !p.isAlwaysScreened(file) && !p.isAlwaysScreened(config.Resolve(file)) {
		return nil
	}
	return p.ScreenerForFile(file)
}

// quotesAlwaysScreened reports whether search results, as path:line:text,
// come from a file that is always screened.
func (p *Policy) quotesAlwaysScreened(results string) bool {
	previous := ""
	for line := range strings.Lines(results) {
		if file, _, ok := strings.Cut(line[len(filepath.VolumeName(line)):], ":"); ok && file != previous {
			if previous = file; p.isAlwaysScreened(file) {
				return true
			}
		}
	}
	return false
}

func (p *Policy) approvedHosts(kind approval.Kind) address.List {
	var list address.List
	for _, value := range p.Approvals.Values(kind, p.Project) {
		if pattern, err := address.ParsePattern(value); err == nil {
			list = append(list, pattern)
		}
	}
	return list
}
