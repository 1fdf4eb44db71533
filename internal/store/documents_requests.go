package store

import (
	"context"
	"database/sql"
	"time"
)

// An IndexedRequest is a pull or merge request. One that has left the index has only its Number.
type IndexedRequest struct {
	Number      int
	Updated     time.Time
	Open        bool
	Title, Body string
}

func (d Documents) requests(ctx context.Context, where string, args ...any) ([]IndexedRequest, error) {
	return all(ctx, d.s, func(rows *sql.Rows, r *IndexedRequest) error {
		return rows.Scan(&r.Number, moment{&r.Updated}, &r.Open, &r.Title, &r.Body)
	}, `SELECT number, updated, is_open, title, body FROM indexed_requests `+where, args...)
}

// Requests returns those in the index, the last changed first.
func (d Documents) Requests(ctx context.Context) ([]IndexedRequest, error) {
	return d.requests(ctx, `WHERE repository_id = $1 AND updated <> 0 ORDER BY updated DESC, number DESC`, d.id)
}

// RequestsAmong returns those of the numbers that are in the index. Ask for some hundreds at most.
func (d Documents) RequestsAmong(ctx context.Context, numbers []int) ([]IndexedRequest, error) {
	where := among(d, "number", numbers)
	where.add("updated <> 0")
	return d.requests(ctx, where.String(), where.args...)
}

// ChangedRequests returns those that last changed after one revision and up to another.
func (d Documents) ChangedRequests(ctx context.Context, after, upTo int64) ([]IndexedRequest, error) {
	return d.requests(ctx, `WHERE repository_id = $1 AND revision > $2 AND revision <= $3`, d.id, after, upTo)
}

// PutRequests stores them in order, each unless a newer version is there.
func (d Documents) PutRequests(ctx context.Context, requests []IndexedRequest) error {
	size := func(r IndexedRequest) int { return len(r.Title) + len(r.Body) }
	return reviseEach(ctx, d, requests, size, func(tx *sql.Tx, revision int64, some []IndexedRequest) (err error) {
		for i := 0; i < len(some) && err == nil; i++ {
			r := some[i]
			_, err = tx.ExecContext(ctx, `INSERT INTO indexed_requests AS r (repository_id, number, revision, updated, is_open, title, body) VALUES ($1, $2, $3, $4, $5, $6, $7)
				ON CONFLICT (repository_id, number) DO UPDATE SET revision = excluded.revision, updated = excluded.updated,
					is_open = excluded.is_open, title = excluded.title, body = excluded.body
				WHERE excluded.updated = 0 OR excluded.updated >= r.updated`, d.id, r.Number, revision, micros(r.Updated), r.Open, storable(r.Title), storable(r.Body))
		}
		return err
	})
}
