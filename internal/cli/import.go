package cli

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/internal/claudeguard"
	"github.com/airlock/airlock/internal/review/report"
	"github.com/airlock/airlock/internal/shell"
	"github.com/airlock/airlock/screen"
)

func newImport() *cobra.Command {
	var from string
	var dryRun, mine bool
	claudeGuard := &cobra.Command{
		Use:   "claude-guard",
		Short: "Convert claude-guard's settings, rules, lists and records",
		Long: `Convert an installation of claude-guard: yours in ~/.claude, or else this project's.
It changes nothing of claude-guard's and nothing that you have set in airlock, so
it can be run again. It exits 1 if something could not be carried over.

A project's installation may be a stranger's, so it goes into the project's
.airlock.toml, which can only tighten your settings until you trust it.`,
		Args: noArguments(),
	}
	format := addFormat(claudeGuard)
	claudeGuard.Flags().StringVar(&from, "from", "", "the `DIR` of the installation: a .claude folder, or the project that has one")
	claudeGuard.Flags().BoolVar(&dryRun, "dry-run", false, "report, and write nothing")
	claudeGuard.Flags().BoolVar(&mine, "mine", false, "it is your own although it is not in ~/.claude: convert it into your own settings")
	claudeGuard.RunE = inPlace(func(cmd *cobra.Command, p place, _ []string) error {
		found, err := findClaudeGuard(p, from)
		if err != nil {
			return err
		}
		if mine {
			found[0].Project = ""
		}
		result, err := claudeguard.Import(cmd.Context(), found[0], dryRun)
		if err != nil {
			return err
		}
		for _, other := range found[1:] {
			result.Next = append(result.Next, "This project has an installation of its own: airlock import claude-guard --from "+shell.Quote(other.Root))
		}
		if format.value == "json" {
			err = report.JSON(cmd.OutOrStdout(), result)
		} else {
			printImport(cmd.OutOrStdout(), p, result)
		}
		switch {
		case result.Has(claudeguard.Unread):
			return incomplete
		case err == nil && result.Has(claudeguard.Conflict, claudeguard.Skipped):
			return hasFindings
		}
		return err
	})
	cmd := &cobra.Command{
		Use: "import", Short: "Take over the settings and records of claude-guard",
		Example: "  airlock import claude-guard --dry-run",
	}
	asGroup(cmd)
	cmd.AddCommand(claudeGuard)
	return cmd
}

func findClaudeGuard(p place, from string) ([]claudeguard.Installation, error) {
	if from == "" {
		if found := claudeguard.Find(p.paths, p.project); len(found) > 0 {
			return found, nil
		}
		return nil, fmt.Errorf("claude-guard is neither in ~/.claude nor in %s\nhint: name its folder with --from", p.short(filepath.Join(p.project, ".claude")))
	}
	folder := p.paths.Expand(from, p.folder)
	if in, ok := claudeguard.At(p.paths, folder); ok {
		return []claudeguard.Installation{in}, nil
	}
	return nil, fmt.Errorf("claude-guard is not in %s\nhint: name the folder that holds hooks/injection-guard.conf", p.short(folder))
}

func printImport(w io.Writer, p place, result *claudeguard.Report) {
	fmt.Fprintf(w, "From %s into %s.\n", p.short(result.From), p.short(result.Into))
	imported := "Imported"
	if result.DryRun {
		imported = "Would be imported"
		fmt.Fprintln(w, "This is a dry run: nothing was written.")
	}
	for _, group := range [...]struct {
		outcome claudeguard.Outcome
		title   string
	}{
		{claudeguard.Unneeded, "Not needed"}, {claudeguard.Present, "In airlock already"}, {claudeguard.Imported, imported},
		{claudeguard.Conflict, "Left as you have it in airlock"}, {claudeguard.Skipped, "Not carried over"}, {claudeguard.Unread, "Could not be read"},
	} {
		items := slices.DeleteFunc(slices.Clone(result.Items), func(item claudeguard.Item) bool { return item.Outcome != group.outcome })
		if len(items) > 0 {
			fmt.Fprintf(w, "\n%s:\n", group.title)
			printImportItems(w, items)
		}
	}
	fmt.Fprintln(w, "\nNext:")
	for i, step := range result.Next {
		fmt.Fprintf(w, "  %d. %s\n", i+1, screen.Reveal(step))
	}
}

// printImportItems gives one line to all that have the same to say.
func printImportItems(w io.Writer, items []claudeguard.Item) {
	var endings []string
	sources := map[string][]string{}
	for _, item := range items {
		ending := ""
		if item.Target != "" {
			ending = " -> " + item.Target
		}
		if item.Loosens {
			ending += " (this loosens the guard)"
		}
		if item.Note != "" {
			ending += "\n      " + screen.Reveal(item.Note)
		}
		if sources[ending] == nil {
			endings = append(endings, ending)
		}
		sources[ending] = append(sources[ending], importSource(item))
	}
	for _, ending := range endings {
		fmt.Fprintf(w, "  %s%s\n", firstFew(sources[ending], 4), ending)
	}
}

func importSource(item claudeguard.Item) string {
	switch {
	case len(item.Lines) > 0:
		lines := make([]string, len(item.Lines))
		for i, line := range item.Lines {
			lines[i] = strconv.Itoa(line)
		}
		return item.Source + ":" + strings.ReplaceAll(firstFew(lines, 12), ", ", ",")
	case item.Count > 1:
		return fmt.Sprintf("%s (%d)", item.Source, item.Count)
	}
	return item.Source
}

func firstFew(names []string, most int) string {
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most-1], ", "), len(names)-most+1)
	}
	return strings.Join(names, ", ")
}
