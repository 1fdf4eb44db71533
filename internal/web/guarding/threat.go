package guarding

import (
	"errors"
	"io/fs"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/guard/journal"
	"github.com/airlock/airlock/internal/threats"
	"github.com/airlock/airlock/internal/web"
	"github.com/airlock/airlock/screen"
)

func threatPath(id string) string { return "/guard/threats/" + id }

func verdictPath(a *threats.Alarm, verdict string, in *filter) string {
	path := threatPath(a.ID) + "/" + verdict
	if in == nil {
		return web.Query(path, "alone", "yes")
	}
	return in.on(path)
}

// An original is a quarantined text, or the part of a long one that is around a passage.
type original struct {
	id, text string
	findings []screen.Finding
	isPart   bool
}

func (p *pages) showThreat(w http.ResponseWriter, r *http.Request) error {
	a, entries, err := p.find(r.PathValue("id"))
	if err != nil {
		return err
	}
	kept, err := p.originalOf(a)
	if err != nil {
		return err
	}
	slices.SortStableFunc(entries, func(a, b journal.Entry) int { return b.Time.Compare(a.Time) })
	return show(w, r, threatsPath, "Threat "+a.ID[:8], p.threatPage(a, kept, entries[:min(len(entries), pageSize)]), decisionKeys()...)
}

// originalOf returns nil if none is kept.
func (p *pages) originalOf(a *threats.Alarm) (*original, error) {
	const around = 32 << 10
	found, err := a.Original(p.paths.State, p.journal.Read())
	var data []byte
	if err == nil {
		data, err = os.ReadFile(found.Path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	text := string(data)
	at := max(strings.Index(text, strings.TrimSuffix(a.Excerpt, screen.Omission)), 0)
	if len(text) > 2*around {
		text = strings.ToValidUTF8(text[max(at-around, 0):min(at+around, len(text))], "")
	}
	return &original{found.ID, text, p.policy().Screener().Screen(text, screen.Plain).Findings, len(text) < len(data)}, nil
}
