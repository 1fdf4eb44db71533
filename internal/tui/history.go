package tui

import (
	"strings"

	"github.com/airlock/airlock/internal/review"
	"github.com/airlock/airlock/internal/tui/ink"
)

// historyPane lists the change's stored reviews.
type historyPane struct {
	page *changePage
	list list
}

func newHistoryPane(c *changePage) *historyPane {
	p := &historyPane{page: c}
	p.list = list{count: func() int { return len(c.history) }, draw: p.draw}
	return p
}

func (p *historyPane) rebuild() {}

func (p *historyPane) keys() []group {
	c := p.page
	i, has := p.list.at()
	return []group{{"History", []binding{
		key("enter", "open", func() {
			c.reviewID = c.history[i].ID
			c.reload(func() {
				c.tab = findingsTab
				c.findings.toFirstUndecided()
			})
		}).when(has),
	}}, p.list.keys()}
}

func (p *historyPane) view(width, height int) []ink.Line {
	rows := p.list.view(width-2, height-2)
	if rows == nil {
		rows = empty("No reviews yet", "Press r to start one.\nThose of `airlock review` are listed here too.", width-2, height-2)
	}
	return framed(ink.Box{Title: ink.Bold.Of("Reviews"), Foot: p.list.position()}, rows, width, height)
}

func (p *historyPane) draw(i, width int, selected bool) []ink.Line {
	result, shown, style := p.page.history[i], p.page.review, ink.Bold
	if result.Status == review.Failed || result.Status == review.Incomplete {
		style |= ink.Red
	}
	title := dotted(style.Of(result.Headline()), tag(shown != nil && shown.Result.ID == result.ID, ink.Accent, "shown"))
	facts := dotted(ink.Faint.Of(review.Short(result.Head)), ink.Faint.Of(strings.Join(result.Agents, ", ")),
		tag(result.Spending.Calls > 0, ink.Faint, review.Cost(result.Spending)))
	return []ink.Line{
		chosen(ink.Spread(title, ink.Faint.Of(ago(result.Time)), width-2), selected, width),
		chosen(facts, selected, width),
	}
}
