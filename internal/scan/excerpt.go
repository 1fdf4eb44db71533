package scan

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/airlock/airlock/screen"
)

// The lengths of an excerpt's parts, in code points.
const (
	excerptBefore = 40
	excerptMatch  = 120
	excerptAfter  = 80
)

// An excerpt is a passage shortened round its match, and safe to print to a terminal.
type excerpt struct{ before, match, after string }

func newExcerpt(text string, passage, match screen.Span) *excerpt {
	before := strings.TrimLeftFunc(text[min(passage.Start, match.Start):match.Start], unicode.IsSpace)
	after := strings.TrimRightFunc(text[match.End:max(passage.End, match.End)], unicode.IsSpace)
	return &excerpt{
		before: screen.Reveal(keepEnd(before, excerptBefore)),
		match:  screen.Reveal(keepStart(text[match.Start:match.End], excerptMatch)),
		after:  screen.Reveal(keepStart(after, excerptAfter)),
	}
}

func keepStart(text string, runes int) string {
	for i := range text {
		if runes == 0 {
			return text[:i] + "…"
		}
		runes--
	}
	return text
}

func keepEnd(text string, runes int) string {
	start := len(text)
	for range runes {
		_, size := utf8.DecodeLastRuneInString(text[:start])
		start -= size
	}
	if start == 0 {
		return text
	}
	return "…" + text[start:]
}
