package tangle

import (
	"strings"
	"testing"

	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
)

func TestParse(t *testing.T) {
	p := parser.New(parser.WithExtensions(extension.NewGFMParser()), Limit())
	links := strings.Repeat("[", 20_000) + strings.Repeat("[a](b) ", 5_000)
	for _, tt := range []struct {
		name, text string
		parsed     bool
	}{
		{"a long list of links", strings.Repeat("- [a](b)\n", 2_000), true},
		{"many code blocks", strings.Repeat("```\na[i]\n```\n\n", 10_000), true},
		{"a long table", "a|b\n-|-\n" + strings.Repeat("a|b\n", 5_000), true},
		{"quotes within the limit", strings.Repeat(">", Deepest-1) + "a", true},
		{"quotes past the limit", strings.Repeat(">", Deepest+1) + "a", false},
		{"links after open brackets", links, false},
		{"the same in a heading", "# " + links, false},
		{"comments that never end", "a" + strings.Repeat("<!--", 10_000), false},
		{"a wide table of short rows", strings.Repeat("a|", 500) + "\n" + strings.Repeat("-|", 500) + "\n" + strings.Repeat("a\n", 500), false},
	} {
		if _, parsed := Parse(p, []byte(tt.text), parser.NewContext()); parsed != tt.parsed {
			t.Errorf("%s: parsed = %v", tt.name, parsed)
		}
	}
}
