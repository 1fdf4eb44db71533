package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/airlock/airlock/internal/config"
)

// An Action is a proposal of the triage bot, and what has become of it.
type Action struct {
	ID           string            `json:"id"`
	RunID        string            `json:"run_id"`
	RepositoryID string            `json:"repository_id"`
	Number       int               `json:"number"`
	Title        string            `json:"title" jsonschema:"The issue's title: a stranger's text."`
	Type         config.ActionType `json:"type"`
	// Suspect is true if the screen flagged something that triage read.
	Suspect bool        `json:"injection_suspected"`
	State   ActionState `json:"state"`
	Reason  string      `json:"reason" jsonschema:"Why it was dropped."`
	Created time.Time   `json:"created"`
	Decided time.Time   `json:"decided,omitzero"`
	// DecidedBy is empty if the repository's autonomy allowed it.
	DecidedBy string `json:"decided_by"`
	// Proposal is JSON, and Unedited what it was before a person changed it, or "".
	Proposal string `json:"-"`
	Unedited string `json:"-"`
}

// ActionState is how far an action has come.
type ActionState string

// An Approved action has a run that will apply it. It is Dropped if the issue no longer allows it.
const (
	Pending  ActionState = "pending"
	Approved ActionState = "approved"
	Applied  ActionState = "applied"
	Rejected ActionState = "rejected"
	Dropped  ActionState = "dropped"
)

// ActionStates returns them all.
func ActionStates() []ActionState {
	return []ActionState{Pending, Approved, Applied, Rejected, Dropped}
}

// addActions takes the Type, State, Suspect and Proposal of each. They replace what an earlier triage left waiting.
func addActions(ctx context.Context, tx *sql.Tx, run Run, actions []Action) error {
	if len(actions) == 0 {
		return nil
	}
	err := dropPending(ctx, tx, run.RepositoryID, run.Number, "The issue was triaged again.")
	now := micros(time.Now())
	for i := 0; i < len(actions) && err == nil; i++ {
		a, decided, outcome := actions[i], int64(0), Proposed
		if a.State == Approved {
			decided, outcome = now, Automatic
		}
		_, err = tx.ExecContext(ctx, `INSERT INTO actions (id, run_id, position, repository_id, number, type, state, created, decided, suspect, title, proposal)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)`,
			randomID(10), run.ID, i, run.RepositoryID, run.Number, string(a.Type), string(a.State), now, decided, a.Suspect, storable(run.Title), storable(a.Proposal))
		if err == nil {
			err = tally(ctx, tx, run.RepositoryID, Tally{Subject: string(a.Type), Outcome: outcome, Count: 1})
		}
	}
	return err
}

// ActionFilter chooses actions. A zero field chooses all.
type ActionFilter struct {
	ID, RunID string
	State     ActionState
	Number    int
	// Before is the ID of the last action of the previous page.
	Before string
	Most   int
}

// Actions returns those of the newest triage first, and each triage's in the order in which to apply them.
func (s *Store) Actions(ctx context.Context, scope Scope, f ActionFilter) ([]Action, error) {
	where := scope.where("repository_id")
	for _, field := range [...]struct{ column, value string }{{"id", f.ID}, {"run_id", f.RunID}, {"state", string(f.State)}} {
		if field.value != "" {
			where.add(field.column+" = ?", field.value)
		}
	}
	if f.Number != 0 {
		where.add("number = ?", f.Number)
	}
	if f.Before != "" {
		where.add("(run_id, -position) < (SELECT run_id, -position FROM actions WHERE id = ?)", f.Before)
	}
	return all(ctx, s, func(rows *sql.Rows, a *Action) error {
		return rows.Scan(&a.ID, &a.RunID, &a.RepositoryID, &a.Number, &a.Title, &a.Type, &a.Suspect, &a.State, &a.Reason,
			moment{&a.Created}, moment{&a.Decided}, &a.DecidedBy, &a.Proposal, &a.Unedited)
	}, `SELECT id, run_id, repository_id, number, title, type, suspect, state, reason, created, decided, decided_by, proposal, unedited FROM actions`+
		where.newest("run_id DESC, position", f.Most), where.args...)
}

// Action returns one action of a scope.
func (s *Store) Action(ctx context.Context, scope Scope, id string) (Action, error) {
	if id == "" {
		return Action{}, ErrNotFound
	}
	return only(s.Actions(ctx, scope, ActionFilter{ID: id}))
}

// ErrDecided is returned for a second decision.
var ErrDecided = errors.New("the action is no longer waiting for a decision")

// Approve claims a pending action for a person, and in the same step records the run that applies it. edited is "" if it is unchanged.
func (s *Store) Approve(ctx context.Context, a Action, person, edited string) (runID string, _ error) {
	outcome := ApprovedAsItWas
	if edited != "" {
		outcome, a.Proposal, a.Unedited = ApprovedWithEdit, edited, a.Proposal
	}
	err := s.write(ctx, func(tx *sql.Tx) error {
		if err := decide(ctx, tx, a, Approved, outcome, person); err != nil {
			return err
		}
		run := Run{RepositoryID: a.RepositoryID, Kind: ApplyRun, Number: a.Number, Cause: "approval of " + a.ID, Author: person}
		var err error
		runID, err = only(s.addRuns(ctx, tx, []Run{run}, func(int) bool { return false }))
		return err
	})
	return runID, err
}

// Reject claims a pending action for a person.
func (s *Store) Reject(ctx context.Context, a Action, person string) error {
	return s.write(ctx, func(tx *sql.Tx) error { return decide(ctx, tx, a, Rejected, string(Rejected), person) })
}

func decide(ctx context.Context, tx *sql.Tx, a Action, state ActionState, outcome, person string) error {
	if person == "" {
		return errors.New("a decision needs the name of whoever made it")
	}
	claimed, err := changes(ctx, tx, `UPDATE actions SET state = $1, decided = $2, decided_by = $3, proposal = $4, unedited = $5 WHERE id = $6 AND state = 'pending'`,
		string(state), micros(time.Now()), storable(person), storable(a.Proposal), a.Unedited, a.ID)
	if err != nil || !claimed {
		return cmp.Or(err, ErrDecided)
	}
	return tally(ctx, tx, a.RepositoryID, Tally{Subject: string(a.Type), Outcome: outcome, Count: 1})
}

// Conclude records whether an approved action was [Applied] or [Dropped].
func (s *Store) Conclude(ctx context.Context, a Action, state ActionState, reason string) error {
	_, err := changes(ctx, s.db, `UPDATE actions SET state = $1, reason = $2 WHERE id = $3 AND state = 'approved'`, string(state), storable(reason), a.ID)
	return err
}

// DropPending clears the inbox of an issue that needs nothing more.
func (s *Store) DropPending(ctx context.Context, repositoryID string, number int, reason string) error {
	return dropPending(ctx, s.db, repositoryID, number, reason)
}

func dropPending(ctx context.Context, q querier, repositoryID string, number int, reason string) error {
	_, err := q.ExecContext(ctx, `UPDATE actions SET state = 'dropped', reason = $1 WHERE state = 'pending' AND repository_id = $2 AND number = $3`, reason, repositoryID, number)
	return err
}
