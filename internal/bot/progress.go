package bot

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/airlock/airlock/internal/llm"
	"github.com/airlock/airlock/internal/secret"
	"github.com/airlock/airlock/internal/store"
	"github.com/airlock/airlock/internal/text/word"
)

// progress is what an attempt shows of itself while it goes on.
type progress struct {
	mu     sync.Mutex
	title  string
	stages []store.Stage
}

func (p *progress) setTitle(title string) {
	const longestTitle = 300
	p.mu.Lock()
	defer p.mu.Unlock()
	p.title = word.Clip(secret.Mask(title), longestTitle)
}

// start begins a stage. All that an attempt spends is spent in one.
func (p *progress) start(name string) (done func(llm.Spending)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	i, started := len(p.stages), time.Now()
	p.stages = append(p.stages, store.Stage{Name: name, Started: started.UTC()})
	return func(spent llm.Spending) {
		p.mu.Lock()
		defer p.mu.Unlock()
		stage := &p.stages[i]
		stage.Done, stage.Millis, stage.Tokens, stage.Cost = true, float64(time.Since(started).Microseconds())/1000, spent.Sent()+spent.Output, spent.Cost
	}
}

func (p *progress) into(run store.Run) store.Run {
	p.mu.Lock()
	defer p.mu.Unlock()
	run.Title, run.Stages = p.title, slices.Clone(p.stages)
	return run
}

func (p *progress) spent() (tokens int, cost float64) {
	for _, stage := range p.into(store.Run{}).Stages {
		tokens, cost = tokens+stage.Tokens, cost+stage.Cost
	}
	return tokens, cost
}

func (p *progress) hasReached(name string) bool {
	return slices.ContainsFunc(p.into(store.Run{}).Stages, func(stage store.Stage) bool { return stage.Name == name })
}

// every calls do until it returns false or stop is called, which waits for it.
func every(ctx context.Context, interval time.Duration, do func(context.Context) (again bool)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() {
		for ticks := time.Tick(interval); ; {
			select {
			case <-ticks:
				if !do(ctx) {
					return
				}
			case <-ctx.Done():
				return
			}
		}
	})
	return func() { cancel(); running.Wait() }
}

// whileLeased does the work, renews the claim meanwhile, and stops the work if it cannot.
func (a *attempt) whileLeased(ctx context.Context, work func(context.Context) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	ctx, cancel := context.WithTimeoutCause(ctx, LongestRun, errors.New("the run took more than an hour"))
	defer cancel()
	expiry := time.AfterFunc(Lease/2, func() { stop(errors.New("the database did not answer for a while")) })
	defer expiry.Stop()
	shown, renewed := a.run, time.Now()
	defer every(ctx, 500*time.Millisecond, func(ctx context.Context) bool {
		now, run := time.Now(), a.progress.into(shown)
		if now.Sub(renewed) < Lease/8 && run.Title == shown.Title && slices.Equal(run.Stages, shown.Stages) {
			return true
		}
		err := a.Store.Renew(ctx, run, Lease)
		if err == nil {
			shown, renewed = run, now
			expiry.Reset(Lease/2 - time.Since(now))
		} else if errors.Is(err, store.ErrLeaseLost) {
			stop(err)
		}
		return true
	})()
	err := work(ctx)
	if _, isEnding := errors.AsType[ending](err); err != nil && !isEnding && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}
