package reviewing

import (
	"net/http"

	"github.com/airlock/airlock/internal/web"
)

func (p *pages) chat(w http.ResponseWriter, r *http.Request, c change) error {
	s, err := p.load(r, c)
	if err != nil {
		return err
	}
	exchanges, err := p.bench.Chat(r.Context(), c.ID)
	if err != nil {
		return err
	}
	return s.show(w, r, "/chat", chatPage(s, exchanges), web.Key{Keys: "q", Does: "Ask a question"},
		web.Key{Keys: "j k", Does: "Next, previous answer"}, web.Key{Keys: "y c", Does: "Stop waiting for the answer"})
}

func (p *pages) ask(w http.ResponseWriter, r *http.Request, c change) error {
	d := draftOf(r.Form)
	if err := p.bench.Ask(r.Context(), c.ID, d.at, web.Typed(r, "body")); err != nil {
		return err
	}
	if err := p.bench.SaveText(r.Context(), c.ID, d.key(), ""); err != nil {
		return err
	}
	return web.Redirect(w, r, c.path("/chat"))
}

// answer has no content while it is pending.
func (p *pages) answer(w http.ResponseWriter, r *http.Request, c change) error {
	exchanges, err := p.bench.Chat(r.Context(), c.ID)
	if err != nil {
		return err
	}
	switch i := number(r.FormValue("question")); {
	case i < 0 || i >= len(exchanges):
		return web.ErrNoPage
	case !exchanges[i].Pending:
		return web.Part(w, r, reply(c, i, exchanges[i]))
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}

func (p *pages) cancelQuestion(w http.ResponseWriter, _ *http.Request, c change) error {
	p.bench.CancelQuestion(c.ID)
	w.WriteHeader(http.StatusNoContent)
	return nil
}
