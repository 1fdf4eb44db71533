package dashboard

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/airlock/airlock/internal/desk"
	"github.com/airlock/airlock/internal/web"
)

const usualDays = 30

func (d *Dashboard) overview(w http.ResponseWriter, r *http.Request) error {
	my := DeskOf(r)
	f, unlisted := filterOf(r)
	sums, unsummed := my.Totals(r.Context(), desk.AnalyticsQuery{Days: usualDays})
	runs, err := my.Runs(r.Context(), desk.RunQuery{Paging: desk.Paging{Limit: 6}})
	if err := cmp.Or(unlisted, unsummed, err); err != nil {
		return err
	}
	var notes []string
	if my.Who.All {
		notes = slices.Concat(d.Missing, d.Bot.Notes())
	}
	return web.Show(w, r, web.Page{Title: "Overview", Section: "/", Keys: runKeys()}, overviewPage(notes, len(f.repositories) > 0, summary{sums, usualDays}, runs.Items))
}
