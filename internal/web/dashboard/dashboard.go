// Package dashboard is the maintainers' pages: the inbox, runs, repositories, search and charts.
//
// Start with [Dashboard.Mount], and pass each request through [Dashboard.As]. All that a page shows or does goes
// through that person's desk.
package dashboard

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/airlock/airlock/internal/bot"
	"github.com/airlock/airlock/internal/desk"
	"github.com/airlock/airlock/internal/server/gate"
	"github.com/airlock/airlock/internal/store"
	"github.com/airlock/airlock/internal/web"
)

// A Dashboard shows one server's work.
type Dashboard struct {
	Bot *bot.Bot
	// Missing is what keeps the bots from working. Only the operator is shown it.
	Missing []string
}

// Mount adds the pages.
func (d *Dashboard) Mount(mux *http.ServeMux) {
	for _, route := range d.routes() {
		mux.Handle(route.pattern, d.Opaque(route.serve))
	}
}

type route struct {
	pattern string
	serve   web.Handler
}

func (d *Dashboard) routes() []route {
	return []route{
		{"GET /{$}", d.overview},
		{"GET /inbox", inbox}, {"GET /actions/{id}", showAction}, {"POST /actions/{id}/approve", approve}, {"POST /actions/{id}/reject", reject},
		{"GET /runs", listRuns}, {"GET /runs/{id}", showRun}, {"GET /failed", listFailed}, {"POST /runs/{id}/retry", retry},
		{"GET /repositories", listRepositories}, {"POST /repositories/{id}/autonomy", chooseAutonomy},
		{"GET /search", search}, {"GET /charts", charts},
	}
}

// A visit is what every page of one request knows.
type visit struct {
	desk    desk.Desk
	backlog store.Backlog
}

type visitKey struct{}

// As returns the request of someone whose identity has been checked. The dashboard's sections go before those of site.
func (d *Dashboard) As(r *http.Request, who store.Credential, site web.Site) (_ *http.Request, err error) {
	v := visit{desk: desk.Desk{Bot: d.Bot, Who: who}}
	if !web.IsHTMX(r) {
		v.backlog, err = v.desk.Backlog(r.Context())
	}
	site.Nav = append(sections(v.backlog), site.Nav...)
	return web.WithSite(r.WithContext(context.WithValue(r.Context(), visitKey{}, v)), site), err
}

func sections(backlog store.Backlog) []web.Link {
	return []web.Link{
		{Name: "Overview", Path: "/", Key: "g o"}, {Name: "Inbox", Path: "/inbox", Key: "g i", Count: backlog.PendingActions}, {Name: "Runs", Path: "/runs", Key: "g u"},
		{Name: "Repositories", Path: "/repositories", Key: "g p"}, {Name: "Search", Path: "/search", Key: "g s"}, {Name: "Charts", Path: "/charts", Key: "g c"},
	}
}

// visitOf panics for a request that has not passed [Dashboard.As], which is safer than any guess.
func visitOf(r *http.Request) visit { return r.Context().Value(visitKey{}).(visit) }

// DeskOf returns the desk of a request that has passed [Dashboard.As].
func DeskOf(r *http.Request) desk.Desk { return visitOf(r).desk }

// Opaque shows a visitor no more of an error than the API would.
func (d *Dashboard) Opaque(serve web.Handler) http.Handler {
	return web.Handler(func(w http.ResponseWriter, r *http.Request) error {
		err := serve(w, r)
		if _, isMeant := errors.AsType[web.Refusal](err); err == nil || isMeant {
			return err
		} else if errors.Is(err, store.ErrNotFound) {
			return web.ErrNoPage
		}
		status, problem := gate.Explain(r.Context(), d.Bot.Log, r.Pattern, err)
		return web.Refusal{Status: status, Err: errors.New(strings.TrimPrefix(problem.Error, desk.ErrInvalid.Error()+": ") + "\nhint: " + problem.Hint)}
	})
}

func idOf(r *http.Request) desk.ByID { return desk.ByID{ID: r.PathValue("id")} }

// A filter is the choice of a repository that most pages offer.
type filter struct {
	desk.Within
	repositories []desk.Repository
}

func filterOf(r *http.Request) (filter, error) {
	page, err := DeskOf(r).Repositories(r.Context(), desk.Within{})
	return filter{desk.Within{Repository: r.FormValue("repository")}, page.Items}, err
}

// nextPage keeps the request's filters.
func nextPage(r *http.Request, cursor string) string {
	if cursor == "" {
		return ""
	}
	query := r.URL.Query()
	query.Set("cursor", cursor)
	return r.URL.Path + "?" + query.Encode()
}

// pathOf leaves out the host of a repository's name.
func pathOf(repository string) string {
	_, path, _ := strings.Cut(repository, "/")
	return web.Text(path)
}

func words[T ~string](name T) string { return strings.ReplaceAll(string(name), "_", " ") }
