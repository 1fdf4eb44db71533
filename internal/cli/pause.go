package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/guard/approval"
)

const longestPause = 24 * time.Hour

func newPause() *cobra.Command {
	return &cobra.Command{
		Use:       "pause DURATION|off",
		Short:     "Stop guarding for a while, in every session",
		Example:   "  airlock pause 30m\n  airlock pause off",
		Args:      needs("a length of time such as 30m, or off", 1, 1),
		ValidArgs: []string{"10m", "30m", "1h", "off"},
		RunE:      anywhere(pause),
	}
}

func pause(cmd *cobra.Command, p place, args []string) error {
	var until approval.Pause
	message := "airlock is guarding again."
	if !strings.EqualFold(args[0], "off") && args[0] != "0" {
		var length config.Duration
		if err := length.UnmarshalText([]byte(args[0])); err != nil {
			return err
		}
		if length.Duration > longestPause {
			return fmt.Errorf("a pause lasts at most 24h\nhint: to stop for good, use `airlock uninstall claude` or set mode = \"audit\"")
		}
		now := time.Now()
		until = approval.Pause{From: now, Until: now.Add(length.Duration)}
		message = fmt.Sprintf("airlock is paused until %s. To resume sooner: airlock pause off", until.End(time.Now()))
	}
	err := approval.Update(p.paths.State, func(list *approval.List) error {
		list.Pause = until
		return nil
	})
	if err == nil {
		fmt.Fprintln(cmd.OutOrStdout(), message)
	}
	return err
}
