package store

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"strings"
	"time"
)

// An IndexedIssue that was Removed has only its Number, Revision and Updated.
type IndexedIssue struct {
	Number           int
	Revision         int64
	Removed          bool
	Created, Updated time.Time
	Open             bool
	Labels           []string
	Title, Body      string
	Embedding
}

// An Embedding is what a model made of an issue's title and body. It goes when they change.
type Embedding struct {
	Model  string
	Vector []byte
}

func (i IndexedIssue) size() int { return len(i.Title) + len(i.Body) + len(i.Vector) }

func (d Documents) issues(ctx context.Context, where string, args ...any) ([]IndexedIssue, error) {
	return all(ctx, d.s, func(rows *sql.Rows, i *IndexedIssue) error {
		var labels string
		err := rows.Scan(&i.Number, &i.Revision, &i.Removed, moment{&i.Created}, moment{&i.Updated}, &i.Open, &labels, &i.Title, &i.Body, &i.Model, &i.Vector)
		if labels != "" {
			i.Labels = strings.Split(labels, "\n")
		}
		return err
	}, `SELECT number, revision, removed, created, updated, is_open, labels, title, body, vector_model, vector FROM indexed_issues `+where, args...)
}

// Issues returns those of the numbers that are known, by number. Ask for some hundreds at most.
func (d Documents) Issues(ctx context.Context, numbers []int) (map[int]IndexedIssue, error) {
	where := among(d, "number", numbers)
	issues, err := d.issues(ctx, where.String(), where.args...)
	byNumber := make(map[int]IndexedIssue, len(issues))
	for _, issue := range issues {
		byNumber[issue.Number] = issue
	}
	return byNumber, err
}

// ChangedIssues returns those that last changed after one revision and up to another.
func (d Documents) ChangedIssues(ctx context.Context, after, upTo int64) ([]IndexedIssue, error) {
	return d.issues(ctx, `WHERE repository_id = $1 AND revision > $2 AND revision <= $3 ORDER BY revision`, d.id, after, upTo)
}

// IssueNumbers lists the issues that have not been removed.
func (d Documents) IssueNumbers(ctx context.Context) ([]int, error) {
	return all(ctx, d.s, scanIssueNumber, `SELECT number FROM indexed_issues WHERE repository_id = $1 AND removed = FALSE`, d.id)
}

func scanIssueNumber(rows *sql.Rows, number *int) error { return rows.Scan(number) }

// PutIssues stores the issues that are news. An older version is not, and of a removed issue only a newer one is, unless it
// was removed by the revision readAfter, which the caller saw before it asked the forge. Labels may hold no line break.
func (d Documents) PutIssues(ctx context.Context, issues []IndexedIssue, readAfter int64) error {
	news, err := d.news(ctx, issues, func(old, next IndexedIssue) bool {
		order := cmp.Compare(micros(next.Updated), micros(old.Updated))
		if old.Removed {
			return order > 0 || old.Revision <= readAfter
		}
		// A forge's clock may count whole seconds, so two versions can have one time.
		return order > 0 || order == 0 &&
			(old.Title != storable(next.Title) || old.Body != storable(next.Body) || old.Open != next.Open || old.labelLines() != next.labelLines())
	})
	if err != nil {
		return err
	}
	return reviseEach(ctx, d, news, IndexedIssue.size, func(tx *sql.Tx, revision int64, some []IndexedIssue) error {
		// Another writer may have been quicker, so the order is checked again.
		put, err := tx.PrepareContext(ctx, `INSERT INTO indexed_issues AS i (repository_id, number, revision, removed, created, updated, is_open, labels, title, body)
			VALUES ($1, $2, $3, FALSE, $4, $5, $6, $7, $8, $9) ON CONFLICT (repository_id, number) DO UPDATE SET
				revision = excluded.revision, removed = FALSE, created = excluded.created, updated = excluded.updated,
				is_open = excluded.is_open, labels = excluded.labels, title = excluded.title, body = excluded.body,
				vector_model = CASE WHEN i.title = excluded.title AND i.body = excluded.body THEN i.vector_model ELSE '' END,
				vector = CASE WHEN i.title = excluded.title AND i.body = excluded.body THEN i.vector END
			WHERE excluded.updated > i.updated OR NOT i.removed AND excluded.updated = i.updated OR i.removed AND i.revision <= $10`)
		if err != nil {
			return err
		}
		defer put.Close() //nolint:errcheck // The transaction's own error counts.
		for _, i := range some {
			_, err := put.ExecContext(ctx, d.id, i.Number, revision, micros(i.Created), micros(i.Updated), i.Open, i.labelLines(), storable(i.Title), storable(i.Body), readAfter)
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func (i IndexedIssue) labelLines() string { return storable(strings.Join(i.Labels, "\n")) }

// news spares the writing connection all that would change nothing.
func (d Documents) news(ctx context.Context, issues []IndexedIssue, replaces func(old, next IndexedIssue) bool) (news []IndexedIssue, err error) {
	for some := range slices.Chunk(issues, 200) {
		numbers := make([]int, len(some))
		for i, issue := range some {
			numbers[i] = issue.Number
		}
		known, err := d.Issues(ctx, numbers)
		if err != nil {
			return nil, err
		}
		for _, issue := range some {
			if old, ok := known[issue.Number]; !ok || replaces(old, issue) {
				news = append(news, issue)
			}
		}
	}
	return news, nil
}

// RemoveIssues erases all but the issues' numbers and times, whatever version is stored. It reports whether there was text to erase.
func (d Documents) RemoveIssues(ctx context.Context, issues []IndexedIssue) (erased bool, err error) {
	news, err := d.news(ctx, issues, func(old, next IndexedIssue) bool {
		return !old.Removed || micros(next.Updated) > micros(old.Updated)
	})
	if err != nil {
		return false, err
	}
	err = reviseEach(ctx, d, news, IndexedIssue.size, func(tx *sql.Tx, revision int64, some []IndexedIssue) error {
		for _, i := range some {
			hasText, err := changes(ctx, tx, `UPDATE indexes SET last_removal = revision WHERE repository_id = $1
				AND EXISTS (SELECT 1 FROM indexed_issues WHERE repository_id = $1 AND number = $2 AND NOT removed)`, d.id, i.Number)
			if err != nil {
				return err
			}
			erased = erased || hasText
			_, err = tx.ExecContext(ctx, `INSERT INTO indexed_issues AS i (repository_id, number, revision, removed, updated) VALUES ($1, $2, $3, TRUE, $4)
				ON CONFLICT (repository_id, number) DO UPDATE SET revision = excluded.revision, removed = TRUE,
					updated = CASE WHEN i.updated > excluded.updated THEN i.updated ELSE excluded.updated END,
					created = 0, is_open = FALSE, labels = '', vector_model = '', vector = NULL, title = '', body = ''`,
				d.id, i.Number, revision, micros(i.Updated))
			if err != nil {
				return err
			}
		}
		return nil
	})
	return erased, err
}

// SetIssuesCursor records how far a pass over the forge's issues has come, and whether it has ended.
func (d Documents) SetIssuesCursor(ctx context.Context, cursor time.Time, ended bool) error {
	return d.revise(ctx, func(tx *sql.Tx, _ int64) error {
		_, err := tx.ExecContext(ctx, `UPDATE indexes SET issues_cursor = $2, issues_synced = issues_synced OR $3 WHERE repository_id = $1`,
			d.id, micros(cursor), ended)
		return err
	})
}

// Unembedded lists issues that have no vector from a model, the newest first.
func (d Documents) Unembedded(ctx context.Context, model string, most int) ([]int, error) {
	// Two ranges can be found in the index, which <> would read whole.
	return all(ctx, d.s, scanIssueNumber, `SELECT number FROM indexed_issues WHERE repository_id = $1 AND removed = FALSE AND vector_model < $2
		UNION ALL SELECT number FROM indexed_issues WHERE repository_id = $1 AND removed = FALSE AND vector_model > $2
		ORDER BY number DESC LIMIT $3`, d.id, model, most)
}

// PutEmbeddings stores those of the issues whose title and body are still the same.
func (d Documents) PutEmbeddings(ctx context.Context, issues []IndexedIssue) error {
	return reviseEach(ctx, d, issues, IndexedIssue.size, func(tx *sql.Tx, revision int64, some []IndexedIssue) error {
		for _, i := range some {
			_, err := tx.ExecContext(ctx, `UPDATE indexed_issues SET revision = $3, vector_model = $4, vector = $5
				WHERE repository_id = $1 AND number = $2 AND NOT removed AND title = $6 AND body = $7`, d.id, i.Number, revision, i.Model, i.Vector, i.Title, i.Body)
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// Vectors returns those that a model made of the issues, by number.
func (d Documents) Vectors(ctx context.Context, model string, numbers []int) (map[int][]byte, error) {
	where := among(d, "number", numbers)
	issues, err := all(ctx, d.s, func(rows *sql.Rows, i *IndexedIssue) error { return rows.Scan(&i.Number, &i.Model, &i.Vector) },
		`SELECT number, vector_model, vector FROM indexed_issues`+where.String(), where.args...)
	vectors := make(map[int][]byte, len(issues))
	for _, issue := range issues {
		if issue.Model == model {
			vectors[issue.Number] = issue.Vector
		}
	}
	return vectors, err
}
