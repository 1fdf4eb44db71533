package tui

import (
	"fmt"
	"slices"

	"github.com/airlock/airlock/internal/tui/ink"
)

// A list scrolls items of any height, and draws only those that are on the screen.
type list struct {
	count func() int
	// draw returns at least one row.
	draw func(i, width int, selected bool) []ink.Line

	cursor int
	// y is the row at which the cursor's item starts. It is negative part of the way through a tall item.
	y             int
	width, height int
	// hasMore is true if the last view did not reach the end.
	hasMore bool
}

// newPager returns a list of one tall item, which is drawn once for each width.
func newPager(draw func(width int) []ink.Line) *list {
	var kept drawing
	return &list{
		count: func() int { return 1 },
		draw:  func(_, width int, _ bool) []ink.Line { return kept.at(width, draw) },
	}
}

// A drawing is rows that stay the same until the width changes.
type drawing struct {
	width int
	rows  []ink.Line
}

func (d *drawing) at(width int, draw func(int) []ink.Line) []ink.Line {
	if d.rows == nil || d.width != width {
		*d = drawing{width, draw(width)}
	}
	return d.rows
}

func (l *list) item(i int) []ink.Line { return l.draw(i, l.width, i == l.cursor) }

// at returns the cursor's index, if there is any item.
func (l *list) at() (int, bool) {
	l.cursor = max(min(l.cursor, l.count()-1), 0)
	return l.cursor, l.count() > 0
}

func (l *list) view(width, height int) []ink.Line {
	l.width, l.height, l.hasMore = width, height, false
	if _, ok := l.at(); !ok || height <= 0 {
		return nil
	}
	own := l.item(l.cursor)
	spare := height - len(own)
	margin := min(max(spare, 0)/2, 2)
	l.y = max(min(l.y, max(spare, 0)-margin), min(spare, 0)+margin)

	var above, below []ink.Line
	first, last := l.cursor, l.cursor
	reachDown := func() {
		for l.y+len(own)+len(below) < height && last+1 < l.count() {
			last++
			below = append(below, l.item(last)...)
		}
	}
	reachDown()
	l.y = max(l.y, spare-len(below)) // no blank rows at the end while some are hidden at the start
	for len(above) < l.y && first > 0 {
		first--
		above = slices.Concat(l.item(first), above)
	}
	l.y = min(l.y, len(above))
	reachDown()

	skipped := max(-l.y, 0)
	rows := slices.Concat(above[len(above)-max(l.y, 0):], own[skipped:min(len(own), skipped+height)], below)
	l.hasMore = l.y+len(own)+len(below) > height || last+1 < l.count()
	return rows[:min(len(rows), height)]
}

// move goes by items, and by rows through an item that does not fit.
func (l *list) move(steps int) {
	if _, ok := l.at(); !ok {
		return
	}
	for ; steps > 0; steps-- {
		if tall := len(l.item(l.cursor)); tall > l.height && l.height > 0 && l.y+tall > l.height {
			l.y--
		} else if l.cursor+1 < l.count() {
			l.cursor, l.y = l.cursor+1, l.settle(l.y+tall, l.cursor+1)
		}
	}
	for ; steps < 0; steps++ {
		if l.y < 0 {
			l.y++
		} else if l.cursor > 0 {
			l.cursor, l.y = l.cursor-1, l.settle(l.y-len(l.item(l.cursor-1)), l.cursor-1)
		}
	}
}

// settle returns the row nearest to y at which the most of an item shows.
func (l *list) settle(y, i int) int {
	spare := l.height - len(l.item(i))
	return max(min(y, max(spare, 0)), min(spare, 0))
}

// scroll moves the items under the cursor, rather than the cursor over the items.
func (l *list) scroll(steps int) {
	cursor, y := l.cursor, l.y
	if l.move(steps); l.cursor != cursor && y >= 0 && l.y >= 0 {
		l.y = y
	}
}

// show puts the cursor on an item, with some of what comes before it in sight.
func (l *list) show(i int) { l.cursor, l.y = i, l.height/3 }

func (l *list) position() ink.Line {
	i, ok := l.at()
	return tag(ok, ink.Faint, fmt.Sprintf("%d of %d", i+1, l.count()))
}

func (l *list) more() ink.Line { return tag(l.hasMore, ink.Accent, "↓ more") }

func (l *list) keys() group { return group{"Moving", append(l.stepKeys(), l.scrollKeys()...)} }

func (l *list) stepKeys() []binding {
	return []binding{
		key("j down", "down", func() { l.move(1) }).quiet(),
		key("k up", "up", func() { l.move(-1) }).quiet(),
		key("g home", "to the start", func() { l.cursor, l.y = 0, 0 }).quiet(),
		key("G end", "to the end", l.toEnd).quiet(),
	}
}

func (l *list) toEnd() {
	if l.count() > 0 {
		l.cursor = l.count() - 1
		l.y = l.height - len(l.item(l.cursor))
	}
}

func (l *list) scrollKeys() []binding {
	by := func(steps int) func() { return func() { l.scroll(steps) } }
	return []binding{
		key("ctrl+d", "half a page down", by(l.height/2)).quiet(),
		key("ctrl+u", "half a page up", by(-l.height/2)).quiet(),
		key("pgdown ctrl+f", "a page down", by(l.height-1)).quiet(),
		key("pgup ctrl+b", "a page up", by(1-l.height)).quiet(),
		key("wheeldown", "", by(3)),
		key("wheelup", "", by(-3)),
	}
}
