package cli

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/guard/approval"
)

func newTrust() *cobra.Command {
	return &cobra.Command{
		Use:   "trust FILE",
		Short: "Let a project's " + config.ProjectFile + " loosen your settings",
		Long: `A project's own settings can only tighten yours until you trust them.
Trust is for the file's exact content: any change to it takes the trust away.`,
		Example: "  airlock trust .airlock.toml",
		Args:    needs("the path of a project's "+config.ProjectFile, 1, 1),
		RunE:    inPlace(trust),
	}
}

func trust(cmd *cobra.Command, p place, args []string) error {
	path := p.paths.Expand(args[0], p.folder)
	if filepath.Base(path) != config.ProjectFile {
		return fmt.Errorf("%s is not a project's %s\nhint: to stop screening a file, use `airlock allow PATH`", p.short(path), config.ProjectFile)
	}
	if err := p.requireFile(path); err != nil {
		return err
	}
	if root := config.ProjectRoot(filepath.Dir(path)); root != filepath.Dir(path) {
		return fmt.Errorf("%s is never read\nhint: move it to the top of the checkout, %s", p.short(path), p.short(root))
	}
	file, err := config.ReadFile(path)
	if err != nil {
		return err
	}
	own, _ := config.Load(p.paths) // a fault there is no reason to distrust this file
	if _, _, err := own.WithProject(file, true, p.paths); err != nil {
		return fmt.Errorf("%w\nhint: fix the file, then trust it", err)
	}
	entry := approval.TrustIn(file)
	if err := addApproval(p, entry); err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Trusted %s as it is now.\n", p.short(path))
	if _, loosened, _ := own.WithProject(file, false, p.paths); len(loosened) > 0 {
		fmt.Fprintf(cmd.OutOrStdout(), "It loosens %s.\n", strings.Join(loosened, ", "))
	}
	printUndo(cmd, entry)
	return nil
}
