package tui

import (
	"context"
	"errors"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"github.com/airlock/airlock/internal/tui/ink"
	"github.com/airlock/airlock/internal/workbench"
)

// A pane is something that fills a rectangle and takes keys.
type pane interface {
	view(width, height int) []ink.Line
	keys() []group
}

// A page fills the frame.
type page interface {
	pane
	// crumb is its name in the header.
	crumb() string
	// enter is called whenever it comes to the top.
	enter()
}

type app struct {
	worker
	bench         *workbench.Workbench
	target, label string

	width, height int
	ground        ink.Ground
	profile       colorprofile.Profile

	pages  []page
	form   *form
	dialog *dialog
	// notice stays until the next key.
	notice notice
	// changes are those opened so far, by ID. Their reviews go on when their pages are left.
	changes map[string]*changePage
}

type notice struct {
	text   string
	failed bool
}

func newApp(ctx context.Context, target string) *app {
	return &app{worker: worker{ctx: ctx}, target: target, changes: map[string]*changePage{}}
}

func (a *app) Init() tea.Cmd {
	a.start()
	return tea.Batch(tea.RequestBackgroundColor, a.next())
}

func (a *app) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		a.width, a.height = msg.Width, msg.Height
	case tea.ColorProfileMsg:
		a.profile = msg.Profile
	case tea.BackgroundColorMsg:
		if a.ground = ink.Light; msg.IsDark() {
			a.ground = ink.Dark
		}
	case outcome:
		msg()
	case tea.KeyPressMsg, tea.PasteMsg, tea.MouseWheelMsg:
		if nameOf(msg) == "ctrl+c" {
			a.typed = nil
			a.quit()
		} else {
			a.typed = append(a.typed, msg)
		}
	}
	for len(a.typed) > 0 && (a.holds == 0 || a.dialog != nil) {
		input := a.typed[0]
		a.typed = a.typed[1:]
		a.handle(input)
	}
	return a, a.next()
}

func (a *app) handle(input tea.Msg) {
	name, hadNotice := nameOf(input), a.notice != notice{}
	a.notice = notice{}
	if hadNotice && name == "esc" {
		return
	}
	if b, ok := find(a.keys(), name); ok {
		b.run()
	} else if a.form != nil && a.dialog == nil {
		a.form.take(input)
	}
}

func (a *app) keys() []group {
	switch {
	case a.dialog != nil:
		return a.dialog.keys()
	case a.form != nil:
		return a.form.keys()
	}
	everywhere := group{"Everywhere", []binding{
		key("esc", "back", a.back).when(len(a.pages) > 1),
		key("o", "open a request, branch or project by name", a.askForName).quiet(),
		key("?", "this help", a.help).quiet(),
		key("ctrl+z", "suspend", func() { a.send(tea.Suspend) }).quiet(),
		key("q", "quit", a.quit),
	}}
	if len(a.pages) == 0 {
		return []group{everywhere}
	}
	return append(a.top().keys(), everywhere)
}

func (a *app) top() page {
	if len(a.pages) == 0 {
		return nil
	}
	return a.pages[len(a.pages)-1]
}

// push shows a page, or goes back to it if it is in the stack.
func (a *app) push(p page) {
	if i := slices.Index(a.pages, p); i >= 0 {
		a.pages = a.pages[:i]
	}
	a.pages = append(a.pages, p)
	p.enter()
}

func (a *app) back() { a.push(a.pages[len(a.pages)-2]) }

func (a *app) say(text string) { a.notice = notice{text: text} }

func (a *app) fail(err error) {
	text := err.Error()
	if errors.Is(err, workbench.ErrMoved) {
		text, _, _ = strings.Cut(text, "\nhint: ")
		text += "\nhint: press ctrl+r on the change to see it as it is now"
	}
	a.notice = notice{text: text, failed: true}
}

// quit asks first if work would be lost.
func (a *app) quit() {
	unfinished := a.unfinished()
	if len(unfinished) == 0 || a.dialog != nil && a.dialog.title == quitTitle {
		a.send(tea.Quit)
		return
	}
	a.ask(quitTitle, "stop and quit", func() { a.send(tea.Quit) }, func(width int) []ink.Line {
		var rows []ink.Line
		for _, sentence := range unfinished {
			rows = append(rows, warning(sentence, width)...)
		}
		return append(append(rows, nil), ink.Plain.Paragraphs("Quitting stops reviews and questions, and waits for the forge. Your decisions and comments are kept.", width)...)
	})
}

const quitTitle = "Quit now?"

func (a *app) unfinished() (sentences []string) {
	for _, c := range a.changes {
		if c.run.Running {
			sentences = append(sentences, "The review of "+c.change.Name+" is still running.")
		}
		if c.awaitsAnswer() {
			sentences = append(sentences, "A question about "+c.change.Name+" has no answer yet.")
		}
		if c.sending {
			sentences = append(sentences, "The forge is still being written to for "+c.change.Name+".")
		}
	}
	slices.Sort(sentences)
	return sentences
}
