package tui

import (
	"context"

	"github.com/airlock/airlock/internal/tui/ink"
	"github.com/airlock/airlock/internal/workbench"
)

// forgesPage is the first of all: the instances, and then local work.
type forgesPage struct {
	app       *app
	source    loading
	instances []workbench.Instance
	list      list
}

func newForgesPage(a *app) *forgesPage {
	p := &forgesPage{app: a}
	p.list = list{count: func() int { return len(p.instances) + 1 }, draw: p.draw}
	return p
}

func (p *forgesPage) crumb() string { return "" }

func (p *forgesPage) enter() {
	if p.source.round == 0 {
		p.load()
	}
}

func (p *forgesPage) load() {
	load(p.app, &p.source, "Asking the forges",
		func(ctx context.Context) ([]workbench.Instance, error) { return p.app.bench.Instances(ctx), nil },
		func(instances []workbench.Instance) { p.instances = instances })
}

func (p *forgesPage) keys() []group {
	local := func() { p.app.push(newLocalPage(p.app)) }
	return []group{{"Forges", []binding{
		key("enter l right", "open", func() {
			if i, _ := p.list.at(); i < len(p.instances) {
				p.app.push(newProjectsPage(p.app, p.instances[i].URL))
			} else {
				local()
			}
		}).when(p.source.ready()),
		key("o", "open by name", p.app.askForName),
		key("L", "local work", local),
		key("ctrl+r", "reload", p.load),
	}}, p.list.keys()}
}

func (p *forgesPage) view(width, height int) []ink.Line {
	rows := p.app.waiting(p.source, width-2, height-2)
	if rows == nil {
		rows = p.list.view(width-2, height-2)
		if len(p.instances) == 0 {
			rows = append(rows, empty("No forge is known yet", "Run `airlock auth login`, or press o and give a request's URL.", width-2, height-8)...)
		}
	}
	return framed(ink.Box{Title: ink.Bold.Of("Where is the change?")}, rows, width, height)
}

func (p *forgesPage) draw(i, width int, selected bool) []ink.Line {
	rows := []ink.Line{ink.Bold.Of("Local work"), ink.Faint.Of("Branches and uncommitted changes in this folder")}
	if i < len(p.instances) {
		instance := p.instances[i]
		rows = []ink.Line{dotted(ink.Bold.Of(hostOf(instance.URL)), ink.Faint.Of(string(instance.Kind)))}
		if instance.Problem != "" {
			rows = append(rows, problem(instance.Problem, width-2)...)
		}
		if instance.User != "" {
			rows = append(rows, ink.Green.Of("Logged in as "+instance.User))
		} else {
			rows = append(rows, ink.Faint.Paragraphs("Not logged in: "+instance.HowToLogIn, width-2)...)
		}
	}
	for i, row := range rows {
		rows[i] = chosen(row, selected, width)
	}
	return append(rows, nil)
}
