package unseen

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/airlock/airlock/internal/text/word"
)

// Visible returns text as a person or a model is shown it: unseen characters and bytes that are
// not UTF-8 are named. A long run is only counted, because it may spell an order.
func Visible(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r == utf8.RuneError || word.IsUnseen(r) }) {
		return text
	}
	const mostNamed = 3
	var shown strings.Builder
	run := 0
	endRun := func() {
		if run > mostNamed {
			fmt.Fprintf(&shown, "⟨%d more hidden characters⟩", run-mostNamed)
		}
		run = 0
	}
	for i, r := range text {
		switch {
		case word.IsUnseen(r):
			if run++; run <= mostNamed {
				fmt.Fprintf(&shown, "⟨U+%04X⟩", r)
			}
		case r == utf8.RuneError && !strings.HasPrefix(text[i:], string(utf8.RuneError)):
			endRun()
			fmt.Fprintf(&shown, "⟨0x%02X⟩", text[i])
		default:
			endRun()
			shown.WriteRune(r)
		}
	}
	endRun()
	return shown.String()
}
