package diffview

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/airlock/airlock/internal/syntax"
	"github.com/airlock/airlock/internal/text/unseen"
	"github.com/airlock/airlock/internal/text/word"
)

const (
	// longestLine bytes of a line are shown.
	longestLine = 2000
	tabWidth    = 4
)

// Mark says whether a span is the file's own text or ours.
type Mark uint8

const (
	// Code is the file's text, with tabs expanded.
	Code Mark = iota
	// Unseen names characters that would be invisible or have an effect, such as "⟨U+202E⟩".
	Unseen
	// Return is "␍", for the carriage return that ends a line. Whole files have it, so draw it faintly.
	Return
	// Note says what is left out: a gap's lines, the end of a very long line, or a file's last newline.
	Note
)

// A Span is a part of a row. Its text is valid UTF-8 without any control or unseen character.
type Span struct {
	Text   string
	Syntax syntax.Kind
	Mark   Mark
	// Changed is set on the words in which a line differs from the one it is paired with.
	Changed bool
}

// Class returns the span's CSS classes: that of its syntax, or "unseen", "diff-return" or "diff-note"; and "diff-word" if it is changed.
func (s Span) Class() string {
	class := [...]string{s.Syntax.Class(), "unseen", "diff-return", "diff-note"}[s.Mark]
	switch {
	case !s.Changed:
		return class
	case class == "":
		return "diff-word"
	}
	return class + " diff-word"
}

// Spans returns what to draw for the row, worked out anew at each call.
func (r *Row) Spans() []Span {
	if r.Kind == Gap {
		return []Span{{Text: counted(r.Skipped, "unchanged line"), Mark: Note}}
	}
	shown := word.Clip(r.Text, longestLine)
	code, endsInReturn := strings.CutSuffix(shown, "\r")
	changes := r.changes()
	var room [32]syntax.Span
	lexer := r.lexer
	coloured := lexer.Line(room[:0], code)

	line := spanWriter{spans: make([]Span, 0, len(coloured)+2*len(changes))}
	at := 0
	for _, span := range coloured {
		for end := at + len(span.Text); at < end; {
			changed, until := changes.at(at)
			until = min(until, end)
			line.write(code[at:until], span.Kind, changed)
			at = until
		}
	}
	if endsInReturn {
		changed, _ := changes.at(at)
		line.spans = append(line.spans, Span{Text: "␍", Mark: Return, Changed: changed})
	}
	if rest := r.Text[len(shown):]; rest != "" {
		changed := r.partner != nil && !strings.HasSuffix(r.partner.Text, rest)
		line.spans = append(line.spans, Span{Text: " … " + counted(utf8.RuneCountInString(rest), "more character"), Mark: Note, Changed: changed})
	}
	if r.Unended && r.Changed() {
		line.spans = append(line.spans, Span{Text: " no newline at the end", Mark: Note, Changed: r.partner != nil && !r.partner.Unended})
	}
	return line.spans
}

type spanWriter struct {
	spans []Span
	// column counts characters, so a tab after a wide one is off by a cell.
	column int
}

func (w *spanWriter) write(text string, kind syntax.Kind, changed bool) {
	for text != "" {
		var seen, name string
		seen, name, text = unseen.Cut(text)
		if seen != "" {
			w.spans = append(w.spans, Span{Text: w.expand(seen), Syntax: kind, Changed: changed})
		}
		if name != "" {
			w.spans = append(w.spans, Span{Text: w.expand(name), Mark: Unseen, Changed: changed})
		}
	}
}

// expand turns tabs into spaces, and moves the column on.
func (w *spanWriter) expand(text string) string {
	var expanded strings.Builder
	for {
		before, after, found := strings.Cut(text, "\t")
		w.column += utf8.RuneCountInString(before)
		if !found && expanded.Len() == 0 {
			return text
		}
		expanded.Grow(len(text) + tabWidth*tabWidth)
		expanded.WriteString(before)
		if !found {
			return expanded.String()
		}
		spaces := tabWidth - w.column%tabWidth
		expanded.WriteString(strings.Repeat(" ", spaces))
		w.column += spaces
		text = after
	}
}

func counted(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}
