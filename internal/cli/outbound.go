package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/outbound"
)

func newOutbound() *cobra.Command {
	var options outbound.Options
	var forge string
	cmd := &cobra.Command{
		Use:   "outbound --forge FORGE --repo OWNER/NAME",
		Short: "Make a comment that a model wrote safe to post",
		Long: `Read a comment in Markdown from standard input, and print what may be posted:
no mention, closing keyword, slash command, outside link or image, secret or
hidden text. It exits 1 if it changed anything, and lists that on standard error.`,
		Example: `  airlock outbound --forge github --repo acme/widgets < reply.md
  airlock outbound --forge gitea --host https://git.example.com --repo acme/widgets --link-host go.dev < reply.md`,
		Args: needs("no arguments: send the comment to standard input", 0, 0),
	}
	cmd.Flags().StringVar(&forge, "forge", "", "where the comment goes: github, gitlab or gitea")
	cmd.Flags().StringVarP(&options.Repo, "repo", "R", "", "the `OWNER/NAME` that links and images may lead into")
	cmd.Flags().StringVar(&options.Host, "host", "", "the forge's web address, if it is not the public one")
	cmd.Flags().StringArrayVar(&options.LinkHosts, "link-host", nil, "a further host that links may lead to; may be repeated")
	cmd.RunE = inPlace(func(cmd *cobra.Command, p place, _ []string) error {
		if forge == "" || options.Repo == "" {
			return usageError(cmd, "say where the comment goes, with --forge and --repo")
		}
		settings, err := config.Load(p.paths)
		if err != nil {
			return err
		}
		for _, pattern := range settings.Review.LinkHosts {
			options.LinkHosts = append(options.LinkHosts, pattern.String())
		}
		options.Forge = outbound.Forge(strings.ToLower(forge))
		filter, err := outbound.New(options)
		if err != nil {
			return err
		}
		return filterComment(cmd, filter)
	})
	return cmd
}

func filterComment(cmd *cobra.Command, filter *outbound.Filter) error {
	if isTerminal(cmd.InOrStdin()) {
		return usageError(cmd, "send the comment to standard input")
	}
	comment, err := io.ReadAll(io.LimitReader(cmd.InOrStdin(), outbound.MaxSize+1))
	if err != nil {
		return fmt.Errorf("reading standard input: %w", err)
	}
	text, changes := filter.Clean(string(comment))
	if _, err := io.WriteString(cmd.OutOrStdout(), text.String()); err != nil || len(changes) == 0 {
		return err
	}
	if changes[0].Kind == outbound.TooLarge {
		return fmt.Errorf("the comment is over %d MiB, and a notice stands in its place\nhint: shorten it, or filter it in parts", outbound.MaxSize>>20)
	}
	var report strings.Builder
	for _, change := range changes {
		fmt.Fprintf(&report, "stdin:%d: %s\n", change.Line, change.Kind)
	}
	fmt.Fprint(cmd.ErrOrStderr(), report.String())
	return hasFindings
}
