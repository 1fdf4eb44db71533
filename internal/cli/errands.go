package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/internal/blocklist"
	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/guard"
	"github.com/airlock/airlock/internal/opinion"
	"github.com/airlock/airlock/internal/review/report"
)

// This file has the commands that a hook starts, for work that needs the network.

// asErrand lets the hook pass on its own paths.
func asErrand(cmd *cobra.Command, run func(*cobra.Command, *guard.Policy) error) *cobra.Command {
	configFile, state := cmd.Flags().String("config", "", ""), cmd.Flags().String("state", "", "")
	cmd.Flag("config").Hidden, cmd.Flag("state").Hidden, cmd.Args = true, true, noArguments()
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		paths, err := config.Paths{Config: *configFile, State: *state}.WithDefaults()
		if err != nil {
			return err
		}
		policy, err := guard.LoadUserPolicy(paths, "")
		if err != nil {
			return err
		}
		return run(cmd, policy)
	}
	return cmd
}

func newBlocklist() *cobra.Command {
	refresh := &cobra.Command{Use: "refresh", Short: "Fetch the remote blocklist now"}
	cmd := &cobra.Command{
		Use: "blocklist", Short: "Refresh the remote blocklist",
		Example: "  airlock blocklist refresh",
	}
	asGroup(cmd)
	cmd.AddCommand(asErrand(refresh, func(cmd *cobra.Command, policy *guard.Policy) error {
		if policy.RemoteListPath() == "" {
			return errors.New("no remote blocklist is in use\nhint: set remote_blocklist.url, and leave blocklist.enabled on")
		}
		counts, err := blocklist.Refresh(cmd.Context(), policy.RemoteBlocklist, policy.RemoteListPath())
		if err == nil {
			fmt.Fprintf(cmd.OutOrStdout(), "Patterns in the remote blocklist: %d. Lines that are none: %d.\n", counts.Patterns, counts.Skipped)
		}
		return err
	}))
	return cmd
}

func newSecondOpinion() *cobra.Command {
	cmd := &cobra.Command{Use: "second-opinion", Short: "Ask a model about standard input (the hook runs this)", Hidden: true}
	return asErrand(cmd, func(cmd *cobra.Command, policy *guard.Policy) error {
		quotes, err := askOpinion(cmd, policy)
		answer := guard.Opinion{Quotes: quotes}
		if err != nil {
			answer.Failure, answer.IsOfText = err.Error(), opinion.IsOfText(err)
		}
		return errors.Join(report.JSON(cmd.OutOrStdout(), answer), opinion.Prune(guard.OpinionFolder(policy.Paths.State), time.Now()))
	})
}

func askOpinion(cmd *cobra.Command, policy *guard.Policy) ([]string, error) {
	settings := policy.SecondOpinion
	ctx, cancel := context.WithTimeout(cmd.Context(), settings.Timeout.Duration)
	defer cancel()
	text, err := io.ReadAll(io.LimitReader(cmd.InOrStdin(), 2*int64(settings.MaxSize)))
	if err != nil {
		return nil, err
	}
	model, err := opinion.Model(ctx, &policy.Config, os.Getenv)
	if err != nil {
		return nil, err
	}
	quotes, err := opinion.Ask(ctx, model, policy.Screener(), string(text), 2*settings.Timeout.Duration)
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("%s gave no answer within %s\nhint: raise second_opinion.timeout, or choose a faster model", model, settings.Timeout)
	}
	return quotes, err
}
