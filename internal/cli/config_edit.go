package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/internal/config/edit"
	"github.com/airlock/airlock/screen"
)

func newConfigEdit() *cobra.Command {
	return &cobra.Command{
		Use:   "edit",
		Short: "Go through your settings and change them",
		Args:  noArguments(),
		RunE: anywhere(func(cmd *cobra.Command, p place, _ []string) error {
			if !isTerminal(cmd.InOrStdin()) {
				return errors.New("`airlock config edit` asks questions, and standard input is not a terminal\nhint: in a script, use `airlock config set KEY VALUE` and `airlock config unset KEY`")
			}
			settings, err := edit.OpenSettings(p.paths)
			if err != nil {
				return err
			}
			e := settingsEditor{settings: settings, out: cmd.OutOrStdout(), in: bufio.NewScanner(cmd.InOrStdin()), ctx: cmd.Context()}
			return e.run(p.short(settings.Path))
		}),
	}
}

// A settingsEditor is one conversation. Once the input has ended every answer is empty, which means "back".
type settingsEditor struct {
	settings *edit.Settings
	out      io.Writer
	in       *bufio.Scanner
	ctx      context.Context
	ended    error
}

// ask gives up when the command is interrupted, which a read by itself would not.
func (e *settingsEditor) ask(question string) string {
	if e.ended != nil {
		return ""
	}
	fmt.Fprintf(e.out, "%s: ", question)
	answered := make(chan bool, 1)
	go func() { answered <- e.in.Scan() }()
	select {
	case <-e.ctx.Done():
		e.ended = e.ctx.Err()
	case ok := <-answered:
		if ok {
			return strings.TrimSpace(e.in.Text())
		}
		e.ended = errors.New("the input ended, so nothing was saved\nhint: to finish, press Enter until you are asked to save")
	}
	fmt.Fprintln(e.out)
	return ""
}

// pick lists the names with their notes, and returns the place of the one chosen, or -1 for none.
func (e *settingsEditor) pick(question string, names, notes []string) int {
	if e.ended != nil {
		return -1
	}
	table := tabwriter.NewWriter(e.out, 0, 0, 2, ' ', 0)
	for i, name := range names {
		fmt.Fprintf(table, "\n%3d  %s\t%s", i+1, name, shortened(screen.Reveal(notes[i]), 48))
	}
	fmt.Fprintln(table)
	e.ended = table.Flush()
	for {
		answer := strings.ToLower(e.ask(question))
		if n, err := strconv.Atoi(answer); err == nil && n >= 1 && n <= len(names) {
			return n - 1
		}
		if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, answer) }); i >= 0 || answer == "" {
			return i
		}
		fmt.Fprintf(e.out, "Type a name from the list, or a number from 1 to %d.\n", len(names))
	}
}

func (e *settingsEditor) run(file string) error {
	fmt.Fprintf(e.out, "Editing %s. Nothing is written until you agree at the end.\n", file)
	before := e.settings.Values()
	for {
		e.editSections()
		changes := before.Changes(e.settings.Values())
		if e.ended != nil {
			return e.ended
		} else if len(changes) == 0 {
			fmt.Fprintln(e.out, "Nothing has changed.")
			return nil
		}
		fmt.Fprintln(e.out, "\nThis will change:")
		printSettingChanges(e.out, "  ", changes)
		switch strings.ToLower(e.ask("Save? (yes, no; Enter to go on editing)")) {
		case "y", "yes":
			err := e.settings.Save()
			if err == nil {
				fmt.Fprintf(e.out, "Saved %s. It applies from the next tool call.\n", file)
			}
			return err
		case "n", "no":
			fmt.Fprintln(e.out, "Nothing was saved.")
			return nil
		}
	}
}

func (e *settingsEditor) editSections() {
	var sections, notes []string
	members := map[string][]edit.Setting{}
	for _, s := range edit.Catalog() {
		section := "general"
		if pattern := s.Pattern(); len(pattern) > 1 {
			section = pattern[0]
		}
		if members[section] == nil {
			sections = append(sections, section)
		}
		members[section] = append(members[section], s)
	}
	for _, section := range sections {
		var names []string
		for _, s := range members[section] {
			names = append(names, labelOf(s))
		}
		notes = append(notes, strings.Join(names, ", "))
	}
	for {
		i := e.pick("Section (Enter to finish)", sections, notes)
		if i < 0 {
			return
		}
		e.editSection(members[sections[i]])
	}
}

// labelOf returns a key without its section, and without the name of its table.
func labelOf(s edit.Setting) string {
	pattern := s.Pattern()
	rest := strings.TrimPrefix(strings.Join(pattern[min(1, len(pattern)-1):], "."), edit.AnyName+".")
	return strings.ReplaceAll(rest, edit.AnyName, "NAME")
}

func (e *settingsEditor) editSection(members []edit.Setting) {
	var table edit.Key
	if pattern := members[0].Pattern(); slices.Contains(pattern, edit.AnyName) {
		if table = e.askName(pattern[:1]); table == nil {
			return
		}
	}
	lastGood := e.settings.Document
	for {
		values, keys := e.settings.Values(), make([]edit.Key, len(members))
		var names, notes []string
		for i, s := range members {
			keys[i] = slices.Concat(table, s.Pattern()[len(table):])
			note := values.Show(s, keys[i])
			if endsInName(s) {
				note = "[" + strings.Join(values.Names(keys[i][:len(keys[i])-1]), ", ") + "]"
			}
			names, notes = append(names, labelOf(s)), append(notes, note)
		}
		i := e.pick("Key (Enter to go back)", names, notes)
		if i >= 0 {
			e.editKey(members[i], keys[i], table != nil)
		}
		if e.settings.Check() == nil {
			lastGood = e.settings.Document
		} else if i < 0 {
			e.settings.Document = lastGood
			fmt.Fprintf(e.out, "%s was not complete, so its last changes are dropped.\n", table)
		}
		if i < 0 {
			return
		}
	}
}

func endsInName(s edit.Setting) bool { return s.Pattern()[len(s.Pattern())-1] == edit.AnyName }

// askName returns the key of a name in a table, or nil.
func (e *settingsEditor) askName(table edit.Key) edit.Key {
	if names := e.settings.Values().Names(table); len(names) > 0 {
		fmt.Fprintln(e.out, screen.Reveal(fmt.Sprintf("%s has: %s", table, strings.Join(names, ", "))))
	}
	if name := e.ask(fmt.Sprintf("Name in %s (Enter to go back)", table)); name != "" {
		return append(slices.Clip(table), name)
	}
	return nil
}
