package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/airlock/airlock/internal/tui/ink"
)

// A binding is what a key does now.
type binding struct {
	// names are separated by spaces. The footer shows the first.
	names, does string
	run         func()
	// A quiet one is only in the help. One that is off is there too, and does nothing. Without words it is in neither.
	isQuiet, off bool
}

// A group is a section of the help. Of two bindings of one key, the earlier wins.
type group struct {
	title    string
	bindings []binding
}

func key(names, does string, run func()) binding { return binding{names: names, does: does, run: run} }

func (b binding) quiet() binding { return b.quietIf(true) }

func (b binding) quietIf(is bool) binding {
	b.isQuiet = is
	return b
}

func (b binding) when(applies bool) binding {
	b.off = b.off || !applies
	return b
}

func nameOf(input tea.Msg) string {
	switch input := input.(type) {
	case tea.KeyPressMsg:
		return input.String()
	case tea.MouseWheelMsg:
		return input.Button.String()
	}
	return ""
}

func find(groups []group, name string) (binding, bool) {
	for _, g := range groups {
		for _, b := range g.bindings {
			if !b.off && slices.Contains(strings.Fields(b.names), name) {
				return b, true
			}
		}
	}
	return binding{}, false
}

// hints lists the keys that apply, as many as fit.
func hints(groups []group, width int) ink.Line {
	var line ink.Line
	var taken []string
	for _, g := range groups {
		for _, b := range g.bindings {
			name, _, _ := strings.Cut(b.names, " ")
			if b.off || b.isQuiet || b.does == "" || slices.Contains(taken, name) {
				continue
			}
			longer := ink.Join(line, hint(name, b.does))
			if longer.Width() > width {
				return line
			}
			line, taken = ink.Join(longer, ink.Space(2)), append(taken, name)
		}
	}
	return line
}

func hint(name, does string) ink.Line {
	return ink.Join((ink.Accent | ink.Bold).Of(name), ink.Faint.Of(" "+does))
}

// help lists every key of the page, and fades those that do nothing just now.
func (a *app) help() {
	groups := a.keys()
	a.dialog = &dialog{app: a, title: "Keys", closers: "esc ? q", body: newPager(func(width int) (rows []ink.Line) {
		const column = 16
		arrows := strings.NewReplacer(" up", " ↑", " down", " ↓", " left", " ←", " right", " →")
		for _, g := range groups {
			rows = append(rows, nil, ink.Bold.Of(g.title))
			for _, b := range g.bindings {
				nameStyle, style := ink.Accent|ink.Bold, ink.Plain
				if b.off {
					nameStyle, style = ink.Faint, ink.Faint
				}
				if b.does != "" {
					rows = append(rows, ink.Hang(nameStyle.Of(arrows.Replace(b.names)).Fit(column), style.Paragraphs(b.does, width-column))...)
				}
			}
		}
		return rows[1:]
	})}
}
