package tui

import (
	"cmp"
	"strings"

	"github.com/airlock/airlock/internal/review"
	"github.com/airlock/airlock/internal/tui/ink"
)

// overviewPane is the facts and the description, and then every card but the findings.
type overviewPane struct {
	page  *changePage
	cards []*card
	head  drawing
	list  list
}

func newOverviewPane(c *changePage) *overviewPane {
	p := &overviewPane{page: c}
	p.list = list{count: func() int { return len(p.cards) + 1 }, draw: func(i, width int, selected bool) []ink.Line {
		if i == 0 {
			return p.head.at(width, p.drawHead)
		}
		return p.cards[i-1].draw(width, selected)
	}}
	return p
}

func (p *overviewPane) rebuild() {
	p.cards, p.head = nil, drawing{}
	for _, k := range p.page.cards {
		if k.finding == nil {
			placed := *k
			placed.title = dotted(k.title, ink.Cyan.Of(where(k.place)))
			p.cards = append(p.cards, &placed)
		}
	}
}

func (p *overviewPane) keys() []group {
	c := p.page
	var own []binding
	if i, _ := p.list.at(); i > 0 {
		k := p.cards[i-1]
		own = append(own, k.bindings...)
		own = append(own, key("enter", "see in the diff", func() {
			if c.diff.showCard(k.place.Path, k.id) {
				c.tab = diffTab
			}
		}).when(k.place.Path != ""))
	}
	own = append(own,
		key("enter", "diff", func() { c.tab = diffTab }),
		key("c", "comment", func() { c.compose(subject{Kind: newComment}) }),
		key("i", "ask", func() { c.compose(subject{Kind: question}) }).quiet(),
	)
	return []group{{"Overview", own}, p.list.keys()}
}

func (p *overviewPane) view(width, height int) []ink.Line {
	rows := ink.Hang(ink.Space(1), p.list.view(width-4, height-2))
	return framed(ink.Box{Title: ink.Bold.Of(p.page.change.Name), Foot: p.list.more()}, rows, width, height)
}

func (p *overviewPane) drawHead(width int) (rows []ink.Line) {
	c, change := p.page, p.page.change
	if ink.Plain.Of(change.Title).Width() > width-30 { // the header may have cut it
		rows = ink.Bold.Paragraphs(change.Title, width)
	}
	size := dotted(ink.Plain.Of(review.Count(len(change.Files), "file")), counts(c.diff.added, c.diff.removed))
	rows = append(rows, dotted(ink.Plain.Of(change.Author), branchesOf(change.Summary), size, ink.Faint.Of(ago(change.Updated))).Wrap(width)...)
	if change.URL != "" {
		rows = append(rows, ink.Faint.Of(change.URL).Fold(width)...)
	}
	for _, sentence := range change.Warnings {
		rows = append(rows, warning(sentence, width)...)
	}
	if c.review != nil && len(concerns(c.review)) > 0 {
		rows = append(rows, warning("The review: "+strings.Join(concerns(c.review), ", ")+". Press 3 to see.", width)...)
	}
	if description := strings.TrimSpace(change.Description); description != "" || !change.Local {
		rows = append(append(rows, nil), prose(cmp.Or(description, "No description."), width)...)
	}
	return append(rows, nil)
}
