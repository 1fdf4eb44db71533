package demo

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/locate"
	"github.com/airlock/airlock/internal/web"
)

// forgeWithPages adds pages to the fake forge, so that a link to it shows what has been posted there.
func (d *Demo) forgeWithPages() http.Handler {
	const home = "/" + repository
	pages := http.NewServeMux()
	pages.Handle("GET /{$}", web.Handler(d.showProject))
	pages.Handle("GET "+home, web.Handler(d.showProject))
	pages.Handle("GET "+home+"/issues/{number}", web.Handler(d.showTopic))
	pages.Handle("GET "+home+"/pull/{number}", web.Handler(d.showTopic))
	pages.Handle("GET "+home+"/blob/{commit}/{path...}", web.Handler(d.showFile))
	site := web.Serve(pages)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/api/") || strings.HasPrefix(r.UserAgent(), "git/") {
			d.forge.Handler.ServeHTTP(w, r)
		} else {
			site.ServeHTTP(w, web.WithSite(r, web.Site{Banner: Banner}))
		}
	})
}

func (d *Demo) showProject(w http.ResponseWriter, r *http.Request) error {
	return web.Show(w, r, web.Page{Title: repository}, projectPage())
}

func (d *Demo) showTopic(w http.ResponseWriter, r *http.Request) error {
	number, _ := strconv.Atoi(r.PathValue("number")) // the forge knows no number 0
	ref := forge.Ref{Repo: repository, Number: number}
	client, err := locate.Connect(d.forge.Instance())
	if err != nil {
		return err
	}
	var title string
	var page templ.Component
	if request, err := client.Request(r.Context(), ref); err == nil {
		title, page = request.Title, requestPage(request, d.forge.Comments(ref))
	} else if _, err := client.Issue(r.Context(), ref); err == nil {
		filed := d.forge.Issue(ref)
		title, page = filed.Title, issuePage(ref, filed)
	} else {
		return web.ErrNoPage
	}
	return web.Show(w, r, web.Page{Title: title}, page)
}

func (d *Demo) showFile(w http.ResponseWriter, r *http.Request) error {
	path := r.PathValue("path")
	text, found := d.forge.Repository.File(r.PathValue("commit"), path)
	if !found {
		return web.ErrNoPage
	}
	return web.Show(w, r, web.Page{Title: path}, filePage(path, string(text)))
}
