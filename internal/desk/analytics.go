package desk

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/airlock/airlock/internal/store"
)

// AnalyticsQuery chooses a period that ends today.
type AnalyticsQuery struct {
	Within
	Days int `json:"days,omitzero" jsonschema:"From 1 to 366; 30 by default."`
}

// Analytics is the volume, acceptance, cost and latency of the bots' work.
type Analytics struct {
	Backlog store.Backlog `json:"backlog"`
	Reviews int           `json:"reviews"`
	Triages int           `json:"triages"`
	Cost    float64       `json:"cost_usd"`
	Tokens  int           `json:"tokens"`
	// Accepted counts the actions that a person approved, edited or not.
	Accepted int           `json:"actions_accepted"`
	Rejected int           `json:"actions_rejected"`
	Daily    []store.Tally `json:"daily"`
	Latency  []Latency     `json:"latency" jsonschema:"Of the latest 200 finished runs."`
}

// Latency is the time that the runs of one kind take, or one of their stages.
type Latency struct {
	Kind   store.Kind `json:"kind"`
	Stage  string     `json:"stage,omitempty"`
	Runs   int        `json:"runs"`
	Median float64    `json:"p50_milliseconds"`
	P95    float64    `json:"p95_milliseconds"`
	Cost   float64    `json:"cost_usd"`
	Tokens int        `json:"tokens"`
}

// Backlog counts what waits in the caller's repositories.
func (d Desk) Backlog(ctx context.Context) (store.Backlog, error) {
	return d.Bot.Store.Backlog(ctx, d.Who.Scope)
}

func (q AnalyticsQuery) since() time.Time {
	return time.Now().UTC().Truncate(24*time.Hour).AddDate(0, 0, 1-cmp.Or(q.Days, 30))
}

// Analytics sums up the caller's repositories.
func (d Desk) Analytics(ctx context.Context, q AnalyticsQuery) (Analytics, error) {
	a, err := d.Totals(ctx, q)
	if err != nil {
		return a, err
	}
	shelf, err := d.shelf(ctx, q.Within)
	if err != nil {
		return a, err
	}
	runs, err := d.Bot.Store.Runs(ctx, shelf.Scope, store.RunFilter{State: store.Done, Most: MostItems})
	a.Latency = latencies(slices.DeleteFunc(runs, func(run store.Run) bool { return run.Finished.Before(q.since()) }))
	return a, err
}

// Totals is [Desk.Analytics] without the latency.
func (d Desk) Totals(ctx context.Context, q AnalyticsQuery) (a Analytics, _ error) {
	if q.Days < 0 || q.Days > 366 {
		return a, invalid("days must be from 1 to 366")
	}
	shelf, err := d.shelf(ctx, q.Within)
	if err != nil {
		return a, err
	}
	if a.Daily, err = d.Bot.Store.Tallies(ctx, shelf.Scope, q.since()); err != nil {
		return a, err
	}
	for _, t := range a.Daily {
		a.Cost, a.Tokens = a.Cost+t.Cost, a.Tokens+t.Tokens
		switch {
		case t.Outcome == string(store.Done) && t.Subject == string(store.ReviewRun):
			a.Reviews += t.Count
		case t.Outcome == string(store.Done) && t.Subject == string(store.TriageRun):
			a.Triages += t.Count
		case t.Outcome == store.ApprovedAsItWas || t.Outcome == store.ApprovedWithEdit:
			a.Accepted += t.Count
		case t.Outcome == string(store.Rejected):
			a.Rejected += t.Count
		}
	}
	a.Backlog, err = d.Bot.Store.Backlog(ctx, shelf.Scope)
	return a, err
}

func latencies(runs []store.Run) (all []Latency) {
	var times [][]float64
	for _, run := range runs {
		whole := store.Stage{Millis: float64(run.Finished.Sub(run.Started).Microseconds()) / 1000, Cost: run.Cost, Tokens: run.Tokens}
		for _, stage := range append([]store.Stage{whole}, run.Stages...) {
			i := slices.IndexFunc(all, func(l Latency) bool { return l.Kind == run.Kind && l.Stage == stage.Name })
			if i < 0 {
				i, all, times = len(all), append(all, Latency{Kind: run.Kind, Stage: stage.Name}), append(times, nil)
			}
			all[i].Cost, all[i].Tokens, times[i] = all[i].Cost+stage.Cost, all[i].Tokens+stage.Tokens, append(times[i], stage.Millis)
		}
	}
	for i, sample := range times {
		slices.Sort(sample)
		all[i].Runs, all[i].Median, all[i].P95 = len(sample), sample[len(sample)/2], sample[len(sample)*95/100]
	}
	slices.SortStableFunc(all, func(a, b Latency) int { return cmp.Compare(a.Kind, b.Kind) })
	return all
}
