package cli

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/internal/agent/install"
	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/plugin"
)

// An installer is one run of install or uninstall, which take the same arguments.
type installer struct {
	place
	out, errOut         io.Writer
	inProject, noSkills bool
	// named is unset when the agents were found rather than asked for.
	named bool
	// changed says that some agent's settings were.
	changed bool
}

func (in *installer) command(cmd *cobra.Command, run func(agents []install.Agent) error) *cobra.Command {
	names := strings.Join(install.Names(), ", ")
	cmd.Long += "\n\nAGENT is one of: " + names + "."
	cmd.Args, cmd.ValidArgs = needs("at most one of "+names, 0, 1), install.Names()
	cmd.Flags().BoolVar(&in.inProject, "project", false, "use this project's settings, which can be committed, instead of your own")
	cmd.Flags().BoolVar(&in.noSkills, "no-skills", false, "leave Claude Code's skills folder alone")
	cmd.RunE = anywhere(func(cmd *cobra.Command, p place, args []string) error {
		in.place, in.out, in.errOut, in.named = p, cmd.OutOrStdout(), cmd.ErrOrStderr(), len(args) > 0
		if !in.named {
			return run(install.Agents())
		}
		agent, err := install.Named(args[0])
		if err != nil {
			return err
		}
		return run([]install.Agent{agent})
	})
	return cmd
}

func newInstall() *cobra.Command {
	var in installer
	return in.command(&cobra.Command{
		Use:   "install [AGENT]",
		Short: "Add airlock's hooks to an agent's settings",
		Long: `Add airlock's hooks to an agent's settings, keeping all else in them. Without a
name, do so for every agent that is on your PATH or has a settings folder.`,
		Example: "  airlock install\n  airlock install claude\n  airlock install codex --project",
	}, func(agents []install.Agent) error {
		if !in.named {
			agents = slices.DeleteFunc(agents, func(a install.Agent) bool { return !a.IsPresent(in.paths.Home) })
			if len(agents) == 0 {
				return errors.New("found no coding agent on the PATH or in the home folder\n" +
					"hint: name one, as in `airlock install claude`; the supported agents are " + strings.Join(install.Names(), ", "))
			}
			var titles []string
			for _, agent := range agents {
				titles = append(titles, agent.Title)
			}
			fmt.Fprintf(in.out, "Found %s.\n", strings.Join(titles, ", "))
		}
		launcher, err := in.launcher()
		if err != nil {
			return err
		}
		err = in.forEach(agents, func(target install.Target) error { return in.install(target, launcher) })
		if in.changed && !in.inProject {
			fmt.Fprintln(in.out, "The hooks apply to new sessions. To prove that they work: airlock doctor")
		}
		return err
	})
}

func newUninstall() *cobra.Command {
	var in installer
	return in.command(&cobra.Command{
		Use:     "uninstall [AGENT]",
		Short:   "Take airlock's hooks out of an agent's settings",
		Long:    "Take out exactly what `airlock install` added. Without a name, do so for every agent.",
		Example: "  airlock uninstall\n  airlock uninstall claude --project",
	}, func(agents []install.Agent) error {
		err := in.forEach(agents, in.uninstall)
		if err == nil && !in.named && !in.changed {
			fmt.Fprintln(in.out, "airlock is not installed in any agent's settings.")
		}
		return err
	})
}

// forEach goes on past a failure: one agent's broken file should not leave the others unguarded.
func (in *installer) forEach(agents []install.Agent, work func(install.Target) error) (status error) {
	for _, agent := range agents {
		target, err := in.target(agent)
		if err == nil {
			err = work(target)
		}
		if err != nil {
			printProblem(in.errOut, err)
			status = incomplete
		}
	}
	return status
}

func (in *installer) target(agent install.Agent) (install.Target, error) {
	target := install.Target{Agent: agent, Settings: agent.UserFile(in.paths.Home), State: in.paths.State}
	if in.inProject {
		shared := agent.ProjectFile(in.project)
		if config.Resolve(shared) == config.Resolve(target.Settings) {
			return target, fmt.Errorf("the project's settings here are your own, %s\nhint: run this in a project's git checkout, or leave out --project", in.short(shared))
		}
		target.Settings = shared
	}
	return target, nil
}

func (in *installer) launcher() (install.Launcher, error) {
	if in.inProject {
		return install.Portable{}, nil
	}
	program, err := install.FindProgram()
	return install.Pinned{Program: program, Config: in.paths.Config, State: in.paths.State, Home: in.paths.Home}, err
}

func (in *installer) inspect(agent install.Agent) install.Report {
	return agent.Inspect(install.Place{Home: in.paths.Home, Project: in.project})
}

// hasOnlyPlugin reports whether a user-level install would be the agent's second.
func (in *installer) hasOnlyPlugin(agent install.Agent) bool {
	report := in.inspect(agent)
	return !in.inProject && report.Has(install.Plugin) && !report.Has(install.User)
}

func (in *installer) install(target install.Target, launcher install.Launcher) error {
	if !in.named && in.hasOnlyPlugin(target.Agent) {
		fmt.Fprintf(in.out, "%s already has airlock's plugin.\n", target.Agent.Title)
		return nil
	}
	changed, err := install.Install(target, launcher)
	if err != nil {
		return err
	}
	if !changed {
		fmt.Fprintf(in.out, "airlock is already installed in %s.\n", in.short(target.Settings))
	} else {
		in.changed = true
		fmt.Fprintf(in.out, "Added airlock's hooks to %s.\n", in.short(target.Settings))
		if in.inProject {
			fmt.Fprintln(in.out, "  Commit that file; teammates without airlock are not blocked.")
		}
		for line := range strings.Lines(target.Agent.NextStep) {
			fmt.Fprintln(in.out, "  "+strings.TrimSuffix(line, "\n"))
		}
	}
	for _, obstacle := range in.inspect(target.Agent).Obstacles(in.short) {
		printProblem(in.errOut, fmt.Errorf("warning: %w", obstacle))
	}
	return in.changeSkills(target, install.Skills.Install, "Put %d of airlock's skills in %s.\n")
}

func (in *installer) uninstall(target install.Target) error {
	// The skills go first, or they would keep a folder that the hooks' install created.
	if err := in.changeSkills(target, install.Skills.Uninstall, "Removed %d of airlock's skills from %s.\n"); err != nil {
		return err
	}
	changed, err := install.Uninstall(target)
	switch {
	case err != nil:
		return err
	case changed:
		in.changed = true
		fmt.Fprintf(in.out, "Removed airlock's hooks from %s.\n", in.short(target.Settings))
	case in.named:
		fmt.Fprintf(in.out, "airlock is not installed in %s.\n", in.short(target.Settings))
	}
	if in.hasOnlyPlugin(target.Agent) {
		fmt.Fprintln(in.out, "airlock's plugin is still enabled. To remove it: claude plugin uninstall airlock")
	}
	return nil
}

func (in *installer) changeSkills(target install.Target, change func(install.Skills) (install.SkillChanges, error), done string) error {
	if in.inProject || in.noSkills || target.Agent.Name != install.Claude().Name {
		return nil
	}
	folder := filepath.Join(target.Agent.Folder(in.paths.Home), "skills")
	changes, err := change(install.Skills{Source: plugin.Skills(), Folder: folder, State: target.State})
	if len(changes.Changed) > 0 {
		fmt.Fprintf(in.out, done, len(changes.Changed), in.short(folder))
	}
	for _, path := range changes.Kept {
		fmt.Fprintf(in.out, "Left %s alone: it is not as airlock wrote it.\n", in.short(path))
	}
	return err
}
