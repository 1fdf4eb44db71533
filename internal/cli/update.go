package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/update"
)

func newUpdate() *cobra.Command {
	var checkOnly, force bool
	cmd := &cobra.Command{
		Use:   "update",
		Short: "Replace airlock with the latest release",
		Long: `Replace airlock and airlock-hook with the latest release at update.url. Settings,
rules and records stay as they are. The checksum comes from that same address: it
shows that the download is whole, not who made it.`,
		Example: "  airlock update --check\n  airlock update",
		Args:    noArguments(),
	}
	cmd.Flags().BoolVar(&checkOnly, "check", false, "change nothing, and exit 1 if there is a newer release")
	cmd.Flags().BoolVar(&force, "force", false, "replace a development build too")
	cmd.RunE = inPlace(func(cmd *cobra.Command, p place, _ []string) error {
		settings, err := config.Load(p.paths)
		if err != nil {
			return err
		}
		source, err := update.NewSource(settings.Update)
		if err != nil {
			return err
		}
		release, err := source.Latest(cmd.Context())
		if err != nil {
			return err
		}
		switch out, order := cmd.OutOrStdout(), release.Compare(version()); {
		case order < 0:
			fmt.Fprintf(out, "airlock %s is newer than the latest release, %s, so it stays.\n", version(), release.Version)
		case order == 0:
			fmt.Fprintf(out, "airlock %s is up to date.\n", version())
		case checkOnly:
			fmt.Fprintf(out, "The latest release is %s, and this is %s. To install it: airlock update\n", release.Version, version())
			return hasFindings
		case update.IsDevelopment(version()) && !force:
			return fmt.Errorf("this is a development build (%s), which may have what %s lacks\nhint: build it again from your checkout, or add --force to replace it", version(), release.Version)
		default:
			return installRelease(cmd, p, source, release)
		}
		return nil
	})
	return cmd
}

func installRelease(cmd *cobra.Command, p place, source *update.Source, release update.Release) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	program = config.Resolve(program)
	if manager := update.Manager(program); manager != "" {
		return fmt.Errorf("%s belongs to %s, which would not know of the change\nhint: update it there", p.short(program), manager)
	}
	if !strings.EqualFold(strings.TrimSuffix(filepath.Base(program), ".exe"), "airlock") {
		return errors.New("this program has been renamed, so an update would not replace it\nhint: call the file airlock")
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "Fetching %s…\n", release.Version)
	if err := source.Install(cmd.Context(), release, filepath.Dir(program)); err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Updated airlock and airlock-hook in %s from %s to %s. Your settings and records are as they were.\n",
		p.short(filepath.Dir(program)), version(), release.Version)
	fmt.Fprintln(cmd.OutOrStdout(), "Next: `airlock doctor` says whether your agents' hooks need `airlock install` again.")
	return nil
}
