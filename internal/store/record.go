package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"
)

// An Offer puts runs, of which only ID, Kind and Number are set, before the workers. It is part of the transaction that queues them.
type Offer func(ctx context.Context, tx *sql.Tx, runs []Run) error

// OfferTo must be called before any other use. Without it a new run is the caller's to claim, until a server finds it unclaimed.
func (s *Store) OfferTo(offer Offer) { s.offer = offer }

// An Entry is work to record.
type Entry struct {
	Repository Repository
	// Run needs Kind, Number, Cause, Author and Task. Without a kind only the repository is recorded.
	Run Run
	// Redelivered lets the run start again if it is known and has failed.
	Redelivered bool
}

// Record stores and queues work in one transaction. For each entry it returns the ID of its run, or "" if that needs nothing more.
func (s *Store) Record(ctx context.Context, entries ...Entry) ([]string, error) {
	repositories, runs := make([]Repository, len(entries)), make([]Run, len(entries))
	for i, entry := range entries {
		repositories[i], runs[i] = entry.Repository, entry.Run
		runs[i].RepositoryID = entry.Repository.ID
	}
	// Replicas that lock repositories in one order cannot block each other.
	slices.SortStableFunc(repositories, func(a, b Repository) int { return cmp.Compare(a.ID, b.ID) })
	repositories = slices.Compact(repositories)
	var ids []string
	err := s.write(ctx, func(tx *sql.Tx) (err error) {
		for _, repository := range repositories {
			if err := saveRepository(ctx, tx, repository); err != nil {
				return err
			}
		}
		ids, err = s.addRuns(ctx, tx, runs, func(i int) bool { return entries[i].Redelivered })
		return err
	})
	return ids, err
}

func (s *Store) announce(ctx context.Context, tx *sql.Tx, runs []Run) error {
	if s.offer == nil || len(runs) == 0 {
		return nil
	}
	return s.offer(ctx, tx, runs)
}

const restart = `state = 'queued', failures = 0, interruptions = 0, finished = 0, reason = ''`

// addRuns leaves alone a run that is known, unless it was cancelled, which its new cause may undo, or has failed and is redelivered.
func (s *Store) addRuns(ctx context.Context, tx *sql.Tx, runs []Run, isRedelivered func(i int) bool) (ids []string, _ error) {
	if len(runs) == 0 {
		return nil, nil
	}
	insert, err := tx.PrepareContext(ctx, `INSERT INTO runs (id, repository_id, kind, number, cause, lane, state, due, created, author, task)
		VALUES ($1, $2, $3, $4, $5, $6, 'queued', $7, $7, $8, $9)
		ON CONFLICT (repository_id, kind, number, cause) DO UPDATE SET due = excluded.due, `+restart+`
		WHERE runs.state = 'cancelled' OR runs.state = 'failed' AND $10 RETURNING id`)
	if err != nil {
		return nil, err
	}
	defer insert.Close() //nolint:errcheck // The transaction's end closes it too.
	var added []Run
	ids = make([]string, len(runs))
	for i, run := range runs {
		if run.Kind == "" {
			continue
		}
		now := time.Now()
		err := insert.QueryRowContext(ctx, newRunID(now), run.RepositoryID, string(run.Kind), run.Number, storable(run.Cause), run.lane(),
			micros(now), storable(run.Author), storable(run.Task), isRedelivered(i)).Scan(&ids[i])
		if err == nil {
			added = append(added, Run{ID: ids[i], Kind: run.Kind, Number: run.Number})
		} else if !errors.Is(err, sql.ErrNoRows) {
			return nil, err
		}
	}
	return ids, s.announce(ctx, tx, added)
}

func newRunID(now time.Time) string {
	return fmt.Sprintf("%011s%s", strconv.FormatInt(now.UnixMicro(), 36), randomID(5))
}

// lane names the runs of a repository that must not overlap, because each looks at what the other has posted.
func (r Run) lane() string {
	if r.Kind == TriageRun || r.Kind == ApplyRun {
		return fmt.Sprintf("issue %d", r.Number)
	}
	return fmt.Sprintf("%s %d", r.Kind, r.Number)
}

// ErrNotFailed is returned for a retry of a run that is no dead letter.
var ErrNotFailed = errors.New("only a run that has failed can be retried")

// Retry queues a dead letter again.
func (s *Store) Retry(ctx context.Context, run Run) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		restarted, err := changes(ctx, tx, `UPDATE runs SET due = $1, `+restart+` WHERE id = $2 AND state = 'failed'`, micros(time.Now()), run.ID)
		if err != nil || !restarted {
			return cmp.Or(err, ErrNotFailed)
		}
		return s.announce(ctx, tx, []Run{run})
	})
}

// Outdate lets the finished runs of the same kind and number happen again, if their cause starts with prefix and is not current:
// a branch can be pushed back to a commit that it has had.
func (s *Store) Outdate(ctx context.Context, run Run, prefix, current string) error {
	_, err := s.db.ExecContext(ctx, `UPDATE runs SET cause = 'earlier ' || cause || ' ' || id
		WHERE repository_id = $1 AND kind = $2 AND number = $3 AND state = 'done' AND cause LIKE $4 AND cause <> $5`,
		run.RepositoryID, string(run.Kind), run.Number, prefix+"%", current)
	return err
}
