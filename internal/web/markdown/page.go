package markdown

import (
	"bytes"
	"fmt"
	"html"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	gfm "github.com/yuin/goldmark/v2/extension/ast"

	"github.com/airlock/airlock/internal/syntax"
	"github.com/airlock/airlock/internal/text/tangle"
	"github.com/airlock/airlock/internal/text/unseen"
)

// A page is the HTML of one text. The text enters it only through [page.text] and, as an address, [page.link].
type page struct {
	source []byte
	out    strings.Builder
	depth  int
	inLink bool
	gaveUp bool
}

// markup is a type of its own so that text cannot be passed for it by mistake.
type markup string

func (p *page) markup(m markup) { p.out.WriteString(string(m)) }

func (p *page) text(text string) {
	for text != "" {
		var seen, name string
		seen, name, text = unseen.Cut(text)
		p.out.WriteString(html.EscapeString(seen))
		if name != "" {
			p.element(`<span class="unseen">`, name, "</span>")
		}
	}
}

func (p *page) element(open markup, text string, end markup) {
	p.markup(open)
	p.text(text)
	p.markup(end)
}

func (p *page) note(text string) { p.element(` <span class="md-note">`, text, "</span>") }

func (p *page) rawBlock(text string) { p.element(`<pre class="md-raw"><code>`, text, "</code></pre>") }

func (p *page) wrap(open markup, parent ast.Node, end markup) {
	p.markup(open)
	p.children(parent)
	p.markup(end)
}

func (p *page) children(parent ast.Node) {
	p.depth++
	for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
		// Blocks and inlines may each nest to the limit.
		if p.gaveUp = p.gaveUp || p.depth > 2*tangle.Deepest || p.out.Len() > mostOutput; p.gaveUp {
			break
		}
		p.node(child)
	}
	p.depth--
}

func (p *page) node(node ast.Node) {
	switch n := node.(type) {
	case *ast.Text:
		p.text(n.Value.Value(p.source))
		if n.SoftLineBreak() || n.HardLineBreak() { // Forges keep a comment's line breaks.
			p.markup("<br>\n")
		}
	case *ast.Emphasis:
		p.wrap("<em>", n, "</em>")
	case *ast.Strong:
		p.wrap("<strong>", n, "</strong>")
	case *gfm.Strikethrough:
		p.wrap("<del>", n, "</del>")
	case *ast.CodeSpan:
		p.element("<code>", n.Value.Value(p.source), "</code>")
	case *ast.RawHTML:
		p.element(`<code class="md-raw">`, n.Value.Str(p.source), "</code>")
	case *ast.Link:
		p.labelledLink(n)
	case *ast.AutoLink:
		label := n.Label.Value(p.source)
		p.link(n.Destination.Value(p.source), label, func() { p.text(label) })
	case *ast.Image:
		p.wrap(`<span class="md-note">image:</span> `, n, "")
		p.note("(" + n.Destination.Value(p.source) + ")")
		p.title(n.Title)
	case *ast.Paragraph:
		p.paragraph(n)
	case *ast.Heading:
		// The first two levels belong to the page around the text.
		level := min(n.Level+2, 6)
		p.wrap(markup(fmt.Sprintf("<h%d>", level)), n, markup(fmt.Sprintf("</h%d>", level)))
	case *ast.ThematicBreak:
		p.markup("<hr>")
	case *ast.Blockquote:
		p.wrap("<blockquote>", n, "</blockquote>")
	case *ast.List:
		if n.IsOrdered() {
			p.wrap(markup(fmt.Sprintf(`<ol start="%d">`, n.Start)), n, "</ol>")
		} else {
			p.wrap("<ul>", n, "</ul>")
		}
	case *ast.ListItem:
		p.item(n)
	case *ast.CodeBlock:
		p.code(n)
	case *ast.HTMLBlock:
		p.rawBlock(n.Value.Str(p.source))
	case *ast.LinkReferenceDefinition:
		p.element(`<p class="md-note">`, "["+n.Label.Value(p.source)+"]: "+n.Destination.Value(p.source), "")
		p.title(n.Title)
		p.markup("</p>")
	case *gfm.Table:
		p.wrap("<table>", n, "</table>")
	case *gfm.TableHeader:
		p.wrap("<thead><tr>", n, "</tr></thead>")
	case *gfm.TableBody:
		p.wrap("<tbody>", n, "</tbody>")
	case *gfm.TableRow:
		p.wrap("<tr>", n, "</tr>")
	case *gfm.TableCell:
		p.cell(n)
	default:
		p.gaveUp = true // Leaving it out would hide it.
	}
}

func (p *page) paragraph(n *ast.Paragraph) {
	if list, ok := n.Parent().Parent().(*ast.List); ok && list.IsTight {
		p.wrap("", n, "\n")
	} else if first, last := n.FirstChild(), n.LastChild(); p.isTag(first, "<sub>") && p.isTag(last, "</sub>") {
		// Small print, such as airlock's own footers.
		n.RemoveChild(first)
		n.RemoveChild(last)
		p.wrap(`<p class="muted small">`, n, "</p>")
	} else {
		p.wrap("<p>", n, "</p>")
	}
}

func (p *page) isTag(n ast.Node, tag string) bool {
	raw, ok := n.(*ast.RawHTML)
	return ok && raw.Value.Str(p.source) == tag
}

// item draws a task's box as a character, so that no form control comes from the text.
func (p *page) item(n *ast.ListItem) {
	switch status, isTask := extension.TaskStatusOf(n); {
	case !isTask:
		p.wrap("<li>", n, "</li>")
	case status == extension.TaskStatusActive:
		p.wrap(`<li class="md-task">☐ `, n, "</li>")
	default:
		p.wrap(`<li class="md-task">☑ `, n, "</li>")
	}
}

func (p *page) code(n *ast.CodeBlock) {
	name, _ := n.Language(p.source)
	lexer, known := syntax.ForName(name)
	if info := n.Info.Value(p.source); info != "" && (!known || info != name) {
		p.element(`<p class="md-note">`, info, "</p>")
	}
	p.markup("<pre><code>")
	var spans []syntax.Span
	for line := range strings.Lines(n.Value.Str(p.source)) {
		spans = lexer.Line(spans[:0], strings.TrimSuffix(line, "\n"))
		for _, span := range spans {
			if span.Kind == syntax.Plain {
				p.text(span.Text)
			} else {
				p.element(`<span class="`+markup(span.Kind.Class())+`">`, span.Text, "</span>")
			}
		}
		p.markup("\n")
	}
	p.markup("</code></pre>")
}

func (p *page) cell(n *gfm.TableCell) {
	var tag, class markup = "td", ""
	if n.Parent().Kind() == gfm.KindTableHeader {
		tag = "th"
	}
	switch n.Alignment {
	case gfm.AlignCenter:
		class = ` class="md-center"`
	case gfm.AlignRight:
		class = ` class="md-right"`
	}
	p.wrap("<"+tag+class+">", n, "")
	// The parser, like a forge, drops the cells for which the header has no column.
	if own := n.Source(); n.NextSibling() == nil && len(own) > 0 {
		rest, _, _ := bytes.Cut(p.source[own[0].Stop:], []byte("\n"))
		if rest = bytes.Trim(rest, "| \t"); len(rest) > 0 {
			p.note("| " + string(rest))
		}
	}
	p.markup("</" + tag + ">")
}
