package reviewing

import (
	"errors"
	"net/http"
	"net/url"
	"slices"

	"github.com/airlock/airlock/internal/review"
	"github.com/airlock/airlock/internal/web"
	"github.com/airlock/airlock/internal/workbench"
)

func findingKeys() []web.Key {
	return []web.Key{{Keys: "j k", Does: "Next, previous finding or comment"}, {Keys: "a x e", Does: "Accept, reject, edit it"}, {Keys: "u", Does: "Take the decision back"}}
}

func (p *pages) findings(w http.ResponseWriter, r *http.Request, c change) error {
	s, err := p.load(r, c)
	if err != nil {
		return err
	}
	past, err := p.bench.Reviews(r.Context(), c.ID)
	if err != nil {
		return err
	}
	// A fault in the agents' files is no reason to hide the findings.
	agents, agentsErr := p.bench.Agents(r.Context(), c.ID)
	return s.show(w, r, "/findings", findingsPage(s, agentPanel(s, agents, agentsErr), past), append(findingKeys(),
		web.Key{Keys: "A", Does: "Accept all that are undecided"}, web.Key{Keys: "y r", Does: "Start a review"}, web.Key{Keys: "y c", Does: "Cancel it"})...)
}

func findingID(f workbench.Finding) string { return "finding-" + f.ID }

func findingKey(id string) string { return "web-finding:" + id }

func (s *state) findingPath(action string, f workbench.Finding, pairs ...string) string {
	return s.path("/finding/"+action, append(pairs, "finding", f.ID, "review", s.review.Result.ID)...)
}

// smallPrint leaves out what the header says already.
func (s *state) smallPrint(result *review.Result) []string {
	return slices.DeleteFunc(slices.Concat(result.Omissions(), result.Notes), func(note string) bool { return slices.Contains(s.Warnings, note) })
}

func (s *state) namedFinding(r *http.Request) (workbench.Finding, error) {
	all := findingsOf(s.review)
	i := slices.IndexFunc(all, func(each workbench.Finding) bool { return each.ID == r.FormValue("finding") })
	if i < 0 {
		return workbench.Finding{}, web.ErrNoPage
	}
	return all[i], nil
}

// cancelFindingEdit also ends every other action on a finding: it answers with the finding as it now is.
func (p *pages) cancelFindingEdit(w http.ResponseWriter, r *http.Request, c change) error {
	s, err := p.loadWithout(r, c, findingKey(r.FormValue("finding")))
	if err != nil {
		return err
	}
	named, err := s.namedFinding(r)
	if err != nil {
		return err
	}
	return web.Part(w, r, finding(s, named), newTally(s))
}

func (p *pages) decide(w http.ResponseWriter, r *http.Request, c change) error {
	if err := p.bench.Decide(r.Context(), c.ID, r.FormValue("finding"), workbench.Decision(r.FormValue("decision"))); err != nil {
		return err
	}
	return p.cancelFindingEdit(w, r, c)
}

func (p *pages) editFinding(w http.ResponseWriter, r *http.Request, c change) error {
	wording := workbench.Wording{Title: web.Typed(r, "title"), Body: web.Typed(r, "body"), Suggestion: web.Typed(r, "suggestion")}
	if err := p.bench.Edit(r.Context(), c.ID, r.FormValue("finding"), wording); err != nil {
		return err
	}
	return p.cancelFindingEdit(w, r, c)
}

func (p *pages) revert(w http.ResponseWriter, r *http.Request, c change) error {
	if err := p.bench.Revert(r.Context(), c.ID, r.FormValue("finding")); err != nil {
		return err
	}
	return p.cancelFindingEdit(w, r, c)
}

func (p *pages) findingForm(w http.ResponseWriter, r *http.Request, c change) error {
	s, err := p.load(r, c)
	if err != nil {
		return err
	}
	f, err := s.namedFinding(r)
	if err != nil {
		return err
	}
	return web.Part(w, r, findingEditor(s, f, workbench.Wording{Title: f.Title, Body: f.Body, Suggestion: f.Suggestion}, true))
}

// keepWording saves the fields as one text, so that one which has been emptied comes back empty.
func (p *pages) keepWording(_ http.ResponseWriter, r *http.Request, c change) error {
	return p.bench.SaveText(r.Context(), c.ID, findingKey(r.FormValue("finding")), r.PostForm.Encode())
}

func (s *state) keptWording(f workbench.Finding) (wording workbench.Wording, ok bool) {
	fields, err := url.ParseQuery(s.texts[findingKey(f.ID)])
	return workbench.Wording{Title: fields.Get("title"), Body: fields.Get("body"), Suggestion: fields.Get("suggestion")}, err == nil && len(fields) > 0 && !f.Published
}

// acceptAll makes sure that "all" are those on the page, and not those of a review that has ended since.
func (p *pages) acceptAll(w http.ResponseWriter, r *http.Request, c change) error {
	s, err := p.load(r, c)
	if err != nil {
		return err
	}
	if s.review != s.latest {
		return errReload
	}
	if err := p.bench.AcceptAll(r.Context(), c.ID); err != nil {
		return err
	}
	return reload(w)
}

func (p *pages) startReview(w http.ResponseWriter, r *http.Request, c change) error {
	// The workbench would take the usual ones, which is not what unticking all of them means.
	if !r.Form.Has("agent") {
		return errors.New("no agent is chosen\nhint: tick at least one")
	}
	if err := p.bench.StartReview(r.Context(), c.ID, r.Form["agent"], r.Form.Has("full")); err != nil {
		return err
	}
	return web.Redirect(w, r, c.path("/findings"))
}

// progress reloads only the page of findings at the end. On the others the person is busy with something else.
func (p *pages) progress(w http.ResponseWriter, r *http.Request, c change) error {
	run, thenReload := p.bench.Run(c.ID), r.Form.Has("reload")
	switch {
	case run.Running:
		return web.Part(w, r, running(c, run, thenReload))
	case thenReload:
		return reload(w)
	}
	w.Header().Set("HX-Reswap", "outerHTML") // which ends the polling
	return web.Part(w, r, ended(c, run))
}

func (p *pages) cancelReview(w http.ResponseWriter, _ *http.Request, c change) error {
	p.bench.CancelReview(c.ID)
	w.WriteHeader(http.StatusNoContent)
	return nil
}
