package tui

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/airlock/airlock/internal/review"
	"github.com/airlock/airlock/internal/tui/ink"
	"github.com/airlock/airlock/internal/workbench"
)

// A tab is one face of a change. rebuild is called after each new snapshot.
type tab interface {
	pane
	rebuild()
}

const (
	overviewTab = iota
	diffTab
	findingsTab
	chatTab
	historyTab
)

// changePage is a request or local work, in five tabs.
type changePage struct {
	app *app
	snapshot
	// reviewID is empty unless a past review has been chosen.
	reviewID string
	run      workbench.Run
	answer   loading
	// sending is true while a review or an approval is on its way to the forge.
	sending bool
	cards   []*card

	tabs     []tab
	tab      int
	diff     *diffPane
	findings *findingsPane
}

func newChangePage(a *app, s snapshot) *changePage {
	c := &changePage{app: a}
	c.diff, c.findings = newDiffPane(c), newFindingsPane(c)
	c.tabs = []tab{newOverviewPane(c), c.diff, c.findings, newChatPane(c), newHistoryPane(c)}
	c.apply(s)
	c.findings.toFirstUndecided()
	return c
}

func (c *changePage) apply(s snapshot) {
	c.snapshot = s
	c.cards = c.deal()
	for _, t := range c.tabs {
		t.rebuild()
	}
}

func (c *changePage) crumb() string {
	if c.change.Local {
		return c.change.Name
	}
	return "#" + strconv.Itoa(c.change.Number)
}

func (c *changePage) enter() {}

func (c *changePage) allFindings() []workbench.Finding {
	if c.review == nil {
		return nil
	}
	return c.review.Findings
}

func isUndecided(f workbench.Finding) bool { return f.Decision == workbench.Undecided && !f.Published }

func (c *changePage) undecided() (count int) {
	for _, f := range c.allFindings() {
		if isUndecided(f) {
			count++
		}
	}
	return count
}

// undecidedAfter returns the index of the next undecided finding, going round, or -1.
func (c *changePage) undecidedAfter(i int) int {
	findings := c.allFindings()
	for step := range findings {
		if next := (i + 1 + step) % len(findings); isUndecided(findings[next]) {
			return next
		}
	}
	return -1
}

// toNextUndecided stays in the diff, if that is where the person is and the finding has a place in it.
func (c *changePage) toNextUndecided() {
	from := c.findings.list.cursor
	if c.tab != findingsTab && c.diff.findingAtCursor() == nil {
		from--
	}
	if i := c.undecidedAfter(from); i >= 0 {
		c.findings.choose(i)
		if c.tab != diffTab || !c.diff.showFinding(c.review.Findings[i]) {
			c.tab = findingsTab
		}
	}
}

func (c *changePage) keys() []group {
	a, remote, count := c.app, !c.change.Local, len(c.tabs)
	isReviewed := c.review != nil && !c.review.Outdated && c.review.Result.Status != review.Incomplete
	own := group{"This change", []binding{
		key("n", "next undecided", c.toNextUndecided).when(c.undecided() > 0).quietIf(c.tab == findingsTab),
		key("X", "stop the review", c.askToStop).when(c.run.Running),
		key("r", "review", c.chooseAgents).when(!c.run.Running).quietIf(isReviewed),
		key("p", "publish", func() { a.push(&publishPage{change: c, mode: c.change.Mode}) }).when(remote && !c.sending),
		key("A", "approve", c.askToApprove).when(remote && !c.sending),
		key("C", "comment on the whole change", func() { c.compose(subject{Kind: newComment}) }).quiet(),
		key("I", "ask about the whole change", func() { c.compose(subject{Kind: question}) }).quiet(),
		key("ctrl+r", "look for new commits and comments", c.refresh).quiet(),
		key("tab", "next tab", func() { c.tab = (c.tab + 1) % count }),
		key("shift+tab", "previous tab", func() { c.tab = (c.tab + count - 1) % count }).quiet(),
		key("1…5", "go to a tab", nil).quiet(),
	}}
	for i := range c.tabs {
		own.bindings = append(own.bindings, key(strconv.Itoa(i+1), "", func() { c.tab = i }))
	}
	return slices.Insert(c.tabs[c.tab].keys(), 1, own)
}

func (c *changePage) view(width, height int) []ink.Line {
	facts := dotted(tag(c.gate.Approved, ink.Green, "✓ approved"), stateOf(c.change.Summary), ink.Faint.Of(review.Short(c.change.Head)))
	names := []string{"1 Overview", "2 Diff", "3 Findings", "4 Chat", "5 History"}
	bar := tabs(names, c.tab)
	if bar.Width() >= width {
		bar = ink.Join(tabs(names[c.tab:c.tab+1], 0), ink.Faint.Of(" of 5"))
	}
	rows := []ink.Line{
		ink.Spread(ink.Join(ink.Space(1), ink.Bold.Of(c.change.Title)), facts, width-1),
		ink.Spread(bar, c.standing().Clip(width-bar.Width()-2), width-1),
	}
	if c.run.Running {
		rows = append(rows, c.progress(width))
	}
	return append(rows, c.tabs[c.tab].view(width, height-len(rows))...)
}

// standing says how far the deciding has come.
func (c *changePage) standing() ink.Line {
	switch undecided := c.undecided(); {
	case c.review == nil && c.run.Running:
		return nil
	case c.review == nil:
		return ink.Faint.Of("not reviewed")
	case !c.review.Latest:
		return ink.Yellow.Of("a past review")
	case c.review.Outdated:
		return ink.Yellow.Of("review outdated")
	case undecided > 0:
		return ink.Yellow.Of(fmt.Sprintf("%d of %d undecided", undecided, len(c.review.Findings)))
	case c.review.Result.Status == review.Incomplete:
		return ink.Red.Of("review incomplete")
	case len(c.review.Findings) > 0:
		return ink.Green.Of("all decided")
	}
	return ink.Faint.Of(c.review.Result.Headline())
}
