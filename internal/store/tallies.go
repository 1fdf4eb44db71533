package store

import (
	"context"
	"database/sql"
	"time"
)

// A Tally sums one day's runs of a kind that ended alike, or its actions of a type that were decided alike.
type Tally struct {
	Day     string  `json:"day" jsonschema:"In UTC."`
	Subject string  `json:"subject" jsonschema:"A kind of run, or a type of action."`
	Outcome string  `json:"outcome" jsonschema:"A run's state; for an action proposed, automatic, approved, edited or rejected."`
	Count   int     `json:"count"`
	Cost    float64 `json:"cost_usd"`
	Tokens  int     `json:"tokens"`
	Millis  int64   `json:"milliseconds"`
}

// The outcomes of actions, beside [Rejected]. One that was Proposed is counted again when it is decided.
const (
	Proposed         = "proposed"
	Automatic        = "automatic"
	ApprovedAsItWas  = "approved"
	ApprovedWithEdit = "edited"
)

func tally(ctx context.Context, tx *sql.Tx, repositoryID string, t Tally) error {
	if t.Count == 0 && t.Tokens == 0 {
		return nil
	}
	_, err := tx.ExecContext(ctx, `INSERT INTO tallies (day, repository_id, subject, outcome, count, cost, tokens, millis) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
		ON CONFLICT (day, subject, outcome, repository_id) DO UPDATE SET count = tallies.count + excluded.count,
			cost = tallies.cost + excluded.cost, tokens = tallies.tokens + excluded.tokens, millis = tallies.millis + excluded.millis`,
		time.Now().UTC().Format(time.DateOnly), repositoryID, t.Subject, t.Outcome, t.Count, t.Cost, t.Tokens, t.Millis)
	return err
}

// Tallies sums a scope's repositories for each day from that of since, the oldest first.
func (s *Store) Tallies(ctx context.Context, scope Scope, since time.Time) ([]Tally, error) {
	where := scope.where("repository_id")
	where.add("day >= ?", since.UTC().Format(time.DateOnly))
	return all(ctx, s, func(rows *sql.Rows, t *Tally) error {
		return rows.Scan(&t.Day, &t.Subject, &t.Outcome, &t.Count, &t.Cost, &t.Tokens, &t.Millis)
	}, `SELECT day, subject, outcome, SUM(count), SUM(cost), SUM(tokens), SUM(millis) FROM tallies`+where.String()+
		`GROUP BY day, subject, outcome ORDER BY day, subject, outcome`, where.args...)
}
