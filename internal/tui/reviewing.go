package tui

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/airlock/airlock/internal/review"
	"github.com/airlock/airlock/internal/tui/ink"
	"github.com/airlock/airlock/internal/workbench"
)

// chooseAgents asks what to look for, and starts the review.
func (c *changePage) chooseAgents() {
	a, id := c.app, c.change.ID
	var agents []workbench.Agent
	d := &dialog{app: a, title: "What should the review look for?", source: &loading{}, closers: "esc"}
	d.reload = func() {
		load(a, d.source, "Reading agents", func(ctx context.Context) ([]workbench.Agent, error) { return a.bench.Agents(ctx, id) },
			func(loaded []workbench.Agent) { agents = loaded })
	}
	d.body = &list{
		count: func() int { return len(agents) },
		draw:  func(i, width int, selected bool) []ink.Line { return drawAgent(agents[i], width, selected) },
	}
	d.choices = func() []binding {
		var names []string
		for _, agent := range agents {
			if agent.Chosen {
				names = append(names, agent.Name)
			}
		}
		i, has := d.body.at()
		return []binding{
			key("enter", "start", a.closing(func() { c.startReview(names, false) })).when(len(names) > 0),
			key("space x", "choose", func() { agents[i].Chosen = !agents[i].Chosen }).when(has),
			key("a", "all", func() {
				for i := range agents {
					agents[i].Chosen = len(names) < len(agents)
				}
			}),
			key("f", "start afresh", a.closing(func() { c.startReview(names, true) })).when(len(names) > 0 && len(c.history) > 0),
		}
	}
	a.dialog = d
	d.reload()
}

func drawAgent(agent workbench.Agent, width int, selected bool) []ink.Line {
	box := ink.Faint.Of("[ ] ")
	if agent.Chosen {
		box = (ink.Green | ink.Bold).Of("[x] ")
	}
	name := ink.Join(box, ink.Bold.Of(agent.Name).Fit(13), ink.Space(1))
	about := dotted(ink.Faint.Of(agent.Description), tag(agent.Origin != review.BuiltIn, ink.Purple, string(agent.Origin)))
	rows := ink.Hang(name, about.Wrap(width-name.Width()-1))
	for i, row := range rows {
		rows[i] = chosen(row, selected, width)
	}
	return rows
}

func (c *changePage) startReview(agents []string, full bool) {
	c.store(func(ctx context.Context, id string) error { return c.app.bench.StartReview(ctx, id, agents, full) }, func() {
		c.run = workbench.Run{Running: true, Started: time.Now()}
		if c.tab != diffTab {
			c.tab = findingsTab
		}
	})
}

func (c *changePage) askToStop() {
	c.app.ask("Stop the review?", "stop it", func() { c.app.bench.CancelReview(c.change.ID) }, func(width int) []ink.Line {
		return ink.Plain.Paragraphs("What it has found so far is lost, and what it has spent stays spent.", width)
	})
}

// progress is one row: the stage, how far it is, the time and the cost.
func (c *changePage) progress(width int) ink.Line {
	const cells = 10
	run := c.run
	var bar ink.Line
	if run.Total > 0 {
		done := min(cells*run.Done/run.Total, cells)
		bar = ink.Join(ink.Accent.Of(" "+strings.Repeat("━", done)), ink.Border.Of(strings.Repeat("─", cells-done)),
			ink.Plain.Of(fmt.Sprintf(" %d/%d", run.Done, run.Total)))
	}
	elapsed := ink.Faint.Of(time.Since(run.Started).Truncate(time.Second).String())
	stage := ink.Join(ink.Space(1), c.app.spinning(""), ink.Accent.Of(string(cmp.Or(run.Stage, review.Fetching))), bar)
	left := dotted(stage, elapsed)
	cost := tag(run.Spending.Calls > 0, ink.Faint, review.Cost(run.Spending))
	return ink.Spread(left, cost.ClipStart(width-left.Width()-2), width-1)
}
