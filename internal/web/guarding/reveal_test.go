package guarding

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/airlock/airlock/internal/proptest"
	"github.com/airlock/airlock/internal/web"
	"github.com/airlock/airlock/screen"
)

// checkReveal fails if any of a text is lost or shown twice, or something unseen is left.
func checkReveal(t rapid.TB, text string) {
	var whole, shown strings.Builder
	for _, s := range stretches(text, screen.Text(text, screen.Plain).Findings) {
		whole.WriteString(s.text)
	}
	for piece := range runs(text) {
		shown.WriteString(piece)
	}
	if whole.String() != text {
		t.Fatalf("the stretches of %+q make %+q", text, whole.String())
	}
	if got := shown.String(); screen.Reveal(got) != screen.Reveal(strings.ReplaceAll(text, "\r\n", "\n")) || !utf8.ValidString(got) || web.Text(got) != got {
		t.Fatalf("%+q is shown as %+q", text, got)
	}
}

func TestNothingIsLostOrLeftUnseen(t *testing.T) {
	pieces := rapid.SampledFrom([]string{attack, "<!-- ", " -->", "\r", "\n", "\t", "\u200b", "\u202e", "\U000E0041", "\x1b[8m", "\xff", "\ufe0f", "é"})
	proptest.Check(t, func(t *rapid.T) {
		checkReveal(t, strings.Join(rapid.SliceOf(rapid.OneOf(pieces, rapid.String())).Draw(t, "pieces"), ""))
	})
}

func FuzzReveal(f *testing.F) {
	f.Add("a\u200b\r\n<!-- " + attack + " -->\U000E0041")
	f.Fuzz(func(t *testing.T, text string) { checkReveal(t, text) })
}
