package store

import (
	"context"
	"database/sql"
	"time"
)

// Review is one stored result.
type Review struct {
	ID string
	// Subject is what the next review continues from, and Scope what a dismissal applies to.
	Subject, Scope string
	Created        time.Time
	// Usable is true if a later review can build on it.
	Usable bool
	Result string
}

// SaveReview adds a review with its transcripts, or replaces the result of one that is there.
func (s *Store) SaveReview(ctx context.Context, r Review, transcripts []string) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `INSERT INTO reviews (id, subject, scope, created, usable, result) VALUES ($1, $2, $3, $4, $5, $6)
			ON CONFLICT (id) DO UPDATE SET result = excluded.result`, r.ID, r.Subject, r.Scope, r.Created.UnixMicro(), r.Usable, storable(r.Result))
		for i := 0; i < len(transcripts) && err == nil; i++ {
			_, err = tx.ExecContext(ctx, `INSERT INTO transcripts (review_id, position, transcript) VALUES ($1, $2, $3)`, r.ID, i, storable(transcripts[i]))
		}
		return err
	})
}

func (s *Store) reviews(ctx context.Context, rest string, args ...any) ([]Review, error) {
	return all(ctx, s, func(rows *sql.Rows, r *Review) error {
		return rows.Scan(&r.ID, &r.Subject, &r.Scope, moment{&r.Created}, &r.Usable, &r.Result)
	}, `SELECT id, subject, scope, created, usable, result FROM reviews `+rest, args...)
}

// RecentReviews returns the newest first.
func (s *Store) RecentReviews(ctx context.Context, most int) ([]Review, error) {
	return s.reviews(ctx, `ORDER BY created DESC LIMIT $1`, most)
}

// ReviewsByID returns those whose ID starts with prefix.
func (s *Store) ReviewsByID(ctx context.Context, prefix string) ([]Review, error) {
	return s.reviews(ctx, `WHERE substr(id, 1, $1) = $2 ORDER BY created DESC`, len(prefix), prefix)
}

// LastReview returns the newest usable review of a subject, if there is one.
func (s *Store) LastReview(ctx context.Context, subject string) ([]Review, error) {
	return s.reviews(ctx, `WHERE subject = $1 AND usable ORDER BY created DESC LIMIT 1`, subject)
}

// ReviewsMentioning returns those whose result holds a word of letters and digits, the newest first.
func (s *Store) ReviewsMentioning(ctx context.Context, word string) ([]Review, error) {
	return s.reviews(ctx, `WHERE result LIKE $1 ORDER BY created DESC`, "%"+word+"%")
}

// Transcripts returns a review's conversations in the order in which they ended.
func (s *Store) Transcripts(ctx context.Context, reviewID string) ([]string, error) {
	return all(ctx, s, scanText, `SELECT transcript FROM transcripts WHERE review_id = $1 ORDER BY position`, reviewID)
}

// PruneReviews deletes the reviews from before a time. Dismissals stay.
func (s *Store) PruneReviews(ctx context.Context, before time.Time) error {
	_, err := changes(ctx, s.db, `DELETE FROM reviews WHERE created < $1`, before.UnixMicro())
	return err
}

// Dismiss records that a person does not want to hear of a finding again.
func (s *Store) Dismiss(ctx context.Context, scope, findingID, finding string) error {
	_, err := changes(ctx, s.db, `INSERT INTO dismissals (scope, finding_id, created, finding) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
		scope, findingID, time.Now().UnixMicro(), finding)
	return err
}

// Dismissals returns the dismissed findings of a scope, the oldest first.
func (s *Store) Dismissals(ctx context.Context, scope string) ([]string, error) {
	return all(ctx, s, scanText, `SELECT finding FROM dismissals WHERE scope = $1 ORDER BY created`, scope)
}
