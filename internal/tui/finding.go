package tui

import (
	"context"
	"fmt"
	"slices"

	"github.com/airlock/airlock/internal/tui/ink"
	"github.com/airlock/airlock/internal/workbench"
)

func markOf(d workbench.Decision) (ink.Style, string) {
	switch d {
	case workbench.Accepted:
		return ink.Green, "✓"
	case workbench.Rejected:
		return ink.Red, "✗"
	}
	return ink.Yellow, "○"
}

func decisionOf(f workbench.Finding) ink.Line {
	style, mark := markOf(f.Decision)
	return dotted(style.Of(mark+" "+string(f.Decision)), tag(f.Original != nil, ink.Accent, "edited"), tag(f.Published, ink.Purple, "published"))
}

// explanation is all of a finding but its title and its code.
func explanation(f workbench.Finding, width int) (rows []ink.Line) {
	if f.Body != "" {
		rows = prose(f.Body, width)
	}
	if f.Unverified {
		rows = append(rows, warning("This finding could not be verified.", width)...)
	}
	if f.Suggestion != "" {
		rows = append(rows, nil, ink.Faint.Of("Suggestion"))
		rows = append(rows, snippet(f.Suggestion, f.Path, ink.Green.Of("+ "), ink.OnAdded, width)...)
	}
	return rows
}

// findingKeys are the same in the diff and among the findings.
func (c *changePage) findingKeys(f workbench.Finding) []binding {
	bench, open := c.app.bench, !f.Published
	decide := func(d workbench.Decision) func() {
		return func() {
			c.store(func(ctx context.Context, id string) error { return bench.Decide(ctx, id, f.ID, d) }, func() { c.decided(f) })
		}
	}
	return []binding{
		key("a", "accept", decide(workbench.Accepted)).when(open && f.Decision != workbench.Accepted),
		key("x", "reject", decide(workbench.Rejected)).when(open && f.Decision != workbench.Rejected),
		key("e", "edit", func() { c.compose(subject{Kind: wording, ID: f.ID}) }).when(open),
		key("u", "undecide", decide(workbench.Undecided)).when(open && f.Decision != workbench.Undecided).quiet(),
		key("U", "go back to the model's words", func() {
			c.app.ask("Drop your wording for the model's?", "drop it", func() {
				c.store(func(ctx context.Context, id string) error { return bench.Revert(ctx, id, f.ID) }, nil)
			}, markdown(f.Original.Title+"\n\n"+f.Original.Body))
		}).when(open && f.Original != nil).quiet(),
	}
}

// decided follows a decision on a finding, which is given as it was before. Among the findings it moves on.
func (c *changePage) decided(before workbench.Finding) {
	if i := c.indexOf(before.ID); i >= 0 {
		c.findings.choose(i)
	}
	switch {
	case !isUndecided(before):
	case c.undecided() == 0 && !c.change.Local:
		c.app.say("Every finding is decided. Press p to see what would be published.")
	case c.tab == findingsTab:
		c.toNextUndecided()
	}
}

func (c *changePage) indexOf(findingID string) int {
	return slices.IndexFunc(c.allFindings(), func(f workbench.Finding) bool { return f.ID == findingID })
}

func (c *changePage) acceptAll() {
	count := c.undecided()
	c.store(c.app.bench.AcceptAll, func() {
		c.app.say(fmt.Sprintf("Accepted the %d undecided. Nothing is posted until you publish.", count))
	})
}
