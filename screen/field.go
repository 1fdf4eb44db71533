package screen

import (
	"strings"

	"github.com/airlock/airlock/internal/text/markup"
	"github.com/airlock/airlock/internal/text/word"
)

// maxDepth is how many encodings deep the screen looks.
const maxDepth = 3

// A fieldFinder locates the strings of JSON and other data. An API's answer is often one
// line that holds many documents, and each must be judged, and cut, as a text of its own.
type fieldFinder struct {
	jsonFinder
	// wholeJSON is set if the text is JSON, and not prose or code that has some in it.
	wholeJSON bool
	// pos is outside any string. It only moves forward.
	pos int
	// last is the content of the string that ends at pos, if it is data.
	last Span
}

func newFieldFinder(text string) fieldFinder {
	start := strings.TrimLeft(text, leadingSpace)
	inside := strings.TrimLeft(start, "[{ \t\r\n")
	// What jq prints for one field is a string and nothing else. No person's quotation starts with a space.
	isString := strings.HasPrefix(start, `" `) && stringAt(start, 0).End+1 == len(strings.TrimRight(start, leadingSpace))
	return fieldFinder{jsonFinder: jsonFinder{text: text}, wholeJSON: isString || inside != start && strings.HasPrefix(inside, `"`)}
}

// around returns the content of the string that holds the hit.
func (f *fieldFinder) around(h hit) (Span, bool) {
	start := int(h.start)
	if start < f.pos {
		return f.last, f.last.Start <= start && int(h.end) <= f.last.End
	}
	f.pos += strings.LastIndexByte(f.text[f.pos:start], '\n') + 1
	for {
		n := strings.IndexAny(f.text[f.pos:start], `"'`)
		if n < 0 {
			f.pos = start
			return Span{}, false
		}
		opener := f.pos + n
		if f.text[opener] == '\'' && !opensPrintedValue(f.text[:opener]) {
			f.pos = opener + 1
			continue
		}
		content := stringAt(f.text, opener)
		if f.pos = min(content.End+1, len(f.text)); f.pos > start {
			if !f.isData(content) {
				return Span{}, false
			}
			f.last = content
			return content, int(h.end) <= content.End
		}
	}
}

func (f *fieldFinder) isData(content Span) bool {
	opener := content.Start - 1
	before := f.text[:opener]
	if f.text[opener] == '"' && (f.wholeJSON || strings.HasSuffix(strings.TrimRight(before, " "), `":`) || f.inDocument(opener)) {
		return true
	}
	// Escapes show that a program wrote the quotes, and not a person who quotes.
	return strings.Contains(f.text[content.Start:content.End], `\`) && (before == "" || strings.HasSuffix(before, "\n") || opensPrintedValue(before))
}

// opensPrintedValue reports whether a quote after this text opens a value of
// YAML, or of a dictionary or list that Python printed.
func opensPrintedValue(before string) bool {
	line := lastLine(before, 64)
	return line == "[" || strings.HasSuffix(line, "': [") || isFieldValue(line)
}

// fieldAround also reports whether markup that reaches outside the string hides the field.
func (j *judge) fieldAround(fields *fieldFinder, h hit) (field Span, covert, ok bool) {
	if j.depth >= maxDepth {
		return Span{}, false, false
	}
	if field, ok = fields.around(h); !ok || fields.wholeJSON {
		return field, false, ok
	}
	// JSON in a comment stays hidden, and JSON in a code sample stays a sample.
	place := j.placeOf(h)
	if place.Kind == 0 || place.Start >= field.Start {
		return field, place.Kind > markup.Code && place.End > field.End, true
	}
	return field, place.Kind > markup.Code, fields.inDocument(field.Start) && place.Start > fields.document.Start
}

// judgeField judges the leading hits that lie in a JSON string against its
// decoded content, and returns how many those are.
func (j *judge) judgeField(field Span, covert bool, hits []hit) int {
	content := rewrite(j.text[field.Start:field.End], word.Unescape)
	var inside []hit
	n := 0
	for ; n < len(hits) && int(hits[n].start) < field.End; n++ {
		h := hits[n]
		hits[n].severity = None
		h.start = int32(content.fromOriginal(int(h.start) - field.Start))
		h.end = int32(content.fromOriginal(min(int(h.end), field.End) - field.Start))
		if h.start < h.end {
			inside = append(inside, h)
		}
	}
	j.hasFields = true
	inner := layer{Screener: j.Screener, text: content.text, depth: j.depth + 1, covert: j.covert || covert}
	for _, f := range inner.judge(inside) {
		for _, offset := range []*int{&f.Span.Start, &f.Span.End, &f.Passage.Start, &f.Passage.End} {
			*offset = field.Start + content.toOriginal(*offset)
		}
		if j.flagged <= maxFlagged {
			j.add(f)
		}
	}
	return n
}
