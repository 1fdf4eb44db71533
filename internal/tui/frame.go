package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"github.com/airlock/airlock/internal/tui/ink"
)

const (
	narrowest, lowest = 40, 12
	// From this width on, a list stands beside what it chooses.
	wide = 110
)

func (a *app) View() tea.View {
	palette := ink.Palette{Exact: a.profile == colorprofile.TrueColor}
	if a.profile >= colorprofile.ANSI256 {
		palette.Ground = a.ground
	}
	view := tea.NewView(palette.Frame(a.rows(), a.width, a.height))
	view.AltScreen, view.MouseMode = true, tea.MouseModeCellMotion
	return view
}

func (a *app) rows() []ink.Line {
	if a.width < narrowest || a.height < lowest {
		return ink.Plain.Paragraphs("This window is too small. airlock needs 40 columns and 12 rows.", a.width)
	}
	room := a.height - 2
	below := a.noticeRows(room / 2)
	if a.form != nil {
		below = append(a.form.view(a.width, room-len(below)), below...)
	}
	room -= len(below)
	var body []ink.Line
	if page := a.top(); page != nil && room > 5 {
		body = page.view(a.width, room)
	}
	body = append(ink.Fill(body, room), below...)
	if a.dialog != nil {
		body = ink.Over(body, a.dialog.view(a.width, len(body)), a.width)
	}
	return slices.Concat([]ink.Line{a.header()}, body, []ink.Line{a.footer()})
}

func (a *app) header() ink.Line {
	var crumbs, activity ink.Line
	for i, p := range a.pages {
		style := ink.Faint
		if i == len(a.pages)-1 {
			style = ink.Bold
		}
		if name := p.crumb(); name != "" {
			if len(crumbs) > 0 {
				crumbs = ink.Join(crumbs, ink.Border.Of(" › "))
			}
			crumbs = ink.Join(crumbs, style.Of(name))
		}
	}
	if len(a.busy) > 0 && a.busy[len(a.busy)-1] != "" {
		activity = a.spinning(a.busy[len(a.busy)-1])
	} else if _, here := a.top().(*changePage); !here && len(a.unfinished()) > 0 {
		activity = a.spinning("At work")
	}
	name := ink.Join((ink.Accent | ink.Reverse | ink.Bold).Of(" airlock "), ink.Space(1))
	activity = dotted(activity, ink.Yellow.Of(a.label))
	return ink.Spread(ink.Join(name, crumbs.ClipStart(a.width-name.Width()-activity.Width()-2)), activity, a.width-1)
}

func (a *app) footer() ink.Line {
	if a.dialog != nil { // it shows its own keys
		return nil
	}
	var help ink.Line
	if a.form == nil {
		help = hint("?", "help")
	}
	keys := hints(a.keys(), a.width-help.Width()-5)
	return ink.Spread(ink.Join(ink.Space(1), keys), help, a.width-1)
}

func (a *app) noticeRows(most int) []ink.Line {
	if a.notice.text == "" {
		return nil
	}
	rows := ink.Hang(ink.Accent.Of(" ● "), ink.Plain.Paragraphs(a.notice.text, a.width-4))
	if a.notice.failed {
		rows = ink.Hang(ink.Space(1), problem(a.notice.text, a.width-2))
	}
	if len(rows) > most {
		rows = append(rows[:most-2:most-2], ink.Faint.Of("   …"), rows[len(rows)-1]) // the last is the hint
	}
	return rows
}

func (a *app) spinning(label string) ink.Line {
	frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	return ink.Join(ink.Accent.Of(string(frames[a.ticks%len(frames)])), ink.Faint.Of(" "+label))
}
