package guarding

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/airlock/airlock/internal/guard"
	"github.com/airlock/airlock/internal/web"
	"github.com/airlock/airlock/screen"
)

const mostFindings = 100

// A trial is a text and what the screen makes of it.
type trial struct {
	text   string
	format screen.Format
	result screen.Result
	policy *guard.Policy
}

func (t trial) lineOf(f screen.Finding) int { return 1 + strings.Count(t.text[:f.Span.Start], "\n") }

// scan records nothing. It takes the text by POST to keep it out of the browser's history.
func (p *pages) scan(w http.ResponseWriter, r *http.Request) error {
	t := trial{text: web.Typed(r, "text"), policy: p.policy()}
	if err := t.format.UnmarshalText([]byte(cmp.Or(r.PostFormValue("format"), "text"))); err != nil {
		return err
	}
	t.result = t.policy.Screener().Screen(t.text, t.format)
	if web.IsHTMX(r) {
		return web.Part(w, r, outcome(t))
	}
	return show(w, r, scanPath, "Try a text", scanPage(t), web.Key{Keys: "i", Does: "Type in the box"})
}
