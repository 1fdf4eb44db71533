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
}

// unwrap drops the wrappers from the front of a command, and adds the values that env assigns to values.
func unwrap(words, values []string) (_, _ []string) {
	for len(words) > 0 {
		name := programName(words[0])
		i := slices.IndexFunc(wrappers[:], func(w wrapper) bool { return w.name == name })
		if i < 0 || name == "command" && len(words) > 1 && strings.EqualFold(words[1], "-v") {
			break
		}
		next := 1
		for ; next < len(words); next++ {
			word := words[next]
			if _, value, assigns := strings.Cut(word, "="); assigns && word[0] != '-' {
				values = append(values, value)
			} else if !strings.HasPrefix(word, "-") {
				break
			} else if len(word) == 2 && strings.Contains(wrappers[i].valued, word[1:]) {
				next++
			}
		}
		if next += wrappers[i].operands; next >= len(words) {
			break // it runs nothing, as env alone does
		}
		words = words[next:]
	}
	return words, values
}

func programName(word string) string {
	return strings.TrimSuffix(strings.ToLower(word[strings.LastIndexAny(word, `/\`)+1:]), ".exe")
}
