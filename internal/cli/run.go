package cli

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/internal/agent/install"
	"github.com/airlock/airlock/internal/flow"
	"github.com/airlock/airlock/internal/guard"
	"github.com/airlock/airlock/internal/shell"
)

func newRun() *cobra.Command {
	var allowed []string
	cmd := &cobra.Command{
		Use:   "run [--allow WHAT]... -- COMMAND [ARGUMENT...]",
		Short: "Run an agent unattended, with grants for this run only",
		Long: `Run an agent unattended. With nobody to answer, a question is a refusal; this
lists the refusals afterwards. It exits 1 if there were any, and 2 if the command failed.

--allow takes a question's ID, a host, a path that starts with ./ or ~/, or one of:
  push      to the project's own remotes
  publish   to the project's own repository, or a package
  install   from any address
Only an ID lets a secret out, and nothing lets the agent change airlock.`,
		Example: `  airlock run --allow push --allow staging.example.com -- claude -p "Fix issue 12 and deploy"`,
		Args:    needs("a command after --", 1, 1<<16),
		RunE:    inPlace(func(cmd *cobra.Command, p place, args []string) error { return runAgent(cmd, p, allowed, args) }),
	}
	cmd.Flags().StringSliceVar(&allowed, "allow", nil, "what needs no question in this run")
	cmd.Flags().SetInterspersed(false)
	return cmd
}

func runAgent(cmd *cobra.Command, p place, allowed, args []string) error {
	var grants []flow.Grant
	for _, text := range allowed {
		grant, err := flow.ParseGrant(text, p.paths, p.folder)
		if err != nil {
			return usageError(cmd, err.Error())
		}
		grants = append(grants, grant)
	}
	if err := checkGuarded(p, args[0]); err != nil {
		return err
	}
	run, err := guard.StartRun(p.paths.State, grants)
	if err != nil {
		return fmt.Errorf("%w\nhint: see `airlock doctor`", err)
	}
	child := exec.Command(args[0], args[1:]...)
	child.Stdin, child.Stdout, child.Stderr = cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr()
	child.Env = append(os.Environ(), guard.RunVariable+"="+run.Name)
	failure := runPassingSignals(child)

	refusals, err := run.End()
	for _, refusal := range refusals {
		printProblem(cmd.ErrOrStderr(), errors.New("refused "+refusal))
	}
	switch {
	case failure != nil:
		return fmt.Errorf("%s: %w", args[0], failure)
	case err != nil:
		return err
	case len(refusals) > 0:
		return hasFindings
	}
	return nil
}

// checkGuarded refuses a run without hooks, in which nothing would be refused and all would look clean.
// A command that is no agent may be a script that starts any of them.
func checkGuarded(p place, program string) error {
	installed := install.Installed(p.paths, p.project)
	for _, agent := range install.Agents() {
		if slices.Contains(agent.Programs, shell.ProgramName(program)) && !slices.Contains(installed, agent.Name) {
			return fmt.Errorf("airlock is not in %s's settings, so nothing would be guarded\nhint: run `airlock install %s` first", agent.Title, agent.Name)
		}
	}
	if len(installed) == 0 {
		return errors.New("airlock is in no agent's settings, so nothing would be guarded\nhint: run `airlock install` first")
	}
	return nil
}

// runPassingSignals outlives a request to stop, so that the grants are taken back.
// The terminal sends Ctrl-C to the child itself, and some agents need it twice.
func runPassingSignals(child *exec.Cmd) error {
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(stop)
	keys := make(chan os.Signal, 1)
	signal.Notify(keys, os.Interrupt, syscall.SIGQUIT)
	defer signal.Stop(keys)
	if err := child.Start(); err != nil {
		return err
	}
	done := make(chan error, 1)
	go func() { done <- child.Wait() }()
	for {
		select {
		case s := <-stop:
			_ = child.Process.Signal(s) // it may have just ended
		case err := <-done:
			return err
		}
	}
}
