package desk

import (
	"cmp"
	"context"

	"github.com/go-json-experiment/json"

	"github.com/airlock/airlock/internal/bot"
	"github.com/airlock/airlock/internal/store"
)

// Run is a run, and where it took place.
type Run struct {
	store.Run
	Repository string `json:"repository"`
	URL        string `json:"url"`
}

func showRun(run store.Run, repository store.Repository) Run {
	return Run{run, repository.Name(), bot.PageOf(repository, run.Kind, run.Number)}
}

// RunQuery chooses runs.
type RunQuery struct {
	Within
	Paging
	Kind   store.Kind  `json:"kind,omitempty"`
	State  store.State `json:"state,omitempty" jsonschema:"The failed runs are the dead letters."`
	Number int         `json:"number,omitzero"`
}

// Runs lists runs, the newest first.
func (d Desk) Runs(ctx context.Context, q RunQuery) (page Page[Run], _ error) {
	limit, err := q.limit()
	if err := cmp.Or(err, checkOneOf("kind", q.Kind, store.Kinds()), checkOneOf("state", q.State, store.States())); err != nil {
		return page, err
	}
	shelf, err := d.shelf(ctx, q.Within)
	if err != nil {
		return page, err
	}
	runs, err := d.Bot.Store.Runs(ctx, shelf.Scope, store.RunFilter{Kind: q.Kind, State: q.State, Number: q.Number, Before: q.Cursor, Most: limit + 1})
	if err != nil {
		return page, err
	}
	return pageOf(runs, limit, func(run store.Run) string { return run.ID },
		func(run store.Run) (Run, error) { return showRun(run, shelf.repository(run.RepositoryID)), nil })
}

// Progress returns one run without its result.
func (d Desk) Progress(ctx context.Context, q ByID) (Run, error) {
	run, repository, err := d.run(ctx, q.ID)
	if err != nil {
		return Run{}, err
	}
	return showRun(run, repository), nil
}

func (d Desk) run(ctx context.Context, id string) (store.Run, store.Repository, error) {
	run, err := d.Bot.Store.Run(ctx, d.Who.Scope, id)
	if err != nil {
		return run, store.Repository{}, err
	}
	repository, err := d.Bot.Store.Repository(ctx, d.Who.Scope, run.RepositoryID)
	return run, repository, err
}

// RunDetail is a run and what came of it.
type RunDetail struct {
	Run
	bot.Result
	Actions []Action `json:"actions"`
}

// Run returns one run.
func (d Desk) Run(ctx context.Context, q ByID) (detail RunDetail, err error) {
	if detail.Run, err = d.Progress(ctx, q); err != nil {
		return detail, err
	}
	if detail.Result, err = d.result(ctx, q.ID); err != nil {
		return detail, err
	}
	actions, err := d.Actions(ctx, ActionQuery{Within: Within{detail.RepositoryID}, RunID: q.ID})
	detail.Actions = actions.Items
	return detail, err
}

func (d Desk) result(ctx context.Context, runID string) (result bot.Result, _ error) {
	encoded, err := d.Bot.Store.RunResult(ctx, d.Who.Scope, runID)
	if err == nil && encoded != "" {
		err = json.Unmarshal([]byte(encoded), &result)
	}
	return result, err
}

// Retry queues a dead letter again. Its actions still wait for whomever they would have.
func (d Desk) Retry(ctx context.Context, q ByID) (Run, error) {
	run, repository, err := d.run(ctx, q.ID)
	if err == nil {
		err = d.canStillWrite(ctx, repository)
	}
	if err == nil {
		err = d.Bot.Store.Retry(ctx, run)
	}
	if err != nil {
		return Run{}, err
	}
	return d.Progress(ctx, q)
}
