package scan

import (
	"context"
	"iter"
	"runtime"

	"golang.org/x/sync/semaphore"

	"github.com/airlock/airlock/screen"
)

const (
	// maxJobsAhead is how far the workers may run ahead of one slow job.
	maxJobsAhead = 512
	// maxBytesAhead keeps many large inputs from needing more memory than the largest possible one.
	maxBytesAhead = screen.MaxSize
)

// A job turns size bytes of input into a result.
type job[R any] struct {
	size int64
	run  func() R
}

// inOrder runs jobs on every core and passes their results to emit in the order
// of the jobs. On an error it returns without waiting for its goroutines,
// because a read from standard input cannot be interrupted.
func inOrder[R any](ctx context.Context, jobs iter.Seq[job[R]], emit func(R) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	type task struct {
		job[R]
		result chan R
	}
	todo, started := make(chan task, maxJobsAhead), make(chan task, maxJobsAhead)
	budget := semaphore.NewWeighted(maxBytesAhead)
	go func() {
		defer close(todo)
		defer close(started)
		for j := range jobs {
			j.size = min(j.size, maxBytesAhead)
			t := task{j, make(chan R, 1)}
			if budget.Acquire(ctx, j.size) != nil || !send(ctx, started, t) || !send(ctx, todo, t) {
				return
			}
		}
	}()
	for range runtime.GOMAXPROCS(0) {
		go func() {
			for t := range todo {
				if ctx.Err() == nil {
					t.result <- t.run()
				}
			}
		}()
	}

	for {
		t, ok := receive(ctx, started)
		if !ok {
			return ctx.Err()
		}
		result, ok := receive(ctx, t.result)
		if !ok {
			return ctx.Err()
		}
		if err := emit(result); err != nil {
			return err
		}
		budget.Release(t.size)
	}
}

func send[T any](ctx context.Context, to chan<- T, value T) bool {
	select {
	case to <- value:
		return true
	case <-ctx.Done():
		return false
	}
}

func receive[T any](ctx context.Context, from <-chan T) (value T, ok bool) {
	select {
	case value, ok = <-from:
	case <-ctx.Done():
	}
	return value, ok
}
