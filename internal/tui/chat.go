package tui

import (
	"github.com/airlock/airlock/internal/review"
	"github.com/airlock/airlock/internal/tui/ink"
	"github.com/airlock/airlock/internal/workbench"
)

type chatPane struct {
	page  *changePage
	cards []*card
	list  list
}

func newChatPane(c *changePage) *chatPane {
	p := &chatPane{page: c}
	p.list = list{count: func() int { return len(p.cards) }, draw: func(i, width int, selected bool) []ink.Line {
		k := *p.cards[i]
		if !c.chat[i].Pending {
			return p.cards[i].draw(width, selected)
		}
		k.note = c.app.spinning("answering")
		return k.draw(width, selected)
	}}
	return p
}

func (p *chatPane) rebuild() {
	if last := len(p.page.chat) - 1; last >= len(p.cards) {
		p.list.cursor, p.list.y = last, 0
	}
	p.cards = nil
	for _, e := range p.page.chat {
		p.cards = append(p.cards, &card{
			title: dotted(ink.Bold.Of("You asked"), ink.Cyan.Of(where(e.Place))),
			note:  dotted(tag(e.Outdated, ink.Yellow, "of an earlier commit"), ink.Faint.Of(ago(e.Asked))),
			body:  func(width int) []ink.Line { return drawExchange(e, width) },
		})
	}
}

func drawExchange(e workbench.Exchange, width int) []ink.Line {
	rows := ink.Accent.Paragraphs(e.Question, width)
	if e.Answer != "" {
		rows = append(append(rows, nil), prose(e.Answer, width)...)
	}
	if e.Problem != "" {
		rows = append(rows, problem(e.Problem, width)...)
	}
	rows = append(rows, detections(e.Detections, width)...)
	if e.Spending.Calls > 0 {
		rows = append(rows, ink.Faint.Of(review.Cost(e.Spending)))
	}
	return rows
}

func (p *chatPane) keys() []group {
	c := p.page
	i, has := p.list.at()
	return []group{{"Chat", []binding{
		key("i enter", "ask", func() { c.compose(subject{Kind: question}) }),
		key("f", "ask about the same lines", func() { c.compose(subject{Kind: question, Place: c.chat[i].Place}) }).when(has && c.chat[i].Place.Path != "" && !c.chat[i].Outdated),
		key("x", "stop waiting", func() { c.app.bench.CancelQuestion(c.change.ID) }).when(c.awaitsAnswer()),
	}}, p.list.keys()}
}

func (p *chatPane) view(width, height int) []ink.Line {
	rows := ink.Hang(ink.Space(1), p.list.view(width-4, height-2))
	if len(rows) == 0 {
		rows = empty("No questions yet", "Press i to ask about the change,\nor i on a line of the diff to ask about that.", width-2, height-2)
	}
	return framed(ink.Box{Title: ink.Bold.Of("Chat"), Note: ink.Faint.Of("never posted"), Foot: p.list.more()}, rows, width, height)
}
