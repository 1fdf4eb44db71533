package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/flow"
	"github.com/airlock/airlock/internal/guard"
	"github.com/airlock/airlock/internal/guard/approval"
	"github.com/airlock/airlock/internal/guard/journal"
	"github.com/airlock/airlock/internal/review/report"
	"github.com/airlock/airlock/internal/session"
	"github.com/airlock/airlock/screen"
)

type explanation struct {
	Session     string `json:"session"`
	flow.Report `json:",inline"`
}

func newExplain() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "explain [SESSION]",
		Short:   "Show what a session has read, what airlock knows of it, and what was asked",
		Long:    "Show a session's sources, labels and decisions. The start of its ID is enough;\nwithout one, it is the latest session in this project.",
		Example: "  airlock explain\n  airlock explain --format json",
		Args:    needs("at most one session ID", 0, 1),
	}
	format := addFormat(cmd)
	cmd.RunE = inPlace(func(cmd *cobra.Command, p place, args []string) error {
		e, err := findSession(p, args)
		switch {
		case err != nil:
			return err
		case format.value == "json":
			return report.JSON(cmd.OutOrStdout(), e)
		}
		printExplanation(cmd.OutOrStdout(), p, e)
		return nil
	})
	return cmd
}

func findSession(p place, args []string) (explanation, error) {
	ids := guard.Sessions(p.paths.State)
	if len(args) > 0 {
		if ids = slices.DeleteFunc(ids, func(id string) bool { return !strings.HasPrefix(id, strings.ToLower(args[0])) }); len(ids) != 1 {
			problem := "no session starts with"
			if len(ids) > 1 {
				problem = "several sessions start with"
			}
			return explanation{}, fmt.Errorf("%s %q\nhint: the journal gives each alarm's session", problem, args[0])
		}
	}
	for _, id := range ids {
		if known := flow.Explain(session.Open(p.paths.State, id)); len(args) > 0 || config.Resolve(known.Project) == config.Resolve(p.project) {
			return explanation{id, known}, nil
		}
	}
	return explanation{}, errors.New("no session has run in this project\nhint: run this in the project's folder, or give a session's ID")
}

func printExplanation(w io.Writer, p place, e explanation) {
	fmt.Fprintf(w, "Session %s in %s\n", e.Session, p.short(e.Project))
	section := func(title, empty string, lines []string) {
		if len(lines) == 0 {
			if empty != "" {
				fmt.Fprintf(w, "\n%s: %s\n", title, empty)
			}
			return
		}
		fmt.Fprintf(w, "\n%s\n", title)
		for _, line := range lines {
			fmt.Fprintln(w, " ", screen.Reveal(line))
		}
	}
	var hosts, files, passages, decisions []string
	subjects, allowed := journal.Subjects(p.paths.State), p.policy().Approvals.Values(approval.Alarm, config.Resolve(e.Project))
	for _, id := range e.Detections {
		passages = append(passages, strings.TrimSpace(id+"  "+subjects[id]))
	}
	for _, host := range e.Hosts {
		hosts = append(hosts, host.Place+" ("+host.From+")")
	}
	for _, remote := range e.Remotes {
		hosts = append(hosts, remote.Place+" (git remote "+remote.From+")")
	}
	for _, file := range e.Files {
		files = append(files, strings.TrimSpace(p.short(file.Path)+": "+file.Label+" "+file.Detail))
	}
	for _, d := range e.Decisions {
		if d.Approved {
			decisions = append(decisions, "approved      "+d.Flow)
			continue
		}
		if slices.Contains(allowed, d.ID) {
			decisions = append(decisions, "allowed since "+d.Flow)
			continue
		}
		if decisions = append(decisions, "not approved  "+d.Flow); d.ID != "" {
			decisions = append(decisions, "              to allow it: airlock allow "+d.ID)
		}
	}
	section("Outside text read", "none", e.Sources)
	section("Passages flagged", "", passages)
	section("Secrets seen", "", e.Secrets)
	section("Private data seen", "", e.Private)
	section("Places that you named", "", hosts)
	section("Files", "", files)
	section("Questions of the flow gate", "none", decisions)
}
