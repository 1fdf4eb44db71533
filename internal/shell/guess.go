package shell

import (
	"slices"
	"strings"
)

// Guess is for a line that [Parse] refuses. It cuts the line at every operator
// and drops all quoting, so it errs towards more commands than would run.
func Guess(line string) []Command {
	const mostCommands = 1 << 16
	line = strings.NewReplacer(`"`, "", "'", "", holeMark, "").Replace(line)
	var commands []Command
	for part := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(";&|(){}`\n", r) }) {
		part, redirected, _ := strings.Cut(part, ">")
		c := Command{Feeds: true, Replaces: strings.Fields(strings.ReplaceAll(redirected, ">", " "))}
		// Arguments may follow a redirection.
		words := append(strings.Fields(part), c.Replaces[min(1, len(c.Replaces)):]...)
		if rest := withoutPreamble(words); len(rest) > 0 {
			c.Program, c.Name, c.Args = rest[0], ProgramName(rest[0]), rest[1:]
		}
		c.Values = slices.Clip(words[:len(words)-len(c.Args)])
		if n := len(commands); n == mostCommands {
			commands[n-1].Values = append(append(commands[n-1].Values, words...), c.Replaces...)
		} else if len(words)+len(c.Replaces) > 0 {
			commands = append(commands, c)
		}
	}
	return commands
}

// withoutPreamble drops the keywords, assignments, wrappers and shells before a program's name.
func withoutPreamble(words []string) []string {
	keywords := []string{"if", "then", "elif", "else", "while", "until", "do", "!", "eval"}
	for len(words) > 0 {
		words = unwrap(new(Command), words)
		if word := words[0]; !slices.Contains(keywords, word) && !IsShell(ProgramName(word)) && word[0] != '-' && !strings.Contains(word, "=") {
			break
		}
		words = words[1:]
	}
	return words
}
