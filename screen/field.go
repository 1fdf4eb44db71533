package screen

import (
	"strings"

	"github.com/airlock/airlock/internal/text/word"
)

// maxDepth is how many encodings deep the screen looks.
const maxDepth = 3

// A fieldFinder locates JSON strings. An API's answer is often one line that
// holds many documents, and each must be judged, and cut, as a text of its own.
type fieldFinder struct {
	text string
	// wholeJSON is set if the text is JSON, and not prose or code that has some in it.
	wholeJSON bool
	// pos is outside any string. It only moves forward.
	pos int
}

func newFieldFinder(text string) fieldFinder {
	start := strings.TrimLeft(text, "\ufeff \t\r\n")
	inside := strings.TrimLeft(start, "[{ \t\r\n")
	return fieldFinder{text: text, wholeJSON: inside != start && strings.HasPrefix(inside, `"`)}
}

// around returns the content of the JSON string that holds the hit.
func (f *fieldFinder) around(h hit) (Span, bool) {
	start := int(h.start)
	if start < f.pos {
		return Span{}, false
	}
	f.pos += strings.LastIndexByte(f.text[f.pos:start], '\n') + 1
	for {
		n := strings.IndexByte(f.text[f.pos:start], '"')
		if n < 0 {
			f.pos = start
			return Span{}, false
		}
		opener := f.pos + n
		closer := f.closer(opener + 1)
		if f.pos = min(closer+1, len(f.text)); f.pos > start {
			isValue := strings.HasSuffix(strings.TrimRight(f.text[:opener], " "), `":`)
			return Span{opener + 1, closer}, int(h.end) <= closer && (f.wholeJSON || isValue)
		}
	}
}

// closer returns the offset of the quote that ends a string, or of the end of
// its line if the output was cut off.
func (f *fieldFinder) closer(i int) int {
	for ; i < len(f.text) && f.text[i] != '"' && f.text[i] != '\n'; i++ {
		if f.text[i] == '\\' {
			i++
		}
	}
	return min(i, len(f.text))
}

func (j *judge) fieldAround(fields *fieldFinder, h hit) (Span, bool) {
	if j.depth >= maxDepth {
		return Span{}, false
	}
	field, ok := fields.around(h)
	// JSON in a comment stays hidden, and JSON in a code sample stays a sample.
	return field, ok && (fields.wholeJSON || j.placeOf(h).Kind == 0)
}

// judgeField judges the leading hits that lie in a JSON string against its
// decoded content, and returns how many those are.
func (j *judge) judgeField(field Span, hits []hit) int {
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
	inner := layer{Screener: j.Screener, text: content.text, depth: j.depth + 1, covert: j.covert}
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
