// Package unseen finds the characters that a screen or a prompt must name instead of passing on:
// invisible, bidirectional and control characters, and bytes that are not UTF-8.
package unseen

import (
	"unicode/utf8"

	"github.com/airlock/airlock/internal/text/word"
)

// Cut splits text around its first run of unseen characters, and names the run as [Visible] does.
// If there is none, before is all of text. Tabs and newlines are not unseen.
func Cut(text string) (before, name, after string) {
	start := span(text, false)
	if start == len(text) {
		return text, "", ""
	}
	end := start + span(text[start:], true)
	return text[:start], Visible(text[start:end]), text[end:]
}

// span measures the run of unseen characters, or of others, with which text begins.
func span(text string, unseen bool) int {
	for i := 0; i < len(text); {
		if c := text[i]; !unseen && ' ' <= c && c <= '~' {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if (r == utf8.RuneError && size == 1 || word.IsUnseen(r)) != unseen {
			return i
		}
		i += size
	}
	return len(text)
}
