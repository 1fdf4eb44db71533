package markdown

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"github.com/airlock/airlock/internal/proptest"
	"github.com/airlock/airlock/internal/text/word"
)

func render(t rapid.TB, text string) string {
	var out strings.Builder
	if err := Render(text).Render(context.Background(), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func anchor(address, label string) string {
	return fmt.Sprintf(`<a href="%s" title="%[1]s" rel="noreferrer noopener nofollow" target="_blank">%s</a>`, address, label)
}

func note(text string) string { return ` <span class="md-note">` + text + "</span>" }

func TestRender(t *testing.T) {
	for _, tt := range []struct{ name, text, want string }{
		{"small print", "<sub>by *us*</sub>", `<p class="muted small">by <em>us</em></p>`},
		{"formatting", "# A {#id}\r\n*b* **c**\r\n~~d~~ `<e>`", "<h3>A {#id}</h3><p><em>b</em> <strong>c</strong><br>\n<del>d</del> <code>&lt;e&gt;</code></p>"},
		{"lists", "3. a\n\n- [x] b\n- [ ] c", "<ol start=\"3\"><li>a\n</li></ol><ul><li class=\"md-task\">☑ b\n</li><li class=\"md-task\">☐ c\n</li></ul>"},
		{"comment", "<!-- a -->", `<pre class="md-raw"><code>&lt;!-- a --&gt;</code></pre>`},
		{"inline HTML", "a <b hx-get=x>", `a <code class="md-raw">&lt;b hx-get=x&gt;</code>`},
		{"image", `![a](https://b.test/c "d")`, "image:</span> a" + note("(https://b.test/c)") + note("“d”")},
		{"link", "[a](https://b.test/c)", anchor("https://b.test/c", "a") + note("(b.test)")},
		{"bare address", "https://b.test/c", anchor("https://b.test/c", "https://b.test/c") + "</p>"},
		{"label with a longer host", "[b.test.example](https://b.test)", note("(b.test)")},
		{"label with the host in its path", "[a.test/b.test](https://b.test)", note("(b.test)")},
		{"look-alike host", "[\u0430.test](https://\u0430.test)", note("(xn--80a.test)")},
		{"user name", "[a](https://a.test@b.test)", "<p>a" + note("(https://a.test@b.test)")},
		{"script", "[a](java&#115;cript:b)", "<p>a" + note("(javascript:b)")},
		{"our own pages", "[a](/approve)", "<p>a" + note("(/approve)")},
		{"no label", "[ ](https://b.test/c)", anchor("https://b.test/c", "https://b.test/c")},
		{"definition", "[//]: # (a)", `<p class="md-note">[//]: #` + note("“a”")},
		{"surplus cell", "a|b\n-|-:\nc|d|e|", `<td class="md-right">d` + note("| e") + "</td>"},
		{"fence", "```go\nif\n```", "<pre><code><span class=\"syn-keyword\">if</span>\n</code></pre>"},
		{"words after a fence", "```go a\n```", `<p class="md-note">go a</p>`},
		{"unseen", "a\u202eb&#x200b;", `a<span class="unseen">⟨U+202E⟩</span>b<span class="unseen">⟨U+200B⟩</span>`},
	} {
		if got := render(t, tt.text); !strings.Contains(got, tt.want) {
			t.Errorf("%s:\n got %s\nwant %s", tt.name, got, tt.want)
		}
	}
}

func tangles() map[string]string {
	return map[string]string{
		"quotes":      strings.Repeat(">", 1000),
		"lists":       strings.Repeat("- ", 1000) + "a",
		"emphasis":    strings.Repeat("*a ", 1000) + strings.Repeat("a* ", 1000),
		"comments":    "a" + strings.Repeat("<!--", 30000),
		"empty cells": strings.Repeat("a|", 5000) + "\n" + strings.Repeat("-|", 5000) + strings.Repeat("\na", 5000),
		"references":  "[a]: https://b.test/" + strings.Repeat("c", 30000) + "\n\n" + strings.Repeat("[a] ", 2000),
		"brackets":    strings.Repeat("[", 60000) + strings.Repeat("[a](b)", 10000),
		"length":      strings.Repeat("a", mostFormatted+1),
	}
}

func TestTangledTextIsShownAsItIs(t *testing.T) {
	for name, text := range tangles() {
		if got := render(t, text); got != `<pre class="md-raw"><code>`+html.EscapeString(text)+"</code></pre>" {
			t.Errorf("%s: got %.80s", name, got)
		}
	}
	if got := render(t, strings.Repeat("a", mostShown+7)); !strings.HasSuffix(got, ">7 more bytes are not shown.</p>") {
		t.Errorf("a text over the limit ends in %s", got[len(got)-80:])
	}
}

// checkInert returns the text and addresses that a browser would find.
func checkInert(t rapid.TB, text string) string {
	out := render(t, text)
	if !utf8.ValidString(out) || strings.ContainsFunc(out, word.IsUnseen) {
		t.Fatalf("%+q leaves unseen characters in %+q", text, out)
	}
	document, err := html.Parse(strings.NewReader(out))
	if err != nil {
		t.Fatal(err)
	}
	elements := strings.Fields("html head body p br hr h3 h4 h5 h6 em strong del code pre span a blockquote ul ol li table thead tbody tr th td")
	var shown strings.Builder
	for node := range document.Descendants() {
		if node.Type == html.TextNode {
			shown.WriteString(node.Data)
			continue
		}
		if node.Type != html.ElementNode || !slices.Contains(elements, node.Data) || node.Data == "a" && len(node.Attr) != 4 {
			t.Fatalf("%+q gives the node %q in %s", text, node.Data, out)
		}
		for _, a := range node.Attr {
			if !allowed(node.Data, a) {
				t.Fatalf("%+q gives the attribute %v in %s", text, a, out)
			}
			if a.Key == "title" {
				shown.WriteString(a.Val)
			}
		}
	}
	return shown.String()
}

func allowed(element string, a html.Attribute) bool {
	switch element + " " + a.Key {
	case "a href", "a title":
		address, err := url.Parse(a.Val)
		return err == nil && (address.Scheme == "http" || address.Scheme == "https") && address.Host != "" && address.User == nil
	case "a rel":
		return a.Val == "noreferrer noopener nofollow"
	case "a target":
		return a.Val == "_blank"
	case "ol start":
		return strings.Trim(a.Val, "0123456789") == ""
	}
	classes := "unseen md-raw md-note md-task md-center md-right syn-keyword syn-string syn-comment syn-number syn-type syn-function"
	return a.Key == "class" && slices.Contains(strings.Fields(classes), a.Val)
}

func TestAnyTextIsInertAndNoWordIsHidden(t *testing.T) {
	pieces := append(strings.Fields("[ ] ]( ) ![ ]: [a] ( < > <!-- --> <script> </a> <? \" ' ` ``` ```go * ** ~~ | \\ {#a} &#x202e; &quot; https://a.test/ javascript: www.a.test @"),
		" ", "    ", "\t", "\n", "\n", "\n\n", "\r", "# ", "> ", "- ", "1. ", "- [x] ", "\n===\n", "a|b\n-|-\n", "\n\n[a]: ", "[a](https://a.test ", " id=a ",
		"\u202e", "\x00", "\x1b", "\xff", "WORD", "WORD", "WORD", "WORD", "WORD", "WORD", "WORD", "WORD")
	proptest.Check(t, func(t *rapid.T) {
		for range 20 {
			text, count := proptest.Joined(pieces, 40).Draw(t, "text"), 0
			for ; strings.Contains(text, "WORD"); count++ {
				text = strings.Replace(text, "WORD", fmt.Sprintf("w%dw", count), 1)
			}
			shown := checkInert(t, text)
			for i := range count {
				if !strings.Contains(shown, fmt.Sprintf("w%dw", i)) {
					t.Fatalf("word %d of %+q is not in %+q", i, text, shown)
				}
			}
		}
	})
}

func FuzzRender(f *testing.F) {
	f.Add("# a\n[b](https://c.test \"d\") ![e][f] <g h=i>\n\n[f]: j\n\nk|l\n-|-\nm|n|o\n```go\n\"p\u202e\n```\n> - [x] www.q.test")
	f.Fuzz(func(t *testing.T, text string) { checkInert(t, text) })
}

func BenchmarkRender(b *testing.B) {
	texts := tangles()
	texts["comment"] = strings.Repeat("The `limit` is **not** checked, see [this](https://a.test/b).\n\n```go\nif n > limit {\n}\n```\n", 10)
	for _, unit := range []string{"[a](", "[", "![", "*a_", "a@", "www.", "<a ", "`a``", "a\n", "[a](<", "a|`\\|`\n-|-\n\n", "[a](b \"", "http://a.b/)"} {
		texts["repeated "+unit] = strings.Repeat(unit, mostFormatted/len(unit))
	}
	for name, text := range texts {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				render(b, text)
			}
		})
	}
}
