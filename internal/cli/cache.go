package cli

import (
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/airlock/airlock/internal/git"
	"github.com/airlock/airlock/internal/review/report"
	"github.com/airlock/airlock/internal/reviewer"
	"github.com/airlock/airlock/screen"
)

func newCache() *cobra.Command {
	list := &cobra.Command{Use: "list", Short: "List the clones, the one used last first", Args: noArguments()}
	format := addFormat(list)
	list.RunE = withCache(func(w io.Writer, cache git.Cache) error { return listClones(w, cache, format.value) })

	var all bool
	clean := &cobra.Command{
		Use:   "clean",
		Short: "Remove the oldest clones until the rest fit review.cache_size",
		Args:  noArguments(),
		RunE:  withCache(func(w io.Writer, cache git.Cache) error { return cleanClones(w, cache, all) }),
	}
	clean.Flags().BoolVar(&all, "all", false, "remove every clone that no review is using")

	cmd := &cobra.Command{
		Use: "cache", Short: "List or remove the clones that reviews have fetched",
		Example: "  airlock cache list\n  airlock cache clean --all",
	}
	asGroup(cmd)
	cmd.AddCommand(list, clean)
	return cmd
}

func withCache(run func(io.Writer, git.Cache) error) func(*cobra.Command, []string) error {
	return inPlace(func(cmd *cobra.Command, p place, _ []string) error {
		policy, err := p.userPolicy()
		if err != nil {
			return err
		}
		return run(cmd.OutOrStdout(), reviewer.Clones(policy.Review, p.paths))
	})
}

func listClones(w io.Writer, cache git.Cache, format string) error {
	clones, err := cache.List()
	if err != nil {
		return err
	}
	if format == "json" {
		return report.JSON(w, clones)
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if len(clones) > 0 {
		fmt.Fprintln(table, "REPOSITORY\tSIZE\tLAST USED")
	}
	for _, clone := range clones {
		fmt.Fprintf(table, "%s\t%s\t%s\n", screen.Reveal(clone.URL), byteCount(clone.Size), clone.LastUsed.Format("2006-01-02 15:04"))
	}
	fmt.Fprintln(table, describeCache(cache, clones))
	return table.Flush()
}

func cleanClones(w io.Writer, cache git.Cache, all bool) error {
	removed, err := cache.Clean(all)
	for _, clone := range removed {
		fmt.Fprintf(w, "removed %s (%s)\n", screen.Reveal(clone.URL), byteCount(clone.Size))
	}
	if err != nil {
		return err
	}
	left, err := cache.List()
	if err != nil {
		return err
	}
	if all {
		for _, clone := range left {
			fmt.Fprintf(w, "kept %s: a review is using it\n", screen.Reveal(clone.URL))
		}
	}
	fmt.Fprintln(w, describeCache(cache, left))
	return nil
}

func describeCache(cache git.Cache, clones []git.Clone) string {
	if len(clones) == 0 {
		return "The cache is empty."
	}
	var total int64
	for _, clone := range clones {
		total += clone.Size
	}
	return fmt.Sprintf("The cache holds %s of at most %s.", byteCount(total), byteCount(cache.MaxSize))
}

func byteCount(size int64) string { return humanize.IBytes(uint64(size)) }
