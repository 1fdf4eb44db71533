// Package tui is the terminal interface for reviewing. It holds no rules: it draws what package workbench says.
//
// Start with [Run]. An app has a stack of pages, and over them at most one form and one dialog. Each offers bindings,
// from which come the handling of keys, the footer and the help. All text is drawn through package ink, and all that
// can wait on a disk or a network goes through the functions of work.go.
package tui

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/airlock/airlock/internal/reviewer"
	"github.com/airlock/airlock/internal/workbench"
)

// Run takes over the terminal until the person quits. target, unless it is empty, is a change or a project to open.
func Run(ctx context.Context, options reviewer.Options, target string) error {
	return RunLabelled(ctx, options, target, "")
}

// RunLabelled is [Run] with a few words that stay in the header, such as that the data is a sample.
func RunLabelled(ctx context.Context, options reviewer.Options, target, label string) error {
	// Until all is written, neither a closed window nor a second Ctrl-C ends the process.
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	a := newApp(ctx, target)
	a.label = label
	program := tea.NewProgram(a, tea.WithContext(ctx), tea.WithFilter(keepWidths))
	options.Warn = func(err error) { go program.Send(outcome(func() { a.fail(err) })) }

	var err error
	if a.bench, err = workbench.New(ctx, options); err != nil {
		return err
	}
	defer a.bench.Close()
	_, err = program.Run()
	cancel()
	return errors.Join(err, a.awaitDeliveries(os.Stderr), a.flush())
}

// keepWidths stops Bubble Tea from measuring by grapheme on some terminals: it must measure as package ink does.
func keepWidths(_ tea.Model, msg tea.Msg) tea.Msg {
	if report, ok := msg.(tea.ModeReportMsg); ok && report.Mode == ansi.ModeUnicodeCore {
		return nil
	}
	return msg
}
