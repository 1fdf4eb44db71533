package tui

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"
)

// An outcome applies the result of background work to the app.
type outcome func()

const tickEvery = 100 * time.Millisecond

// A worker keeps slow work out of Update.
type worker struct {
	ctx      context.Context
	commands []tea.Cmd
	// busy names the work under way, for the header.
	busy    []string
	ticks   int
	ticking bool

	// lastWrite gives the result of the newest write, once all are done.
	lastWrite <-chan error
	// deliveries are the writes to a forge whose results have not been shown.
	deliveries []chan error
	// typed waits while there are holds, so that a key acts on what the key before it has left.
	typed []tea.Msg
	holds int
}

func (w *worker) send(command tea.Cmd) { w.commands = append(w.commands, command) }

// next returns the commands sent so far. The clock ticks only while there is something to wait for.
func (a *app) next() tea.Cmd {
	if !a.ticking && (len(a.busy) > 0 || len(a.unfinished()) > 0) {
		a.ticking = true
		a.send(tea.Tick(tickEvery, func(time.Time) tea.Msg { return outcome(a.tick) }))
	}
	commands := a.commands
	a.commands = nil
	return tea.Batch(commands...)
}

func (a *app) tick() {
	a.ticking = false
	a.ticks++
	for _, c := range a.changes {
		c.poll()
	}
}

// fetch runs work in the background, where it must not touch the app, and then done in Update.
func fetch[T any](a *app, label string, work func(context.Context) (T, error), done func(T, error)) {
	a.busy = append(a.busy, label)
	a.send(func() tea.Msg {
		result, err := work(a.ctx)
		return outcome(func() {
			i := slices.Index(a.busy, label)
			a.busy = slices.Delete(a.busy, i, i+1)
			done(result, err)
		})
	})
}

// deliver is fetch for a write to a forge. It starts at once and is not cancelled, so quitting never leaves half of one.
func deliver[T any](a *app, label string, work func(context.Context) (T, error), done func(T, error)) {
	finished := make(chan error, 1)
	a.deliveries = append(a.deliveries, finished)
	result := sync.OnceValues(func() (T, error) { return work(context.WithoutCancel(a.ctx)) })
	go func() {
		_, err := result()
		finished <- err
	}()
	fetch(a, label, func(context.Context) (T, error) { return result() }, func(value T, err error) {
		a.deliveries = slices.DeleteFunc(a.deliveries, func(each chan error) bool { return each == finished })
		done(value, err)
	})
}

// awaitDeliveries returns the errors that there is no longer a screen for.
func (w *worker) awaitDeliveries(log io.Writer) (err error) {
	if len(w.deliveries) > 0 {
		fmt.Fprintln(log, "Finishing what is being written to the forge.")
	}
	for _, finished := range w.deliveries {
		err = errors.Join(err, <-finished)
	}
	return err
}

// A loading is the state of something that a page fetches.
type loading struct {
	// round counts the attempts. Only the answer to the last is wanted.
	round   int
	pending bool
	err     error
}

func (l *loading) ready() bool { return l.round > 0 && !l.pending && l.err == nil }

// load is fetch with its state kept in l. done gets the result even if it came with an error.
func load[T any](a *app, l *loading, label string, work func(context.Context) (T, error), done func(T)) {
	round := l.round + 1
	*l = loading{round: round, pending: true}
	fetch(a, label, work, func(result T, err error) {
		if l.round == round {
			l.pending, l.err = false, err
			done(result)
		}
	})
}

// write runs work after every earlier write. It starts at once and is not cancelled, so quitting loses none.
func (w *worker) write(work func(context.Context) error, done func(error)) {
	earlier, finished, reported := w.lastWrite, make(chan error, 1), make(chan error, 1)
	w.lastWrite = finished
	go func() {
		if earlier != nil {
			<-earlier
		}
		err := work(context.WithoutCancel(w.ctx))
		finished <- err
		reported <- err
	}()
	w.send(func() tea.Msg {
		err := <-reported
		return outcome(func() { done(err) })
	})
}

// flush waits for the writes. It returns the error of the last, if that was still under way and so has not been shown.
func (w *worker) flush() error {
	if w.lastWrite == nil || len(w.lastWrite) > 0 {
		return nil
	}
	return <-w.lastWrite
}
