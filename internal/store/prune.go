package store

import (
	"context"
	"time"
)

// Prune deletes what has expired, and the finished runs and removed repositories from before a time.
// A run stays while one of its actions waits for a person or to be applied.
// It returns the IDs of those repositories.
func (s *Store) Prune(ctx context.Context, before time.Time) (repositories []string, _ error) {
	// A forge redelivers for three days, so for that long the ledger must know what it has done.
	now := time.Now()
	redeliverable := micros(now.AddDate(0, 0, -3))
	var oldChores conditions
	oldChores.add("state IN ('done', 'skipped', 'cancelled') AND due < ?", redeliverable)
	addIn(&oldChores, "kind", chores())
	for _, old := range [...]struct {
		table, key, where string
		args              []any
	}{
		{"runs", "id", ` WHERE state IN ('done', 'skipped', 'cancelled', 'failed') AND due < $1
			AND NOT EXISTS (SELECT 1 FROM actions WHERE run_id = runs.id AND actions.state IN ('pending', 'approved'))
			AND NOT (kind = 'apply' AND EXISTS (SELECT 1 FROM actions
				WHERE actions.state = 'approved' AND actions.repository_id = runs.repository_id AND actions.number = runs.number))`, []any{min(micros(before), redeliverable)}},
		{"runs", "id", oldChores.String(), oldChores.args},
		{"allowances", "name", ` WHERE expires < $1`, []any{redeliverable}},
		{"credentials", "id", ` WHERE expires <> 0 AND expires < $1`, []any{micros(now)}},
	} {
		// In small steps, because webhooks wait for the same connection.
		for more := true; more; {
			var err error
			if more, err = changes(ctx, s.db, `DELETE FROM `+old.table+` WHERE `+old.key+` IN (SELECT `+old.key+` FROM `+old.table+old.where+` LIMIT 200)`, old.args...); err != nil {
				return nil, err
			}
		}
	}
	return allIn(ctx, s.db, scanText, `DELETE FROM repositories WHERE removed <> 0 AND removed < $1 RETURNING id`, micros(before))
}
