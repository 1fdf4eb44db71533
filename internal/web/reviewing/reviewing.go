// Package reviewing is the pages on which a person reads a change, decides on its findings, and publishes them.
//
// Start with [Mount]. The pages hold no rules: they show what package workbench says, and pass on what the person
// does. Only a POST decides, posts or spends anything. The caller must keep strangers and other sites out.
package reviewing

import (
	"cmp"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/airlock/airlock/internal/web"
	"github.com/airlock/airlock/internal/workbench"
)

const (
	home = "/review"
	// changeRoot takes a change's ID in the query, because IDs are URLs and branch names.
	changeRoot = home + "/change"
)

var errReload = errors.New("the change has moved on since this page was opened\nhint: reload the page; what you have typed is kept")

type pages struct {
	bench   *workbench.Workbench
	layouts layouts
}

// Mount adds the pages below /review to a mux.
func Mount(mux *http.ServeMux, bench *workbench.Workbench) {
	p := &pages{bench: bench}
	mux.Handle("GET "+home, web.Handler(p.requests))
	mux.Handle("GET "+home+"/projects", web.Handler(p.projects))
	mux.Handle("GET "+home+"/local", web.Handler(p.localWork))
	mux.Handle("POST "+home+"/layout", web.Handler(setLayout))
	for route, handle := range map[string]changeHandler{
		"GET ": p.conversation, "POST /refresh": p.refresh,
		"GET /files": p.files, "GET /rows": p.rows, "POST /viewed": p.setViewed,
		"GET /compose": p.compose, "POST /keep": p.keep, "POST /discard": p.discard,
		"POST /comments": p.addComment, "GET /comment/edit": p.commentForm, "POST /comment/edit": p.editComment,
		"POST /comment/cancel": p.cancelCommentEdit, "POST /comment/delete": p.deleteComment,
		"GET /findings": p.findings, "POST /findings/accept": p.acceptAll,
		"POST /finding/decide": p.decide, "GET /finding/edit": p.findingForm, "POST /finding/edit": p.editFinding,
		"POST /finding/keep": p.keepWording, "POST /finding/cancel": p.cancelFindingEdit, "POST /finding/revert": p.revert,
		"POST /run": p.startReview, "GET /run": p.progress, "POST /run/cancel": p.cancelReview,
		"GET /chat": p.chat, "POST /chat": p.ask, "GET /chat/answer": p.answer, "POST /chat/cancel": p.cancelQuestion,
		"GET /publish": p.preview, "POST /publish": p.publish, "POST /approve": p.approve,
	} {
		method, path, _ := strings.Cut(route, " ")
		mux.Handle(method+" "+changeRoot+path, p.opening(handle))
	}
}

// PathOf returns the page of a request's URL, or of any other ID of a change.
func PathOf(target string) string { return web.Query(changeRoot, "id", target) }

// A change adds the addresses of its pages to the workbench's.
type change struct{ *workbench.Change }

func (c change) path(page string, pairs ...string) string {
	return web.Query(changeRoot+page, append(pairs, "id", c.ID)...)
}

// pinned is the address of something that holds only for the diff that is shown.
func (c change) pinned(page string, pairs ...string) string {
	return c.path(page, append(pairs, "diff", c.ends())...)
}

func (c change) ends() string { return c.Base + ".." + c.Head }

func (c change) title() string { return cmp.Or(c.Title, c.Name) }

type changeHandler func(http.ResponseWriter, *http.Request, change) error

func (p *pages) opening(handle changeHandler) web.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		id := strings.TrimSpace(r.FormValue("id"))
		if id == "" {
			return web.ErrNoPage
		}
		opened, err := p.bench.Open(r.Context(), id)
		if err != nil {
			return err
		}
		c := change{opened}
		if shown := r.FormValue("diff"); shown != "" && shown != c.ends() {
			return web.Refusal{Status: http.StatusConflict, Err: errReload}
		}
		if err = handle(w, r, c); errors.Is(err, workbench.ErrNotFound) {
			return web.Refusal{Status: http.StatusNotFound, Err: err}
		}
		return err
	}
}

// reload has htmx load the page again, where it stands.
func reload(w http.ResponseWriter) error {
	w.Header().Set("HX-Refresh", "true")
	w.WriteHeader(http.StatusNoContent)
	return nil
}

func heading(phrase string) string { return strings.TrimSuffix(web.Sentence(phrase), ".") }

// number is 0 for anything that is not one.
func number(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil {
		return 0
	}
	return n
}

// when returns text if the condition holds, and otherwise what [web.Query] leaves out.
func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}
