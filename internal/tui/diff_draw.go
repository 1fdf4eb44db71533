package tui

import (
	"fmt"
	"strconv"

	"github.com/airlock/airlock/internal/diff"
	"github.com/airlock/airlock/internal/diffview"
	"github.com/airlock/airlock/internal/review"
	"github.com/airlock/airlock/internal/tui/ink"
)

func (p *diffPane) view(width, height int) []ink.Line {
	switch {
	case len(p.files) == 0:
		return framed(ink.Box{Title: ink.Bold.Of("Diff")}, empty("Nothing has changed", "Press ctrl+r to look again.", width-2, height-2), width, height)
	case width >= wide && !p.tree.hidden:
		left := min(width/4, 44)
		return ink.Beside(p.viewTree(left, height), left, p.viewFile(width-left, height))
	case p.tree.focused:
		return p.viewTree(width, height)
	}
	return p.viewFile(width, height)
}

func (p *diffPane) viewFile(width, height int) []ink.Line {
	f := p.file()
	box := ink.Box{
		Note: dotted(tag(p.page.viewed[f.Path], ink.Green, "✓ viewed"), counts(f.added, f.removed)),
		Foot: dotted(tag(p.search != "", ink.Yellow, "/ "+p.search), tag(p.anchor != nil, ink.Accent, "selecting"),
			ink.Faint.Of(fmt.Sprintf("[ file %d of %d ]", p.current+1, len(p.files)))),
	}
	box.Title = ink.Bold.Of(f.Path).ClipStart(width - box.Note.Width() - 9)
	if !p.tree.focused {
		box.Border = ink.Accent
	}
	rows := p.list.view(width-2, height-2)
	box.Foot = dotted(p.list.more(), box.Foot)
	return framed(box, rows, width, height)
}

func counts(added, removed int) ink.Line {
	plus, minus := tag(added > 0, ink.Green, "+"+strconv.Itoa(added)), tag(removed > 0, ink.Red, "-"+strconv.Itoa(removed))
	return ink.Join(plus, tag(added > 0 && removed > 0, ink.Plain, " "), minus)
}

func (p *diffPane) draw(i, width int, selected bool) []ink.Line {
	it, f := p.items[i], p.file()
	selected = selected && !p.tree.focused
	switch {
	case it.card != nil:
		return ink.Hang(ink.Space(1), it.card.draw(width-2, selected))
	case it.Left == nil && it.Right == nil:
		rows := ink.Yellow.Paragraphs(diffview.Describe(f.File), width-2)
		rows[0] = chosen(rows[0], selected, width)
		return append(rows[:1], ink.Hang(ink.Space(1), rows[1:])...)
	}
	pen := rowPen{digits: f.digits(), search: p.search}
	if p.anchor != nil || p.item().card != nil {
		pen.marked = p.place()
	}
	if selected {
		pen.cursor = p.row()
	}
	if !p.isSplit() || it.Left != nil && it.Left.Kind == diffview.Gap {
		return pen.draw(it.Left, width, diff.Old, diff.New)
	}
	half, left, right := width/2, pen, pen
	if it.Left == it.Right && p.onLeft {
		right.cursor = nil
	} else if it.Left == it.Right {
		left.cursor = nil
	}
	return ink.Beside(left.draw(it.Left, half, diff.Old), half, right.draw(it.Right, width-half, diff.New))
}

// digits is the width of the file's line numbers.
func (f *changedFile) digits() int {
	rows := f.view().Unified
	highest := 0
	for _, row := range rows[max(len(rows)-2, 0):] {
		highest = max(highest, row.Old, row.New)
	}
	return max(len(strconv.Itoa(highest)), 3)
}

// A rowPen draws rows of code. Long ones are folded, so that nothing can hide beyond the edge.
type rowPen struct {
	digits int
	search string
	cursor *diffview.Row
	// marked lines have a bar.
	marked review.Place
}

// draw gives the row the line numbers of those sides. A nil row is blank.
func (pen rowPen) draw(row *diffview.Row, width int, sides ...diff.Side) []ink.Line {
	if row == nil {
		return nil
	}
	sign, ground, wordGround, numbers := ink.Space(3), ink.Plain, ink.Plain, ink.Faint
	switch row.Kind {
	case diffview.Added:
		sign, ground, wordGround, numbers = (ink.Green | ink.Bold).Of(" + "), ink.OnAdded, ink.OnAddedWord, ink.Green
	case diffview.Removed:
		sign, ground, wordGround, numbers = (ink.Red | ink.Bold).Of(" - "), ink.OnRemoved, ink.OnRemovedWord, ink.Red
	case diffview.Gap:
		sign = ink.Faint.Of(" ⋯ ")
	}
	bar := ink.Space(1)
	if line := row.On(pen.marked.Side); row == pen.cursor {
		bar, ground, numbers = ink.Accent.Of("▌"), ink.OnSelected, numbers|ink.Bold
	} else if line > 0 && pen.marked.Line <= line && line <= pen.marked.EndLine {
		bar = ink.Accent.Of("┃")
	}
	gutter := bar
	for i, side := range sides {
		gutter = ink.Join(gutter, numbers.Number(row.On(side), pen.digits+i))
	}
	gutter = ink.Join(gutter, sign)

	var code ink.Line
	for _, span := range row.Spans() {
		style := styleOf(span.Syntax)
		if span.Mark == diffview.Unseen {
			style = ink.Yellow | ink.Reverse
		} else if span.Mark != diffview.Code {
			style = ink.Faint
		}
		if span.Changed {
			style |= wordGround
		}
		code = append(code, style.Of(span.Text)...)
	}
	return folded(code.Mark(pen.search), gutter, bar, ground, width)
}

// folded draws a line of code behind its gutter. The rows that continue it have only the bar, and an arrow.
func folded(code, gutter, bar ink.Line, ground ink.Style, width int) []ink.Line {
	rows := code.Fold(width - gutter.Width())
	for i, row := range rows {
		if i == 1 {
			gutter = ink.Join(bar.Fit(gutter.Width()-2), ink.Faint.Of("↳ "))
		}
		rows[i] = ink.Join(gutter, row).Fit(width).On(ground)
	}
	return rows
}

// excerpt draws a place with some rows of the diff around it, or nothing if the diff does not show it.
func (p *diffPane) excerpt(at review.Place, around, width int) (rows []ink.Line) {
	i := p.indexOf(at.Path)
	if i < 0 {
		return nil
	}
	view := p.files[i].view()
	at.EndLine = max(at.Line, at.EndLine)
	first, _, hasFirst := view.Find(at.Side, at.Line)
	last, _, hasLast := view.Find(at.Side, at.EndLine)
	if !hasFirst || !hasLast {
		return nil
	}
	pen := rowPen{digits: p.files[i].digits(), marked: at}
	for n := max(first-around, 0); n <= min(last+around, len(view.Unified)-1); n++ {
		rows = append(rows, pen.draw(&view.Unified[n], width, diff.Old, diff.New)...)
	}
	return rows
}
