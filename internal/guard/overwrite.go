package guard

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/guard/session"
	"github.com/airlock/airlock/internal/shell"
	"github.com/airlock/airlock/internal/textfile"
	"github.com/airlock/airlock/screen"
)

const lostText = "lost_text"

// protectText asks before screening could cost the user text: the model would
// save a marker in place of a passage, or rewrite a file without a passage
// that it never saw.
func protectText(r *review, commands func() []shell.Command) (objection, bool) {
	call := r.event.Call
	if !r.Overwrite.Enabled || call.Effect == ReadFile || call.Effect == Search || call.Effect == Fetch {
		return objection{}, false
	}
	if id, ok := r.markerIn(call.Strings); ok && (call.Effect != Shell || !onlySearches(commands())) {
		return objection{
			Ask, lostText, "would save one of airlock's markers where the original text should be",
			"Leave the marked passage out of the change. If the passage is harmless, the user can run: airlock allow " + id,
		}, true
	}
	if len(r.session.Values(session.Redacted)) == 0 {
		return objection{}, false
	}
	for _, file := range r.replacedFiles(commands) {
		if info, err := os.Stat(file); err == nil && !info.IsDir() && r.session.Has(redactedFile(file)) {
			return objection{
				Ask, lostText, "would overwrite a file that the model saw only with a passage removed, and that passage would be lost",
				"Edit just the lines that must change. To see the passage and the command that allows it, the user can run airlock scan on the file.",
			}, true
		}
	}
	return objection{}, false
}

func (r *review) markerIn(texts []string) (string, bool) {
	sound := sync.OnceValue(r.session.Sound)
	for _, text := range texts {
		for _, id := range screen.MarkerIDs(text) {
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

// replacedFiles returns the files whose whole content a call would replace.
func (r *review) replacedFiles(commands func() []shell.Command) (files []string) {
	call := r.event.Call
	if call.Effect == ReplaceFile || call.Effect == Unknown && call.Path != "" && soundsLikeReplacing(call.Tool) {
		return []string{call.Path}
	}
	for _, c := range commands() {
		for _, word := range slices.Concat(c.Replaces, replacedOperands(c)) {
			if file, ok := r.pathIn(c, word); ok {
				files = append(files, file)
			}
		}
	}
	return files
}

func soundsLikeReplacing(tool string) bool {
	name := strings.ToLower(tool[strings.LastIndex(tool, "__")+1:])
	return slices.ContainsFunc([]string{"write", "create", "save", "put_"}, func(verb string) bool { return strings.Contains(name, verb) })
}

func replacedOperands(c shell.Command) []string {
	operands := slices.DeleteFunc(slices.Clone(c.Args), func(arg string) bool { return strings.HasPrefix(arg, "-") })
	switch c.Name {
	case "tee", "sponge":
		if !slices.Contains(c.Args, "-a") && !slices.Contains(c.Args, "--append") {
			return operands
		}
	case "truncate", "set-content", "out-file":
		return operands
	case "cp", "mv", "install", "rsync":
		if last := len(operands) - 1; last > 0 {
			// The target may be a folder.
			replaced := []string{operands[last]}
			for _, from := range operands[:last] {
				replaced = append(replaced, filepath.Join(operands[last], filepath.Base(from)))
			}
			return replaced
		}
	case "dd":
		if i := slices.IndexFunc(operands, func(arg string) bool { return strings.HasPrefix(arg, "of=") }); i >= 0 {
			return []string{operands[i][len("of="):]}
		}
	}
	return nil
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
	for _, file := range r.filesNamedBy(r.commands()) {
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
	if !r.event.Replaceable || call.Effect != ReplaceFile && call.Effect != ReadFile ||
		len(r.session.Values(session.Redacted)) == 0 || !r.session.Has(redactedFile(call.Path)) {
		return
	}
	if call.Effect == ReadFile {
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

func (r *review) filesNamedBy(commands []shell.Command) (files []string) {
	const most = 64
	for _, c := range commands {
		for _, word := range slices.Concat(c.Reads, c.Args, c.Values) {
			if pattern, ok := r.pathIn(c, word); ok && len(files) < most {
				matches, _ := filepath.Glob(pattern) // a bad pattern may still be a file's name
				if matches == nil {
					matches = []string{pattern}
				}
				files = append(files, matches[:min(len(matches), most)]...)
			}
		}
	}
	return files
}
