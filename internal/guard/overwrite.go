package guard

import (
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/flow"
	"github.com/airlock/airlock/internal/session"
	"github.com/airlock/airlock/internal/shell"
	"github.com/airlock/airlock/internal/textfile"
	"github.com/airlock/airlock/screen"
)

const lostText = "lost_text"

// protectText asks before screening could cost the user text: the model would
// save a marker in place of a passage, or rewrite a file without a passage
// that it never saw.
func (r *review) protectText() (objection, bool) {
	call := r.event.Call
	if !r.Overwrite.Enabled || call.Kind == flow.ReadFile || call.Kind == flow.Search || call.Kind == flow.Fetch {
		return objection{}, false
	}
	if id, ok := r.markerIn(call.Arguments); ok && (call.Kind != flow.Shell || !onlySearches(r.plan().Commands)) {
		return objection{
			verdict: Ask, category: lostText, reason: "would save one of airlock's markers where the original text should be",
			remedy: "Leave the marked passage out of the change. If the passage is harmless, the user can run: airlock allow " + id,
		}, true
	}
	if len(r.session.Values(session.Redacted)) == 0 {
		return objection{}, false
	}
	for _, file := range r.plan().ReplacedFiles() {
		if info, err := os.Stat(file); err == nil && !info.IsDir() && r.session.Has(redactedFile(file)) {
			return objection{
				verdict: Ask, category: lostText, reason: "would overwrite a file that the model saw only with a passage removed, and that passage would be lost",
				remedy: "Edit just the lines that must change. To see the passage and the command that allows it, the user can run airlock scan on the file.",
			}, true
		}
	}
	return objection{}, false
}

func (r *review) markerIn(arguments []flow.Argument) (string, bool) {
	sound := sync.OnceValue(r.session.Sound)
	for _, argument := range arguments {
		for _, id := range screen.MarkerIDs(argument.Value) {
			if r.session.Has(session.Fact{Kind: session.Detection, Value: id}) || !sound() {
				return id, true
			}
		}
	}
	return "", false
}

func onlySearches(commands []shell.Command) bool {
	return !slices.ContainsFunc(commands, func(c shell.Command) bool {
		saves := slices.ContainsFunc(slices.Concat(c.Replaces, c.Appends), func(file string) bool { return file != os.DevNull })
		return saves || !slices.Contains([]string{"grep", "rg", "egrep", "fgrep", "cd", "head", "wc"}, c.Name)
	})
}

func redactedFile(path string) session.Fact {
	return session.Fact{Kind: session.Redacted, Value: config.Resolve(path)}
}

// noteRedactedFiles records the files from which the model was shown a result with a passage removed.
func (r *review) noteRedactedFiles(alarms []alarm) {
	alarms = slices.DeleteFunc(slices.Clone(alarms), func(a alarm) bool { return a.Action < screen.Redact })
	if len(alarms) == 0 {
		return
	}
	if path := r.event.Call.Path; path != "" {
		r.session.Add(redactedFile(path))
		return
	}
	for _, file := range r.plan().NamedFiles() {
		// A command names files that it does not print, so the passage must really be there.
		text, err := textfile.Read(file, screen.MaxSize)
		if err == nil && screen.Text(text, screen.Plain).Flagged() || slices.ContainsFunc(alarms, func(a alarm) bool { return a.isIn(text) }) {
			r.session.Add(redactedFile(file))
		}
	}
}

// noteWholeFile lifts the protection of a file that the model has now written, or seen all of unchanged.
func (r *review) noteWholeFile() {
	call := r.event.Call
	if !r.event.Replaceable || call.Kind != flow.ReplaceFile && call.Kind != flow.ReadFile ||
		len(r.session.Values(session.Redacted)) == 0 || !r.session.Has(redactedFile(call.Path)) {
		return
	}
	if call.Kind == flow.ReadFile {
		// An agent cuts a long file short even when it was asked for all of it.
		file, err := textfile.Read(call.Path, screen.MaxSize)
		breaks := strings.Count(strings.TrimSpace(file), "\n")
		if err != nil || !slices.ContainsFunc(r.event.Texts, func(text string) bool { return strings.Count(strings.TrimSpace(text), "\n") >= breaks }) {
			return
		}
	}
	r.session.Forget(redactedFile(call.Path))
}

func (a *alarm) isIn(text string) bool {
	line, _, _ := strings.Cut(a.text[a.Span.Start:a.Span.End], "\n")
	return line != "" && strings.Contains(text, strings.TrimSpace(line))
}
