package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

func usageError(cmd *cobra.Command, problem string) error {
	return fmt.Errorf("%s\nhint: see `%s --help`", problem, cmd.CommandPath())
}

// needs checks the number of arguments, and names the missing one.
func needs(what string, fewest, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < fewest || len(args) > most {
			return usageError(cmd, fmt.Sprintf("`%s` takes %s", cmd.CommandPath(), what))
		}
		return nil
	}
}

func noArguments() cobra.PositionalArgs { return needs("no arguments", 0, 0) }

// asGroup makes a mistyped subcommand an error. Cobra would print the help and succeed.
func asGroup(cmd *cobra.Command) {
	cmd.Args = takesSubcommand
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
}

func takesSubcommand(cmd *cobra.Command, args []string) error {
	var names []string
	for _, each := range cmd.Commands() {
		names = append(names, each.Name())
	}
	last := len(names) - 1
	return needs(strings.TrimPrefix(strings.Join(names[:last], ", ")+" or "+names[last], " or "), 0, 0)(cmd, args)
}

// listsByItself is for a group that lists without a subcommand. It takes the word that the other groups need, too.
func listsByItself(cmd *cobra.Command, args []string) error {
	if len(args) == 1 && (args[0] == "list" || args[0] == "ls") {
		return nil
	}
	return takesSubcommand(cmd, args)
}

// agree gives every command below cmd the same short forms, and its group's examples of it if it has none of its own.
func agree(cmd *cobra.Command) {
	for _, each := range cmd.Commands() {
		// The arguments of allow may be files of these names.
		if short := map[string]string{"list": "ls", "remove": "rm"}[each.Name()]; short != "" && cmd.Name() != "allow" {
			each.Aliases = append(each.Aliases, short)
		}
		if each.Example == "" {
			examples := slices.DeleteFunc(strings.Split(cmd.Example, "\n"), func(line string) bool { return !strings.Contains(line, each.CommandPath()) })
			each.Example = strings.Join(examples, "\n")
		}
		agree(each)
	}
}
