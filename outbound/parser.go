package outbound

import (
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"

	"github.com/airlock/airlock/internal/text/tangle"
)

// markdownParser is goldmark with tables and footnotes. Bare addresses are left to
// [document.bareAddresses], because each forge links different ones.
type markdownParser struct {
	parser.Parser
	notesKey parser.ContextKey
}

// notes are what a parse finds out beside the tree.
type notes struct {
	codeSpans map[ast.Node]span
}

var sharedParser = sync.OnceValue(func() *markdownParser {
	p := &markdownParser{notesKey: parser.NewContextKey()}
	p.Parser = parser.New(
		parser.WithExtensions(extension.NewTableParser(), extension.NewFootnoteParser()),
		parser.WithInlineParsers(util.Prioritized[parser.InlineParser](codeSpanNoter{parser.NewCodeSpanParser(), p}, 0)),
		tangle.Limit(),
	)
	return p
})

// parse reports false if source is so tangled that it was given up.
func (p *markdownParser) parse(source []byte) (ast.Node, *notes, bool) {
	n := &notes{codeSpans: map[ast.Node]span{}}
	context := parser.NewContext()
	context.Set(p.notesKey, n)
	root, ok := tangle.Parse(p, source, context)
	return root, n, ok
}

func (p *markdownParser) notes(context parser.Context) *notes {
	return context.Get(p.notesKey).(*notes)
}

// codeSpanNoter notes where each code span lies with its backticks, which the tree does not say.
type codeSpanNoter struct {
	parser.InlineParser
	owner *markdownParser
}

func (c codeSpanNoter) Parse(parent ast.Node, block text.Reader, context parser.Context) ast.Node {
	_, before := block.Position()
	node := c.InlineParser.Parse(parent, block, context)
	if code, ok := node.(*ast.CodeSpan); ok {
		source := util.BytesToReadOnlyString(block.Source())
		start := find(source, before.Start, "`")
		ticks := skip(source, start, isBacktick) - start
		end := start + ticks
		if parts := code.Value.Indices(); len(parts) > 0 {
			end = parts[len(parts)-1].Stop
		}
		c.owner.notes(context).codeSpans[node] = span{start, min(find(source, end, "`")+ticks, len(source))}
	}
	return node
}

func isBacktick(c byte) bool { return c == '`' }
