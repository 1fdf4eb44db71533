package outbound

import (
	"encoding/base64"
	"strings"
)

// MarkerKind says what sort of comment a [Marker] stands in.
type MarkerKind uint8

// The kinds of marker.
const (
	SummaryMarker MarkerKind = iota + 1
	FindingMarker
	TriageMarker
	AnswerMarker
)

// A Marker is data that a later run reads back from a comment. A person does not see it.
type Marker struct {
	Kind MarkerKind
	Data []byte
}

const (
	markerStart = "<!-- airlock:"
	markerEnd   = " -->"
)

func (k MarkerKind) name() string {
	switch k {
	case SummaryMarker:
		return "summary"
	case FindingMarker:
		return "finding"
	case TriageMarker:
		return "triage"
	case AnswerMarker:
		return "answer"
	}
	return ""
}

// WithMarker returns t with m at its end, in place of any marker that it had.
// A marker of no known kind only removes that one.
func (t Text) WithMarker(m Marker) Text {
	t.marker = ""
	if name := m.Kind.name(); name != "" {
		t.marker = markerStart + name + ":" + base64.RawURLEncoding.EncodeToString(m.Data) + markerEnd
	}
	return t
}

// ReadMarker returns the marker on the last line of body, and the text before it.
// Anyone can type a marker, so call it only on comments of your own account.
func ReadMarker(body string) (m Marker, visible string, ok bool) {
	trimmed := strings.TrimRight(body, " \t\r\n")
	lineStart := strings.LastIndexByte(trimmed, '\n') + 1
	content, opens := strings.CutPrefix(trimmed[lineStart:], markerStart)
	content, closes := strings.CutSuffix(content, markerEnd)
	name, encoded, hasData := strings.Cut(content, ":")
	if !opens || !closes || !hasData {
		return Marker{}, body, false
	}
	data, err := base64.RawURLEncoding.DecodeString(encoded)
	for _, kind := range [...]MarkerKind{SummaryMarker, FindingMarker, TriageMarker, AnswerMarker} {
		if err == nil && name == kind.name() {
			return Marker{kind, data}, strings.TrimRight(trimmed[:lineStart], "\r\n"), true
		}
	}
	return Marker{}, body, false
}
