package shell

import (
	"slices"
	"strings"
)

// A wrapper is a program that runs the rest of its arguments as a command.
type wrapper struct {
	name string
	// valued lists the short options that take the next word.
	valued string
	// operands is how many words stand between the options and the command.
	operands int
}

var wrappers = [...]wrapper{
	{name: "sudo", valued: "ugCDhpRTU"},
	{name: "doas", valued: "uC"},
	{name: "env", valued: "uC"},
	{name: "command"},
	{name: "builtin"},
	{name: "exec", valued: "a"},
	{name: "nohup"},
	{name: "setsid"},
	{name: "time", valued: "fo"},
	{name: "nice", valued: "n"},
	{name: "stdbuf", valued: "ioe"},
	{name: "timeout", valued: "ks", operands: 1},
	{name: "xargs", valued: "adEILnPs"},
	{name: "watch", valued: "n"},
	{name: "ionice", valued: "cn"},
	{name: "caffeinate"},
	{name: "busybox"},
	{name: "sshpass", valued: "pf"},
	{name: "flock", valued: "wE", operands: 1},
	{name: "chronic"},
	{name: "unbuffer"},
	{name: "strace", valued: "eops"},
	{name: "proxychains"},
	{name: "torsocks"},
	{name: "cross-env"},
}

// unwrap drops the wrappers from the front of a command's words, and notes what env assigns.
func unwrap(c *Command, words []string) []string {
	const mostWrappers = 16
	for wrapped := 0; len(words) > 0 && wrapped < mostWrappers; wrapped++ {
		name := ProgramName(words[0])
		i := slices.IndexFunc(wrappers[:], func(w wrapper) bool { return w.name == name })
		if i < 0 || name == "command" && len(words) > 1 && strings.EqualFold(words[1], "-v") {
			break
		}
		next := 1
		for ; next < len(words); next++ {
			word := words[next]
			if variable, value, assigns := strings.Cut(word, "="); assigns && word[0] != '-' {
				c.assign(variable, value)
			} else if !strings.HasPrefix(word, "-") {
				break
			} else if len(word) == 2 && strings.Contains(wrappers[i].valued, word[1:]) {
				next++
			}
		}
		if next += wrappers[i].operands; next >= len(words) {
			break // it runs nothing, as env alone does
		}
		if name == "xargs" {
			words = withInputAsArguments(words[1:next], words[next:], c.Piped.hole())
		} else {
			words = words[next:]
		}
	}
	return words
}

// withInputAsArguments puts input where xargs would: in place of the -I string, or at the end.
func withInputAsArguments(options, words []string, input string) []string {
	placeholder := ""
	for i, option := range options {
		if option == "-I" && i+1 < len(options) {
			placeholder = options[i+1]
		} else if rest, ok := strings.CutPrefix(option, "-I"); ok {
			placeholder = rest
		}
	}
	if placeholder == "" {
		return append(slices.Clip(words), input)
	}
	return replaceInWords(words, placeholder, input)
}

func replaceInWords(words []string, placeholder, value string) []string {
	const mostEach = 8 // bounds the growth of nested wrappers
	replaced := make([]string, len(words))
	for i, word := range words {
		replaced[i] = strings.Replace(word, placeholder, value, mostEach)
	}
	return replaced
}

// ProgramName returns a program's name in lower case, from any system's spelling of its path.
func ProgramName(word string) string {
	return strings.TrimSuffix(strings.ToLower(word[strings.LastIndexAny(word, `/\`)+1:]), ".exe")
}
