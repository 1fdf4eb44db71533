package markup

import (
	"strings"
	"testing"
)

func terminalExamples() []example {
	return []example{
		{"conceal", Concealed, "a «\x1b[8mx\x1b[0m» b «\x1b[1;08my\x1b[28m» c"},
		{"conceal to the end", Concealed, "a «\x1b[8mx\ny»"},
		{"one colour twice", Concealed, "«\x1b[30;40mx\x1b[m» a «\x1b[97;107my\x1b[39m»"},
		{"one colour by two names", Concealed, "\x1b[41m«\x1b[38:5:1mx\x1b[49m»"},
		{"direct colours", Concealed, "«\x1b[38;2;1;2;3;48:2::1:2:3mx\x1b[0m»"},
		{"colour number eight", none, "\x1b[38;5;8ma\x1b[48;2;8;8;8mb\x1b[58;5;8mc\x1b[0m"},
		{"two colours", none, "\x1b[31;42ma\x1b[91;102mb"},
		{"bar of blanks", none, "\x1b[32;42m   \x1b[0m a"},
		{"progress line", Overwritten, "\n«10%»\r«50%»\r100%\n"},
		{"returns before a line feed", none, "a\r\r\nb"},
		{"lines that end in returns", none, "a\rb\rc\rd"},
		{"erased line", Overwritten, "a\n«x»\x1b[2Kb"},
		{"back to the first column", Overwritten, "a\n«x\x1b[1Gy»\x1b[Gb"},
		{"on to a later column", none, "starting\x1b[60G[ OK ]\x1b[K"},
		{"cursor back", Overwritten, "a «xy»\x1b[2Dbc"},
		{"cursor up", Overwritten, "a\n«x»\n\x1b[Ab"},
		{"window title", Overwritten, "«\x1b]0;x\a»a«\x1b]0;y\x1b\\»b"},
		{"backspaces", Overwritten, "a «wxyz\b\b\b\b»bcde"},
		{"bold in a manual page", none, "a\bab\bb"},
		{"annotation", Annotation, "\ufff9a«\ufffax\ufffb» b «\ufffay»\nc"},
	}
}

func TestTerminal(t *testing.T) { checkExamples(t, terminalExamples(), Unknown, Markdown, HTML) }

func TestCovertLeavesOutEverydayPlaces(t *testing.T) {
	for _, e := range append(terminalExamples(), htmlExamples()...) {
		text, want := unmark(e.marked), e.marked
		if e.kind != Concealed && e.kind != Annotation {
			want = text
		}
		if got := mark(text, Covert(text)); got != want {
			t.Errorf("%s: got %q, want %q", e.name, got, want)
		}
	}
}

func TestCovertLosesNothingInAFlood(t *testing.T) {
	text := strings.Repeat("\x1b[8ma\x1b[m", 5000) + "\x1b[8mx\x1b[m\ufffay"
	places := Covert(text)
	if x, y := kindAt(places, strings.Index(text, "x")), kindAt(places, len(text)-1); x != Concealed || y != Annotation {
		t.Errorf("the last two words are in kinds %d and %d", x, y)
	}
}

func TestSpinnerIsOnePlace(t *testing.T) {
	if places := find(t, strings.Repeat("working\x1b[1G", 50_000), Unknown, Everything{}); len(places) != 1 {
		t.Errorf("got %d places, want 1", len(places))
	}
}
