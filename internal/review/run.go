package review

import (
	"context"
	"errors"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/diff"
	"github.com/airlock/airlock/internal/llm"
)

// A run is the state of one review.
type run struct {
	Job
	client *llm.Client
	tools  []llm.Tool
	// inbound screens the change. ownWords screens what one model wrote for the next, whose detections are no news.
	inbound, ownWords *llm.Inbound
	passSize          int
	background        background

	// files is the whole change, and changed the same by path. fresh is the part that this run reviews.
	files          []diff.File
	changed, fresh map[string]*diff.File
	renamedSince   map[string]string
	sources        map[string]func() (*source, error)

	earlier   Memory
	commented []Finding
	takenIDs  map[string]bool

	mu     sync.Mutex
	result *Result
	// fatal is a fault that every further call of the reviewing model would meet too.
	fatal error
	// mayHaveLost is true if a finding was dropped that may have been true. The next review then looks again.
	mayHaveLost bool
	// worstUnsafe is the severity of the worst finding that the audit removed.
	worstUnsafe config.Severity
}

// update changes the result, or other shared state, from any goroutine.
func (r *run) update(change func(*Result)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(r.result)
}

func (r *run) stopped() (err error) {
	r.update(func(*Result) { err = r.fatal })
	return err
}

func (r *run) isPrivate(path string) bool { return r.Private != nil && r.Private(path) }

// Stage is what a review is doing.
type Stage string

// The stages, in order. Fetching and Publishing are the caller's.
const (
	Fetching   Stage = "fetching"
	Reviewing  Stage = "reviewing"
	Answering  Stage = "answering"
	Checking   Stage = "checking"
	Verifying  Stage = "verifying"
	Auditing   Stage = "auditing"
	Publishing Stage = "publishing"
)

// A Meter is told when a stage starts, and then what that stage alone has spent. Stages never overlap.
type Meter func(Stage) (done func(llm.Spending))

// Start calls m, which may be nil.
func (m Meter) Start(stage Stage) (done func(llm.Spending)) {
	if m == nil {
		return func(llm.Spending) {}
	}
	return m(stage)
}

func spentSince(before, now llm.Spending) llm.Spending {
	return llm.Spending{
		Usage: llm.Usage{Input: now.Input - before.Input, Output: now.Output - before.Output, CacheRead: now.CacheRead - before.CacheRead, CacheWrite: now.CacheWrite - before.CacheWrite},
		Calls: now.Calls - before.Calls, Cost: now.Cost - before.Cost, UnpricedTokens: now.UnpricedTokens - before.UnpricedTokens, Curtailed: now.Curtailed - before.Curtailed,
	}
}

// Progress says how many of a stage's conversations have ended.
type Progress struct {
	Stage       Stage
	Done, Total int
	Spending    llm.Spending
}

// inParallel does all the work of a stage, whatever fails, and counts the failures.
func inParallel[T any](ctx context.Context, r *run, stage Stage, items []T, work func(T) error) (failures int) {
	if len(items) == 0 {
		return 0
	}
	done, before, end := 0, r.client.Budget.Spent(), r.Meter.Start(stage)
	defer func() { end(spentSince(before, r.client.Budget.Spent())) }()
	report := func() {
		if r.Progress != nil && ctx.Err() == nil {
			r.Progress(Progress{stage, done, len(items), r.client.Budget.Spent()})
		}
	}
	report()
	var group errgroup.Group
	group.SetLimit(r.Rules.Parallel)
	for _, item := range items {
		group.Go(func() error {
			err := work(item)
			r.update(func(result *Result) {
				if err != nil {
					failures++
					if problem := string(stage) + ": " + err.Error(); !slices.Contains(result.Problems, problem) {
						result.Problems = append(result.Problems, problem)
						result.Causes = append(result.Causes, err)
					}
				}
				if errors.Is(err, llm.ErrSetup) {
					r.fatal = err
				}
				done++
				report()
			})
			return nil
		})
	}
	_ = group.Wait() // no task returns an error
	return failures
}
