package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/internal/mcp/pins"
	"github.com/airlock/airlock/internal/review/report"
	"github.com/airlock/airlock/screen"
)

func newPins() *cobra.Command {
	cmd := &cobra.Command{
		Use: "pins", Short: "Review the definitions that proxied servers have changed",
		Example: "  airlock mcp pins list\n  airlock mcp pins diff docs\n  airlock mcp pins accept docs",
	}
	asGroup(cmd)
	list := &cobra.Command{Use: "list", Short: "List the pinned servers, and exit 1 if anything waits", Args: noArguments()}
	format := addFormat(list)
	list.RunE = inPlace(func(cmd *cobra.Command, p place, _ []string) error { return listPins(cmd, p, format.value) })
	cmd.AddCommand(list,
		pinsCommand("diff", "Show what a server has changed", diffPins),
		pinsCommand("accept", "Show what a server has changed, and accept exactly that", acceptPins),
		pinsCommand("forget", "Drop a server's pins, so that its next use is a first use", forgetPins))
	return cmd
}

var errNoPins = errors.New("no server of that name has pins\nhint: see `airlock mcp pins list`")

func pinsCommand(verb, short string, run func(*cobra.Command, place, pins.Store) error) *cobra.Command {
	return &cobra.Command{
		Use: verb + " NAME", Short: short, Args: needs("a server's name, as `airlock mcp pins list` shows it", 1, 1),
		RunE: inPlace(func(cmd *cobra.Command, p place, args []string) error {
			return run(cmd, p, pins.Open(p.paths.State, strings.TrimSpace(args[0])))
		}),
	}
}

type pinnedServer struct {
	Server  string    `json:"server"`
	Since   time.Time `json:"since"`
	Tools   int       `json:"tools"`
	Prompts int       `json:"prompts"`
	// Waiting is only a count: an agent may run this command, and the server chose the names.
	Waiting int `json:"waiting"`
}

func listPins(cmd *cobra.Command, p place, format string) error {
	stores, err := pins.All(p.paths.State)
	servers := []pinnedServer{}
	for _, store := range stores {
		record, fault := store.Load()
		if err = errors.Join(err, fault); fault == nil {
			name := pins.Open(p.paths.State, record.Server).Handle()
			servers = append(servers, pinnedServer{name, record.Since, record.Count(pins.Tool), record.Count(pins.Prompt), len(record.Changes())})
		}
	}
	slices.SortFunc(servers, func(a, b pinnedServer) int { return strings.Compare(a.Server, b.Server) })
	switch {
	case format == "json":
		err = errors.Join(err, report.JSON(cmd.OutOrStdout(), servers))
	case len(stores) == 0:
		fmt.Fprintln(cmd.ErrOrStderr(), "Nothing is pinned yet. A server is pinned when it is first used through `airlock mcp proxy`.")
	default:
		table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "SERVER\tSINCE\tTOOLS\tPROMPTS\tWAITING")
		for _, s := range servers {
			fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%d\n", s.Server, s.Since.Local().Format(time.DateOnly), s.Tools, s.Prompts, s.Waiting)
		}
		err = errors.Join(err, table.Flush())
	}
	if i := slices.IndexFunc(servers, func(s pinnedServer) bool { return s.Waiting > 0 }); i >= 0 && err == nil {
		fmt.Fprintln(cmd.ErrOrStderr(), "To review what waits: airlock mcp pins accept", servers[i].Server)
		return hasFindings
	}
	return err
}

// showChanges prints all that waits, and returns it.
func showChanges(cmd *cobra.Command, p place, store pins.Store) ([]pins.Change, error) {
	record, err := store.Load()
	if err != nil {
		return nil, err
	} else if record.Version == 0 {
		return nil, errNoPins
	}
	changes, screener := record.Changes(), p.policy().Screener()
	for _, change := range changes {
		fmt.Fprintf(cmd.OutOrStdout(), "%s\n%s", change.Summary(), change.Diff())
		if screener.Screen(string(change.New.JSON), screen.Plain).Flagged() {
			fmt.Fprintln(cmd.OutOrStdout(), "  ! This reads like a prompt injection. Accepting it does not clear that alarm.")
		}
		fmt.Fprintln(cmd.OutOrStdout())
	}
	if len(changes) == 0 {
		fmt.Fprintf(cmd.ErrOrStderr(), "Nothing of %s waits.\n", store.Handle())
	}
	return changes, nil
}

func diffPins(cmd *cobra.Command, p place, store pins.Store) error {
	changes, err := showChanges(cmd, p, store)
	if len(changes) > 0 {
		fmt.Fprintln(cmd.ErrOrStderr(), "To accept this: airlock mcp pins accept", store.Handle())
		return hasFindings
	}
	return err
}

func acceptPins(cmd *cobra.Command, p place, store pins.Store) error {
	changes, err := showChanges(cmd, p, store)
	if len(changes) == 0 {
		return err
	}
	if isTerminal(cmd.InOrStdin()) && !confirmsPins(cmd) {
		fmt.Fprintln(cmd.OutOrStdout(), "Nothing was accepted.")
		return hasFindings
	}
	if err := store.Accept(changes); err != nil {
		return err
	}
	fmt.Fprintln(cmd.OutOrStdout(), "Accepted. A running proxy offers the tools and prompts at once, and instructions at the next connection.")
	return nil
}

func confirmsPins(cmd *cobra.Command) bool {
	fmt.Fprint(cmd.ErrOrStderr(), "Accept all of this? [y/N] ")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n') // the end of input is a no
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-cmd.Context().Done():
		return false
	case said := <-answer:
		return said == "y" || said == "yes"
	}
}

func forgetPins(cmd *cobra.Command, _ place, store pins.Store) error {
	if err := store.Forget(); errors.Is(err, fs.ErrNotExist) {
		return errNoPins
	} else if err != nil {
		return fmt.Errorf("%w\nhint: see `airlock doctor`", err)
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Forgot the pins of %s. What it offers next is pinned unseen.\n", store.Handle())
	return nil
}
