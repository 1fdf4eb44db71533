package cli

import (
	"errors"
	"fmt"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/internal/demo"
	"github.com/airlock/airlock/internal/tui"
)

func newDemo() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Try the dashboard, reviews and the guard on sample data",
		Long: `Run airlock on a made-up project, with a fake forge and a scripted model, until Ctrl-C.

It needs git, but no account, key or network. It uses none of your settings, and
leaves nothing behind. The first line of the output is a link that lets one browser in.`,
		Example: "  airlock demo\n  airlock demo --port 7000 --no-browser\n  airlock demo --tui",
		Args:    noArguments(),
	}
	launch := addLaunchFlags(cmd)
	inTerminal := cmd.Flags().Bool("tui", false, "review the sample's requests in the terminal")
	cmd.MarkFlagsMutuallyExclusive("tui", "port")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *inTerminal && !canRunTUI(cmd) {
			return errors.New("`airlock demo --tui` needs a terminal for its input and its output\nhint: leave out --tui")
		}
		ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGTERM, syscall.SIGHUP)
		defer stop()
		fmt.Fprintln(cmd.ErrOrStderr(), demo.Banner)
		d, err := demo.Start(ctx)
		if err != nil {
			return err
		} else if *inTerminal {
			return errors.Join(tui.RunLabelled(ctx, d.Reviewing, d.Project(), "sample data, scripted model"), d.Close())
		}
		return errors.Join(d.Serve(ctx, launch()), d.Close())
	}
	return cmd
}
