package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/internal/address"
	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/flow"
	"github.com/airlock/airlock/internal/guard"
	"github.com/airlock/airlock/internal/guard/approval"
	"github.com/airlock/airlock/internal/guard/journal"
	"github.com/airlock/airlock/internal/review/report"
	"github.com/airlock/airlock/internal/session"
	"github.com/airlock/airlock/internal/shell"
	"github.com/airlock/airlock/screen"
)

func newAllow() *cobra.Command {
	var project bool
	cmd := &cobra.Command{
		Use:   "allow ID|HOST|PATH",
		Short: "Say a lasting yes to an alarm, a host or a path",
		Long: `Say a lasting yes, effective at once:

  ID     the passage or flow that an alarm named raises none again
  HOST   if it is on the blocklist, it may be reached and is still screened;
         otherwise what is fetched from it is no longer screened
  PATH   this file or folder is no longer screened when the agent reads it`,
		Example: "  airlock allow docs.example.com\n  airlock allow ./testdata/attacks --project",
		Args:    needs("one ID, host or path", 1, 1),
		RunE:    inPlace(func(cmd *cobra.Command, p place, args []string) error { return allow(cmd, p, args[0], project) }),
	}
	cmd.Flags().BoolVar(&project, "project", false, "only in this project")

	list := &cobra.Command{Use: "list", Short: "List what is allowed and trusted", Args: noArguments()}
	format := addFormat(list)
	list.RunE = anywhere(func(cmd *cobra.Command, p place, _ []string) error { return listAllowed(cmd, p, format.value) })
	remove := &cobra.Command{
		Use:   "remove ID|HOST|PATH",
		Short: "Take back a yes, or the trust in a file",
		Args:  needs("one ID, host or path, as `airlock allow list` shows it", 1, 1),
		RunE:  inPlace(func(cmd *cobra.Command, p place, args []string) error { return removeAllowed(cmd, p, args[0], project) }),
	}
	remove.Flags().BoolVar(&project, "project", false, "only the entry for this project")
	cmd.AddCommand(list, remove)
	return cmd
}

func allow(cmd *cobra.Command, p place, subject string, project bool) error {
	entry, err := entryFor(p, subject)
	if err != nil {
		return err
	}
	if entry.Kind == approval.Alarm {
		entry.About = subjectOf(p.paths.State, entry.Value)
	}
	scope := "everywhere"
	if project {
		entry.Project, scope = config.Resolve(p.project), "in "+p.short(p.project)
	}
	if err := addApproval(p, entry); err != nil {
		return err
	}
	effect := map[approval.Kind]string{
		approval.Alarm:     "Alarm %s is not raised again",
		approval.Host:      "What is fetched from %s is not screened",
		approval.Unblocked: "%s can be reached, and is still screened",
		approval.Path:      "%s is not screened when it is read",
	}[entry.Kind]
	fmt.Fprintf(cmd.OutOrStdout(), effect+", %s.\n", p.short(entry.Value), scope)
	if entry.Kind == approval.Alarm {
		fmt.Fprintln(cmd.OutOrStdout(), "It was for:", screen.Reveal(cmp.Or(entry.About, "nothing that is in the journal; check the ID")))
	}
	printUndo(cmd, entry)
	return nil
}

// subjectOf says what an ID stands for. A call can make several flows, which only its session tells apart.
func subjectOf(state, id string) string {
	for _, name := range guard.Sessions(state) {
		for _, d := range flow.Explain(session.Open(state, name)).Decisions {
			if d.ID == id {
				return "a call that " + d.Flow
			}
		}
	}
	return journal.Subjects(state)[id]
}

func printUndo(cmd *cobra.Command, entry approval.Entry) {
	undo := "airlock allow remove " + shell.Quote(filepath.ToSlash(entry.Value))
	if entry.Project != "" {
		undo += " --project"
	}
	fmt.Fprintln(cmd.OutOrStdout(), "To undo:", undo)
}

func addApproval(p place, entry approval.Entry) error {
	entry.Added = time.Now().UTC().Truncate(time.Second)
	if entry.Kind == approval.Alarm {
		return approval.Judge(p.paths.State, func(j *approval.Judgements) { j.Allow(entry) })
	}
	return approval.Update(p.paths.State, func(list *approval.List) error {
		list.Add(entry)
		return nil
	})
}

func entryFor(p place, subject string) (approval.Entry, error) {
	name := strings.TrimSpace(subject)
	if id := strings.ToLower(name); screen.IsID(id) {
		return approval.Entry{Kind: approval.Alarm, Value: id}, nil
	}
	// Lifting a block must not switch off screening: neither for the host, nor
	// for a file or link that a repository has named after it.
	pattern, err := address.ParsePattern(name)
	if err == nil && p.policy().Blocks(pattern) {
		return approval.Entry{Kind: approval.Unblocked, Value: name}, nil
	}
	path := p.paths.Expand(subject, p.folder)
	if _, err := os.Stat(path); err == nil && name != "" {
		return approval.Entry{Kind: approval.Path, Value: config.Resolve(path)}, nil
	}
	if host := pattern.Host(); err != nil || !strings.ContainsAny(host, ".:") && host != "localhost" {
		return approval.Entry{}, fmt.Errorf("%q is not an alarm's ID, a host, or a path that exists\n"+
			"hint: an ID has %d hexadecimal digits, and a host looks like example.com or *.example.com", subject, screen.IDLength)
	}
	return approval.Entry{Kind: approval.Host, Value: name}, nil
}

func listAllowed(cmd *cobra.Command, p place, format string) error {
	list, err := approval.Load(p.paths.State)
	switch {
	case err != nil:
		return err
	case format == "json":
		return report.JSON(cmd.OutOrStdout(), list.Entries)
	case len(list.Entries) == 0:
		fmt.Fprintln(cmd.ErrOrStderr(), "Nothing is allowed yet. Every alarm prints the command that allows it.")
		return nil
	}
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "KIND\tWHAT\tWHERE\tSINCE")
	for _, e := range list.Entries {
		what := p.short(e.Value)
		if e.About != "" {
			what += " (" + screen.Reveal(e.About) + ")"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", e.Kind, what, cmp.Or(p.short(e.Project), "everywhere"), e.Added.Local().Format(time.DateOnly))
	}
	return table.Flush()
}

func removeAllowed(cmd *cobra.Command, p place, written string, project bool) error {
	subject, path := strings.TrimSpace(written), p.paths.Expand(written, p.folder)
	named := func(e approval.Entry) bool {
		return (strings.EqualFold(e.Value, subject) || e.Value == path || e.Value == config.Resolve(path)) && (!project || e.Project == config.Resolve(p.project))
	}
	err := approval.Update(p.paths.State, func(list *approval.List) error {
		if !slices.ContainsFunc(list.Entries, named) {
			return fmt.Errorf("%q is not on the list\nhint: see `airlock allow list`", subject)
		}
		list.Entries = slices.DeleteFunc(list.Entries, named)
		return nil
	})
	if err == nil {
		fmt.Fprintf(cmd.OutOrStdout(), "Removed %s.\n", screen.Reveal(subject))
	}
	return err
}
