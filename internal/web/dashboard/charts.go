package dashboard

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/airlock/airlock/internal/desk"
	"github.com/airlock/airlock/internal/store"
	"github.com/airlock/airlock/internal/web"
)

func charts(w http.ResponseWriter, r *http.Request) error {
	f, unlisted := filterOf(r)
	days, _ := strconv.Atoi(r.FormValue("days")) // anything else is the usual
	days = cmp.Or(days, usualDays)
	sums, err := DeskOf(r).Analytics(r.Context(), desk.AnalyticsQuery{Within: f.Within, Days: days})
	if err := cmp.Or(unlisted, err); err != nil {
		return err
	}
	return web.Show(w, r, web.Page{Title: "Charts", Section: "/charts"}, chartsPage(f, summary{sums, days}))
}

// A summary draws the days that end today.
type summary struct {
	desk.Analytics
	days int
}

func (s summary) acceptance() string {
	if s.Accepted+s.Rejected == 0 {
		return "–"
	}
	return fmt.Sprintf("%.0f%%", 100*float64(s.Accepted)/float64(s.Accepted+s.Rejected))
}

func (s summary) dates(layout string) []string {
	dates := make([]string, s.days)
	for i := range dates {
		dates[i] = time.Now().UTC().AddDate(0, 0, i+1-s.days).Format(layout)
	}
	return dates
}

// series sums, for each day, a value of the tallies that have one of the subjects and one of the outcomes. No list means any.
func (s summary) series(name string, tone web.Tone, value func(store.Tally) float64, subjects []store.Kind, outcomes ...string) web.Series {
	days, values := s.dates(time.DateOnly), make([]float64, s.days)
	for _, t := range s.Daily {
		day, isShown := slices.BinarySearch(days, t.Day)
		if isShown && (subjects == nil || slices.Contains(subjects, store.Kind(t.Subject))) && (outcomes == nil || slices.Contains(outcomes, t.Outcome)) {
			values[day] += value(t)
		}
	}
	return web.Series{Name: name, Tone: tone, Values: values}
}

func (s summary) chart(title string, format func(float64) string, series ...web.Series) web.Chart {
	return web.Chart{Title: title, Labels: s.dates("Jan 2"), Series: series, Format: format}
}

func count(t store.Tally) float64 { return float64(t.Count) }

func kinds(all ...store.Kind) []store.Kind { return all }

func (s summary) volume() web.Chart {
	const done = string(store.Done)
	return s.chart("Runs a day", nil,
		s.series("Triages", web.Info, count, kinds(store.TriageRun), done), s.series("Reviews", web.Good, count, kinds(store.ReviewRun), done),
		s.series("Failed", web.Bad, count, nil, string(store.Failed)))
}

func (s summary) decisions() web.Chart {
	return s.chart("Actions a day", nil,
		s.series("Automatic", "", count, nil, store.Automatic), s.series("Approved", web.Good, count, nil, store.ApprovedAsItWas),
		s.series("Edited", web.Warn, count, nil, store.ApprovedWithEdit), s.series("Rejected", web.Bad, count, nil, string(store.Rejected)))
}

func (s summary) costs() web.Chart {
	cost := func(t store.Tally) float64 { return t.Cost }
	return s.chart("Cost a day", web.Dollars,
		s.series("Triage", web.Info, cost, kinds(store.TriageRun, store.IndexRun)), s.series("Review", web.Good, cost, kinds(store.ReviewRun, store.AnswerRun)))
}

func (s summary) meanTime(title string, kind store.Kind, tone web.Tone) web.Chart {
	times := s.series("Mean", tone, func(t store.Tally) float64 { return float64(t.Millis) }, kinds(kind), string(store.Done))
	for day, runs := range s.series("", "", count, kinds(kind), string(store.Done)).Values {
		times.Values[day] /= max(runs, 1)
	}
	return s.chart(title, web.Millis, times)
}
