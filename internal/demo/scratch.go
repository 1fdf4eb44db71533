package demo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
)

// A scratch owns the demo's folder, its background work and its fakes, as a test would.
type scratch struct {
	folder   string
	cleanups []func()
	// closing ends the work. Its cause is the server's error, if that stopped first.
	closing context.Context
	stop    context.CancelCauseFunc
	working sync.WaitGroup
}

func newScratch() (*scratch, error) {
	folder, err := os.MkdirTemp("", "airlock-demo-")
	if err != nil {
		return nil, fmt.Errorf("%w\nhint: the demo needs a temporary folder, so set TMPDIR to a writable one", err)
	}
	s := &scratch{folder: folder}
	s.closing, s.stop = context.WithCancelCause(context.Background())
	return s, nil
}

func (s *scratch) close() error {
	s.stop(nil)
	s.working.Wait()
	for _, cleanup := range slices.Backward(s.cleanups) {
		cleanup()
	}
	failure := context.Cause(s.closing)
	if errors.Is(failure, context.Canceled) {
		failure = nil
	}
	return errors.Join(failure, os.RemoveAll(s.folder))
}

// fatal is how a fake gives up.
type fatal struct{ error }

// try runs all code that can reach Fatal, and returns that as an error.
func (s *scratch) try(work func() error) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case fatal:
			err = cause.error
		default:
			panic(cause)
		}
	}()
	return work()
}

func (s *scratch) Helper()                           {}
func (s *scratch) Fatal(args ...any)                 { panic(fatal{errors.New(fmt.Sprint(args...))}) }
func (s *scratch) Fatalf(format string, args ...any) { panic(fatal{fmt.Errorf(format, args...)}) }
func (s *scratch) Cleanup(cleanup func())            { s.cleanups = append(s.cleanups, cleanup) }

func (s *scratch) TempDir() string {
	folder, err := os.MkdirTemp(s.folder, "")
	if err != nil {
		s.Fatal(err)
	}
	return folder
}
