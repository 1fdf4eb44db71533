package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/internal/config/edit"
	"github.com/airlock/airlock/screen"
)

func newConfigSet() *cobra.Command {
	var add bool
	cmd := &cobra.Command{
		Use:   "set KEY VALUE...",
		Short: "Change one of your settings",
		Long: `Change one setting in your own file, and leave the rest of the file as it is.
A list takes several values. A table that you name takes KEY=VALUE pairs.
Put -- before the values if one starts with a dash.`,
		Example: `  airlock config set screen.on_medium redact
  airlock config set --add blocklist.hosts '*.drop.example'
  airlock config set forge.work kind=gitlab url=https://git.example.com`,
		Args: needs("a key and a value", 2, 1<<10),
	}
	cmd.Flags().BoolVar(&add, "add", false, "add to a list instead of replacing it")
	cmd.RunE = changingSettings(func(settings *edit.Settings, args []string) error {
		_, _, err := edit.Lookup(args[0])
		table := edit.LookupTable(args[0])
		if err == nil || table == nil || !strings.Contains(args[1], "=") {
			return setKey(settings, args[0], args[1:], add)
		}
		var named []string
		for _, pair := range args[1:] {
			name, word, isPair := strings.Cut(pair, "=")
			if !isPair {
				return usageError(cmd, "a table takes only KEY=VALUE pairs")
			}
			if err := setKey(settings, table.String()+"."+name, []string{word}, add || slices.Contains(named, name)); err != nil {
				return err
			}
			named = append(named, name)
		}
		return nil
	})
	return cmd
}

func setKey(settings *edit.Settings, typed string, words []string, add bool) error {
	setting, key, err := edit.Lookup(typed)
	if err != nil {
		return err
	}
	value, err := setting.Value(words...)
	switch {
	case err != nil:
		return err
	case !add:
		return settings.Set(key, value)
	case !setting.IsList():
		return fmt.Errorf("%s is no list\nhint: give it one value, without --add", key)
	}
	present := settings.Strings(key)
	return settings.Append(key, slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(present, word) })...)
}

func newConfigUnset() *cobra.Command {
	return &cobra.Command{
		Use:     "unset KEY [ITEM...]",
		Short:   "Put a setting back to its default, or take items out of a list",
		Example: "  airlock config unset mode\n  airlock config unset blocklist.hosts '*.drop.example'\n  airlock config unset forge.work",
		Args:    needs("a key", 1, 1<<10),
		RunE: changingSettings(func(settings *edit.Settings, args []string) error {
			_, key, err := edit.Lookup(args[0])
			if table := edit.LookupTable(args[0]); err != nil && table != nil && settings.Has(table) {
				key, err = table, nil
			}
			if err != nil {
				return err
			}
			return unsetKey(settings, key, args[1:])
		}),
	}
}

func unsetKey(settings *edit.Settings, key edit.Key, items []string) error {
	if len(items) == 0 {
		return settings.Unset(key)
	}
	for _, item := range items {
		if found, err := settings.Remove(key, item); err != nil {
			return err
		} else if !found {
			return fmt.Errorf("%s does not list %q\nhint: write the item as the file has it", key, item)
		}
	}
	return nil
}

// changingSettings saves what change does to the user's file, and says what that was.
func changingSettings(change func(settings *edit.Settings, args []string) error) func(*cobra.Command, []string) error {
	return anywhere(func(cmd *cobra.Command, p place, args []string) error {
		settings, err := edit.OpenSettings(p.paths)
		if err != nil {
			return err
		}
		before := settings.Values()
		if err := change(settings, args); err != nil {
			return err
		}
		if err := settings.Save(); err != nil {
			return fmt.Errorf("nothing was changed: %w", err)
		}
		changes := before.Changes(settings.Values())
		if printSettingChanges(cmd.OutOrStdout(), "", changes); len(changes) == 0 {
			fmt.Fprintln(cmd.OutOrStdout(), "That is how it was already.")
		}
		return nil
	})
}

func printSettingChanges(w io.Writer, indent string, changes []edit.Change) {
	for _, c := range changes {
		line := screen.Reveal(fmt.Sprintf("%s: %s -> %s", c.Key, c.Old, c.New))
		if c.Loosens {
			line += "  (this loosens the guard)"
		}
		fmt.Fprintln(w, indent+line)
	}
}
