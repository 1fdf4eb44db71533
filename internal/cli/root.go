// Package cli is the airlock command. Each subcommand has a file of its own.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/guard"
	"github.com/airlock/airlock/internal/review/report"
	"github.com/airlock/airlock/internal/sandbox"
	"github.com/airlock/airlock/screen"
)

// An exitStatus ends a command that has already said what there is to say.
type exitStatus int

const (
	hasFindings exitStatus = 1
	incomplete  exitStatus = 2
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// Main runs the command line and returns the exit status.
func Main() int {
	sandbox.MaybeRunHelper()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C kills
	cmd, err := newRoot().ExecuteContextC(ctx)
	if status, ok := errors.AsType[exitStatus](err); ok || err == nil {
		return int(status)
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted before the end")
	} else if strings.HasPrefix(err.Error(), "unknown command") {
		err = usageError(cmd, strings.Join(strings.Fields(err.Error()), " "))
	}
	printProblem(os.Stderr, err)
	return int(incomplete)
}

// printProblem keeps the lines of an error and makes all else in it inert: it may quote a stranger's file.
func printProblem(w io.Writer, err error) {
	for line := range strings.Lines("airlock: " + err.Error()) {
		fmt.Fprintln(w, report.Inert(screen.Reveal(strings.TrimSuffix(line, "\n"))))
	}
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "airlock",
		Short: "Keep prompt injection away from coding agents and code review",
		Long: `airlock screens untrusted text before a model sees it, and checks what the model then does.

To guard an agent, run "airlock install claude". To review a branch, run "airlock review".
For the review and triage bots, run "airlock setup". To look around first, run "airlock demo".
Exit status: 0 nothing to report, 1 findings, 2 could not do the whole job.`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("airlock {{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error { return usageError(cmd, err.Error()) })
	for _, group := range [...]struct {
		title    string
		commands []*cobra.Command
	}{
		{"Guard a coding agent:", []*cobra.Command{newInstall(), newUninstall(), newAudit(), newMCP(), newRun(), newHook()}},
		{"Look after the guard:", []*cobra.Command{
			newExplain(), newThreats(), newStats(), newQuarantine(), newAllow(), newTrust(), newPause(), newLimits(), newBlocklist(), newRules(), newImport(),
		}},
		{"Review code:", []*cobra.Command{newReview(), newTUI(), newGUI(), newReviews(), newAuth(), newModels(), newCache()}},
		{"Run the bots, and triage issues:", []*cobra.Command{newSetup(), newServe(), newInbox(), newRuns(), newToken(), newTriage(), newDuplicates(), newSearch()}},
		{"Check text:", []*cobra.Command{newScan(), newOutbound(), newEval()}},
		{"Try, set up and check airlock:", []*cobra.Command{newDemo(), newDoctor(), newConfig(), newUpdate(), newVersion()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, cmd := range group.commands {
			cmd.GroupID = group.title
			root.AddCommand(cmd)
		}
	}
	root.AddCommand(newSecondOpinion())
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		asGroup(completion)
	}
	agree(root)
	return root
}

// A place is where a command runs.
type place struct {
	paths config.Paths
	// folder is the working directory, and project the root of its checkout.
	folder, project string
}

func here() (place, error) {
	paths, err := config.Paths{}.WithDefaults()
	if err != nil {
		return place{}, err
	}
	folder, err := os.Getwd()
	if err != nil {
		return place{paths: paths}, fmt.Errorf("the current folder is gone or cannot be read: %w\nhint: change to another folder", err)
	}
	return place{paths, folder, config.ProjectRoot(folder)}, nil
}

func (p place) policy() *guard.Policy { return guard.LoadPolicy(p.paths, p.project) }

func (p place) userPolicy() (*guard.Policy, error) { return guard.LoadUserPolicy(p.paths, p.project) }

// short writes a path for a person: inert, and with the home folder as "~".
func (p place) short(path string) string {
	if relative, ok := config.Relative(path, p.paths.Home); ok && filepath.IsAbs(path) {
		path = filepath.Join("~", relative)
	}
	return screen.Reveal(path)
}

// requireFile explains a path that the user gave and that does not exist.
func (p place) requireFile(path string) error {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: no such file\nhint: check the spelling and the current folder", p.short(path))
	}
	return nil
}

// inPlace adapts a command's work to cobra.
func inPlace(run func(cmd *cobra.Command, p place, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		p, err := here()
		if err != nil {
			return err
		}
		return run(cmd, p, args)
	}
}
