package reviewing

import (
	"cmp"
	"errors"
	"net/http"

	"github.com/airlock/airlock/internal/web"
	"github.com/airlock/airlock/internal/workbench"
)

type proof struct {
	*state
	mode     workbench.Mode
	asSource bool
	// isAgain is true if it replaces one that was out of date.
	isAgain bool
	// preview is nil if there is an err, which does not stand in the way of an approval.
	preview *workbench.Preview
	err     error
}

func (p proof) pathWith(mode workbench.Mode, asSource bool) string {
	return p.path("/publish", "mode", string(mode), "source", when(asSource, "1"))
}

func (p *pages) preview(w http.ResponseWriter, r *http.Request, c change) error {
	if c.Local {
		return workbench.ErrLocal
	}
	s, err := p.load(r, c)
	if err != nil {
		return err
	}
	gate, err := p.bench.Gate(r.Context(), c.ID)
	if err != nil {
		return err
	}
	page := proof{state: s, mode: cmp.Or(workbench.Mode(r.FormValue("mode")), c.Mode), asSource: r.Form.Has("source"), isAgain: r.Form.Has("again")}
	page.preview, page.err = p.bench.Preview(r.Context(), c.ID, page.mode)
	return s.show(w, r, "/publish", publishPage(page, gate), web.Key{Keys: "j k", Does: "Next, previous post"},
		web.Key{Keys: "m", Does: "As a draft, or at once"}, web.Key{Keys: "s", Does: "Rendered, or as source"},
		web.Key{Keys: "y p", Does: "Publish what is shown"}, web.Key{Keys: "y a", Does: "Approve the commit that is shown"})
}

func (p *pages) publish(w http.ResponseWriter, r *http.Request, c change) error {
	done, err := p.bench.Publish(r.Context(), c.ID, workbench.Mode(r.FormValue("mode")), r.FormValue("digest"))
	if errors.Is(err, workbench.ErrStalePreview) {
		return web.Redirect(w, r, c.path("/publish", "mode", r.FormValue("mode"), "again", "1"))
	} else if err != nil {
		return err
	}
	// It is on the forge, so a failure to count what is left must not read as a failure to publish.
	if s, err := p.load(r, c); err == nil {
		return web.Part(w, r, published(c, done), newTally(s))
	}
	return web.Part(w, r, published(c, done))
}

func (p *pages) approve(w http.ResponseWriter, r *http.Request, c change) error {
	if err := p.bench.Approve(r.Context(), c.ID, r.FormValue("head"), r.FormValue("anyway")); err != nil {
		return err
	}
	return web.Part(w, r, approval(c, workbench.Gate{Approved: true}))
}
