// Package tangle keeps the time that goldmark takes in proportion to the text.
//
// Build the parser with [Limit], and call it through [Parse].
package tangle

import (
	"bytes"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// Deepest is how many blocks may lie within one another.
const Deepest = 32

var tooDeepKey = sync.OnceValue(parser.NewContextKey)

// Limit makes a parser notice blocks that nest too deeply.
func Limit() parser.Option {
	tooDeepKey() // A context has room only for the keys made before it.
	return parser.WithBlockParsers(util.Prioritized[parser.BlockParser](depthLimit{parser.NewThematicBreakParser()}, 0))
}

// Parse reports false if source is so tangled that it was given up.
func Parse(p parser.Parser, source []byte, context parser.Context) (ast.Node, bool) {
	const always, perByte = 1 << 24, 256
	if worstCost(source) > always+perByte*int64(len(source)) {
		return nil, false
	}
	document := p.Parse(source, parser.WithContext(context))
	return document, context.Get(tooDeepKey()) == nil
}

// worstCost adds up, between empty lines, the most that goldmark's steps of more than linear cost could take.
func worstCost(source []byte) (cost int64) {
	const costOfCell = 512
	for part := range bytes.SplitSeq(source, []byte("\n\n")) {
		count := func(s string) int64 { return int64(bytes.Count(part, []byte(s))) }
		// Each of these can start a search to the paragraph's end that finds nothing.
		cost += (count("``") + count("<!") + count("<?") + count("]:")) * int64(len(part))
		// Each link looks at every bracket still open before it.
		cost += count("[") * count("]")
		// A table's short rows are filled up with cells.
		rows, columns := 0, 0
		for line := range bytes.Lines(part) {
			if rows++; len(bytes.Trim(line, " \t\r\n\v\f|:->")) == 0 {
				columns = max(columns, bytes.Count(line, []byte("|")))
			}
		}
		cost += costOfCell * int64(columns) * int64(rows)
	}
	return cost
}

// depthLimit swallows a line that nests too deeply: each further line would cost a step for every level.
type depthLimit struct{ parser.BlockParser }

func (depthLimit) Trigger() []byte { return []byte(">-+*[0123456789") }

func (depthLimit) Open(_ ast.Node, reader text.Reader, context parser.Context) (ast.Node, parser.State) {
	if len(context.OpenedBlocks()) < Deepest {
		return nil, parser.NoChildren
	}
	context.Set(tooDeepKey(), true)
	reader.AdvanceToEOL()
	return ast.NewThematicBreak(), parser.NoChildren
}
