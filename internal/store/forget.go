package store

import (
	"context"
	"database/sql"
	"fmt"
)

// ForgetIssue erases an issue's words from the runs and actions that are about it or that quote it. What waits is dropped, with a reason.
func (s *Store) ForgetIssue(ctx context.Context, repositoryID string, number int, reason string) error {
	quoting, err := all(ctx, s, scanText, `SELECT id FROM runs WHERE repository_id = $1 AND kind = 'triage' AND (number = $2 OR result LIKE $3)`,
		repositoryID, number, fmt.Sprintf(`%%{"number":%d,%%`, number))
	if err != nil {
		return err
	}
	return s.write(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `UPDATE runs SET title = '' WHERE repository_id = $1 AND kind IN ('triage', 'apply') AND number = $2`, repositoryID, number)
		for i := 0; i < len(quoting) && err == nil; i++ {
			if _, err = tx.ExecContext(ctx, `UPDATE runs SET result = '' WHERE id = $1`, quoting[i]); err != nil {
				break
			}
			_, err = tx.ExecContext(ctx, `UPDATE actions SET proposal = '{"type":"' || type || '"}', unedited = '', title = CASE WHEN number = $1 THEN '' ELSE title END,
				reason = CASE WHEN state IN ('pending', 'approved') THEN $2 ELSE reason END, state = CASE WHEN state IN ('pending', 'approved') THEN 'dropped' ELSE state END
				WHERE run_id = $3 AND (number = $1 OR proposal LIKE $4)`, number, reason, quoting[i], fmt.Sprintf(`%%"original":%d,%%`, number))
		}
		return err
	})
}
