package guard

import (
	"strings"
	"sync"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/guard/journal"
	"github.com/airlock/airlock/internal/shell"
	"github.com/airlock/airlock/screen"
)

// An objection is a reason to stop a call.
type objection struct {
	verdict  Verdict
	category string
	// reason completes "This call …", and remedy says what to do about it.
	reason, remedy string
}

// A check looks at a call. Its commands are parsed on first use.
type check func(r *review, commands func() []shell.Command) (objection, bool)

// checkCall applies the first check that objects.
func (r *review) checkCall(checks ...check) {
	call := r.event.Call
	if call.Effect == Inert {
		return
	}
	commands := sync.OnceValue(r.commands)
	for _, check := range checks {
		o, objects := check(r, commands)
		if !objects {
			continue
		}
		action, wouldHave := "ask", "asked about"
		if o.verdict == Deny {
			action, wouldHave = "deny", "refused"
		}
		r.record(journal.Entry{Source: r.source().name, Action: action, Severity: screen.High, Category: o.category, Reason: o.reason})
		r.decision.Verdict, r.decision.Reason = o.verdict, "airlock: this call "+o.reason+". "+o.remedy
		if r.Mode == config.Audit {
			r.forUser = append(r.forUser, "airlock (audit mode) would have "+wouldHave+" a call that "+o.reason+". "+o.remedy)
		}
		return
	}
}

// commands returns what a shell call would run. A line that cannot be parsed,
// such as PowerShell, is read as if any word could start a command.
func (r *review) commands() []shell.Command {
	if r.event.Call.Effect != Shell {
		return nil
	}
	commands, err := shell.Parse(r.event.Call.Command)
	if err == nil {
		return commands
	}
	return shell.Guess(r.event.Call.Command)
}

// pathIn returns the absolute path that a word of a command names, if it can be known.
func (r *review) pathIn(c shell.Command, word string) (string, bool) {
	const longestPath = 4096
	if word == "" || len(word) > longestPath || strings.Contains(word, shell.Unknown) {
		return "", false
	}
	return r.Paths.Expand(word, r.Paths.Expand(strings.ReplaceAll(c.Folder, shell.Unknown, ""), r.event.Folder)), true
}
