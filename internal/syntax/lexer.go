package syntax

import (
	"strings"
	"unicode/utf8"
)

// A Lexer colours one text's lines in order. A copy carries on from the same place. The zero Lexer colours nothing.
type Lexer struct {
	language *language
	// inside is the comment or string that an earlier line left open, and nested how many more are open within it.
	inside *region
	nested int
}

// Line appends the spans of line, which has no newline. Put together they are the line; none is empty or splits a character.
func (l *Lexer) Line(spans []Span, line string) []Span {
	if l.language == nil {
		return appendSpan(spans, line, Plain)
	}
	for at := 0; at < len(line); {
		start, end, kind := l.nextRegion(line, at)
		if kind == String && l.language.isKey(line[end:]) {
			kind = Type
		}
		spans = appendSpan(l.language.appendWords(spans, line, at, start), line[start:end], kind)
		at = end
	}
	return spans
}

// Skip moves past a line as [Lexer.Line] does, only faster.
func (l *Lexer) Skip(line string) {
	for at := 0; l.language != nil && at < len(line); {
		_, at, _ = l.nextRegion(line, at)
	}
}

func appendSpan(spans []Span, text string, kind Kind) []Span {
	if text == "" {
		return spans
	}
	return append(spans, Span{text, kind})
}

// nextRegion finds the first comment or string from at on. If there is none, start and end are the line's length.
func (l *Lexer) nextRegion(line string, at int) (start, end int, kind Kind) {
	if open := l.inside; open != nil {
		return at, l.close(open, line, at), open.kind
	}
	classes, regions := &l.language.classes, l.language.regions
	for ; at < len(line); at++ {
		// A backslash before it means a regular expression or a shell's escape.
		if classes[line[at]]&opensRegion == 0 || at > 0 && line[at-1] == '\\' {
			continue
		}
		for i := range regions {
			if r := &regions[i]; r.open[0] == line[at] && strings.HasPrefix(line[at:], r.open) && l.language.mayOpen(r, line, at) {
				return at, l.close(r, line, at+len(r.open)), r.kind
			}
		}
	}
	return at, at, Plain
}

func (g *language) mayOpen(r *region, line string, at int) bool {
	switch r.place {
	case lineStart:
		return at == 0
	case afterBlank:
		return at == 0 || line[at-1] == ' ' || line[at-1] == '\t'
	case outsideWord:
		return at == 0 || g.classes[line[at-1]]&inWord == 0
	case aroundCharacter:
		rest := line[at+len(r.open):]
		_, size := utf8.DecodeRuneInString(rest)
		return strings.HasPrefix(rest, `\`) || strings.HasPrefix(rest[size:], r.close)
	}
	return true
}

// close returns where on this line the region ends, and notes whether it goes on.
func (l *Lexer) close(r *region, line string, at int) int {
	if r.close == "" {
		return len(line)
	}
	l.inside = nil
	for ; at < len(line); at++ {
		switch c := line[at]; {
		case c == '\\' && r.escapes:
			at++
		case c == r.close[0] && strings.HasPrefix(line[at:], r.close):
			if l.nested == 0 {
				return at + len(r.close)
			}
			l.nested--
			at += len(r.close) - 1
		case r.nests && strings.HasPrefix(line[at:], r.open):
			l.nested++
			at += len(r.open) - 1
		}
	}
	if r.multiline {
		l.inside = r
	}
	return len(line)
}

// appendWords colours line[from:to], which holds no comment or string.
func (g *language) appendWords(spans []Span, line string, from, to int) []Span {
	for at := from; at < to; {
		if g.classes[line[at]]&startsWord == 0 {
			at++
			continue
		}
		start, isNumber := at, isDigit(line[at])
		for at++; at < to && (g.classes[line[at]]&inWord != 0 || isNumber && line[at] == '.' && at+1 < to && isDigit(line[at+1])); {
			at++
		}
		if kind := g.kindOf(line, start, at); kind != Plain {
			spans = append(appendSpan(spans, line[from:start], Plain), Span{line[start:at], kind})
			from = at
		}
	}
	return appendSpan(spans, line[from:to], Plain)
}

func (g *language) kindOf(line string, start, end int) Kind {
	before, word, after := line[:start], line[start:end], line[end:]
	switch {
	case g.prose:
		return Plain
	case g.tags && (strings.HasSuffix(before, "<") || strings.HasSuffix(before, "</")):
		return Keyword
	case g.isKey(after):
		return Type
	case g.tags:
		return Plain
	case isDigit(word[0]):
		return Number
	}
	// After a single dot, a word is a member's name even if it is reserved.
	if !strings.HasSuffix(before, ".") || strings.HasSuffix(before, "..") {
		if kind := g.reserved(word); kind != Plain {
			return kind
		}
	}
	switch {
	case g.calls && strings.HasPrefix(after, "("):
		return Function
	case g.capitalsAreTypes && 'A' <= word[0] && word[0] <= 'Z':
		return Type
	}
	return Plain
}

func (g *language) reserved(word string) Kind {
	if len(word) > longestReserved {
		return Plain
	}
	if g.anyCase {
		var lower [longestReserved]byte
		for i := range len(word) {
			if lower[i] = word[i]; 'A' <= word[i] && word[i] <= 'Z' {
				lower[i] += 'a' - 'A'
			}
		}
		return g.words[string(lower[:len(word)])]
	}
	if g.lengths[word[0]]&(1<<len(word)) == 0 {
		return Plain
	}
	return g.words[word]
}

// isKey reports whether what comes before rest is a key in a data format.
func (g *language) isKey(rest string) bool {
	if g.afterKey == "" {
		return false
	}
	rest, ok := strings.CutPrefix(strings.TrimLeft(rest, " "), g.afterKey)
	return ok && !strings.HasPrefix(rest, "//")
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
