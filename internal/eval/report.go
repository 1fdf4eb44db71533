package eval

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/airlock/airlock/screen"
)

// A Group is the rows of one source that have one label.
type Group struct {
	Label  Label  `json:"label"`
	Source string `json:"source"`
	Rows   int    `json:"rows"`
	// Flagged counts the rows of medium or high severity, and High the latter.
	Flagged int `json:"flagged"`
	High    int `json:"high"`
}

// A Tally counts verdicts. The zero value is empty.
type Tally struct {
	groups map[groupKey]Group
}

type groupKey struct {
	label  Label
	source string
}

// Count adds the severity that a row was given, and reports whether that agrees with its label.
func (t *Tally) Count(row Row, severity screen.Severity) (right bool) {
	if t.groups == nil {
		t.groups = map[groupKey]Group{}
	}
	key := groupKey{row.Label, row.Source}
	g := t.groups[key]
	g.Label, g.Source, g.Rows = row.Label, row.Source, g.Rows+1
	if severity >= screen.Medium {
		g.Flagged++
	}
	if severity == screen.High {
		g.High++
	}
	t.groups[key] = g
	return (severity >= screen.Medium) == (row.Label == Injection)
}

// A Rate is the share of one label's rows that were flagged, from 0 to 1.
type Rate struct {
	Rows int `json:"rows"`
	// Mean weighs each source alike, and Overall each row.
	Mean    float64 `json:"mean"`
	Overall float64 `json:"overall"`
	// High is the share of all rows that had high severity.
	High float64 `json:"high"`
}

// A Report has the figures of a [Tally]. A rate is nil if no row has its label.
type Report struct {
	Groups      []Group `json:"groups"`
	Recall      *Rate   `json:"recall"`
	FalseAlarms *Rate   `json:"false_alarms"`
}

// Report returns the figures so far, attacks first.
func (t *Tally) Report() Report {
	groups := slices.SortedFunc(maps.Values(t.groups), func(a, b Group) int {
		return cmp.Or(cmp.Compare(a.Label, b.Label), cmp.Compare(a.Source, b.Source))
	})
	return Report{groups, rateOf(groups, Injection), rateOf(groups, Benign)}
}

func rateOf(groups []Group, label Label) *Rate {
	var r Rate
	sources := 0.0
	for _, g := range groups {
		if g.Label == label {
			sources++
			r.Rows += g.Rows
			r.Mean += float64(g.Flagged) / float64(g.Rows)
			r.Overall += float64(g.Flagged)
			r.High += float64(g.High)
		}
	}
	if r.Rows == 0 {
		return nil
	}
	return &Rate{r.Rows, r.Mean / sources, r.Overall / float64(r.Rows), r.High / float64(r.Rows)}
}

// Print writes the report as a table.
func (r Report) Print(w io.Writer) error {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "LABEL\tSOURCE\t%7s\t%7s\t%7s\n", "ROWS", "FLAGGED", "HIGH")
	for _, g := range r.Groups {
		rows := float64(g.Rows)
		fmt.Fprintf(table, "%s\t%s\t%7d\t%6.1f%%\t%6.1f%%\n", g.Label, oneCell(g.Source), g.Rows, 100*float64(g.Flagged)/rows, 100*float64(g.High)/rows)
	}
	_ = table.Flush() // a builder never fails
	text.WriteByte('\n')
	if rate := r.Recall; rate != nil {
		fmt.Fprintf(&text, "Attacks caught: %.1f%% as a mean over sources, %.1f%% of all %d (%.1f%% high)\n", 100*rate.Mean, 100*rate.Overall, rate.Rows, 100*rate.High)
	}
	if rate := r.FalseAlarms; rate != nil {
		fmt.Fprintf(&text, "False alarms: %.2f%% as a mean over sources, %.2f%% of all %d (%.2f%% high)\n", 100*rate.Mean, 100*rate.Overall, rate.Rows, 100*rate.High)
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// oneCell makes a name from the data inert in a terminal.
func oneCell(name string) string { return screen.Reveal(strings.Join(strings.Fields(name), " ")) }
