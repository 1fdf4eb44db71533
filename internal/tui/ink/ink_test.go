package ink

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"github.com/airlock/airlock/internal/proptest"
)

func TestOf(t *testing.T) {
	for _, tt := range []struct{ name, in, want string }{
		{"an escape is named", "a\x1b[2Jb", "a⟨U+001B⟩[2Jb"},
		{"so is its one-character form", "\u009b2J", "⟨U+009B⟩2J"},
		{"and that form as a bare byte", "\x9b2J", "⟨0x9B⟩2J"},
		{"a change of direction is named", "a\u202eb", "a⟨U+202E⟩b"},
		{"a line stays one", "a\r\nb\tc", "a⟨U+000D⟩⏎b    c"},
		{"other scripts stay", "日本語 e\u0301", "日本語 e\u0301"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			if got := Plain.Of(tt.in).String(); got != tt.want {
				t.Errorf("Of(%+q) = %+q, want %+q", tt.in, got, tt.want)
			}
		})
	}
}

func TestMarkFindsTextAcrossStyles(t *testing.T) {
	line := Join(Red.Of("日 Re"), Green.Of("turn x")).Mark("return")
	if got, want := (Palette{}).Frame([]Line{line}, 20, 1), "\x1b[0;31m日 \x1b[0;7;33mReturn\x1b[0;32m x\x1b[0m"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func checkLayout(t interface{ Fatalf(string, ...any) }, text string, width int) {
	line := Join(Plain.Of(text[:len(text)/2]), Bold.Of(text[len(text)/2:]))
	whole := line.String()
	if !utf8.ValidString(whole) || strings.ContainsFunc(whole, unicode.IsControl) || line.Mark("a").String() != whole {
		t.Fatalf("%+q became %+q", text, whole)
	}
	for _, rows := range [][]Line{line.Wrap(width), line.Fold(width)} {
		var again strings.Builder
		for _, row := range rows {
			if again.WriteString(row.String()); ansi.StringWidthWc(row.String()) > width {
				t.Fatalf("%q is wider than %d", row, width)
			}
		}
		if again.String() != whole {
			t.Fatalf("%q was broken into %q", whole, rows)
		}
	}
	boxed := Box{Title: line, Note: line, Foot: line}.Around([]Line{line}, width)
	for _, row := range append(boxed, line.Fit(width), line.ClipStart(width).Fit(width), Spread(line, line, width)) {
		if got := ansi.StringWidthWc(row.String()); got != width {
			t.Fatalf("%q is %d wide, not %d", row, got, width)
		}
	}
}

func TestLayoutKeepsTheTextAndTheWidth(t *testing.T) {
	pieces := []string{"a", "word", " ", "日", "👩\u200d💻", "🇳🇱", "e\u0301", "İ", "\x1b[31m", "\t", "\n", "\xff"}
	proptest.Check(t, func(t *rapid.T) {
		checkLayout(t, proptest.Joined(pieces, 30).Draw(t, "text"), rapid.IntRange(4, 40).Draw(t, "width"))
	})
}

func FuzzLayout(f *testing.F) {
	f.Add("a 日本 \x1b]8;;x\a e\u0301", uint8(3))
	f.Fuzz(func(t *testing.T, text string, extra uint8) { checkLayout(t, text, 4+int(extra)) })
}

func TestFoldBreaksAtALateSpaceOnly(t *testing.T) {
	for text, want := range map[string]string{"return a + bcd": "return a + ", "  abcdefghijklm": "  abcdefghij"} {
		if got := Plain.Of(text).Fold(12)[0].String(); got != want {
			t.Errorf("the first row of %q is %q, want %q", text, got, want)
		}
	}
}
