package cli

import (
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/internal/guard"
	"github.com/airlock/airlock/internal/guard/backoff"
	"github.com/airlock/airlock/internal/review/report"
)

func newLimits() *cobra.Command {
	show := &cobra.Command{Use: "list", Aliases: []string{"show"}, Short: "List the sources that have sent attacks lately", Args: noArguments()}
	format := addFormat(show)
	show.RunE = anywhere(func(cmd *cobra.Command, p place, _ []string) error { return showLimits(cmd, p, format.value) })

	reset := &cobra.Command{Use: "reset SOURCE | --all", Short: "Lift a block, and forget the source's offences", Args: needs("one source", 0, 1)}
	all := reset.Flags().Bool("all", false, "forget every source")
	reset.RunE = anywhere(func(cmd *cobra.Command, p place, args []string) error {
		if *all == (len(args) > 0) {
			return usageError(cmd, "name a source as `airlock limits list` lists it, or give --all")
		}
		var err error
		forgotten := []string{"every source"}
		if *all {
			err = backoff.ResetAll(p.paths.State)
		} else if forgotten, err = backoff.Reset(p.paths.State, strings.TrimSpace(args[0])); err == nil && len(forgotten) == 0 {
			err = errors.New("nothing counts against that source\nhint: see `airlock limits list`")
		}
		if err == nil {
			fmt.Fprintf(cmd.OutOrStdout(), "Forgot %s.\n", p.short(strings.Join(forgotten, ", ")))
		}
		return err
	})

	cmd := &cobra.Command{
		Use: "limits", Short: "Show or lift the blocks on sources that keep sending attacks",
		Example: "  airlock limits list\n  airlock limits reset docs.example",
	}
	asGroup(cmd)
	cmd.AddCommand(show, reset)
	return cmd
}

type limit struct {
	Source       string    `json:"source"`
	Offences     int       `json:"offences"`
	Last         time.Time `json:"last"`
	BlockedUntil time.Time `json:"blocked_until,omitzero"`
	OnlyOnePage  bool      `json:"only_one_page,omitzero"`
}

func showLimits(cmd *cobra.Command, p place, format string) error {
	records, err := backoff.Load(p.paths.State)
	if err != nil {
		return err
	}
	var limits []limit
	settings, now := p.policy().Backoff, time.Now()
	for _, record := range records {
		// An agent may run this command.
		l := limit{Source: guard.PlainSource(record.Source), Offences: record.Standing(settings, now), Last: record.Last}
		if record.Blocks(now) {
			l.BlockedUntil, l.OnlyOnePage = record.Until, !record.IsWhole
		}
		if l.Offences > 0 {
			limits = append(limits, l)
		}
	}
	if format == "json" {
		return report.JSON(cmd.OutOrStdout(), limits)
	} else if len(limits) == 0 {
		fmt.Fprintln(cmd.OutOrStdout(), "No source has sent an attack lately.")
		return nil
	}
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "SOURCE\tOFFENCES\tLAST\tBLOCKED")
	for _, l := range limits {
		blocked := "no"
		if !l.BlockedUntil.IsZero() {
			blocked = "for " + l.BlockedUntil.Sub(now).Round(time.Second).String()
		}
		if l.OnlyOnePage {
			blocked = "one page, " + blocked
		}
		fmt.Fprintf(table, "%s\t%d\t%s\t%s\n", l.Source, l.Offences, l.Last.Local().Format("2006-01-02 15:04"), blocked)
	}
	return table.Flush()
}
