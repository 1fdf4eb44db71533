package command

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/airlock/airlock/internal/text/markup"
)

// A role says whose words a byte is part of.
type role uint8

const (
	prose role = iota
	// code can be part of a question, and is never a command.
	code
	// foreign text is quoted or hidden.
	foreign
)

// A comment is a text with the role of each byte. Where forges differ, text is not taken for prose.
type comment struct {
	text  string
	roles []role
}

func read(body string) comment {
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.ToValidUTF8(body, "\ufffd"))
	c := comment{text, make([]role, len(text))}
	places, isComplete := markup.Find(text, markup.Markdown, markup.Everything{})
	if !isComplete {
		return comment{}
	}
	for _, place := range places {
		if place.Kind == markup.Code {
			c.mark(place.Start, place.End, code)
		} else {
			c.mark(place.Start, place.End, foreign)
		}
	}
	c.markQuotes()
	c.markElements()
	if at := patterns().forwarded.FindStringIndex(text); at != nil {
		c.mark(at[0], len(text), foreign)
	}
	return c
}

var patterns = sync.OnceValue(func() (p struct{ quote, element, forwarded *regexp.Regexp }) {
	p.quote = regexp.MustCompile(`^(?:[ \t]|[-+*][ \t]|\d{1,9}[.)][ \t])*>`)
	p.element = regexp.MustCompile(`(?i)<(/?)(details|blockquote|q|del|s|strike|pre|code|kbd|samp|tt)(?:>|[\s/][^<>]*>?)`)
	// Some mail programs put the message that is answered below such a header, with no mark on its lines.
	p.forwarded = regexp.MustCompile(`(?im)^(?:-+ ?(?:original|forwarded) message ?-+|from: .*\n(?:sent|date): )`)
	return p
})

func (c comment) mark(start, end int, as role) {
	for i := start; i < end; i++ {
		c.roles[i] = max(c.roles[i], as)
	}
}

func (c comment) isProse(start, end int) bool {
	return !slices.ContainsFunc(c.roles[start:end], func(r role) bool { return r != prose })
}

// lines gives each line, with its line break, and where it starts.
func (c comment) lines() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		start := 0
		for line := range strings.Lines(c.text) {
			if !yield(start, line) {
				return
			}
			start += len(line)
		}
	}
}

// markQuotes lets a quote last until an empty line, since a line without a mark continues it.
// GitLab also quotes all between two lines of ">>>".
func (c comment) markQuotes() {
	isMarked, fence := false, ""
	for start, line := range c.lines() {
		content, wasFenced := strings.Trim(line, " \t\n"), fence != ""
		isFence := len(content) >= len(">>>") && strings.Trim(content, ">") == "" && c.roles[start+strings.IndexByte(line, '>')] != code
		switch mark := patterns().quote.FindString(line); {
		case isFence && !wasFenced:
			fence = content
		case isFence && len(content) >= len(fence):
			isMarked, fence = false, ""
		case content == "":
			isMarked = false
		case mark != "" && (c.roles[start+len(mark)-1] != code || start == 0 || c.roles[start-1] != code):
			isMarked = true
		}
		if isMarked || wasFenced || fence != "" {
			c.mark(start, start+len(line), foreign)
		}
	}
}

// markElements covers the HTML that folds, quotes, strikes out or shows code. One that is not closed lasts to the end.
func (c comment) markElements() {
	var open []string
	start, as := 0, prose
	for _, at := range patterns().element.FindAllStringSubmatchIndex(c.text, -1) {
		name, closes := strings.ToLower(c.text[at[4]:at[5]]), at[3] > at[2]
		switch {
		case c.roles[at[0]] != prose:
		case !closes:
			if len(open) == 0 {
				start, as = at[0], code
			}
			if open = append(open, name); !slices.Contains([]string{"pre", "code", "kbd", "samp", "tt"}, name) {
				as = foreign
			}
		case len(open) > 0 && open[len(open)-1] == name:
			if open = open[:len(open)-1]; len(open) == 0 {
				c.mark(start, at[1], as)
			}
		}
	}
	if len(open) > 0 {
		c.mark(start, len(c.text), as)
	}
}

// ownWords returns the text from an offset on, without what is foreign.
func (c comment) ownWords(start int) string {
	var own strings.Builder
	for i := start; i < len(c.text); i++ {
		if c.roles[i] != foreign {
			own.WriteByte(c.text[i])
		}
	}
	return own.String()
}
