package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/guard"
	"github.com/airlock/airlock/internal/review/report"
)

func newConfig() *cobra.Command {
	show := &cobra.Command{Use: "show", Short: "Print the settings that apply here", Args: noArguments()}
	format := addFormat(show)
	show.RunE = anywhere(func(cmd *cobra.Command, p place, _ []string) error { return showConfig(cmd, p, format.value) })
	validate := &cobra.Command{
		Use:   "validate [FILE]",
		Short: "Check the settings and rule files, and try each rule on its examples",
		Args:  needs("at most one file", 0, 1),
		RunE:  inPlace(validateConfig),
	}
	cmd := &cobra.Command{
		Use: "config", Short: "Show, check or change the settings",
		Example: "  airlock config show\n  airlock config set flow.level strict\n  airlock config validate .airlock.toml",
	}
	asGroup(cmd)
	cmd.AddCommand(show, validate, newConfigEdit(), newConfigSet(), newConfigUnset())
	return cmd
}

func showConfig(cmd *cobra.Command, p place, format string) error {
	policy, out := p.policy(), cmd.OutOrStdout()
	if format == "json" {
		if err := report.JSON(out, policy.Config); err != nil {
			return err
		}
	} else {
		text, err := policy.Encode()
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "# Your file: %s\n", describeFile(p, p.paths.Config))
		if policy.ProjectFile != "" {
			fmt.Fprintf(out, "# The project's file: %s\n", p.short(policy.ProjectFile))
		}
		fmt.Fprintf(out, "# State and journal: %s\n", p.short(p.paths.State))
		if builtin := (config.Blocklist{Enabled: policy.Blocklist.Enabled, Builtin: policy.Blocklist.Builtin}).Patterns(); builtin != nil {
			fmt.Fprintf(out, "# Built-in blocklist: %v\n", builtin)
		}
		fmt.Fprintf(out, "\n%s", text)
	}
	return reportProblems(cmd, policy, policy.Problems, incomplete)
}

func describeFile(p place, path string) string {
	if _, err := os.Stat(path); err != nil {
		return p.short(path) + " (absent, so the defaults apply)"
	}
	return p.short(path)
}

func validateConfig(cmd *cobra.Command, p place, args []string) error {
	if len(args) > 0 {
		path := p.paths.Expand(args[0], p.folder)
		if err := p.requireFile(path); err != nil {
			return err
		}
		if filepath.Base(path) == config.ProjectFile {
			p.project = filepath.Dir(path)
		} else {
			p.paths.Config = path
		}
	}
	policy := p.policy()
	if err := reportProblems(cmd, policy, problemsOf(policy), hasFindings); err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "ok: %s\n", describeFile(p, p.paths.Config))
	for _, file := range append([]string{policy.ProjectFile}, policy.Screen.RuleFiles...) {
		if file != "" && file != p.paths.Config {
			fmt.Fprintf(cmd.OutOrStdout(), "ok: %s\n", p.short(file))
		}
	}
	return nil
}

// problemsOf adds the checks that are too slow for the hook.
func problemsOf(policy *guard.Policy) []error {
	return slices.Concat(policy.Problems, policy.CheckRules())
}

func reportProblems(cmd *cobra.Command, policy *guard.Policy, problems []error, status exitStatus) error {
	if notice := policy.IgnoredNotice(); notice != "" {
		fmt.Fprintln(cmd.ErrOrStderr(), "airlock:", notice)
	}
	for _, problem := range problems {
		printProblem(cmd.ErrOrStderr(), problem)
	}
	if len(problems) > 0 {
		return status
	}
	return nil
}
