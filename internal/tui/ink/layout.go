package ink

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Fold breaks a line after a space only if the row is nearly full, as suits code.
func (l Line) Fold(width int) []Line { return l.rows(width, width*3/4) }

// Wrap breaks a line after a space, where there is one.
func (l Line) Wrap(width int) []Line { return l.rows(width, 0) }

func (l Line) rows(width, shortest int) (rows []Line) {
	width = max(width, 2) // or a wide character would never fit
	l = slices.Clone(l)
	for left := l.Width(); left > width; {
		cells := l.lastBreak(width)
		if cells < shortest {
			cells = width
		}
		var row Line
		row, l = l.cutInPlace(cells)
		rows, left = append(rows, row), left-row.Width()
	}
	return append(rows, l)
}

// lastBreak returns the cell after the last space that fits, or else width.
func (l Line) lastBreak(width int) int {
	last, at := width, 0
	for _, s := range l {
		bytes, cells := measure(s.text, width-at)
		if space := strings.LastIndexByte(s.text[:bytes], ' '); space >= 0 {
			last = at + ansi.StringWidthWc(s.text[:space+1])
		}
		if at += cells; bytes < len(s.text) {
			break
		}
	}
	return last
}

// Lines splits text at its line ends, of either kind.
func Lines(text string) []string {
	return strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
}

// Paragraphs wraps each line of a text.
func (s Style) Paragraphs(text string, width int) (rows []Line) {
	for _, line := range Lines(text) {
		rows = append(rows, s.Of(line).Wrap(width)...)
	}
	return rows
}

// Spread puts right at the end of a row of that width. left gives way first.
func Spread(left, right Line, width int) Line {
	if right = right.Clip(width * 2 / 3); len(right) > 0 {
		right = Join(Space(1), right)
	}
	return Join(left.Fit(width-right.Width()), right).Clip(width)
}

// Hang puts first before the first row, and as much space before the others.
func Hang(first Line, rows []Line) []Line {
	hung, indent := make([]Line, len(rows)), Space(first.Width())
	for i, row := range rows {
		hung[i], first = Join(first, row), indent
	}
	return hung
}

// Fill cuts or pads rows to exactly that height.
func Fill(rows []Line, height int) []Line {
	filled := make([]Line, max(height, 0))
	copy(filled, rows)
	return filled
}

// Beside joins two blocks row by row. The left one is given that width.
func Beside(left []Line, width int, right []Line) []Line {
	rows := Fill(left, max(len(left), len(right)))
	for i, row := range Fill(right, len(rows)) {
		rows[i] = Join(rows[i].Fit(width), row)
	}
	return rows
}

// A Box is a border with words in it. Any of them may be empty.
type Box struct {
	// Title is at the top left, Note at the top right and Foot at the bottom right.
	Title, Note, Foot Line
	Border            Style
}

// Around returns rows inside the box, which takes two rows and two of the width's cells.
func (b Box) Around(rows []Line, width int) []Line {
	side := b.Border.Of("│")
	boxed := append(make([]Line, 0, len(rows)+2), b.edge("╭─", b.Title, b.Note, "─╮", width))
	for _, row := range rows {
		boxed = append(boxed, Join(side, row.Fit(width-2), side))
	}
	return append(boxed, b.edge("╰─", nil, b.Foot, "─╯", width))
}

func (b Box) edge(start string, left, right Line, end string, width int) Line {
	spaced := func(words Line, room int) Line {
		if len(words) == 0 || room < 4 {
			return nil
		}
		return Join(Space(1), words.Clip(room-2), Space(1))
	}
	room := width - 4
	right = spaced(right, max(room/2, room-left.Width()-2))
	left = spaced(left, room-right.Width())
	rule := strings.Repeat("─", max(room-left.Width()-right.Width(), 0))
	return Join(b.Border.Of(start), left, b.Border.Of(rule), right, b.Border.Of(end))
}

// Over lays a block of equally wide rows in the middle of a page, which fades.
func Over(page, block []Line, width int) []Line {
	rows := make([]Line, len(page))
	top := max(len(page)-len(block), 0) / 2
	for i, row := range page {
		rows[i] = row.In(Border)
		if i < top || i >= top+len(block) {
			continue
		}
		over := block[i-top]
		start := (width - over.Width()) / 2
		before, _ := rows[i].Cut(start - 1)
		_, after := rows[i].Fit(width).Cut(start + over.Width() + 1)
		rows[i] = Join(Join(before, Space(start-before.Width()), over).Fit(width-after.Width()), after)
	}
	return rows
}
