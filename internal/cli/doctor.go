package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/internal/doctor"
	"github.com/airlock/airlock/internal/review/report"
	"github.com/airlock/airlock/screen"
)

func newDoctor() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor [guard | review [TARGET]]",
		Short: "Prove that the guard and the reviewer work, and name the fix if not",
		Long: `Send events through the installed hooks, and try git, the model and the forge.
It costs nothing and posts nothing. Without an argument it examines both, and
only the guard can fail.`,
		Example: "  airlock doctor\n  airlock doctor guard\n  airlock doctor review acme/widgets#12",
		Args:    needs("guard, or review and perhaps a target", 0, 2),
	}
	format := addFormat(cmd)
	cmd.RunE = inPlace(func(cmd *cobra.Command, p place, args []string) error {
		checks, err := examine(cmd, p, args)
		if err := cmp.Or(cmd.Context().Err(), err); err != nil {
			return err
		}
		if format.value == "json" {
			if err := report.JSON(cmd.OutOrStdout(), checks); err != nil {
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

func examine(cmd *cobra.Command, p place, args []string) (checks []doctor.Check, _ error) {
	args = append(args, "", "")
	part, target := args[0], args[1]
	if part != "" && part != "review" && (part != "guard" || target != "") {
		return nil, usageError(cmd, "`airlock doctor` takes guard, or review and perhaps a target")
	}
	if part != "review" {
		policy := p.policy()
		checks = doctor.Examine(cmd.Context(), doctor.Patient{Policy: policy, Problems: problemsOf(policy), Folder: p.folder, Short: p.short})
	}
	if part == "guard" {
		return checks, nil
	}
	r, err := p.reviewer(cmd, newProgressLine(cmd.ErrOrStderr()))
	if err != nil && part == "review" {
		return nil, err
	} else if err == nil { // otherwise the guard's checks have named the broken file
		defer r.Close()
		checks = append(checks, doctor.ExamineReviewer(cmd.Context(), r, target, part == "review")...)
	}
	return checks, nil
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
