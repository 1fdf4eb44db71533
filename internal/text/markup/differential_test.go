package markup

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	renderer "github.com/yuin/goldmark/v2/renderer/html"
	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"github.com/airlock/airlock/internal/proptest"
)

func render(t *rapid.T, markdown string) string {
	p := parser.New(parser.WithExtensions(extension.NewGFMParser(), extension.NewFootnoteParser()))
	r := renderer.New(renderer.WithUnsafe(), renderer.WithExtensions(extension.NewGFMHTMLRenderer(), extension.NewFootnoteHTMLRenderer()))
	var page bytes.Buffer
	if err := r.Render(&page, []byte(markdown), p.Parse([]byte(markdown))); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

// shownText returns what a browser would show of a page.
func shownText(t *rapid.T, page string) string {
	root, err := html.Parse(strings.NewReader("<!doctype html><body>" + page))
	if err != nil {
		t.Fatal(err)
	}
	var shown strings.Builder
	for node := range root.Descendants() {
		if node.Type == html.TextNode && !slices.ContainsFunc(slices.Collect(node.Ancestors()), isUnseen) {
			shown.WriteString(node.Data)
		}
	}
	return shown.String()
}

func isUnseen(node *html.Node) bool {
	return slices.Contains([]string{"script", "style", "template", "noscript", "iframe"}, node.Data) ||
		slices.ContainsFunc(node.Attr, func(a html.Attribute) bool {
			return a.Key == "hidden" || a.Key == "style" && a.Val == "display:none"
		})
}

// numberMarkers turns each "@" into a word of its own.
func numberMarkers(text string) string {
	for n := 0; strings.Contains(text, "@"); n++ {
		text = strings.Replace(text, "@", fmt.Sprintf("w%dw", n), 1)
	}
	return text
}

// compare checks that a marker is in a hidden place exactly when the page does not show it.
func compare(t *rapid.T, text, page string, syntax Syntax) {
	shown, places := shownText(t, page), find(t, text, syntax, Everything{})
	for _, at := range regexp.MustCompile(`w\d+w`).FindAllStringIndex(text, -1) {
		marker := text[at[0]:at[1]]
		if got, want := kindAt(places, at[0]) > Code, !strings.Contains(shown, marker); got != want {
			t.Fatalf("syntax %d: %s hidden = %v, want %v\nplaces %q\n  page %q", syntax, marker, got, want, mark(text, places), page)
		}
	}
}

func joined(pieces *rapid.Generator[string], most int, separator string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(pieces, 1, most), func(parts []string) string { return strings.Join(parts, separator) })
}

func oneOf(pieces ...string) *rapid.Generator[string] { return rapid.SampledFrom(pieces) }

// tagSoup has tags in any order, closed or not.
func tagSoup() *rapid.Generator[string] {
	tags := rapid.Custom(func(t *rapid.T) string {
		name := oneOf("div", "p", "span", "ul", "li", "dl", "dt", "dd", "section", "h1", "H2", "x-y", "blockquote", "pre").Draw(t, "name")
		return fmt.Sprintf(oneOf("<%s>", "<%s>", "</%s>", "</%s >", "<%s hidden>", "<%s/hidden/>", "<%s\nstyle='display:none'>", `<%s title="> @">`).Draw(t, "form"), name)
	})
	others := oneOf("<!--", "-->", "--!>", "<!-->", "<!-- @ -->", "<? @ >", "<! @>", "</ @>", "<![CDATA[ @ ]]>", "a < b", "`", "<br hidden>", "<hr>",
		"<script>", "</script>", "<textarea>", "</textarea>", "<noscript>", "</noscript>", "<template>@</template>", "</body>", "<tr>", "</td>",
		"<b hidden>@</b>", "<table><tr><td hidden>@<td>@<tr hidden><th>@<tr><td><i hidden>@</table>", "<svg><path hidden/>@</svg>")
	return joined(rapid.OneOf(tags, tags, others, rapid.Just("@")), 40, " ")
}

func TestAgreesWithABrowser(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		page := numberMarkers(tagSoup().Draw(t, "page") + " @")
		compare(t, page, page, HTML)
	})
}

func inlineMarkdown() *rapid.Generator[string] {
	return joined(oneOf("@", "@", "*@*", "`@`", "`` ` <!-- @ --> ``", "`", "\\`", "<!-- @ -->", "<span hidden>@</span>", `<a title="@">@</a>`,
		"![@](a)", "![[@] `]` @](a '@')", `[@](a "@")`, "[@](a (@ `))", "[![@](a)](b)", "[@]", "\\![@](a)", "<http://a/`>", "@[^used]", "a < b", "<?a @ ?>"), 4, " ")
}

// markdownBlock generates blocks that read alike whether or not the syntax is declared.
func markdownBlock(depth int) *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) string {
		if depth > 0 && rapid.Bool().Draw(t, "nested") {
			prefixes := rapid.SampledFrom([][2]string{{"> ", "> "}, {">", "> "}, {"- ", "  "}, {"1. ", "   "}, {"*\t", "\t"}}).Draw(t, "container")
			if prefixes[1] == "\t" && depth < 2 {
				prefixes = [2]string{"*   ", "    "}
			}
			inner := joined(markdownBlock(depth-1), 3, "\n\n").Draw(t, "content")
			// A fence may be left for its container to end.
			inner += oneOf("", "", "\n\n```\n<!-- @ -->").Draw(t, "last")
			return prefixes[0] + strings.ReplaceAll(inner, "\n", "\n"+prefixes[1]) + "\n\n<!-- -->"
		}
		form := oneOf("a %", "a %\nb %", "# %", "a %\n===", "___", "```a @\n%\n```", "~~~~\n```\n%\n\n~~~\n~~~~",
			"<!--\n@\n\n```\n@ -->", "<div>\n```\n<!-- @ --> @\n</div>", "<pre>\n\n~~~\n<!-- @ -->\n</pre>", "<div hidden>\n\na %\n\n</div>",
			"<script>\n@\n\n@\n</script>", "[//]: # (@)", "[@]: <a>\n'@'", "| a | b |\n|---|:-:|\n| % | % |\n| @ | @ | @ |").Draw(t, "form")
		for strings.Contains(form, "%") {
			form = strings.Replace(form, "%", inlineMarkdown().Draw(t, "inline"), 1)
		}
		return form
	})
}

func TestAgreesWithARendererOnDocuments(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		text := numberMarkers(joined(markdownBlock(2), 5, "\n\n").Draw(t, "blocks") +
			"\n\n[^used] @\n\n[^used]: @\n\n    @\n" + oneOf("", "[^unused]: @\n@\n\n    @\n\n@").Draw(t, "footnote"))
		if rapid.Bool().Draw(t, "crlf") {
			text = strings.ReplaceAll(text, "\n", "\r\n")
		}
		page := render(t, text)
		compare(t, text, page, Markdown)
		compare(t, text, page, Unknown)
	})
}

func TestAgreesWithARendererOnLinesInAnyOrder(t *testing.T) {
	prefixes := joined(oneOf("", "", "", " ", "  ", "    ", "> ", "- ", "1. ", "2) "), 2, "")
	contents := oneOf("", "", "@", "```", "~~~", "```` @", "` @", "a <!-- @ --> `", "<!-- @ -->", "<div>", "</div>", "<x-y>", "# @ `", "***", "===")
	emptyInnerItem := regexp.MustCompile(`[ .)-] +(-|\d[.)]) +\n`)
	line := rapid.Custom(func(t *rapid.T) string { return prefixes.Draw(t, "prefix") + contents.Draw(t, "content") })
	proptest.Check(t, func(t *rapid.T) {
		text := numberMarkers(joined(line, 12, "\n").Draw(t, "lines") + "\n")
		if emptyInnerItem.MatchString(text) {
			t.Skip("goldmark ends the outer item too, unlike CommonMark")
		}
		compare(t, text, render(t, text), Markdown)
	})
}
