package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/review"
	"github.com/airlock/airlock/internal/review/report"
	"github.com/airlock/airlock/internal/reviewer"
	"github.com/airlock/airlock/internal/textfile"
)

func newReviews() *cobra.Command {
	cmd := &cobra.Command{
		Use: "reviews", Short: "List, show or publish finished reviews, and dismiss findings",
		Example: "  airlock reviews list\n  airlock reviews show --format sarif\n  airlock reviews publish ID --publish draft",
	}
	asGroup(cmd)
	cmd.AddCommand(newReviewsList(), newReviewsShow(), newReviewsPublish(), newReviewsDismiss(), newReviewsAgents())
	return cmd
}

func newReviewsList() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the stored reviews, the newest first", Args: noArguments()}
	format, most := addFormat(cmd), cmd.Flags().Uint16("limit", 20, "list at most this `many`")
	cmd.RunE = withReviewer(func(cmd *cobra.Command, r *reviewer.Reviewer, _ []string) error {
		results, err := r.Recent(cmd.Context(), int(*most))
		switch {
		case err != nil:
			return err
		case format.value == "json":
			return report.JSON(cmd.OutOrStdout(), results)
		case len(results) == 0:
			fmt.Fprintln(cmd.ErrOrStderr(), "There is no review yet. Start one with `airlock review`.")
			return nil
		}
		table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "ID\tWHEN\tSTATUS\tFINDINGS\tSUBJECT")
		for _, result := range results {
			fmt.Fprintf(table, "%s\t%s\t%s\t%d\t%s\n", result.ID, result.Time.Local().Format("2006-01-02 15:04"), result.Status, len(result.Findings), report.Inert(result.Subject))
		}
		return table.Flush()
	})
	return cmd
}

func newReviewsShow() *cobra.Command {
	cmd := &cobra.Command{Use: "show [ID]", Short: "Print a stored review; without an ID, the newest", Args: needs("at most one ID", 0, 1)}
	format := addResultFormat(cmd)
	wantsTranscript := cmd.Flags().Bool("transcript", false, "print all that the models were sent and answered, unfiltered")
	cmd.RunE = withReviewer(func(cmd *cobra.Command, r *reviewer.Reviewer, args []string) error {
		result, err := r.Stored(cmd.Context(), strings.Join(args, ""))
		if err != nil {
			return err
		}
		if !*wantsTranscript {
			for _, problem := range result.Problems {
				printProblem(cmd.ErrOrStderr(), errors.New(problem))
			}
			return printResult(cmd, result, format.value)
		}
		transcripts, err := r.Transcripts(cmd.Context(), result)
		if err != nil {
			return err
		} else if format.value != "text" {
			return report.JSON(cmd.OutOrStdout(), transcripts)
		}
		return report.Transcripts(cmd.OutOrStdout(), transcripts, report.Style{Color: usesColor(cmd.OutOrStdout())})
	})
	return cmd
}

func newReviewsPublish() *cobra.Command {
	var failOn config.Severity
	cmd := &cobra.Command{
		Use:   "publish ID|FILE",
		Short: "Post a finished review, with no model",
		Long: `Post a stored review, or a file that "airlock review --format json" wrote.
A file is filtered again, and goes only to the request that --to or the CI job names.`,
		Args: needs("a review's ID or a file", 1, 1),
	}
	to := cmd.Flags().String("to", "", "the `request` to post on, for a file")
	mode := addChoice(cmd, "publish", "post at once, or as a draft for you to submit", "immediate", "draft")
	addFailOn(cmd, &failOn)
	cmd.RunE = withReviewer(func(cmd *cobra.Command, r *reviewer.Reviewer, args []string) error {
		const largestReview = 32 << 20
		var result *review.Result
		text, err := textfile.Read(args[0], largestReview)
		if err == nil {
			result, err = review.DecodeResult(text)
		} else if errors.Is(err, os.ErrNotExist) && args[0] != "" {
			if result, err = r.Stored(cmd.Context(), args[0]); errors.Is(err, reviewer.ErrNoReview) {
				err = fmt.Errorf("there is no such file, and %w", err)
			} else if err == nil && strings.HasPrefix(result.Subject, "http") {
				*to = cmp.Or(*to, result.Subject)
			}
		}
		if err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		result.FailOn = cmp.Or(failOn, result.FailOn)
		return conclude(cmd, result, r.Publish(cmd.Context(), result, *to, publishMode(mode)))
	})
	return cmd
}

func newReviewsDismiss() *cobra.Command {
	return &cobra.Command{
		Use:   "dismiss FINDING...",
		Short: "Keep findings out of later reviews",
		Args:  needs("the IDs of findings", 1, 1000),
		RunE: withReviewer(func(cmd *cobra.Command, r *reviewer.Reviewer, ids []string) error {
			for _, id := range ids {
				f, err := r.Dismiss(cmd.Context(), id)
				if err != nil {
					return fmt.Errorf("%s: %w", id, err)
				}
				fmt.Fprintln(cmd.OutOrStdout(), report.Inert("Dismissed: "+f.Title))
			}
			return nil
		}),
	}
}

func newReviewsAgents() *cobra.Command {
	cmd := &cobra.Command{Use: "agents", Short: "List the agents that can review this clone", Args: noArguments()}
	format := addFormat(cmd)
	cmd.RunE = withReviewer(func(cmd *cobra.Command, r *reviewer.Reviewer, _ []string) error {
		all, selected, err := r.Agents(cmd.Context())
		if err != nil {
			return err
		}
		rows := make([]agentRow, len(all))
		for i, a := range all {
			rows[i] = agentRow{a, slices.ContainsFunc(selected, func(other review.Agent) bool { return other.Name == a.Name })}
		}
		if format.value == "json" {
			return report.JSON(cmd.OutOrStdout(), rows)
		}
		return printAgents(cmd.OutOrStdout(), rows)
	})
	return cmd
}

type agentRow struct {
	review.Agent
	Runs bool `json:"runs"`
}

func printAgents(w io.Writer, rows []agentRow) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "AGENT\tRUNS\tFROM\tLOOKS FOR")
	for _, row := range rows {
		runs := "on request"
		if row.Runs {
			runs = "yes"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", row.Name, runs, row.Origin, report.Inert(row.Description))
	}
	return table.Flush()
}
