package scan

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

// A position counts lines and code points from 1, as editors do.
type position struct{ line, column int }

// locate sets the positions of all findings in one pass over text.
func locate(text string, findings []finding) {
	type target struct {
		offset   int
		position *position
	}
	targets := make([]target, 0, 2*len(findings))
	for i := range findings {
		f := &findings[i]
		targets = append(targets, target{f.Span.Start, &f.start}, target{f.Span.End, &f.end})
	}
	slices.SortFunc(targets, func(a, b target) int { return cmp.Compare(a.offset, b.offset) })

	at, offset := position{1, 1}, len(text)-len(strings.TrimPrefix(text, utf8BOM))
	for _, t := range targets {
		if t.offset > offset {
			at, offset = at.after(text[offset:t.offset]), t.offset
		}
		*t.position = at
	}
}

func (p position) after(text string) position {
	if lines := strings.Count(text, "\n"); lines > 0 {
		p, text = position{p.line + lines, 1}, text[strings.LastIndexByte(text, '\n')+1:]
	}
	p.column += utf8.RuneCountInString(text)
	return p
}
