package tui

import (
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"github.com/airlock/airlock/internal/text/word"
	"github.com/airlock/airlock/internal/tui/ink"
	"github.com/airlock/airlock/internal/workbench/workbenchtest"
)

// A driver stands in for Bubble Tea: it runs each command at once, and checks every frame.
type driver struct {
	*app
	t       testing.TB
	hasQuit bool
}

func drive(t testing.TB, bench *workbenchtest.Bench, target string) *driver {
	t.Helper()
	d := &driver{app: newApp(t.Context(), target), t: t}
	d.bench, d.ticking = bench.Workbench, true // the test is the clock
	d.ground, d.profile = ink.Dark, colorprofile.TrueColor
	d.resize(80, 24)
	d.execute(d.Init())
	return d
}

func (d *driver) execute(command tea.Cmd) {
	if command == nil {
		return
	}
	switch msg := command().(type) {
	case tea.BatchMsg:
		for _, each := range msg {
			d.execute(each)
		}
	case tea.QuitMsg:
		d.hasQuit = true
	default:
		d.give(msg)
	}
}

// give hands over all the messages before any command runs, as happens when keys come quickly.
func (d *driver) give(msgs ...tea.Msg) {
	d.t.Helper()
	var commands []tea.Cmd
	for _, msg := range msgs {
		_, command := d.Update(msg)
		commands = append(commands, command)
		d.screen()
	}
	d.execute(tea.Batch(commands...))
}

func (d *driver) resize(width, height int) { d.give(tea.WindowSizeMsg{Width: width, Height: height}) }

func pressOf(name string) tea.Msg {
	special := map[string]rune{
		"enter": tea.KeyEnter, "esc": tea.KeyEscape, "tab": tea.KeyTab, "space": tea.KeySpace, "backspace": tea.KeyBackspace,
		"up": tea.KeyUp, "down": tea.KeyDown, "left": tea.KeyLeft, "right": tea.KeyRight, "pgdown": tea.KeyPgDown,
	}
	if code, ok := special[name]; ok {
		return tea.KeyPressMsg{Code: code}
	} else if letter, ok := strings.CutPrefix(name, "ctrl+"); ok {
		return tea.KeyPressMsg{Code: rune(letter[0]), Mod: tea.ModCtrl}
	} else if name == "wheel" {
		return tea.MouseWheelMsg{Button: tea.MouseWheelDown}
	}
	return tea.KeyPressMsg{Code: rune(name[0]), Text: name}
}

func (d *driver) press(names string) {
	d.t.Helper()
	for name := range strings.FieldsSeq(names) {
		d.give(pressOf(name))
	}
}

func (d *driver) pressQuickly(names string) {
	d.t.Helper()
	var msgs []tea.Msg
	for name := range strings.FieldsSeq(names) {
		msgs = append(msgs, pressOf(name))
	}
	d.give(msgs...)
}

func (d *driver) paste(text string) { d.give(tea.PasteMsg{Content: text}) }

// screen returns the frame without its colours. It fails if the frame has any other sequence, or does not fit.
func (d *driver) screen() string {
	d.t.Helper()
	var text strings.Builder
	for i, part := range strings.Split(d.View().Content, "\x1b[0") {
		if i > 0 {
			part = strings.TrimPrefix(strings.TrimLeft(part, "0123456789;"), "m")
		}
		text.WriteString(part)
	}
	frame := text.String()
	if !utf8.ValidString(frame) || strings.ContainsFunc(frame, func(r rune) bool { return r != '\n' && (unicode.IsControl(r) || word.IsUnseen(r)) }) {
		d.t.Fatalf("the frame holds a control character:\n%+q", frame)
	}
	rows := strings.Split(frame, "\n")
	if len(rows) != d.height || d.width >= narrowest && d.height >= lowest && len(d.rows()) != d.height {
		d.t.Fatalf("the frame does not have %d rows:\n%s", d.height, frame)
	}
	for _, row := range rows {
		if boxed := strings.IndexAny(row, "│╭╰") == 0; ansi.StringWidthWc(row) > d.width || boxed && d.dialog == nil && strings.HasSuffix(row, "…") || boxed && ansi.StringWidthWc(row) < d.width {
			d.t.Fatalf("this row is not %d wide:\n%s\n\n%s", d.width, row, frame)
		}
	}
	return frame
}

func (d *driver) sees(texts ...string) {
	d.t.Helper()
	for _, text := range texts {
		if frame := d.screen(); !strings.Contains(frame, text) {
			d.t.Fatalf("the screen lacks %q:\n%s", text, frame)
		}
	}
}

func (d *driver) lacks(text string) {
	d.t.Helper()
	if frame := d.screen(); strings.Contains(frame, text) {
		d.t.Fatalf("the screen has %q:\n%s", text, frame)
	}
}

// waits ticks until no model is at work.
func (d *driver) waits() {
	d.t.Helper()
	for deadline := time.Now().Add(time.Minute); len(d.unfinished()) > 0; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			d.t.Fatalf("still at work after a minute:\n%s", d.screen())
		}
		d.give(outcome(func() {
			d.tick()
			d.ticking = true
		}))
	}
}
