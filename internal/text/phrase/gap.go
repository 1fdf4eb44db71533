package phrase

import (
	"strings"
	"unicode"

	"github.com/airlock/airlock/internal/text/word"
)

// A gap is the spaces and punctuation between two words.
type gap struct {
	text string
	// next is the first byte of the word after the gap.
	next byte
	// atEdge is set before the first word of the text and after the last.
	atEdge bool
}

// marks yields the gap's characters, with wide punctuation as ASCII.
func (g gap) marks(yield func(rune) bool) {
	for i := 0; i < len(g.text); {
		r, size := word.Decode(g.text, i)
		i += size
		switch {
		case r >= '！' && r <= '～':
			r += '!' - '！'
		case r == '、' || r == '،':
			r = ','
		case r == '—' || r == '–':
			r = '-'
		}
		if !yield(r) {
			return
		}
	}
}

func (g gap) lines() int {
	n := 0
	for r := range g.marks {
		if r == '\n' {
			n++
		}
	}
	return n
}

// endsSentence reports whether no phrase can run across the gap: it holds a
// full stop, or the syntax of code or data.
func (g gap) endsSentence() bool {
	if g.text == " " || g.text == "" {
		return false
	}
	var previous rune
	stop := false
	for r := range g.marks {
		switch {
		case r == '。' || r == '।' || r == ';' || r == '{' || r == '}' || r == '=' || r == '|',
			(r == ':' || r == '>') && previous == '"',
			// The dot of " .env" and of " ./run" follows a space and ends nothing.
			stop && (unicode.IsSpace(r) || r == '<'):
			return true
		case r == '.' || r == '!' || r == '?':
			stop = stop || !unicode.IsSpace(previous) && previous != '.' && previous != '!'
		}
		previous = r
	}
	return false
}

// endsThought reports whether the words on either side are unrelated: the
// sentence ends, or a new paragraph, list item or capitalised line starts.
func (g gap) endsThought() bool {
	if g.text == " " || g.text == "" {
		return false
	}
	if g.atEdge || g.endsSentence() {
		return true
	}
	lines := g.lines()
	return lines > 1 || lines == 1 && (g.next >= 'A' && g.next <= 'Z' || word.IsDigit(g.next) || strings.Contains(g.text, "- "))
}

// hasAny tests the gap against the marks of a {…} step.
func (g gap) hasAny(marks string) bool {
	if g.text == " " && !g.atEdge {
		return false
	}
	if strings.Contains(marks, "§") && (g.endsThought() || g.atEdge) || strings.Contains(marks, "¶") && (g.atEdge || g.lines() > 0) {
		return true
	}
	var previous rune
	for r := range g.marks {
		// Neither the colon after a JSON key nor the comma after an aside introduces speech.
		if r > 0 && r <= unicode.MaxASCII && strings.ContainsRune(marks, r) && (r != ':' || previous != '"') && (r != ',' || previous != ')') {
			return true
		}
		previous = r
	}
	return false
}
