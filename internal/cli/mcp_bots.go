package cli

import (
	"context"
	"errors"
	"log/slog"
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/airlock/airlock/internal/desk"
	"github.com/airlock/airlock/internal/server/api"
)

func newMCPBots() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "bots",
		Short:   "Offer the bots' runs, inbox and index over MCP, to read only",
		Example: "  claude mcp add airlock-bots -- airlock mcp bots",
		Args:    noArguments(),
		RunE: withDesk(func(cmd *cobra.Command, b *bots, d desk.Desk, _ []string) error {
			if isTerminal(os.Stdin) {
				return usageError(cmd, "`airlock mcp bots` is a server for an agent to start, not for a terminal")
			}
			tools := (&api.API{Bot: b.Bot, Log: slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil)), Version: version()}).Tools(d)
			if err := tools.Run(cmd.Context(), &mcp.StdioTransport{}); !errors.Is(err, context.Canceled) {
				return err
			}
			return nil
		}),
	}
	addEnvFile(cmd)
	return cmd
}
