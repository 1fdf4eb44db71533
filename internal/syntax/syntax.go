// Package syntax colours source code line by line, and does no work until it is asked to.
//
// Start with [ForFile] or [ForName]. It knows words, strings and comments, not grammar,
// so a colour is a reading aid and never proof that some text is only a comment.
package syntax

// Kind says how a span is coloured.
type Kind uint8

// Type is also the kind of constants, and of keys in data formats.
const (
	Plain Kind = iota
	Keyword
	String
	Comment
	Number
	Type
	Function
)

// Class returns the kind's CSS class, which is empty for Plain.
func (k Kind) Class() string {
	return [...]string{"", "syn-keyword", "syn-string", "syn-comment", "syn-number", "syn-type", "syn-function"}[k]
}

// A Span is a part of a line.
type Span struct {
	Text string
	Kind Kind
}
