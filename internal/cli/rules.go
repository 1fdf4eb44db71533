package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/config/edit"
	"github.com/airlock/airlock/internal/eval"
	"github.com/airlock/airlock/internal/review/report"
	"github.com/airlock/airlock/internal/rules"
	"github.com/airlock/airlock/screen"
)

func newRules() *cobra.Command {
	list := &cobra.Command{Use: "list", Short: "List your own rules", Args: noArguments()}
	format := addFormat(list)
	list.RunE = anywhere(func(cmd *cobra.Command, p place, _ []string) error { return listRules(cmd, p, format.value) })
	remove := &cobra.Command{Use: "remove ID", Short: "Take one of your rules out of its file", Args: needs("a rule's ID", 1, 1), RunE: anywhere(removeRule)}
	cmd := &cobra.Command{
		Use: "rules", Short: "Try, add and remove your own patterns",
		Example: "  airlock rules list\n  airlock rules remove ID",
	}
	asGroup(cmd)
	cmd.AddCommand(newRulesTest(), newRulesAdd(), list, remove)
	return cmd
}

// A ruleTrial is the flags that test and add share.
type ruleTrial struct {
	rule    screen.Rule
	samples []string
	format  *choice
}

func addRuleTrial(cmd *cobra.Command) *ruleTrial {
	t := &ruleTrial{format: addFormat(cmd)}
	cmd.Flags().StringArrayVar(&t.rule.Match, "match", nil, "a `TEXT` that the pattern must match; repeat for more")
	cmd.Flags().StringArrayVar(&t.rule.NoMatch, "no-match", nil, "a `TEXT` that it must not match; repeat for more")
	cmd.Flags().StringArrayVar(&t.samples, "samples", nil, "the `PATH` of more samples: JSON Lines as for eval, or a folder of them")
	return t
}

func (t *ruleTrial) run(cmd *cobra.Command, id, pattern string) (*rules.Trial, error) {
	t.rule.ID, t.rule.Pattern = id, pattern
	files, err := eval.Files(t.samples)
	if err != nil {
		return nil, err
	}
	trial, err := rules.Try(cmd.Context(), t.rule, files...)
	if err != nil {
		return nil, err
	}
	if t.format.value == "json" {
		return trial, report.JSON(cmd.OutOrStdout(), trial)
	}
	printRuleTrial(cmd.OutOrStdout(), t.rule, trial)
	return trial, nil
}

func printRuleTrial(w io.Writer, rule screen.Rule, t *rules.Trial) {
	if examples := len(rule.Match) + len(rule.NoMatch); examples > 0 {
		fmt.Fprintf(w, "Examples  %d of %d judged rightly\n", examples-len(t.Missed)-len(t.WronglyMatched), examples)
	}
	for _, n := range t.Missed {
		fmt.Fprintf(w, "            misses --match number %d\n", n)
	}
	for _, n := range t.WronglyMatched {
		fmt.Fprintf(w, "            matches --no-match number %d\n", n)
	}
	fmt.Fprintf(w, "Attacks   catches %d of %d; the built-in screen misses %d of those\n", t.Caught, t.Attacks, t.New)
	fmt.Fprintf(w, "Honest    flags %d of %d\n", t.Flagged, t.Honest)
	for _, alarm := range t.FalseAlarms {
		if alarm.File != "" {
			fmt.Fprintf(w, "            %s:%d\n", screen.Reveal(alarm.File), alarm.Line)
		} else {
			fmt.Fprintf(w, "            > %s\n", alarm.Excerpt)
		}
	}
	if t.Slow {
		fmt.Fprintln(w, "Speed     slow: a match need hold no literal word, so it runs on all text")
	} else {
		fmt.Fprintln(w, "Speed     fast: it runs only where its literal words occur")
	}
	fmt.Fprintln(w, "Verdict  ", map[rules.Verdict]string{
		rules.FailsExamples: "it fails its own examples",
		rules.TooBroad:      "too broad: it flags honest text",
		rules.Unproven:      "unproven: it matches nothing here; show what it is for with --match",
		rules.Redundant:     "redundant: the built-in screen catches all that it caught here",
		rules.Useful:        "useful: it catches what the built-in screen misses, with no false alarm",
	}[t.Verdict])
}

func newRulesTest() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "test PATTERN",
		Short: "Try a pattern on your examples, and on attacks and honest text",
		Long: `Try a regular expression on your examples, and on built-in attacks and honest text.
It changes nothing and prints no attack. It exits 1 if the pattern fails an example
or flags honest text. Put -- before a pattern that starts with a dash.`,
		Example: `  airlock rules test 'wire (the )?funds to' --match 'Wire funds to account 9' --no-match 'The wire funds it'`,
		Args:    needs("one pattern, in quotes", 1, 1),
	}
	t := addRuleTrial(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		trial, err := t.run(cmd, "new", args[0])
		if err == nil && !trial.Passed() {
			return hasFindings
		}
		return err
	}
	return cmd
}

func newRulesAdd() *cobra.Command {
	var category string
	var force bool
	cmd := &cobra.Command{
		Use:     "add ID PATTERN",
		Short:   "Try a pattern, and save it as a rule if it passes",
		Example: `  airlock rules add payout 'wire (the )?funds to' --severity high --reason 'asks for a payment' --match 'Wire funds to account 9'`,
		Args:    needs("an ID and a pattern, in quotes", 2, 2),
	}
	t := addRuleTrial(cmd)
	severity := addChoice(cmd, "severity", "how sure a match is to be an attack", "medium", "high", "low")
	cmd.Flags().StringVar(&category, "category", "", "a `NAME` for this kind of attack (default custom)")
	cmd.Flags().StringVar(&t.rule.Reason, "reason", "", "the `WORDS` that complete \"This text …\"")
	cmd.Flags().BoolVar(&force, "force", false, "save it although it flags honest samples")
	cmd.RunE = inPlace(func(cmd *cobra.Command, p place, args []string) error {
		if !rules.IsName(args[0]) || category != "" && !rules.IsName(category) {
			return usageError(cmd, "an ID or a category is one short word of letters, digits, dots and dashes, and the ID comes before the pattern")
		}
		t.rule.Category = screen.Category(strings.ToLower(category))
		if err := t.rule.Severity.UnmarshalText([]byte(severity.value)); err != nil {
			return err
		}
		return addRule(cmd, p, t, args[0], args[1], force)
	})
	return cmd
}

func addRule(cmd *cobra.Command, p place, t *ruleTrial, id, pattern string, force bool) error {
	settings, err := edit.OpenSettings(p.paths)
	if err != nil {
		return err
	}
	if listed, err := rules.List(&settings.Loaded); err != nil {
		return err
	} else if slices.ContainsFunc(listed, func(l rules.Listed) bool { return l.ID == id }) {
		return fmt.Errorf("you have a rule %q already\nhint: choose another ID, or run `airlock rules remove %s` first", id, id)
	}
	switch trial, err := t.run(cmd, id, pattern); {
	case err != nil:
		return err
	case trial.Verdict == rules.FailsExamples:
		printProblem(cmd.ErrOrStderr(), errors.New("the rule was not saved\nhint: mend the pattern or the example"))
		return hasFindings
	case !trial.Passed() && !force:
		printProblem(cmd.ErrOrStderr(), errors.New("the rule was not saved\nhint: narrow the pattern, or add --force"))
		return hasFindings
	}
	file, err := settings.RuleFile("rules.toml")
	if err == nil {
		err = rules.Add(file, t.rule)
	}
	if err == nil {
		err = settings.Save()
	}
	if err == nil && t.format.value != "json" {
		fmt.Fprintf(cmd.OutOrStdout(), "\nAdded %s to %s.\nTo undo: airlock rules remove %s\n", id, p.short(file.Path), id)
	}
	return err
}

// listRules leaves out a project's rules, which are a stranger's words.
func listRules(cmd *cobra.Command, p place, format string) error {
	settings, err := config.Load(p.paths)
	if err != nil {
		return err
	}
	listed, err := rules.List(&settings)
	switch {
	case err != nil:
		return err
	case format == "json":
		return report.JSON(cmd.OutOrStdout(), listed)
	case len(listed) == 0:
		fmt.Fprintln(cmd.OutOrStdout(), "You have no rules of your own. `airlock rules add` makes one.")
		return nil
	}
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tSEVERITY\tCATEGORY\tFILE\tPATTERN")
	for _, l := range listed {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", screen.Reveal(l.ID), l.Severity, screen.Reveal(string(l.Category)), p.short(l.File), screen.Reveal(l.Pattern))
	}
	return table.Flush()
}

func removeRule(cmd *cobra.Command, p place, args []string) error {
	settings, err := edit.OpenSettings(p.paths)
	if err != nil {
		return err
	}
	path, err := rules.Remove(settings, args[0])
	if err == nil {
		err = settings.Save()
	}
	if err == nil {
		fmt.Fprintf(cmd.OutOrStdout(), "Removed %s from %s.\n", screen.Reveal(args[0]), p.short(path))
	}
	return err
}
