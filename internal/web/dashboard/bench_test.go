package dashboard_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/airlock/airlock/internal/store"
	"github.com/airlock/airlock/internal/store/storetest"
	"github.com/airlock/airlock/internal/web"
	"github.com/airlock/airlock/internal/web/dashboard"
)

// multiply copies the real triage and review, with their results and actions, into 50 repositories and over 90 days.
// One in a hundred has failed, and one triage in ten still waits.
func (s site) multiply(runs int) (repositories []string) {
	const count, days = 50, 90
	db, _ := s.Bot.Store.Connections()
	exec := func(statement string, args ...any) {
		_, err := db.Exec(statement, args...)
		s.Must(err)
	}
	exec(`CREATE TABLE homes (place INTEGER PRIMARY KEY, id TEXT)`)
	for i := range count {
		repositories = append(repositories, storetest.Repository(s.t, s.Bot.Store, fmt.Sprint("acme/", i)).ID)
		exec(`INSERT INTO homes VALUES ($1, $2)`, i, repositories[i])
	}
	const copies = `WITH RECURSIVE copies(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < $1) `
	exec(copies+`INSERT INTO runs (id, repository_id, kind, number, cause, lane, state, due, created, started, finished, cost, tokens, author, title, reason, task, stages, result)
		SELECT printf('0%07d', n) || kind, homes.id, kind, n, cause, lane, IIF(n % 100 = 7, 'failed', state), due, created, started, finished, cost, tokens, author, title, reason, task, stages, result
		FROM copies CROSS JOIN homes ON place = n % $2 CROSS JOIN (SELECT * FROM runs WHERE kind IN ('triage', 'review') LIMIT 2)`, runs/2, count)
	exec(copies+`INSERT INTO actions (id, run_id, position, repository_id, number, type, state, created, decided, suspect, title, proposal)
		SELECT n || a.id, printf('0%07d', n) || 'triage', position, homes.id, n, type, IIF(n / $2 % 10 = 0, 'pending', 'applied'), created, 0, suspect, title, proposal
		FROM copies CROSS JOIN homes ON place = n % $2 CROSS JOIN (SELECT * FROM actions LIMIT 10) a`, runs/2, count)
	for day := range days {
		exec(`INSERT INTO tallies SELECT $1, homes.id, subject, outcome, 11 * count, cost, tokens, millis FROM homes, tallies WHERE repository_id = $2`,
			time.Now().UTC().AddDate(0, 0, -day).Format(time.DateOnly), s.actions[0].RepositoryID)
	}
	return repositories
}

// BenchmarkPages renders each page with 100,000 runs stored, for the operator and for someone with ten of the repositories.
func BenchmarkPages(b *testing.B) {
	s := start(b)
	repositories := s.multiply(100_000)
	pages, mux := &dashboard.Dashboard{Bot: s.Bot}, http.NewServeMux()
	pages.Mount(mux)
	own := s.actions[0].RepositoryID
	for name, scope := range map[string]store.Scope{"operator": store.Everything(), "maintainer": {Repositories: append(repositories[:9:9], own)}} {
		for _, path := range []string{
			"/", "/inbox", "/inbox?state=applied", "/inbox?state=rejected", "/runs", "/runs?kind=answer", "/runs?state=done&kind=review", "/runs?repository=acme/1&state=skipped",
			"/runs/" + s.actions[0].RunID, "/failed", "/repositories", "/search?q=quokka&repository=" + s.Forge.Repo, "/charts", "/charts?days=90",
		} {
			b.Run(name+path, func(b *testing.B) {
				for b.Loop() {
					r, err := pages.As(httptest.NewRequestWithContext(b.Context(), http.MethodGet, path, nil), store.Credential{Kind: store.Session, Access: store.Access{Scope: scope}}, web.Site{})
					w := httptest.NewRecorder()
					if mux.ServeHTTP(w, r); err != nil || w.Code != http.StatusOK {
						b.Fatalf("answered %d: %v", w.Code, err)
					}
				}
			})
		}
	}
}
