package tui

import (
	"context"
	"slices"

	"github.com/airlock/airlock/internal/review"
	"github.com/airlock/airlock/internal/tui/ink"
	"github.com/airlock/airlock/internal/workbench"
)

// askToApprove names the commit that is on the screen now, and approves no other.
func (c *changePage) askToApprove() {
	a, change := c.app, c.change
	var gate workbench.Gate
	d := &dialog{app: a, title: "Approve " + change.Name + "?", source: &loading{}, closers: "esc n"}
	d.reload = func() {
		load(a, d.source, "Checking the gate", func(ctx context.Context) (workbench.Gate, error) { return a.bench.Gate(ctx, change.ID) },
			func(loaded workbench.Gate) {
				gate, d.body = loaded, newPager(func(width int) []ink.Line { return c.approval(change, loaded, width) })
			})
	}
	d.body = newPager(markdown(""))
	d.choices = func() []binding {
		does := "approve"
		if gate.Reason != "" {
			does = "approve anyway"
		}
		return []binding{key("y", does, a.closing(func() { c.approve(change, gate.Reason) })).when(!gate.Blocked)}
	}
	a.dialog = d
	d.reload()
}

func (c *changePage) approval(change *workbench.Change, gate workbench.Gate, width int) []ink.Line {
	fact := func(label, value string) []ink.Line {
		return ink.Hang(ink.Faint.Of(label).Fit(9), ink.Plain.Paragraphs(value, width-9))
	}
	rows := slices.Concat(fact("Request", change.Title), fact("Commit", change.Head), fact("As", change.User), []ink.Line{nil})
	if gate.Blocked {
		return append(rows, problem(gate.Reason, width)...)
	}
	if gate.Reason != "" {
		rows = append(rows, warning(gate.Reason, width)...)
	}
	if gate.Approved {
		rows = append(rows, warning("You have approved this commit already.", width)...)
	}
	return append(rows, ink.Plain.Paragraphs("Only this commit is approved. No finding or comment is posted.", width)...)
}

func (c *changePage) approve(change *workbench.Change, despite string) {
	a := c.app
	c.sending = true
	deliver(a, "Approving", func(ctx context.Context) (struct{}, error) {
		return struct{}{}, a.bench.Approve(ctx, change.ID, change.Head, despite)
	}, func(_ struct{}, err error) {
		c.sending = false
		c.reload(func() { a.report("Approved "+change.Name+" at "+review.Short(change.Head)+".", err) })
	})
}
