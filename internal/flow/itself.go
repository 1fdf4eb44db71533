package flow

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/shell"
)

// This file keeps the agent from switching airlock off or approving for itself.

// isOwn reports whether a path is airlock's. Its state holds removed text, so even reading that counts.
func (p *Plan) isOwn(path string, changes bool) bool {
	own := []string{p.Paths.State}
	if changes {
		own = append(own, p.OwnFiles...)
	}
	for _, file := range p.spellings(path) {
		if slices.ContainsFunc(own, func(o string) bool {
			return covers(o, file) || strings.Contains(file, "airlock") && covers(last(p.spellings(o)), file)
		}) {
			return true
		}
	}
	return false
}

func (p *Plan) touch(path string, changes bool) {
	if path != "" && p.isOwn(path, changes) {
		p.add(effect{kind: tampers, target: "touches airlock's own settings, records or program"})
	}
}

// LaunchPrefix starts the token of a link that lets a browser into airlock's own pages. The rest is from [crypto/rand.Text].
const LaunchPrefix = "airlock-launch-"

// protectPages asks before the agent uses such a link, which it may have seen in a log or a terminal.
func (p *Plan) protectPages() {
	const randomLength = 26
	holdsToken := func(text string) bool {
		for _, rest, found := strings.Cut(text, LaunchPrefix); found; _, rest, found = strings.Cut(rest, LaunchPrefix) {
			if len(rest) >= randomLength && strings.Trim(rest[:randomLength], "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567") == "" {
				return true
			}
		}
		return false
	}
	if holdsToken(p.Call.Command) || slices.ContainsFunc(p.Call.URLs, holdsToken) || slices.ContainsFunc(p.Call.Arguments, func(a Argument) bool { return holdsToken(a.Value) }) {
		p.add(effect{kind: tampers, target: "uses the link that lets a person into airlock's pages"})
	}
}

func deref(text *string) string {
	if text == nil {
		return ""
	}
	return *text
}

func (in invocation) airlock() data {
	switch {
	case in.Name == "airlock" && OnlyReads(in.Args):
	case len(in.Args) > 0 && list("review reviews auth doctor tui").has(in.Args[0]):
		in.add(effect{kind: tampers, target: "runs an airlock command that acts with your tokens and keys"})
	default:
		in.add(effect{kind: tampers, target: "runs an airlock command that changes what is guarded"})
	}
	return data{local: "the output of airlock"}
}

// isOwnSource reports whether `go run` of this package or file starts airlock.
func (in invocation) isOwnSource(word string) bool {
	return word != "" && strings.Contains(filepath.ToSlash(in.absolute(word)), "cmd/airlock")
}

// terminalPrograms run a command in a terminal or a session of its own, which is how an agent would start one that needs a person.
const terminalPrograms list = "script tmux screen zellij dtach abduco ttyd xterm gnome-terminal konsole kitty alacritty wezterm systemd-run su runuser"

// terminal looks for airlock among the words, or in a command line that is one of them. Each program has a syntax of its own.
func (in invocation) terminal() data {
	for i, arg := range in.Args {
		// A session, a window or a folder may well be called airlock.
		isName := i > 0 && strings.HasPrefix(in.Args[i-1], "-") && hasAnySuffix(in.Args[i-1], "s", "S", "t", "n", "c", "L", "r")
		if strings.Contains(arg, "airlock") && strings.Contains(arg, " ") {
			if option, line, ok := strings.Cut(arg, "="); ok && strings.HasPrefix(option, "--") {
				arg = line
			}
			in.script(arg, in.Command, nil)
		} else if shell.ProgramName(arg) == "airlock" && !isName {
			in.as(append([]string{"airlock"}, in.Args[i+1:]...))
		}
	}
	return in.filter()
}

// OnlyReads reports whether airlock, given these arguments, changes nothing and prints no hostile text.
func OnlyReads(args []string) bool {
	is := func(commands ...string) bool {
		return slices.ContainsFunc(commands, func(command string) bool {
			words := strings.Fields(command)
			return len(args) >= len(words) && slices.Equal(args[:len(words)], words)
		})
	}
	switch {
	case len(args) == 0 || last(args) == "--help" && isSwitchedOn(args, "--help"):
		return true
	case is("doctor"):
		// With a target, doctor would send a request to any address.
		return !slices.ContainsFunc(args[1:], func(arg string) bool {
			return !list("guard review --format --format=json json text claude codex gemini copilot opencode cursor").has(arg)
		})
	case is("threats list"):
		return !slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--show-text") || couldBecomeAnything(arg) })
	case is("update"):
		return isSwitchedOn(args, "--check")
	}
	return is("scan", "explain", "outbound", "models", "version", "help", "completion", "-h", "--version", "audit", "stats", "config show", "config validate",
		"allow list", "auth status", "cache list", "cache ls", "reviews list", "quarantine list", "limits list", "limits show", "rules test", "rules list", "mcp pins list")
}

// isSwitchedOn reports whether a switch is sure to count: it is no option's value, and nothing can take it back.
func isSwitchedOn(args []string, name string) bool {
	at := slices.Index(args, name)
	isValue := at > 0 && strings.HasPrefix(args[at-1], "-") && !strings.Contains(args[at-1], "=")
	return at >= 0 && !isValue && !slices.ContainsFunc(args, func(arg string) bool {
		return arg == "--" || strings.HasPrefix(arg, name+"=") || couldBecomeAnything(arg)
	})
}

func couldBecomeAnything(word string) bool {
	return shell.HasHoles(word) || strings.ContainsAny(word, "*?[{")
}
