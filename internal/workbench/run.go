package workbench

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/review"
	"github.com/airlock/airlock/internal/reviewer"
)

// running is the state of a change's review.
type running struct {
	mu     sync.Mutex
	now    Run
	cancel context.CancelFunc
}

func (r *running) update(change func(*Run)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.now)
}

// Agents returns those on offer for a change.
func (w *Workbench) Agents(ctx context.Context, id string) ([]Agent, error) {
	_, v, err := w.open(ctx, id)
	if err != nil {
		return nil, err
	} else if v.NoRules != nil {
		return nil, v.NoRules
	}
	names, err := w.choose(ctx, v, nil)
	if err != nil {
		return nil, err
	}
	rules := *v.Rules
	rules.Guidance = rules.With(config.Guidance{Agents: names})
	chosen, err := rules.Selected()
	all, _ := rules.Known.Select([]string{"all"}) // that name is always known
	return forge.Each(all, func(agent review.Agent) Agent {
		return Agent{agent, slices.ContainsFunc(chosen, func(other review.Agent) bool { return other.Name == agent.Name })}
	}), err
}

// choose remembers the agents that are named, and returns what a review is to be told: nothing, if the settings decide.
func (w *Workbench) choose(ctx context.Context, v *view, names []string) ([]string, error) {
	if len(names) == 0 {
		last, _, err := chosenAgents.load(ctx, w, v.Subject)
		if names = slices.DeleteFunc(last[""], func(name string) bool { return v.Rules.Known[name].Name == "" }); len(names) == 0 {
			return nil, err
		}
		return names, err
	}
	selected, err := v.Rules.Known.Select(names)
	if err != nil {
		return nil, refusal{ErrInvalid, "there is no such agent", "choose among those on offer"}
	}
	names = forge.Each(selected, func(agent review.Agent) string { return agent.Name })
	return names, chosenAgents.save(ctx, w, v.Subject, "", names)
}

// StartReview starts a review of the newest head in the background, or returns [ErrBusy]. With no agents it takes the chosen ones.
// Unless it is full, it covers only what is new since the last.
func (w *Workbench) StartReview(ctx context.Context, id string, agents []string, full bool) error {
	return w.alter(ctx, id, func(ctx context.Context, b *bench, v *view) (err error) {
		if w.Run(b.id).Running {
			return refusal{ErrBusy, "this change is being reviewed", "wait for that review, or cancel it"}
		} else if v.NoRules != nil {
			return v.NoRules
		}
		request := b.request
		request.Full = full
		if request.Guidance.Agents, err = w.choose(ctx, v, agents); err != nil {
			return err
		}
		b.run.update(func(run *Run) {
			if b.run.cancel, err = w.start(func(ctx context.Context) { w.review(ctx, b, request) }); err == nil {
				*run = Run{Running: true, Started: time.Now(), Progress: review.Progress{Stage: review.Fetching}}
			}
		})
		return err
	})
}

func (w *Workbench) review(ctx context.Context, b *bench, request reviewer.Request) {
	options := w.options
	options.Progress = func(progress review.Progress) { b.run.update(func(run *Run) { run.Progress = progress }) }
	options.Warn = func(err error) {
		if err != nil && ctx.Err() == nil {
			b.run.update(func(run *Run) { run.Problems = append(slices.Clip(run.Problems), err.Error()) })
		}
	}
	result, err := reviewer.Open(ctx, options).Review(ctx, request)
	options.Warn(err)
	isCancelled := ctx.Err() != nil && result.Status == review.Failed
	if result.Status != review.Failed {
		_, err = w.read(w.background, b, true) // the findings are of the newest head
		options.Warn(err)
	}
	stored, err := w.store.ReviewsByID(w.background, result.ID)
	options.Warn(err)
	b.run.update(func(run *Run) {
		run.Running, run.Ended, run.Spending, run.Cancelled = false, time.Now(), result.Spending, isCancelled
		if len(stored) > 0 {
			run.ReviewID = result.ID
		}
		if !isCancelled {
			run.Headline, run.Problems = result.Headline(), slices.Concat(result.Problems, run.Problems)
		}
		if result.Status == review.Skipped {
			run.Problems = append(run.Problems, result.Notes...)
		}
	})
}

// Run returns at once how the review is going. id must be a [Change]'s own.
func (w *Workbench) Run(id string) (now Run) {
	if b := w.known(id); b != nil {
		b.run.update(func(run *Run) { now = *run })
	}
	return now
}

// CancelReview asks a running review to stop. [Workbench.Run] says when it has.
func (w *Workbench) CancelReview(id string) {
	if b := w.known(id); b != nil {
		b.run.update(func(run *Run) {
			if run.Running {
				b.run.cancel()
			}
		})
	}
}
