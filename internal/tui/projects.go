package tui

import (
	"context"
	"strings"

	"github.com/airlock/airlock/internal/tui/ink"
	"github.com/airlock/airlock/internal/workbench"
)

type projectsPage struct {
	app              *app
	instance, search string
	source           loading
	projects         []workbench.Project
	list             list
}

func newProjectsPage(a *app, instance string) *projectsPage {
	p := &projectsPage{app: a, instance: instance}
	p.list = list{count: func() int { return len(p.projects) }, draw: func(i, width int, selected bool) []ink.Line {
		project := p.projects[i]
		notes := dotted(tag(project.Own, ink.Green, "this clone"), tag(project.Recent, ink.Faint, "recent"))
		return []ink.Line{chosen(ink.Spread(ink.Plain.Of(project.Path).Mark(p.search), notes, width-2), selected, width)}
	}}
	return p
}

func (p *projectsPage) crumb() string { return hostOf(p.instance) }

func (p *projectsPage) enter() {
	if p.source.round == 0 {
		p.load("")
	}
}

func (p *projectsPage) load(search string) {
	search = strings.TrimSpace(search)
	p.search, p.projects, p.list.cursor = search, nil, 0
	load(p.app, &p.source, "Listing projects",
		func(ctx context.Context) ([]workbench.Project, error) {
			return p.app.bench.Projects(ctx, p.instance, search)
		},
		func(projects []workbench.Project) {
			if p.projects = projects; len(projects) > 0 && p.source.err != nil {
				p.app.fail(p.source.err)
			}
		})
}

func (p *projectsPage) keys() []group {
	i, has := p.list.at()
	return []group{{"Projects", []binding{
		key("enter l right", "open", func() { p.app.push(newRequestsPage(p.app, p.projects[i])) }).when(has),
		key("/", "search", func() { p.app.prompt("Search projects", "search", "a part of the name", p.search, p.load) }),
		key("esc", "clear the search", func() { p.load("") }).when(p.search != ""),
		key("o", "open by name", p.app.askForName),
		key("ctrl+r", "reload", func() { p.load(p.search) }).quiet(),
	}}, p.list.keys()}
}

func (p *projectsPage) view(width, height int) []ink.Line {
	rows := p.list.view(width-2, height-2)
	if rows == nil {
		rows = p.app.waiting(p.source, width-2, height-2)
	}
	if rows == nil {
		rows = empty("No projects found", "Press / to search, or o to open one by its name.", width-2, height-2)
	}
	box := ink.Box{Title: ink.Bold.Of("Projects"), Note: tag(p.search != "", ink.Yellow, "/ "+p.search), Foot: p.list.position()}
	return framed(box, rows, width, height)
}
