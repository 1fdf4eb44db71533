package screen

import (
	"slices"
	"strings"
)

const leadingSpace = "\ufeff \t\r\n"

// A jsonFinder locates the JSON documents that start a line. A list in source
// code does not: it follows a name, or is indented.
type jsonFinder struct {
	text     string
	document Span
	// line is the next line to look at. It only moves forward.
	line int
}

func (f *jsonFinder) inDocument(i int) bool {
	if f.line == 0 {
		f.line = len(f.text) - len(strings.TrimLeft(f.text, leadingSpace))
	}
	for f.line <= i && f.document.End <= i {
		if c := f.text[f.line]; c == '{' || c == '[' {
			f.document = Span{f.line, jsonEnd(f.text, f.line)}
		}
		from := max(f.line, f.document.End-1)
		rest, _, _ := strings.Cut(f.text[from:], "\n")
		f.line = from + len(rest) + 1
	}
	return f.document.Start <= i && i < f.document.End
}

// jsonEnd returns where the array or object at i ends, or stops looking like JSON.
func jsonEnd(text string, i int) int {
	for depth := 0; i < len(text); i++ {
		switch c := text[i]; c {
		case '"':
			i = stringAt(text, i).End
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth == 0 {
				return i + 1
			}
		default:
			if strings.IndexByte(" ,:\n\r\t0123456789+-.Etruefalsn", c) < 0 {
				return i
			}
		}
	}
	return len(text)
}

// stringAt returns the content of the string whose quote is at opener. It
// ends with its line if the output was cut off.
func stringAt(text string, opener int) Span {
	i := opener + 1
	for ; i < len(text) && text[i] != text[opener] && text[i] != '\n'; i++ {
		if text[i] == '\\' {
			i++
		}
	}
	return Span{opener + 1, min(i, len(text))}
}

// stringFrom returns the document's first string from i on, or an empty one at its end.
func (f *jsonFinder) stringFrom(i int) Span {
	end := f.document.End
	if n := strings.IndexByte(f.text[min(i, end):end], '"'); n >= 0 {
		return stringAt(f.text, i+n)
	}
	return Span{end, end}
}

// confineToStrings splits each hit that runs over the syntax of a JSON document
// into its parts in each string, so that treating it leaves valid JSON.
func (l layer) confineToStrings(hits []hit) []hit {
	f := jsonFinder{text: l.text}
	var parts []hit
	var first Span
	hits = slices.DeleteFunc(hits, func(h hit) bool {
		start, end := int(h.start), int(h.end)
		if !strings.Contains(l.text[start:end], `"`) || !f.inDocument(start) || len(parts) > maxHits {
			return false
		}
		if first.Start <= f.document.Start {
			first = f.stringFrom(f.document.Start)
		}
		for first.End <= start {
			first = f.stringFrom(first.End + 1)
		}
		if first.Start >= min(end, f.document.End) || first.Start <= start && end <= first.End {
			return false
		}
		for s := first; s.Start < min(end, f.document.End); s = f.stringFrom(s.End + 1) {
			parts = l.appendPart(parts, h, s)
		}
		if end > f.document.End {
			parts = l.appendPart(parts, h, Span{f.document.End, end})
		}
		return true
	})
	if parts == nil {
		return hits
	}
	return inOrder(append(hits, parts...))
}

// appendPart appends what a hit has in one string.
func (l layer) appendPart(parts []hit, h hit, s Span) []hit {
	part := h
	part.start, part.end = max(h.start, int32(s.Start)), min(h.end, int32(s.End))
	switch kind := l.rule(h.rule).strips; {
	case kind != 0:
		if part = narrowToInvisible(l.text, part, kind); part.start < part.end {
			parts = append(parts, part)
		}
	case h.rule == concealedRule: // concealment ends with its string
		for _, inner := range (layer{text: l.text[part.start:part.end]}).covertHits(nil) {
			parts = append(parts, hit{start: part.start + inner.start, end: part.start + inner.end, rule: h.rule})
		}
	case part.start > h.start && len(parts) > 0 && parts[len(parts)-1].end > h.start && strings.HasPrefix(l.text[s.End:], `":`):
		// With the phrase's start gone, a key that it runs into is harmless.
	case part.start < part.end:
		parts = append(parts, part)
	}
	return parts
}
