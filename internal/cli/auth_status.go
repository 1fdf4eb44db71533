package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/locate"
	"github.com/airlock/airlock/internal/review/report"
)

func newAuthStatus() *cobra.Command {
	var format *choice
	cmd := authCommand("status", "Show where each forge's token comes from, and whose it is", func(cmd *cobra.Command, finder *locate.Finder, name string) error {
		instances := finder.Instances()
		if name != "" {
			instance, err := finder.Instance(cmd.Context(), name, "")
			if err != nil {
				return err
			}
			instances = []config.Forge{instance}
		}
		rows := make([]authStatus, len(instances))
		var checks sync.WaitGroup
		for i, instance := range instances {
			checks.Go(func() { rows[i] = checkToken(cmd.Context(), finder, instance) })
		}
		checks.Wait()
		if err := cmd.Context().Err(); err != nil {
			return err
		}
		return printAuthStatus(cmd, format.value, rows)
	})
	cmd.Long = `Show where each forge's token comes from, and whose it is. It exits 1 if a token
is refused, and 2 if one could not be checked.`
	format = addFormat(cmd)
	return cmd
}

type authStatus struct {
	URL    string           `json:"url"`
	Kind   config.ForgeKind `json:"kind"`
	Source string           `json:"source"`
	User   string           `json:"user"`
	Error  string           `json:"error,omitempty"`
	// Fix says how to log in, if there is no token.
	Fix  string `json:"fix,omitempty"`
	exit exitStatus
}

func checkToken(ctx context.Context, finder *locate.Finder, instance config.Forge) authStatus {
	token, err := finder.Token(ctx, instance)
	row := authStatus{URL: instance.URL, Kind: instance.Kind, Source: token.Source}
	if err != nil {
		row.Error, row.exit = err.Error(), hasFindings
	} else if token.Value.IsZero() {
		row.Fix = finder.HowToLogIn(instance)
	} else if row.User, err = userOf(ctx, instance, token); err != nil {
		row.Error, row.exit = err.Error(), incomplete
		if errors.Is(err, forge.ErrUnauthorized) || errors.Is(err, forge.ErrForbidden) {
			row.exit = hasFindings
		}
	}
	return row
}

func printAuthStatus(cmd *cobra.Command, format string, rows []authStatus) (err error) {
	if format == "json" {
		err = report.JSON(cmd.OutOrStdout(), rows)
	} else {
		err = printAuthTable(cmd.OutOrStdout(), rows)
	}
	var worst exitStatus
	for _, row := range rows {
		if worst = max(worst, row.exit); row.Error != "" {
			printProblem(cmd.ErrOrStderr(), errors.New(row.URL+": "+row.Error))
		}
	}
	if err != nil || worst == 0 {
		return err
	}
	return worst
}

func printAuthTable(w io.Writer, rows []authStatus) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		state := row.User + ", with the token from " + row.Source
		switch {
		case row.Fix != "":
			state = "no token: " + row.Fix
		case row.Source == "":
			state = "the token cannot be used"
		case row.Error != "":
			state = "the token from " + row.Source + " did not work"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", row.URL, row.Kind, state)
	}
	return table.Flush()
}
