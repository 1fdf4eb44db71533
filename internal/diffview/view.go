// Package diffview turns a changed file into the rows that the terminal and the browser both draw.
//
// Start with [New], called for a file when it is first shown, and [Tree]. [Row.Spans] is safe to draw.
// Paths are passed on as they are, so callers reveal them like any outside text.
package diffview

import (
	"sort"

	"github.com/airlock/airlock/internal/diff"
	"github.com/airlock/airlock/internal/syntax"
)

// Kind says what a row is.
type Kind uint8

// A Gap stands for the unchanged lines left out before a hunk.
const (
	Context Kind = iota
	Added
	Removed
	Gap
)

// A Row is a line of a diff, or a gap.
type Row struct {
	// Line is zero for a gap. Its Text is raw: draw [Row.Spans] instead.
	diff.Line
	Kind Kind
	// Skipped is how many lines a gap stands for.
	Skipped int

	// isOutside is true for a line of [Whole] that no hunk has.
	isOutside bool
	// lexer is as it stands at the start of the line.
	lexer syntax.Lexer
	// partner is the added line that replaces a removed one, and the reverse.
	partner *Row
	// split is the row's index in [View.Split].
	split int
}

// Place returns where a comment on the row belongs. The line is 0 for a gap, and outside the hunks, where forges take none.
func (r *Row) Place() (side diff.Side, line int) {
	if r.isOutside {
		return diff.New, 0
	} else if r.Kind == Removed {
		return diff.Old, r.Old
	}
	return diff.New, r.New
}

// A Pair is a row of a split diff. A side with nothing on it is nil. Context and gaps are the same row on both sides.
type Pair struct{ Left, Right *Row }

// A View is one file's rows. It never changes, so goroutines may share it.
type View struct {
	Unified []Row
	Split   []Pair

	// onOld and onNew index the rows of Unified that have a line on that side.
	onOld, onNew []int
}

// New lays a file out. Colour and emphasis wait until [Row.Spans] is called.
func New(file *diff.File) *View {
	count := len(file.Hunks)
	for _, hunk := range file.Hunks {
		count += len(hunk.Lines)
	}
	v := &View{Unified: make([]Row, 0, count), Split: make([]Pair, 0, count), onOld: make([]int, 0, count), onNew: make([]int, 0, count)}
	oldLexer, newLexer := syntax.ForFile(file.OldPath), syntax.ForFile(file.Path)
	var lastOld, lastNew int
	for _, hunk := range file.Hunks {
		if len(hunk.Lines) == 0 {
			continue
		}
		if first := hunk.Lines[0]; first.Old > lastOld+1 || first.New > lastNew+1 {
			skipped := max(first.Old-lastOld, first.New-lastNew) - 1
			v.Unified = append(v.Unified, Row{Kind: Gap, Skipped: skipped})
			lastOld, lastNew = lastOld+skipped, lastNew+skipped
			oldLexer.Resume(texts(hunk, diff.Old))
			newLexer.Resume(texts(hunk, diff.New))
		}
		for _, line := range hunk.Lines {
			v.add(line, &oldLexer, &newLexer)
			lastOld, lastNew = max(lastOld, line.Old), max(lastNew, line.New)
		}
	}
	v.pair()
	return v
}

// texts returns the first lines of one side of a hunk.
func texts(hunk diff.Hunk, side diff.Side) []string {
	const most = 64
	lines := make([]string, 0, min(len(hunk.Lines), most))
	for _, line := range hunk.Lines {
		if line.On(side) != 0 && len(lines) < most {
			lines = append(lines, line.Text)
		}
	}
	return lines
}

// add keeps a lexer for each side, because a comment opened by a removed line is not open in the new file.
func (v *View) add(line diff.Line, oldLexer, newLexer *syntax.Lexer) {
	row := Row{Line: line, lexer: *newLexer}
	switch {
	case line.New == 0:
		row.Kind, row.lexer = Removed, *oldLexer
		oldLexer.Skip(line.Text)
	case line.Old == 0:
		row.Kind = Added
		newLexer.Skip(line.Text)
	case *oldLexer == *newLexer:
		newLexer.Skip(line.Text)
		*oldLexer = *newLexer
	default:
		oldLexer.Skip(line.Text)
		newLexer.Skip(line.Text)
	}
	if line.Old != 0 {
		v.onOld = append(v.onOld, len(v.Unified))
	}
	if line.New != 0 {
		v.onNew = append(v.onNew, len(v.Unified))
	}
	v.Unified = append(v.Unified, row)
}

// pair sets each run of added lines beside the removed lines before it, in order.
func (v *View) pair() {
	waiting := 0 // The first pair that has no right side yet.
	for i := range v.Unified {
		row := &v.Unified[i]
		row.split = len(v.Split)
		switch {
		case row.Kind == Removed:
			v.Split = append(v.Split, Pair{Left: row})
		case row.Kind == Added && waiting < len(v.Split):
			pair := &v.Split[waiting]
			pair.Right, pair.Left.partner = row, row
			row.partner, row.split = pair.Left, waiting
			waiting++
		case row.Kind == Added:
			v.Split = append(v.Split, Pair{Right: row})
			waiting = len(v.Split)
		default:
			v.Split = append(v.Split, Pair{row, row})
			waiting = len(v.Split)
		}
	}
}

// Find returns the indexes in Unified and Split of a line, if the diff shows it.
func (v *View) Find(side diff.Side, line int) (unified, split int, ok bool) {
	rows := v.onNew
	if side == diff.Old {
		rows = v.onOld
	}
	i, ok := sort.Find(len(rows), func(i int) int { return line - v.Unified[rows[i]].On(side) })
	if !ok {
		return 0, 0, false
	}
	return rows[i], v.Unified[rows[i]].split, true
}
