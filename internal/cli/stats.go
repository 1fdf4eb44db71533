package cli

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/internal/guard/journal"
	"github.com/airlock/airlock/internal/review/report"
	"github.com/airlock/airlock/internal/stats"
)

func newStats() *cobra.Command {
	var query stats.Query
	var since moment
	_ = since.Set("30d") // it is valid
	cmd := &cobra.Command{
		Use:     "stats",
		Short:   "Sum up the journal: counts, sources, a trend, false alarms and advice",
		Long:    "Sum up the journal. The output holds none of the flagged text, so an agent may read it.",
		Example: "  airlock stats\n  airlock stats --project --since 7d",
		Args:    noArguments(),
	}
	cmd.Flags().Var(&since, "since", sinceUsage)
	cmd.Flags().BoolVar(&query.ProjectOnly, "project", false, "only this project")
	format := addFormat(cmd)
	cmd.RunE = anywhere(func(cmd *cobra.Command, p place, _ []string) error {
		query.Since, query.Now = since.Time, time.Now()
		summary, err := stats.Compute(p.policy(), query)
		switch {
		case err != nil:
			return err
		case format.value == "json":
			return report.JSON(cmd.OutOrStdout(), summary)
		case summary.Skipped > 0:
			printProblem(cmd.ErrOrStderr(), journal.Skipped(summary.Skipped))
		}
		printStats(cmd.OutOrStdout(), query, summary)
		printAdvice(cmd.OutOrStdout(), p, summary.Advice)
		return nil
	})
	return cmd
}

func printStats(w io.Writer, query stats.Query, r *stats.Report) {
	scope := "in all projects"
	if query.ProjectOnly {
		scope = "in this project"
	}
	if !query.Since.IsZero() {
		scope += " since " + query.Since.Format(time.DateOnly)
	}
	if r.Total == 0 {
		fmt.Fprintf(w, "No alarms %s.\n", scope)
		if !query.Since.IsZero() {
			fmt.Fprintln(w, "To look further back: airlock stats --since all")
		}
		fmt.Fprintln(w, "To check that the guard is at work: airlock doctor guard")
		return
	}
	fmt.Fprintf(w, "Alarms %s: %d\n", scope, r.Total)
	fmt.Fprintf(w, "  Severity      %s\n  Action        %s\n", inOneLine(r.Severities), inOneLine(r.Actions))
	if r.Audited > 0 {
		fmt.Fprintf(w, "  Audit mode    %d, whose action was not taken\n", r.Audited)
	}
	fmt.Fprintf(w, "  Trend         %d in the last 7 days, %d in the 7 before\n", r.LastWeek, r.WeekBefore)
	if v := r.Reviews; v.FalseAlarmRate == nil {
		fmt.Fprintln(w, "  False alarms  unknown: no passage has been confirmed or dismissed")
	} else {
		fmt.Fprintf(w, "  False alarms  %.0f%%: %d dismissed of %d decided, and %d not decided\n", 100**v.FalseAlarmRate, v.Dismissed, v.Confirmed+v.Dismissed, v.Unreviewed)
	}
	const mostDays = 31
	digits := len(strconv.Itoa(r.Total))
	printCounts(w, "Categories", digits, r.Categories, false)
	printCounts(w, "Rules", digits, r.Rules, false)
	printCounts(w, "Sources", digits, r.Sources, false)
	printCounts(w, "Latest days with alarms", digits, r.Days[max(len(r.Days)-mostDays, 0):], true)
}

func inOneLine(counts []stats.Count) string {
	var parts []string
	for _, c := range counts {
		parts = append(parts, fmt.Sprintf("%d %s", c.Count, c.Name))
	}
	return strings.Join(parts, ", ")
}

func printCounts(w io.Writer, title string, digits int, counts []stats.Count, withBars bool) {
	const longestBar = 40
	highest := longestBar
	for _, c := range counts {
		highest = max(highest, c.Count)
	}
	if len(counts) > 0 {
		fmt.Fprintf(w, "\n%s\n", title)
	}
	for _, c := range counts {
		if fmt.Fprintf(w, "  %*d  %s", digits, c.Count, c.Name); withBars {
			fmt.Fprint(w, "  ", strings.Repeat("▇", max(c.Count*longestBar/highest, 1)))
		}
		fmt.Fprintln(w)
	}
}

func printAdvice(w io.Writer, p place, advice []stats.Advice) {
	if len(advice) > 0 {
		fmt.Fprintln(w, "\nAdvice")
	}
	for _, a := range advice {
		if a.Setting != "" {
			a.Why += " In " + p.short(p.paths.Config) + ":"
		}
		printWrapped(w, "  - ", "    ", a.Why)
		for line := range strings.SplitSeq(a.Command+a.Setting, "\n") {
			fmt.Fprintln(w, "      "+line)
		}
	}
}
