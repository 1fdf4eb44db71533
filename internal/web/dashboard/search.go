package dashboard

import (
	"net/http"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/desk"
	"github.com/airlock/airlock/internal/web"
)

func search(w http.ResponseWriter, r *http.Request) error {
	f, err := filterOf(r)
	var hits desk.Page[desk.Hit]
	query := strings.TrimSpace(r.FormValue("q"))
	if i := slices.IndexFunc(f.repositories, func(r desk.Repository) bool { return !r.ServedSince.IsZero() }); f.Repository == "" && len(f.repositories) > 0 {
		f.Repository = f.repositories[max(i, 0)].ID
	}
	if err == nil && query != "" && f.Repository != "" {
		hits, err = DeskOf(r).Search(r.Context(), desk.SearchQuery{Repository: f.Repository, Query: query})
	}
	if err != nil {
		return err
	}
	keys := []web.Key{{Keys: "/", Does: "Type a search"}, {Keys: "j k", Does: "Next or previous result"}, {Keys: "Enter", Does: "Open it on the forge"}}
	return web.Show(w, r, web.Page{Title: "Search", Section: "/search", Keys: keys}, searchPage(f, query, hits.Items))
}
