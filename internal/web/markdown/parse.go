package markdown

import (
	"bytes"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

var sharedParser = sync.OnceValue(func() parser.Parser {
	return parser.New(
		parser.WithExtensions(extension.NewGFMParser()),
		parser.WithBlockParsers(util.Prioritized[parser.BlockParser](depthLimit{parser.NewThematicBreakParser()}, 0)),
	)
})

var tooDeepKey = sync.OnceValue(parser.NewContextKey)

// parse reports false if source is too tangled to format.
func parse(source []byte) (ast.Node, bool) {
	if tooCostly(source) {
		return nil, false
	}
	tooDeep := tooDeepKey() // A context has room only for the keys made before it.
	context := parser.NewContext()
	document := sharedParser().Parse(source, parser.WithContext(context))
	return document, context.Get(tooDeep) == nil
}

// tooCostly adds up, between empty lines, the most that goldmark's steps of more than linear cost could take.
func tooCostly(source []byte) bool {
	const allowance, costOfCell = 1 << 25, 512
	cost := int64(0)
	for part := range bytes.SplitSeq(source, []byte("\n\n")) {
		// Each of these can start a search to the paragraph's end that finds nothing.
		searches := 0
		for _, opener := range [...]string{"``", "<!", "<?", "]:"} {
			searches += bytes.Count(part, []byte(opener))
		}
		// A table's short rows are filled up with cells.
		rows, columns := 0, 0
		for line := range bytes.Lines(part) {
			if rows++; len(bytes.Trim(line, " \t\r\n\v\f|:->")) == 0 {
				columns = max(columns, bytes.Count(line, []byte("|")))
			}
		}
		cost += int64(searches)*int64(len(part)) + costOfCell*int64(columns)*int64(rows)
		// Each link looks at every bracket still open before it.
		cost += int64(bytes.Count(part, []byte("["))) * int64(bytes.Count(part, []byte("]")))
	}
	return cost > allowance
}

// depthLimit swallows a line that nests too deeply: each further line would cost a step for every level.
type depthLimit struct{ parser.BlockParser }

func (depthLimit) Trigger() []byte { return []byte(">-+*0123456789") }

func (depthLimit) Open(_ ast.Node, reader text.Reader, context parser.Context) (ast.Node, parser.State) {
	if len(context.OpenedBlocks()) < deepest {
		return nil, parser.NoChildren
	}
	context.Set(tooDeepKey(), true)
	reader.AdvanceToEOL()
	return ast.NewThematicBreak(), parser.NoChildren
}
