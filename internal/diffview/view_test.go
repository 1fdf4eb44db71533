package diffview

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/airlock/airlock/internal/diff"
	"github.com/airlock/airlock/internal/proptest"
	"github.com/airlock/airlock/internal/syntax"
	"github.com/airlock/airlock/internal/text/word"
)

// fileOf reads lines that begin with "+", "-" or anything else. One that begins with "@" leaves ten lines out.
// One that ends with "∎" has no newline.
func fileOf(lines ...string) *diff.File {
	file := &diff.File{Path: "a.go", OldPath: "a.go", Hunks: []diff.Hunk{{}}}
	var before, after int
	for _, text := range lines {
		if text == "" || text[0] == '@' {
			before, after = before+10, after+10
			file.Hunks = append(file.Hunks, diff.Hunk{})
			continue
		}
		var line diff.Line
		line.Text, line.Unended = strings.CutSuffix(text[1:], "∎")
		if text[0] != '+' {
			before++
			line.Old = before
		}
		if text[0] != '-' {
			after++
			line.New = after
		}
		hunk := &file.Hunks[len(file.Hunks)-1]
		hunk.Lines = append(hunk.Lines, line)
	}
	return file
}

// drawn puts what changed in «».
func drawn(row *Row) string {
	if row == nil {
		return ""
	}
	var out strings.Builder
	for _, span := range row.Spans() {
		if span.Changed {
			span.Text = "«" + span.Text + "»"
		}
		out.WriteString(span.Text)
	}
	return strings.ReplaceAll(out.String(), "»«", "")
}

func TestSplitRows(t *testing.T) {
	long := strings.Repeat("a", longestLine)
	for _, tt := range []struct {
		name        string
		lines, want []string
	}{
		{"pairs", []string{"-a", "-b", "+c", " d", "+e", "-f"}, []string{"a|c", "b|", "d|d", "|e", "f|"}},
		{"gaps", []string{"@", "-a", "@", "+b"}, []string{"10 unchanged lines|10 unchanged lines", "a|", "10 unchanged lines|10 unchanged lines", "|b"}},
		{"words", []string{"-call(one, two, three)", "+call(uno, two, three, 4)"}, []string{"call(«one», two, three)|call(«uno», two, three«, 4»)"}},
		{"unlike lines", []string{"-\treturn nil", "+\tfor range all"}, []string{"    return nil|    for range all"}},
		{"no spaces", []string{"-今日は晴れ", "+今日は雨"}, []string{"今日は«晴れ»|今日は«雨»"}},
		{"tabs", []string{"+\tif\té\t1"}, []string{"|    if  é   1"}},
		{"line ending", []string{"-a", "+a\r"}, []string{"a|a«␍»"}},
		{"last newline", []string{"-a", "+a∎"}, []string{"a|a« no newline at the end»"}},
		{"unseen", []string{"-ok()", "+ok(\u202e\x1b\r\x9b)"}, []string{"ok()|ok(«⟨U+202E⟩⟨U+001B⟩⟨U+000D⟩⟨0x9B⟩»)"}},
		{"change past the cut", []string{"-" + long + "é", "+" + long + "bc"}, []string{long + "« … 1 more character»|" + long + "« … 2 more characters»"}},
	} {
		var got []string
		for _, pair := range New(fileOf(tt.lines...)).Split {
			got = append(got, drawn(pair.Left)+"|"+drawn(pair.Right))
		}
		if !slices.Equal(got, tt.want) {
			t.Errorf("%s:\n got %q\nwant %q", tt.name, got, tt.want)
		}
	}
}

func TestEachSideAndHunkHasItsOwnColour(t *testing.T) {
	view := New(fileOf("-/*", " if", "-if", "+if", "+/*", "@", " if", "@", " if", " */"))
	var got []syntax.Kind
	for _, row := range view.Unified {
		if row.Text == "if" {
			got = append(got, row.Spans()[0].Syntax)
		}
	}
	if want := []syntax.Kind{syntax.Keyword, syntax.Comment, syntax.Keyword, syntax.Keyword, syntax.Comment}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestClass(t *testing.T) {
	for want, span := range map[string]Span{
		"": {}, "diff-word": {Changed: true}, "syn-string diff-word": {Syntax: syntax.String, Changed: true}, "unseen": {Mark: Unseen},
	} {
		if got := span.Class(); got != want {
			t.Errorf("%+v has the class %q, want %q", span, got, want)
		}
	}
}

func checkView(t rapid.TB, text string) {
	file := fileOf(strings.Split(text, "\n")...)
	view := New(file)
	var want, got []diff.Line
	for _, hunk := range file.Hunks {
		want = append(want, hunk.Lines...)
	}
	kinds := map[Kind]int{}
	for i := range view.Unified {
		row := &view.Unified[i]
		checkSpans(t, row)
		side, line := row.Place()
		unified, split, found := view.Find(side, line)
		if kinds[row.Kind]++; found == (row.Kind == Gap) {
			t.Fatalf("Find(%s, %d) says %v for %+v", side, line, found, row)
		}
		if !found {
			continue
		}
		got = append(got, row.Line)
		if pair := view.Split[split]; unified != i || (pair.Left == row) != (row.Old != 0) || (pair.Right == row) != (row.New != 0) {
			t.Fatalf("row %d is found at %d and %d", i, unified, split)
		}
	}
	if added, removed := Count(file); !slices.Equal(got, want) || added != kinds[Added] || removed != kinds[Removed] {
		t.Fatalf("got %v, +%d -%d, from %v", got, added, removed, want)
	}
}

func checkSpans(t rapid.TB, row *Row) {
	var all strings.Builder
	for _, span := range row.Spans() {
		if span.Text == "" || !utf8.ValidString(span.Text) || strings.ContainsFunc(span.Text, word.IsUnseen) || strings.Contains(span.Text, "\t") {
			t.Fatalf("%+q has the span %+q", row.Text, span.Text)
		}
		if span.Mark == Code {
			all.WriteString(span.Text)
		}
	}
	ink := func(text string) string {
		return strings.Map(func(r rune) rune {
			if r == ' ' || r == '\t' || r == utf8.RuneError || word.IsUnseen(r) {
				return -1
			}
			return r
		}, text)
	}
	if len(row.Text) <= longestLine && ink(all.String()) != ink(row.Text) {
		t.Fatalf("%+q is drawn as %+q", row.Text, all.String())
	}
}

func TestEveryLineIsShownOnceAndSafely(t *testing.T) {
	pieces := []string{"\n+", "\n-", "\n ", "\n@", "a", "if", " ", "\t", "\r", "\x1b", "\u202e", "\xe4", "世", "e\u0301", "/*", "*/", `"`, "`", "(", strings.Repeat("b.", 600)}
	proptest.Check(t, func(t *rapid.T) { checkView(t, proptest.Joined(pieces, 80).Draw(t, "text")) })
}

func FuzzView(f *testing.F) {
	f.Add(" a\n-\tf(b, \"c\")\r\n+\tf(d, \"c\u202e\")\n@\n */")
	f.Fuzz(func(t *testing.T, text string) { checkView(t, text) })
}

func BenchmarkTwentyThousandLines(b *testing.B) {
	var lines []string
	for i := range 4000 {
		lines = append(lines, " \t// The store may have been closed meanwhile.",
			fmt.Sprintf("-\tif err := store.Put(ctx, \"key\", %d); err != nil {", i),
			fmt.Sprintf("+\tif err := store.Save(ctx, \"key\", %d); err != nil {", i+1), " \t\treturn err", " \t}")
		if i%4 == 3 {
			lines = append(lines, "@")
		}
	}
	file := fileOf(lines...)
	for _, rows := range []int{0, 60, 21000} {
		b.Run(fmt.Sprint("drawing ", rows), func(b *testing.B) {
			for b.Loop() {
				view := New(file)
				for i := range min(rows, len(view.Unified)) {
					view.Unified[i].Spans()
				}
			}
		})
	}
}
