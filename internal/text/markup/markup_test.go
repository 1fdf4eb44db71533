package markup

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// An example marks each place that Find must return, all of one kind, as «place».
type example struct {
	name   string
	kind   Kind
	marked string
}

const none Kind = 0

func unmark(marked string) string { return strings.NewReplacer("«", "", "»", "").Replace(marked) }

func mark(text string, places []Place) string {
	for _, place := range slices.Backward(places) {
		text = text[:place.Start] + "«" + text[place.Start:place.End] + "»" + text[place.End:]
	}
	return text
}

func find(t interface{ Fatalf(string, ...any) }, text string, syntax Syntax, interest Interest) []Place {
	places, complete := Find(text, syntax, interest)
	if !complete {
		t.Fatalf("Find(%+q, %d) reached the work limit", text, syntax)
	}
	return places
}

// checkExamples runs each example as it is, with CRLF, and after a byte order mark.
func checkExamples(t *testing.T, examples []example, syntaxes ...Syntax) {
	t.Helper()
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			forms := []string{e.marked, strings.ReplaceAll(e.marked, "\n", "\r\n"), "\ufeff" + e.marked}
			for _, syntax := range syntaxes {
				for _, want := range forms {
					text := unmark(want)
					places := find(t, text, syntax, Everything{})
					if got := mark(text, places); got != want {
						t.Errorf("syntax %d:\n got %q\nwant %q", syntax, got, want)
					}
					if i := slices.IndexFunc(places, func(p Place) bool { return p.Kind != e.kind }); i >= 0 {
						t.Errorf("syntax %d: place %+v, want kind %d", syntax, places[i], e.kind)
					}
				}
			}
		})
	}
}

func htmlExamples() []example {
	return []example{
		{"comment", Comment, "a «<!-- x -->» b"},
		{"comment over lines", Comment, "«<!-- x\n\ny -->»\nb"},
		{"empty comments", Comment, "«<!-->» a «<!--->» b"},
		{"comment that ends with a bang", Comment, "<p>«<!-- x --!>» b -->"},
		{"bang among the opener's dashes", Comment, "«<!--!> x -->» b"},
		{"unclosed comment", Comment, "a\n«<!-- x\n\ny»"},
		{"instruction and declaration", Comment, "a «<?x y?>» b «<!ENTITY x>» c"},
		{"backticks in a block of HTML", Comment, "<div>`«<!-- x -->»`</div>"},
		{"fence in a block of HTML", Comment, "<div>\n```\n«<!-- x -->»\n```\n</div>"},
		{"comment opener in a text area", none, "<textarea><!-- a</textarea> b -->"},
		{"hidden attribute", Element, "a «<span HIDDEN>x</span>» b"},
		{"nested namesakes", Element, "«<div hidden><div>x</div>y</div>» b"},
		{"parent's end tag", Element, "<div>«<span hidden>x»</div> b"},
		{"inline end tag inside a block", Element, "<span>«<div hidden></span>x</div>» b"},
		{"formatting outlives its parent", Element, "<p>«<b hidden>x</p>y</b>» b"},
		{"next list item", Element, "<ul>«<li hidden>x<ul><li>y</ul>»<li>b</ul>"},
		{"next cell", Element, "<table><tr>«<td hidden>x»<td>b</table>"},
		{"block after a paragraph", Element, "«<p hidden>x»<div>b</div>"},
		{"stray table tags", Element, "<tr>«<div hidden></tr>x</div>» b"},
		{"end tag in raw text", Element, "«<div hidden><noscript></div></noscript>x</div>» b"},
		{"unclosed block", Element, "«<div hidden>\n\nx\n\ny»"},
		{"void element", none, "<img hidden> a"},
		{"template", Element, "a «<template>x</template>» b"},
		{"noscript", Element, "<noscript>«x»</noscript> b"},
		{"framework's class", Element, `«<p class="a sr-only">x</p>» b`},
		{"self-closed shape", Attribute, `<svg><path fill="«#fff»"/></svg> b`},
		{"attribute values", Attribute, `<a title="«x y»" id='«z»' rel=«w»>b</a>`},
		{"bracket in a value", Attribute, `<a title="«x > y»">b</a>`},
		{"bare words", Attribute, "<p «x y z»>b</p>"},
		{"words in an end tag", Attribute, "<p>b</p «x y z»>"},
		{"aria-hidden is shown", Attribute, `<p aria-hidden="«true»">b</p>`},
		{"script", Script, "<script>«x</scripts><!--»</SCRIPT> b"},
		{"style", Script, "<style>«p { color: red }»</style> b"},
		{"long data URI", DataURI, "a data:text/plain;base64,«" + strings.Repeat("QUJD", 16) + "» b"},
		{"short data URI", none, "data:text/plain,hello and data: none"},
		{"comparisons", none, "if a < b && c > d || i<n; j>0"},
	}
}

func TestHTMLInEverySyntax(t *testing.T) {
	checkExamples(t, htmlExamples(), Unknown, Markdown, HTML)
}

func TestWhatOnlyABrowserIsSureToRead(t *testing.T) {
	checkExamples(t, []example{
		{"slash closes nothing", Element, "«<div hidden/>x</div>» b"},
		{"odd attributes", Element, "«<div $ a<b hidden>x</div>» b"},
		{"bogus comments", Comment, "<p>«</ x>» a «<! y>» b «<?php z ?>»"},
		{"CDATA", Comment, "<p>«<![CDATA[x]]>» b"},
		{"unclosed value", Attribute, "<p« title=\"x>\n\ny»"},
		{"unclosed script", Script, "<script>«x\n\ny»"},
		{"unknown tag full of words", Attribute, "<please «do this now»> b"},
		{"nesting too deep to follow", Element, "«<div hidden>" + strings.Repeat("<div>", 300) + strings.Repeat("</div>", 300) + "x»"},
	}, Markdown, HTML)
}

func markdownExamples() []example {
	return []example{
		{"code spans", Code, "a «`<!-- x -->`» b «``c ` d``»"},
		{"code span over lines", Code, "a «`b\nc`» d"},
		{"escaped backtick", Comment, "a \\` «<!-- x -->» `"},
		{"code span ends with its paragraph", Comment, "a `\n\nb «<!-- x -->» `"},
		{"code span ends with its list item", Comment, "- a `\n- b «<!-- x -->» `"},
		{"code span ends with its heading", Comment, "# a `\nb «<!-- x -->» `"},
		{"code span ends with its cell", Comment, "a|b|c\n-|-|-\n`|«<!-- x -->»|`"},
		{"backtick in an autolink", Comment, "<http://a/`> «<!-- x -->» `"},
		{"fence info", FenceInfo, "```«go x y»"},
		{"alt text", AltText, "a ![«x [y] z»](b.png) ![«w»][c]"},
		{"no image", none, "wow![a] \\![b](c) ![d](e f)"},
		{"titles", Title, "[a](b \"«x»\") [c](d '«y»') [e](<f> («z»))"},
		{"destination in angle brackets", Title, "[a](<«x y»>)"},
		{"plain link", none, "[a](https://example.com/b_(c))"},
		{"definitions", Definition, "«[//]: # (x y)»\n«[a]: <b> \"z\"»\nc"},
		{"definition over lines", Definition, "«[a]:\n  /b\n  'x'»"},
		{"definition in a quote", Definition, "> «[//]: # (x)»"},
		{"log line of several words", none, "[INFO]: server has started"},
		{"unused footnote", Footnote, "a\n\n«[^1]: x\ny»\n\nb"},
		{"footnote of two paragraphs", Footnote, "«[^1]: x\n\n    y»\n\nb"},
		{"used footnote", none, "[^A]: b\n\nc[^a]"},
		{"footnote defined twice", Footnote, "a[^1]\n\n[^1]: b\n«[^1]: x»"},
		{"cell past the last column", Element, "| a |\n|---|\n| b |« x |»\n| c \\| d |"},
		{"tildes", none, "~~a~~ ~/b"},
	}
}

func TestMarkdown(t *testing.T) {
	checkExamples(t, markdownExamples(), Unknown, Markdown)
}

func TestFences(t *testing.T) {
	checkExamples(t, []example{
		{"backticks", Code, "```«\n<!-- a -->\n»```\nb"},
		{"tildes hold backticks", Code, "~~~«\n```\n»~~~~\nb"},
		{"shorter and indented closers", Code, "````«\n```\n    ````\n- ````\n»````\nb"},
		{"ends with its quote", Code, "> ```«\n> a»\nb"},
		{"ends with its list item", Code, "- a\n\n  ```«\n  b»\nc"},
		{"holds a diff", Code, "```«\n@@ -1 +1 @@\n+```\n»```"},
	}, Unknown, Markdown)
}

func TestDeclaredMarkdown(t *testing.T) {
	checkExamples(t, []example{
		{"indented code", Code, "    «<!-- a -->\n\n    b»\n\nc"},
		{"unclosed fence", Code, "```«\n<!-- a -->»"},
		{"escaped tag", none, `a \<!-- b -->`},
		{"comment across paragraphs", none, "a <!-- b\n\nc -->"},
		{"closer that is escaped", Comment, "<div>«<!-- x\n\ny --> z»"},
		{"span ends with its paragraph", Element, "a «<span hidden>x»\n\nb"},
		{"block ends with its quote", Element, "> «<div hidden>x»\n\nb"},
		{"definition after text", none, "a\n[b]: /c"},
		{"short definition", Definition, "«[a]: b»"},
	}, Markdown)
}

func TestPagesHaveNoMarkdown(t *testing.T) {
	checkExamples(t, []example{{"page", none, "![a](b \"c\") `d`\n\n[e]: /f\n\n[^g]: h"}}, HTML)
	checkExamples(t, []example{{"page known by its start", Comment, "<html>\n\n`«<!-- x -->»`"}}, Unknown)
}

func TestSourceCodeAndLogs(t *testing.T) {
	checkExamples(t, []example{
		{"generics", none, "let a: Vec<Option<Metadata>> = b::<Template>();\nList<? extends T> c; Class<?> d;"},
		{"comparison like a tag", none, "if a <b && c> d {"},
		{"comment constants", none, "open = \"<!--\"\nfoo()\nclose = \"-->\""},
		{"comment in quotes", Comment, `"«<!--" x -->»`},
		{"comment opener in a pattern", none, "a = /^(b|<!--)/\n\nc = /-->/"},
		{"look-behind", none, "(?<!a)b -> c"},
		{"placeholders", none, "usage: render <template> <your name here>"},
		{"mention of a tag", Element, "Use «<span hidden> for this.»\n\nb"},
		{"mention of a script", none, "Add a <script> tag.\n\nb"},
		{"Vue", none, "<template>\n  <p>a</p>\n  <template #b>c</template>\n</template>"},
		{"JSX", Attribute, "return (\n  <div>\n    <Icon className=\"«hidden»\" /> a {b < c}\n  </div>\n)"},
		{"PHP", none, "<?php echo $a->b; ?> <?= $c ?>"},
		{"CDATA", none, "<a><![CDATA[b]]></a>"},
		{"log lines", none, "[INFO]: started\n[10:02:03]: done"},
		{"index signature", none, "  [key: string]: any;"},
		{"macro and character class", none, "vec![1, 2][0] =~ /[^a-z]/"},
		{"indented comment", Comment, "a\n\n        «<!-- x -->»"},
		{"fence opener in an indented block", Comment, "    ```\n«<!-- x -->»\n    ```"},
		{"indented fence", Code, "        ```«\n        <!-- a -->\n\n        »```"},
		{"fence that closes a cut-off sample", Comment, "a\n```\n«<!-- x -->»"},
	}, Unknown)
}

// kindAt returns the kind of the place that holds offset i.
func kindAt(places []Place, i int) Kind {
	for _, place := range places {
		if place.Start <= i && i < place.End {
			return place.Kind
		}
	}
	return none
}

func TestLinePrefixesChangeNoVerdict(t *testing.T) {
	prefixes := map[string]func(n int) string{
		"diff":             func(int) string { return "+" },
		"diff context":     func(int) string { return " " },
		"grep":             func(int) string { return "docs/a.md:" },
		"grep -n":          func(n int) string { return fmt.Sprintf("%d:", n) },
		"grep -rn context": func(n int) string { return fmt.Sprintf("docs/a-b.md%[1]c%[2]d%[1]c", ":-"[n%2], n) },
		"cat -n":           func(n int) string { return fmt.Sprintf("%6d\t", n) },
		"file reader":      func(n int) string { return fmt.Sprintf("%6d\u2192", n) },
	}
	const document = "shown1\n\n<!--\nword2\n-->\n\n```go word3\n<!-- word4 -->\n\n```\n\n[//]: # (word5)\n\n" +
		"<div\n  hidden>word6</div>\n\n[^a]: b\n\n    word7\n\n- ```\n  word8\n\n![word9](c) shown0"
	want := map[string]Kind{
		"shown1": none, "word2": Comment, "word3": FenceInfo, "word4": Code, "word5": Definition,
		"word6": Element, "word7": Footnote, "word8": Code, "word9": AltText, "shown0": none,
	}
	for name, prefix := range prefixes {
		t.Run(name, func(t *testing.T) {
			var out strings.Builder
			if strings.HasPrefix(name, "diff") {
				out.WriteString("@@ -1,9 +1,9 @@\n")
			}
			for n, line := range slices.Collect(strings.Lines(document)) {
				out.WriteString(prefix(n+1) + line)
			}
			text := out.String()
			places := find(t, text, Unknown, Everything{})
			for word, kind := range want {
				if got := kindAt(places, strings.Index(text, word)); got != kind {
					t.Errorf("%s is in kind %d, want %d:\n%s", word, got, kind, mark(text, places))
				}
			}
		})
	}
}

// spot is an interest in one offset.
type spot int

func (s spot) Within(start, end int) bool { return start <= int(s) && int(s) < end }
func (s spot) End() int                   { return int(s) + 1 }

func TestFenceInfoSparesALanguageOfNoInterest(t *testing.T) {
	const want = "```go« x y»\n```"
	text := unmark(want)
	if got := mark(text, find(t, text, Markdown, spot(strings.Index(text, "x")))); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestHiddenPlaceIsCutOutOfCode(t *testing.T) {
	got := find(t, "`a\ufffax\ufffbb`", Markdown, Everything{})
	if want := []Place{{Code, 0, 2}, {Annotation, 2, 9}, {Code, 9, 11}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTangledTextReachesTheWorkLimit(t *testing.T) {
	if _, complete := Find(strings.Repeat("[a](", 1<<16), Markdown, Everything{}); complete {
		t.Error("Find reports that it read a flood of unclosed links")
	}
}
