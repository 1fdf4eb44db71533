package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/airlock/airlock/internal/review/report"
)

// A choice is a flag that takes one of a few words.
type choice struct {
	value   string
	options []string
}

// addChoice defines such a flag, whose default is the first option.
func addChoice(cmd *cobra.Command, name, usage string, options ...string) *choice {
	c := &choice{options[0], options}
	cmd.Flags().Var(c, name, usage)
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(options, cobra.ShellCompDirectiveNoFileComp)) // fails only for an unknown flag
	return c
}

func (c *choice) String() string { return c.value }

func (c *choice) Type() string { return strings.Join(c.options, "|") }

func (c *choice) Set(value string) error {
	if value = strings.ToLower(value); !slices.Contains(c.options, value) {
		return fmt.Errorf("use %s", strings.Join(c.options, ", "))
	}
	c.value = value
	return nil
}

func addFormat(cmd *cobra.Command) *choice {
	return addChoice(cmd, "format", "form of the output", "text", "json")
}

func shortened(text string, longest int) string {
	if letters := []rune(text); len(letters) > longest {
		return string(letters[:longest-1]) + "…"
	}
	return text
}

// oneLine makes outside text fit into a line or a table's cell, where it means nothing to a terminal or a CI runner.
func oneLine(text string, longest int) string {
	return report.Inert(shortened(strings.Join(strings.Fields(text), " "), longest))
}

func isTerminal[Stream any](stream Stream) bool {
	file, ok := any(stream).(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// takesEscapes reports whether w is a terminal that can move its cursor and show colours.
func takesEscapes(w io.Writer) bool { return isTerminal(w) && os.Getenv("TERM") != "dumb" }

func usesColor(w io.Writer) bool { return takesEscapes(w) && os.Getenv("NO_COLOR") == "" }

func canRunTUI(cmd *cobra.Command) bool {
	return isTerminal(cmd.InOrStdin()) && takesEscapes(cmd.OutOrStdout())
}
