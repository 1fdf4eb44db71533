package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"golang.org/x/sync/semaphore"

	"github.com/airlock/airlock/internal/secret"
)

// versionTable has a name of its own, because other programs use goose too.
const versionTable = "airlock_version"

// OpenPostgres connects to a PostgreSQL database, and brings its tables up to date. Unless mayCreate, it leaves alone
// one that has none: DATABASE_URL may be meant for another program.
func OpenPostgres(ctx context.Context, address secret.Value, mayCreate bool) (*Store, error) {
	settings, err := pgxpool.ParseConfig(strings.TrimSpace(address.Expose()))
	if err != nil { // it would repeat the address, and perhaps the password
		return nil, errors.New("DATABASE_URL is no address of a PostgreSQL database\nhint: write it as postgres://USER:PASSWORD@HOST/DATABASE, or unset it to use SQLite")
	}
	settings.MaxConns = max(settings.MaxConns, 12)
	settings.ConnConfig.ConnectTimeout = cmp.Or(settings.ConnConfig.ConnectTimeout, 10*time.Second)
	pool, err := pgxpool.NewWithConfig(ctx, settings)
	if err != nil {
		return nil, err
	}
	db := stdlib.OpenDBFromPool(pool)
	s := &Store{db: db, readers: db, pool: pool, line: semaphore.NewWeighted(int64(settings.MaxConns / 4))}
	var isOurs bool
	if err = pool.QueryRow(ctx, `SELECT to_regclass($1) IS NOT NULL`, versionTable).Scan(&isOurs); err == nil && !isOurs && !mayCreate {
		return nil, errors.Join(errors.New("DATABASE_URL leads to a database that airlock has not used\nhint: start `airlock serve` with it first, or unset it to use SQLite"), s.Close())
	} else if err == nil {
		err = s.migrate(ctx, goose.DialectPostgres, goose.WithTableName(versionTable))
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("PostgreSQL: %w\nhint: check DATABASE_URL, that the server is up, and that its user may create tables", err), s.Close())
	}
	return s, nil
}

func withAdvisoryLock(ctx context.Context, pool *pgxpool.Pool, change func() error) error {
	const schemaLock = 0x6169726c6f636b // "airlock"
	tx, err := pool.Begin(ctx)
	if err != nil {
		return err
	}
	if _, err = tx.Exec(ctx, `SELECT pg_advisory_xact_lock($1)`, schemaLock); err == nil {
		err = change()
	}
	return errors.Join(err, tx.Rollback(context.WithoutCancel(ctx)))
}

// lostRace reports whether another replica got in a transaction's way, so that it is worth running again.
func lostRace(err error) bool {
	const deadlock, uniqueViolation = "40P01", "23505"
	fault, ok := errors.AsType[*pgconn.PgError](err)
	return ok && (fault.Code == deadlock || fault.Code == uniqueViolation)
}
