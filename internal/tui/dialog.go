package tui

import "github.com/airlock/airlock/internal/tui/ink"

// A dialog lies over the page and takes all keys.
type dialog struct {
	app   *app
	title string
	body  *list
	// source, if set, must be loaded before the body is shown or a choice is taken. reload tries again.
	source *loading
	reload func()
	// choices may be nil. closers are the keys that close it with nothing done.
	choices func() []binding
	closers string
}

// ask puts a question that only y answers, so that a stray Enter cannot.
func (a *app) ask(title, does string, yes func(), draw func(width int) []ink.Line) {
	a.dialog = &dialog{app: a, title: title, body: newPager(draw), closers: "esc n", choices: func() []binding {
		return []binding{key("y", does, a.closing(yes))}
	}}
}

func (a *app) closing(run func()) func() {
	return func() {
		a.dialog = nil
		run()
	}
}

func (d *dialog) ready() bool { return d.source == nil || d.source.ready() }

func (d *dialog) keys() []group {
	var own []binding
	if !d.ready() {
		own = []binding{key("ctrl+r", "", d.reload)}
	} else if d.choices != nil {
		own = d.choices()
	}
	leave := "cancel"
	if len(own) == 0 {
		leave = "close"
	}
	return []group{{bindings: append(own, key(d.closers, leave, func() { d.app.dialog = nil }))}, d.body.keys()}
}

func (d *dialog) view(width, height int) []ink.Line {
	width = min(width-4, 72)
	var rows []ink.Line
	if d.ready() {
		rows = d.body.view(width-6, height-6)
	} else {
		rows = d.app.waiting(*d.source, width-6, 1)
	}
	rows = append(append([]ink.Line{nil}, rows[:min(len(rows), height-5)]...), nil, hints(d.keys(), width-6))
	box := ink.Box{Title: ink.Bold.Of(d.title), Foot: d.body.more(), Border: ink.Accent}
	return box.Around(ink.Hang(ink.Space(2), rows), width)
}
