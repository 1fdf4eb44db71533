package tui

import (
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/tui/ink"
	"github.com/airlock/airlock/internal/workbench"
)

// localPage lists the clone's branches and uncommitted work.
type localPage struct {
	app        *app
	source     loading
	filter     string
	all, shown []workbench.Summary
	list       list
}

func newLocalPage(a *app) *localPage {
	p := &localPage{app: a}
	p.list = list{count: func() int { return len(p.shown) }, draw: func(i, width int, selected bool) []ink.Line {
		work := p.shown[i]
		name := ink.Accent.Of(work.Name).Mark(p.filter).Fit(min(width/3, 40))
		row := ink.Spread(ink.Join(name, ink.Space(1), ink.Plain.Of(work.Title).Mark(p.filter)), ink.Faint.Of(ago(work.Updated)), width-2)
		return []ink.Line{chosen(row, selected, width)}
	}}
	return p
}

func (p *localPage) crumb() string { return "local work" }

func (p *localPage) enter() {
	load(p.app, &p.source, "Reading the clone", p.app.bench.LocalWork, func(all []workbench.Summary) {
		p.all = all
		p.narrow(p.filter)
	})
}

func (p *localPage) narrow(filter string) {
	p.filter = strings.TrimSpace(filter)
	p.shown = slices.DeleteFunc(slices.Clone(p.all), func(work workbench.Summary) bool {
		return !containsFold(work.Name+" "+work.Title, p.filter)
	})
}

func containsFold(text, part string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(part))
}

func (p *localPage) keys() []group {
	i, has := p.list.at()
	return []group{{"Local work", []binding{
		key("enter l right", "open", func() { p.app.openChange(p.shown[i].ID, p.app.fail) }).when(has),
		key("/", "filter", func() { p.app.prompt("Filter", "filter", "a part of the name", p.filter, p.narrow) }),
		key("esc", "clear the filter", func() { p.narrow("") }).when(p.filter != ""),
		key("ctrl+r", "reload", p.enter),
	}}, p.list.keys()}
}

func (p *localPage) view(width, height int) []ink.Line {
	rows := p.list.view(width-2, height-2)
	if rows == nil {
		rows = p.app.waiting(p.source, width-2, height-2)
	}
	if rows == nil && p.filter != "" {
		rows = empty("Nothing matches", "Press esc to clear the filter.", width-2, height-2)
	} else if rows == nil {
		rows = empty("No local work", "Start airlock in a clone\nthat has a branch or uncommitted changes.", width-2, height-2)
	}
	box := ink.Box{Title: ink.Bold.Of("Local work"), Note: tag(p.filter != "", ink.Yellow, "/ "+p.filter), Foot: p.list.position()}
	return framed(box, rows, width, height)
}
