package guard

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/guard/journal"
	"github.com/airlock/airlock/internal/secret"
	"github.com/airlock/airlock/internal/session"
	"github.com/airlock/airlock/screen"
)

// warned is the action for a passage that the agent does not let a hook change.
const warned = "warn"

// An alarm is one passage, with its gravest finding.
type alarm struct {
	screen.Finding
	rules  []string
	action string
	// text is what the passage is part of.
	text string
}

// withheld is the action for a passage that takes all the event's texts with it.
const withheld = "withhold"

// overrule records what became of the passages that the screen would have treated.
func overrule(alarms []alarm, action string) {
	for i := range alarms {
		if alarms[i].Action != screen.Pass {
			alarms[i].action = action
		}
	}
}

func appendAlarms(alarms []alarm, text string, result screen.Result) []alarm {
	if len(result.Findings) == 0 {
		return alarms
	}
	byID := map[string]int{}
	for _, f := range result.Findings {
		i, seen := byID[f.ID]
		if !seen || f.ID == "" {
			byID[f.ID] = len(alarms)
			alarms = append(alarms, alarm{f, []string{f.Rule}, f.Action.String(), text})
			continue
		}
		if !slices.Contains(alarms[i].rules, f.Rule) {
			alarms[i].rules = append(alarms[i].rules, f.Rule)
		}
		if f.Severity > alarms[i].Severity {
			alarms[i].Finding = f
		}
	}
	return alarms
}

// A source is where text came from. Lines are given only if firstLine is set.
type source struct {
	prefix, name string
	firstLine    int
}

// raise tells the user of alarms and records them.
func (r *review) raise(from source, alarms []alarm) {
	const mostShown, mostRecorded = 5, 100
	var facts []session.Fact
	// Counted by severity, so that a flood of trifles cannot hide an attack.
	var seen [screen.High + 1]int
	shown := 0
	stored := sync.OnceValue(func() string { return r.storable(from.name) })
	for _, a := range alarms {
		if seen[a.Severity]++; seen[a.Severity] <= mostRecorded && r.Journal.Enabled && a.Severity >= r.Journal.Threshold {
			r.record(journal.Entry{
				Source: stored(), Action: a.action, Severity: a.Severity, Category: string(a.Category), Rules: a.rules,
				Reason: a.Reason, Hidden: a.Hidden, ID: a.ID, Excerpt: journal.Excerpt(a.text, a.Passage),
			})
		}
		if !a.Flagged() {
			continue
		}
		facts = append(facts, session.Fact{Kind: session.Detection, Value: a.ID})
		if a.Action == screen.Pass {
			continue
		}
		if shown++; shown <= mostShown {
			r.forUser = append(r.forUser, r.describe(from, a))
		}
	}
	if shown > mostShown {
		r.forUser = append(r.forUser, fmt.Sprintf("airlock flagged %d more passages there. To list them all, run airlock scan on the source.", shown-mostShown))
	}
	r.session.Add(facts...)
}

func (r *review) describe(from source, a alarm) string {
	where := from.prefix + shortened(from.name)
	if from.firstLine > 0 {
		where += fmt.Sprintf(":%d", from.firstLine+strings.Count(a.text[:a.Span.Start], "\n"))
	}
	if a.Category == screen.Unscreened {
		return fmt.Sprintf("%s text in %s that was not screened, because it %s. Read it in smaller parts.", r.deed(a.action, "withheld"), where, a.Reason)
	}
	why := displayed(a.Reason)
	if a.Hidden != "" {
		why += ", hidden in " + a.Hidden
	}
	return fmt.Sprintf("%s a passage in %s: it %s (%s, %s).\n  If it is harmless: airlock allow %s",
		r.deed(a.action, "removed"), where, why, a.Severity, shortened(a.Rule), a.ID)
}

// deed says what was done, or in audit mode what would have been.
func (r *review) deed(action, removed string) string {
	done := removed
	switch action {
	case warned:
		done = "warned the model about"
	case screen.Annotate.String():
		done = "marked"
	}
	if r.Mode == config.Audit {
		return "airlock (audit mode) would have " + done
	}
	return "airlock " + done
}

// displayed makes outside text safe to show on one line of a terminal.
func displayed(text string) string { return screen.Reveal(secret.Mask(text)) }

// shortened is displayed for a name that may be long, or an attack itself.
func shortened(name string) string {
	const longest = 100
	name = journal.Excerpt(name, screen.Span{End: len(name)})
	if screen.Text(name, screen.Plain).Flagged() {
		return "(a name that is itself suspect)"
	}
	if runes := []rune(name); len(runes) > longest {
		// A path ends with what matters, and a command or address starts with it.
		name = string(runes[:longest/2]) + "…" + string(runes[len(runes)-longest/2:])
	}
	return screen.Reveal(name)
}
