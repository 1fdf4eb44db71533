package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/internal/doctor"
	"github.com/airlock/airlock/screen"
)

func newDoctor() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Prove that the guard works, by sending events through the installed hooks",
		Args:  noArguments(),
	}
	format := addFormat(cmd)
	cmd.RunE = inPlace(func(cmd *cobra.Command, p place, _ []string) error {
		policy := p.policy()
		checks := doctor.Examine(cmd.Context(), doctor.Patient{Policy: policy, Problems: problemsOf(policy), Folder: p.folder, Short: p.short})
		if err := cmd.Context().Err(); err != nil {
			return err
		}
		if format.value == "json" {
			if err := printJSON(cmd.OutOrStdout(), checks); err != nil {
				return err
			}
		} else {
			printChecks(cmd, checks)
		}
		if slices.ContainsFunc(checks, func(c doctor.Check) bool { return c.Status == doctor.Fail }) {
			return hasFindings
		}
		return nil
	})
	return cmd
}

func printChecks(cmd *cobra.Command, checks []doctor.Check) {
	out := cmd.OutOrStdout()
	colors := map[doctor.Status]string{doctor.OK: "32", doctor.Warn: "33", doctor.Fail: "1;31"}
	for _, check := range checks {
		status := fmt.Sprintf("%-4s", check.Status)
		if check.Status == doctor.Fail {
			status = strings.ToUpper(status)
		}
		if usesColor(out) {
			status = "\x1b[" + colors[check.Status] + "m" + status + "\x1b[0m"
		}
		fmt.Fprintf(out, "%s  %-8s  %s\n", status, check.Subject, screen.Reveal(strings.ReplaceAll(check.Detail, "\n", "; ")))
		if check.Fix != "" {
			fmt.Fprintf(out, "%16sfix: %s\n", "", screen.Reveal(check.Fix))
		}
	}
}
