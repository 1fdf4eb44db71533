package cli

import (
	"errors"
	"os"

	"github.com/spf13/cobra"
)

// anywhere is inPlace for work that can do without the current folder, unless --project names it.
func anywhere(run func(cmd *cobra.Command, p place, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		p, err := here()
		if _, isLost := errors.AsType[*os.SyscallError](err); isLost && !cmd.Flags().Changed("project") {
			p.folder, p.project, err = p.paths.Home, p.paths.Home, nil
		}
		if err != nil {
			return err
		}
		return run(cmd, p, args)
	}
}
