package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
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
	err := s.transact(ctx, func(tx *sql.Tx) (err error) {
		if err := saveRepositories(ctx, tx, repositories); err != nil {
			return err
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

// restart makes a run pass the limits again. The tallies keep what it has cost.
const restart = `state = 'queued', has_turn = FALSE, is_counted = FALSE, cost = 0, tokens = 0, failures = 0, interruptions = 0, finished = 0, reason = ''`

// addRuns leaves alone a run that is known, unless it was cancelled, which its new cause may undo, or has failed and is redelivered.
func (s *Store) addRuns(ctx context.Context, tx *sql.Tx, runs []Run, isRedelivered func(i int) bool) (ids []string, _ error) {
	const mostRows = 32
	var added []Run
	ids = make([]string, len(runs))
	now := time.Now()
	for i := 0; i < len(runs); {
		// A statement for each run would cost a round trip each. One statement may not touch a row twice.
		rows, places, redelivered := conditions{}, map[runKey]int{}, isRedelivered(i)
		for ; i < len(runs) && len(places) < mostRows && isRedelivered(i) == redelivered; i++ {
			run, created := runs[i], now.Add(time.Duration(i)*time.Microsecond) // which keeps the IDs in order
			if _, isRepeat := places[run.key()]; isRepeat {
				break
			} else if run.Kind != "" {
				places[run.key()] = i
				rows.add("(?, ?, ?, ?, ?, ?, 'queued', ?, ?, ?, ?)", newRunID(created), run.RepositoryID, string(run.Kind), run.Number, run.Cause, run.lane(),
					micros(now), micros(created), run.Author, run.Task)
			}
		}
		started, err := insertRuns(ctx, tx, rows, redelivered)
		if err != nil {
			return nil, err
		}
		for _, run := range started {
			ids[places[run.key()]] = run.ID
		}
		added = append(added, started...)
	}
	return ids, s.announce(ctx, tx, added)
}

func insertRuns(ctx context.Context, tx *sql.Tx, rows conditions, redelivered bool) ([]Run, error) {
	if len(rows.clauses) == 0 {
		return nil, nil
	}
	return allIn(ctx, tx, func(rows *sql.Rows, r *Run) error {
		return rows.Scan(&r.ID, &r.RepositoryID, &r.Kind, &r.Number, &r.Cause)
	},
		`INSERT INTO runs (id, repository_id, kind, number, cause, lane, state, due, created, author, task) VALUES `+strings.Join(rows.clauses, ", ")+`
		ON CONFLICT (repository_id, kind, number, cause) DO UPDATE SET due = excluded.due, `+restart+`
		WHERE runs.state = 'cancelled' OR runs.state = 'failed' AND `+strconv.FormatBool(redelivered)+` RETURNING id, repository_id, kind, number, cause`, rows.args...)
}

// A runKey is what no two runs share.
type runKey struct {
	repositoryID, cause string
	kind                Kind
	number              int
}

func (r Run) key() runKey { return runKey{r.RepositoryID, storable(r.Cause), r.Kind, r.Number} }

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
	_, err := changes(ctx, s.db, `UPDATE runs SET cause = 'earlier ' || cause || ' ' || id
		WHERE repository_id = $1 AND kind = $2 AND number = $3 AND state = 'done' AND cause LIKE $4 AND cause <> $5`,
		run.RepositoryID, string(run.Kind), run.Number, prefix+"%", current)
	return err
}
