package bot

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/airlock/airlock/internal/action"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/llm"
	"github.com/airlock/airlock/internal/review"
	"github.com/airlock/airlock/internal/store"
)

// apply carries out all of an issue's approved actions, so that they happen in triage's order however they were approved.
func (a *attempt) apply(ctx context.Context, s site) error {
	const mostActions = 100
	approved, err := a.Store.Actions(ctx, store.Everything().Only(s.stored.ID), store.ActionFilter{State: store.Approved, Number: a.run.Number, Most: mostActions})
	if err != nil {
		return err
	} else if len(approved) == 0 {
		return skipped("An earlier run has seen to it.")
	}
	a.progress.setTitle(approved[0].Title)
	tracker := action.Tracker{Client: s.client, Self: s.self}
	if tracker.Mandate, err = a.mandate(ctx, s, a.task.Autonomy); err != nil {
		return err
	}
	if tracker.Filter, err = a.Filter(s.stored); err != nil {
		return err
	}
	dropped := 0
	var failures error
	for _, stored := range approved {
		state, err := a.applyOne(ctx, tracker, s.ref(a.run.Number), stored)
		// A permission that is missing for one action must not hold up the rest. Any other fault would hit them too.
		if failures = errors.Join(failures, err); err != nil && !errors.Is(err, forge.ErrForbidden) {
			break
		} else if state == store.Dropped {
			dropped++
		}
	}
	if failures != nil {
		return failures
	}
	return done(fmt.Sprintf("Applied %s, dropped %d.", review.Count(len(approved)-dropped, "action"), dropped))
}

func (a *attempt) applyOne(ctx context.Context, tracker action.Tracker, ref forge.Ref, stored store.Action) (store.ActionState, error) {
	defer a.progress.start(string(stored.Type))(llm.Spending{})
	var proposal action.Proposal
	if err := json.Unmarshal([]byte(stored.Proposal), &proposal); err != nil {
		return store.Dropped, a.Store.Conclude(ctx, stored, store.Dropped, "It cannot be read.")
	}
	switch err := tracker.Apply(ctx, ref, proposal, stored.DecidedBy != ""); {
	case errors.Is(err, action.ErrStale), errors.Is(err, action.ErrRefused), errors.Is(err, forge.ErrNotAssignable):
		return store.Dropped, a.Store.Conclude(ctx, stored, store.Dropped, err.Error())
	case err != nil:
		return store.Approved, err
	}
	return store.Applied, a.Store.Conclude(ctx, stored, store.Applied, "")
}
