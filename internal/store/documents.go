package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"strings"
	"time"
)

// keptRevisions is how far behind a copy of an index may be and still catch up.
const keptRevisions = 20_000

// Documents are the indexed issues and files of one repository. Every change raises its revision, and what is removed
// leaves an empty row, so that a copy can catch up by asking for the rows of later revisions.
type Documents struct {
	s  *Store
	id string
}

// Documents returns those of a repository.
func (s *Store) Documents(repositoryID string) Documents { return Documents{s, repositoryID} }

// A Mark names a moment in the history of a repository's documents. Another database, or one that was restored from a backup,
// uses the same revisions again, but never the same stamp.
type Mark struct {
	Revision int64  `json:"revision"`
	Stamp    string `json:"stamp"`
}

// A Head is how far indexing has come. It is zero before the first change.
type Head struct {
	Mark
	IssuesSynced, FilesSynced bool
	// IssuesCursor is by the forge's clock. Every change from before it has been stored.
	IssuesCursor time.Time
	// FilesCommit is the last commit that was stored whole, and FilesTarget the last that was begun.
	FilesCommit, FilesTarget string
}

// Head returns the present state.
func (d Documents) Head(ctx context.Context) (Head, error) {
	heads, err := all(ctx, d.s, func(rows *sql.Rows, h *Head) error {
		var commit sql.NullString
		err := rows.Scan(&h.Revision, &h.Stamp, moment{&h.IssuesCursor}, &h.IssuesSynced, &h.FilesTarget, &commit)
		h.FilesSynced, h.FilesCommit = commit.Valid, commit.String
		return err
	}, `SELECT revision, stamp, issues_cursor, issues_synced, files_target, files_commit FROM indexes WHERE repository_id = $1`, d.id)
	if len(heads) == 0 {
		return Head{}, err
	}
	return heads[0], err
}

// Follows reports whether the documents were once at mark, and recently enough to tell.
func (d Documents) Follows(ctx context.Context, mark Mark) (bool, error) {
	stamps, err := all(ctx, d.s, scanText, `SELECT stamp FROM index_revisions WHERE repository_id = $1 AND revision = $2`, d.id, mark.Revision)
	return len(stamps) == 1 && stamps[0] == mark.Stamp, err
}

// Count returns how many issues and files have text.
func (d Documents) Count(ctx context.Context) (issues, files int, err error) {
	counts, err := all(ctx, d.s, func(rows *sql.Rows, n *[2]int) error { return rows.Scan(&n[0], &n[1]) }, `SELECT
		(SELECT count(*) FROM indexed_issues WHERE repository_id = $1 AND removed = FALSE),
		(SELECT count(*) FROM indexed_files WHERE repository_id = $1 AND size > 0)`, d.id)
	if err != nil {
		return 0, 0, err
	}
	return counts[0][0], counts[0][1], nil
}

// A Removal is the last revision that took an issue's text from a repository, or 0.
type Removal struct {
	RepositoryID string
	Revision     int64
}

// Removals lists every repository that has documents.
func (s *Store) Removals(ctx context.Context) ([]Removal, error) {
	return all(ctx, s, func(rows *sql.Rows, r *Removal) error { return rows.Scan(&r.RepositoryID, &r.Revision) },
		`SELECT repository_id, last_removal FROM indexes`)
}

// revise raises the revision first. That locks its row until the end, so revisions become visible in order.
func (d Documents) revise(ctx context.Context, change func(tx *sql.Tx, revision int64) error) error {
	return d.s.write(ctx, func(tx *sql.Tx) error {
		mark := Mark{Stamp: rand.Text()}
		err := tx.QueryRowContext(ctx, `INSERT INTO indexes (repository_id, revision, stamp) VALUES ($1, 1, $2)
			ON CONFLICT (repository_id) DO UPDATE SET revision = indexes.revision + 1, stamp = excluded.stamp RETURNING revision`,
			d.id, mark.Stamp).Scan(&mark.Revision)
		if err == nil {
			_, err = tx.ExecContext(ctx, `INSERT INTO index_revisions (repository_id, revision, stamp) VALUES ($1, $2, $3)`, d.id, mark.Revision, mark.Stamp)
		}
		if err == nil && mark.Revision > keptRevisions {
			_, err = tx.ExecContext(ctx, `DELETE FROM index_revisions WHERE repository_id = $1 AND revision = $2`, d.id, mark.Revision-keptRevisions)
		}
		if err != nil {
			return err
		}
		return change(tx, mark.Revision)
	})
}

// reviseEach writes a few items in each transaction, since webhooks wait for the same connection.
func reviseEach[T any](ctx context.Context, d Documents, items []T, size func(T) int, change func(tx *sql.Tx, revision int64, some []T) error) error {
	const mostItems, mostBytes = 25, 128 << 10
	for len(items) > 0 {
		count, bytes := 1, size(items[0])
		for ; count < min(len(items), mostItems) && bytes+size(items[count]) <= mostBytes; count++ {
			bytes += size(items[count])
		}
		if err := d.revise(ctx, func(tx *sql.Tx, revision int64) error { return change(tx, revision, items[:count]) }); err != nil {
			return err
		}
		items = items[count:]
	}
	return nil
}

// among selects the repository's rows in which a column has one of the values.
func among[T int | string](d Documents, column string, values []T) *conditions {
	args := []any{d.id}
	for _, value := range values {
		args = append(args, value)
	}
	var where conditions
	where.add("repository_id = ? AND "+column+" IN ("+strings.Repeat("?, ", len(values))+"NULL)", args...)
	return &where
}
