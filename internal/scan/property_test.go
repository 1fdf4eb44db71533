package scan

import (
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"pgregory.net/rapid"

	"github.com/airlock/airlock/internal/proptest"

	"github.com/airlock/airlock/screen"
)

func textPieces() *rapid.Generator[[]string] {
	return rapid.SliceOf(rapid.SampledFrom([]string{
		"\n", "\r\n", "\r", " ", "a", "é", "\U0001F600", "\u200b", "\u2028", `"`, `\`, "<!--", "-->", "walrus", "marmot", "lemur", attack,
	}))
}

func TestLocateAgreesWithCounting(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		text := strings.Join(textPieces().Draw(t, "text"), "") + "."
		var offsets []int
		want, at := make(map[int]position), position{1, 1}
		for offset, r := range text {
			offsets, want[offset] = append(offsets, offset), at
			at.column++
			if r == '\n' {
				at = position{at.line + 1, 1}
			}
		}
		findings := make([]finding, 4)
		for i := range findings {
			a, b := rapid.SampledFrom(offsets).Draw(t, "a"), rapid.SampledFrom(offsets).Draw(t, "b")
			findings[i].Span = screen.Span{Start: min(a, b), End: max(a, b)}
		}
		locate(text, findings)
		for _, f := range findings {
			if f.start != want[f.Span.Start] || f.end != want[f.Span.End] {
				t.Fatalf("%v is at %v to %v, want %v to %v", f.Span, f.start, f.end, want[f.Span.Start], want[f.Span.End])
			}
		}
	})
}

func TestLinesAgreeWithTheScreener(t *testing.T) {
	proptest.Check(t, func(rt *rapid.T) {
		var in strings.Builder
		var texts []string
		for i, pieces := range rapid.SliceOf(textPieces()).Draw(rt, "texts") {
			texts = append(texts, strings.Join(pieces, ""))
			quoted, err := json.Marshal(texts[i])
			must(t, err)
			in.WriteString(`{"id":` + strconv.Itoa(i) + `,"text":` + string(quoted) + "}" + rapid.SampledFrom([]string{"\n", "\r\n", "\n\n"}).Draw(rt, "end"))
		}
		s := newSession(t, in.String())
		got, _ := s.lines(t)
		if len(got) != len(texts) {
			rt.Fatalf("%d answers to %d lines", len(got), len(texts))
		}
		for i, v := range got {
			want := s.ScreenerFor("").Screen(texts[i], screen.Plain)
			if string(v.ID) != strconv.Itoa(i) || v.Text != want.Text || v.Flagged != want.Flagged() || v.Severity != want.Severity || len(v.Findings) != len(want.Findings) {
				rt.Fatalf("got %+v, want %+v", v, want)
			}
		}
	})
}

func FuzzFile(f *testing.F) {
	for _, seed := range []string{"\ufeffwalrus\r\n\x1b[8m" + attack, "\xff\xfew\x00a\x00l\x00r\x00u\x00s\x00\x00", "\x00\xff<!-- " + attack + "\u202e -->"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		s := newSession(t, content)
		s.Passages, s.MinSeverity = true, screen.Low
		summary := s.scan(t)
		report := strings.ReplaceAll(s.stdout.String(), "\n", "")
		if summary.Files != 1 || summary.Flagged == 1 && report == "" || screen.Reveal(report) != report {
			t.Errorf("got %+v and %+q", summary, &s.stdout)
		}
	})
}
