package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/airlock/airlock/internal/tui/ink"
)

// A form takes text at the foot of the page, so that the code stays in sight.
type form struct {
	app         *app
	title, verb string
	fields      []*field
	focus       int
	// submit closes the form if it succeeds.
	submit func(values []string)
	// keep is given the values whenever they change, and closed is called if they are not submitted. A prompt has neither.
	keep   func(values []string)
	closed func()
}

// prompt asks for one line, which is not kept.
func (a *app) prompt(title, verb, placeholder, text string, submit func(string)) {
	f := &field{placeholder: placeholder}
	f.set(text)
	a.form = &form{app: a, title: title, verb: verb, fields: []*field{f}, submit: func(values []string) {
		a.form = nil
		submit(values[0])
	}}
}

func (f *form) values() []string {
	values := make([]string, len(f.fields))
	for i, each := range f.fields {
		values[i] = string(each.text)
	}
	return values
}

func (f *form) take(input tea.Msg) { f.change(func() { f.fields[f.focus].take(input) }) }

func (f *form) change(alter func()) {
	before := f.values()
	alter()
	if after := f.values(); f.keep != nil && !slices.Equal(before, after) {
		f.keep(after)
	}
}

func (f *form) keys() []group {
	submit, leave, count := "ctrl+s", "cancel", len(f.fields)
	if count == 1 && !f.fields[0].multiline {
		submit = "enter ctrl+s"
	}
	if f.keep != nil {
		leave = "close and keep the text"
	}
	return []group{{bindings: []binding{
		key(submit, f.verb, func() { f.submit(f.values()) }),
		key("tab", "next field", func() { f.focus = (f.focus + 1) % count }).when(count > 1),
		key("ctrl+o", "editor", f.openEditor).when(f.keep != nil),
		key("shift+tab", "", func() { f.focus = (f.focus + count - 1) % count }),
		key("esc", leave, func() {
			if f.app.form = nil; f.closed != nil {
				f.closed()
			}
		}),
	}}}
}

func (f *form) view(width, height int) []ink.Line {
	const labels, fewest = 12, 3
	var rows []ink.Line
	for i, each := range f.fields {
		label, style, most := ink.Space(1), ink.Faint, max(height/6, 1)
		if i == f.focus {
			style, most = ink.Accent|ink.Bold, max(height/3, 1)
		}
		if each.label != "" {
			label = ink.Join(label, style.Of(each.label).Fit(labels))
		}
		text := each.view(width-label.Width()-3, most, i == f.focus)
		if each.multiline && len(f.fields) == 1 {
			text = ink.Fill(text, max(len(text), min(fewest, most)))
		}
		rows = append(rows, ink.Hang(label, text)...)
	}
	return ink.Box{Title: ink.Bold.Of(f.title).ClipStart(width - 6), Border: ink.Accent}.Around(rows, width)
}
