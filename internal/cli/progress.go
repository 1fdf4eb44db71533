package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"sync"

	"github.com/airlock/airlock/internal/review"
	"github.com/airlock/airlock/internal/review/report"
)

// A progressLine rewrites a stage's line on a terminal. In a log, it writes about ten lines for each stage.
type progressLine struct {
	mu       sync.Mutex
	w        io.Writer
	rewrites bool
	// isOpen is true while the last line has no end.
	isOpen bool
}

func newProgressLine(w io.Writer) *progressLine {
	return &progressLine{w: w, rewrites: takesEscapes(w)}
}

func (p *progressLine) print(write func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.isOpen {
		fmt.Fprint(p.w, "\r\x1b[K")
	}
	p.isOpen = false
	write()
}

func (p *progressLine) step(what string) { p.print(func() { fmt.Fprintln(p.w, report.Inert(what)) }) }

func (p *progressLine) warn(err error) { p.print(func() { printProblem(p.w, err) }) }

func (p *progressLine) update(now review.Progress) {
	const mostLines = 10
	line := fmt.Sprintf("%s %d/%d", now.Stage, now.Done, now.Total)
	if now.Spending.Calls > 0 {
		line += ": " + review.Cost(now.Spending)
	}
	p.print(func() {
		switch {
		case p.rewrites && now.Done < now.Total:
			fmt.Fprint(p.w, line)
			p.isOpen = true
		case !p.rewrites && now.Done%max(1, now.Total/mostLines) == 0:
			fmt.Fprintln(p.w, line)
		}
	})
}

// A warningPrinter shows a person the warnings of a log that is meant for a server. Errors reach them as the command's own.
type warningPrinter struct{ w io.Writer }

func (warningPrinter) Enabled(_ context.Context, level slog.Level) bool {
	return level == slog.LevelWarn
}

func (p warningPrinter) WithAttrs([]slog.Attr) slog.Handler { return p }

func (p warningPrinter) WithGroup(string) slog.Handler { return p }

func (p warningPrinter) Handle(_ context.Context, record slog.Record) error {
	for attribute := range record.Attrs {
		if attribute.Key == "error" {
			printProblem(p.w, errors.New(attribute.Value.String()))
		}
	}
	return nil
}
