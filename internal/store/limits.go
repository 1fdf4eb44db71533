package store

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

// TakeTurn gives a run its place among those of its repository, which start an interval apart after a first burst.
// It returns when the run may start. A run that has had its turn keeps it.
func (s *Store) TakeTurn(ctx context.Context, run Run, interval time.Duration, burst int) (start time.Time, _ error) {
	err := s.write(ctx, func(tx *sql.Tx) error {
		next, err := only(allIn(ctx, tx, scanNumber, `UPDATE repositories SET next_turn = CASE WHEN next_turn > $1 THEN next_turn ELSE $1 END + $2 WHERE id = $3 RETURNING next_turn`,
			micros(time.Now()), interval.Microseconds(), run.RepositoryID))
		if err != nil {
			return err
		}
		start = time.UnixMicro(next - int64(burst)*interval.Microseconds())
		_, err = tx.ExecContext(ctx, `UPDATE runs SET has_turn = TRUE WHERE id = $1`, run.ID)
		return err
	})
	return start, err
}

// A Charge takes an amount from an allowance that all replicas share.
type Charge struct {
	// Allowance is a name that includes its period.
	Allowance     string
	Amount, Limit float64
	Expires       time.Time
}

// Charge takes all the amounts and marks the run as counted, or takes none and returns the index of the first that does not fit.
// Otherwise the index is -1.
func (s *Store) Charge(ctx context.Context, run Run, charges []Charge) (refused int, _ error) {
	const rounding = 1e-9
	errRefused := errors.New("refused")
	err := s.write(ctx, func(tx *sql.Tx) error {
		for i, charge := range charges {
			used, err := only(allIn(ctx, tx, func(rows *sql.Rows, used *float64) error { return rows.Scan(used) },
				`INSERT INTO allowances (name, used, expires) VALUES ($1, $2, $3) ON CONFLICT (name) DO UPDATE SET used = allowances.used + excluded.used RETURNING used`,
				storable(charge.Allowance), charge.Amount, micros(charge.Expires)))
			if err != nil {
				return err
			} else if refused = i; used > charge.Limit+rounding {
				return errRefused
			}
		}
		_, err := tx.ExecContext(ctx, `UPDATE runs SET is_counted = TRUE WHERE id = $1`, run.ID)
		return err
	})
	if errors.Is(err, errRefused) {
		return refused, nil
	}
	return -1, err
}

func refund(ctx context.Context, tx *sql.Tx, charges []Charge) error {
	for _, charge := range charges {
		if _, err := tx.ExecContext(ctx, `UPDATE allowances SET used = used - $1 WHERE name = $2`, charge.Amount, storable(charge.Allowance)); err != nil {
			return err
		}
	}
	return nil
}
