// Package signin lets people into the dashboard, by their forge or by a one-time link.
//
// Start with [Door.Handler]. A forge only says who someone is and where they
// may write: its token is used for that, and never stored.
package signin

import (
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/airlock/airlock/internal/forge/access"
	"github.com/airlock/airlock/internal/secret"
	"github.com/airlock/airlock/internal/server/gate"
	"github.com/airlock/airlock/internal/store"
	"github.com/airlock/airlock/internal/web"
	"github.com/airlock/airlock/internal/web/dashboard"
)

// A Door stands before the dashboard.
type Door struct {
	*dashboard.Dashboard
	Gate   *gate.Gate
	Forges *access.Forges
}

// LinkTo returns the address at which a one-time code is followed.
func LinkTo(serverURL string, code secret.Value) string {
	return strings.TrimRight(serverURL, "/") + web.Query("/signin/link", "code", code.Expose())
}

// Handler serves the pages for signing in to everyone, and the dashboard to those who have.
func (d *Door) Handler() http.Handler {
	inside, mux := http.NewServeMux(), http.NewServeMux()
	d.Mount(inside)
	inside.Handle("POST /signout", d.Opaque(d.signOut))
	mux.Handle("GET /signin", d.Opaque(d.offer))
	mux.Handle("GET /signin/link", d.Opaque(d.confirmLink))
	mux.Handle("POST /signin/link", d.Opaque(d.followLink))
	mux.Handle("GET /signin/{kind}", d.Opaque(d.leave))
	mux.Handle("GET /signin/{kind}/callback", d.Opaque(d.comeBack))
	admitted := d.admit(web.Serve(inside))
	mux.Handle("GET /", admitted)
	mux.Handle("POST /", admitted)
	return web.Serve(mux)
}

func (d *Door) admit(inside http.Handler) http.Handler {
	return d.Opaque(func(w http.ResponseWriter, r *http.Request) error {
		class := gate.Change
		if r.Method == http.MethodGet {
			class = gate.Read
		}
		who, err := d.Gate.Admit(r, class)
		if tooOften, ok := errors.AsType[gate.TooOften](err); ok && who.ID != "" {
			w.Header().Set("Retry-After", strconv.Itoa(tooOften.Seconds))
			return err
		} else if ok || errors.Is(err, gate.ErrNoIdentity) || err == nil && who.Kind != store.Session {
			return turnAway(w, r)
		} else if err != nil {
			return err
		}
		if r, err = d.As(r, who, web.Site{Who: who.Name, SignOut: "/signout"}); err == nil {
			inside.ServeHTTP(w, r)
		}
		return err
	})
}

func turnAway(w http.ResponseWriter, r *http.Request) error {
	switch {
	case r.Method != http.MethodGet:
		return web.Refusal{Status: http.StatusUnauthorized, Err: errors.New("you are not signed in\nhint: sign in in another tab, and try again")}
	case web.IsHTMX(r):
		return web.Redirect(w, r, "/signin")
	case r.Header.Get("Sec-Fetch-Site") == "cross-site" && r.Header.Get("Sec-Fetch-Dest") == "document":
		return web.Bounce(w, r, r.URL.RequestURI()) // a link from a chat came without the cookie
	}
	return web.Redirect(w, r, web.Query("/signin", "next", strings.TrimSuffix(r.URL.RequestURI(), "/")))
}

func (d *Door) offer(w http.ResponseWriter, r *http.Request) error {
	var offered []*access.Forge
	for _, f := range d.Forges.All() {
		if d.offers(f) {
			offered = append(offered, f)
		}
	}
	return web.Show(w, r, web.Page{Title: "Sign in"}, offerPage(offered, r.FormValue("next")))
}

// confirmLink uses nothing up: chats and mail scanners fetch the links that they see.
func (d *Door) confirmLink(w http.ResponseWriter, r *http.Request) error {
	return web.Show(w, r, web.Page{Title: "Sign in"}, linkPage(r.FormValue("code")))
}

func (d *Door) followLink(w http.ResponseWriter, r *http.Request) error {
	if _, err := d.Gate.FollowLink(w, r, secret.NewValue(r.PostFormValue("code"))); err != nil {
		return err
	}
	return web.Redirect(w, r, "/")
}

func (d *Door) signOut(w http.ResponseWriter, r *http.Request) error {
	if err := d.Bot.Store.Revoke(r.Context(), dashboard.DeskOf(r).Who.ID); err != nil {
		return err
	}
	d.Gate.Remember(w, secret.Value{}, time.Time{})
	return web.Redirect(w, r, "/signin")
}
