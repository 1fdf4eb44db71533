package demo

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/airlock/airlock/internal/desk"
	"github.com/airlock/airlock/internal/web"
	"github.com/airlock/airlock/internal/web/dashboard"
	"github.com/airlock/airlock/internal/web/guarding"
	"github.com/airlock/airlock/internal/web/local"
	"github.com/airlock/airlock/internal/web/reviewing"
	"github.com/airlock/airlock/internal/workbench"
)

// Banner stands above every page.
const Banner = "A demo, with sample data and a scripted model. Nothing leaves this machine or is kept."

const reviewPath = "/review"

// Serve shows the pages until ctx ends.
func (d *Demo) Serve(ctx context.Context, options local.Options) error {
	bench, err := workbench.New(ctx, d.Reviewing)
	if err != nil {
		return err
	}
	defer bench.Close()
	site := web.Site{Banner: Banner, Nav: []web.Link{{Name: "Review", Path: reviewPath, Key: "g r"}, guarding.Link()}}
	return local.Serve(ctx, options, site, d.pages(bench))
}

func (d *Demo) pages(bench *workbench.Workbench) http.Handler {
	board := &dashboard.Dashboard{Bot: d.bot}
	all := http.NewServeMux()
	board.Mount(all)
	reviewing.Mount(all, bench)
	guarding.Mount(all, d.Reviewing.Paths, d.Reviewing.Paths.Home)
	pages := web.Serve(all)

	front := http.NewServeMux()
	checked := web.Handler(func(w http.ResponseWriter, r *http.Request) error {
		r, err := board.As(r, desk.Operator(maintainer), web.SiteOf(r.Context()))
		if err = cmp.Or(err, d.confine(r)); err != nil {
			web.Refuse(w, r, err)
			return nil
		}
		if r.URL.Path == reviewPath && r.URL.RawQuery == "" { // there is no clone to say which project is meant
			return web.Redirect(w, r, web.Query(reviewPath, "project", d.Project()))
		}
		pages.ServeHTTP(w, r)
		return nil
	})
	front.Handle("GET /", checked)
	front.Handle("POST /", checked)
	return web.Serve(front)
}

// confine refuses what would reach beyond the demo: another forge, or a setting, which can name any file.
func (d *Demo) confine(r *http.Request) error {
	refuse := func(message string) error { return web.Refusal{Status: http.StatusForbidden, Err: errors.New(message)} }
	if r.Method == http.MethodPost && r.URL.Path == "/guard/settings" {
		return refuse("the demo's settings cannot be changed\nhint: for your own, run `airlock gui`")
	}
	for _, field := range []string{"id", "project", "instance"} {
		target := strings.TrimSpace(r.FormValue(field))
		isSample := target == d.forge.URL || strings.HasPrefix(target+"/", d.Project()+"/") || strings.HasPrefix(target, repository+"#")
		if target != "" && !isSample {
			return refuse("the demo shows only its own sample project\nhint: for your own code, run `airlock gui`")
		}
	}
	return nil
}
