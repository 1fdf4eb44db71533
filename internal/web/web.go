// Package web is the shell that all of airlock's pages share: layout, styles, keys and small components.
//
// Start with [Serve] around a mux, and [Handler] and [Show] for each page. A page is a templ component. Outside text
// goes through [Text], or package markdown. Every file in assets/ is part of every page.
//
// Keys are declared, not scripted. An element with data-key="a" is clicked, or focused, when that key is pressed, and
// "g i" is a sequence. Elements with data-item are walked with j and k, or with the two keys that it names, and a key
// inside one works only while that one is current. List each key in [Page.Keys].
package web

import (
	"bytes"
	"context"
	"net/http"
	"strings"

	"github.com/a-h/templ"
)

//go:generate go run github.com/a-h/templ/cmd/templ@v0.3.1118 generate -path ..

const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// A Site is what surrounds every page.
type Site struct {
	Nav []Link
	// Banner, if set, stands above every page.
	Banner string
	// Who is signed in, if anyone has to be. SignOut is where to POST to end that.
	Who, SignOut string
}

// A Link is an entry of the navigation, or a tab. Key and Count may be zero.
type Link struct {
	Name, Path, Key string
	Count           int
}

// A Page is what the layout must know of one.
type Page struct {
	Title string
	// Section is the Path of the navigation's current entry.
	Section string
	Keys    []Key
	// Wide uses the whole window.
	Wide bool
	// Status is 200 by default.
	Status int
}

// A Key is a line of the help.
type Key struct{ Keys, Does string }

type siteKey struct{}

// WithSite returns a request whose pages have these surroundings.
func WithSite(r *http.Request, site Site) *http.Request {
	return r.WithContext(context.WithValue(r.Context(), siteKey{}, site))
}

// SiteOf returns what [WithSite] has set.
func SiteOf(ctx context.Context) Site {
	site, _ := ctx.Value(siteKey{}).(Site)
	return site
}

// Serve adds the assets, the pages' content security policy and a page for unknown addresses to a mux.
func Serve(pages *http.ServeMux) http.Handler {
	pages.HandleFunc("GET /assets/{version}/{name}", serveAsset)
	pages.Handle("/", Handler(func(http.ResponseWriter, *http.Request) error { return ErrNoPage }))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		pages.ServeHTTP(w, r)
	})
}

// Show answers with a whole page.
func Show(w http.ResponseWriter, r *http.Request, page Page, body templ.Component) error {
	return write(w, r, page.Status, layout(page, SiteOf(r.Context()), body))
}

// Part answers htmx with pieces of a page.
func Part(w http.ResponseWriter, r *http.Request, parts ...templ.Component) error {
	return write(w, r, http.StatusOK, templ.Join(parts...))
}

// write sends nothing of a page that fails half way.
func write(w http.ResponseWriter, r *http.Request, status int, component templ.Component) error {
	var page bytes.Buffer
	if err := component.Render(r.Context(), &page); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(max(status, http.StatusOK))
	_, _ = page.WriteTo(w) // it fails only if the browser has left
	return nil
}

// IsHTMX reports whether a request wants a [Part].
func IsHTMX(r *http.Request) bool { return r.Header.Get("HX-Request") == "true" }

// Typed returns a field as it stood in the browser, which sends each line feed with a carriage return.
func Typed(r *http.Request, name string) string {
	return strings.ReplaceAll(r.PostFormValue(name), "\r\n", "\n")
}

// Redirect sends the browser to another page of this site.
func Redirect(w http.ResponseWriter, r *http.Request, path string) error {
	if IsHTMX(r) {
		w.Header().Set("HX-Redirect", Local(path))
		w.WriteHeader(http.StatusNoContent)
	} else {
		http.Redirect(w, r, Local(path), http.StatusSeeOther)
	}
	return nil
}

// Bounce is [Redirect] for a visit that another site began. A browser withholds a strict cookie from such a visit and
// its redirects, but not from one that a page of ours starts.
func Bounce(w http.ResponseWriter, r *http.Request, path string) error {
	return write(w, r, http.StatusOK, bounce(Local(path)))
}

// Local returns path if it cannot lead to another site, and otherwise "/".
func Local(path string) string {
	isOdd := func(r rune) bool { return r <= ' ' || r == '\\' || r == '\'' || r == '"' || r >= 0x7f }
	if !strings.HasPrefix(path, "/") || strings.HasPrefix(path, "//") || strings.ContainsFunc(path, isOdd) {
		return "/"
	}
	return path
}
