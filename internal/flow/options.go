package flow

import (
	"slices"
	"strings"
)

// options is a command's arguments, read as getopt would.
type options struct {
	flags    []flag
	operands []string
	// rest is everything from the first operand on.
	rest []string
}

type flag struct{ name, value string }

// options reads the arguments, given the flags that take a value.
func (in invocation) options(valued list) options { return parseOptions(in.Args, valued) }

// before returns the arguments that precede the rest: the program's own, and not those of what it runs.
func (in invocation) before(rest []string) []string { return in.Args[:len(in.Args)-len(rest)] }

func parseOptions(args []string, valued list) (o options) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		next := func() string {
			if i++; i < len(args) {
				return args[i]
			}
			return ""
		}
		switch name, value, joined := strings.Cut(arg, "="); {
		case arg == "--":
			if o.operands == nil {
				o.rest = args[i+1:]
			}
			o.operands = append(o.operands, args[i+1:]...)
			return o
		case len(arg) < 2 || arg[0] != '-':
			if o.operands == nil {
				o.rest = args[i:]
			}
			o.operands = append(o.operands, arg)
		case valued.has(arg):
			o.flags = append(o.flags, flag{arg, next()})
		case arg[1] == '-' || joined && valued.has(name) && len(name) > 2:
			o.flags = append(o.flags, flag{name, value})
		default:
			const longestCluster = 12
			for n := 1; n < min(len(arg), longestCluster); n++ {
				f := flag{name: "-" + arg[n:n+1]}
				if valued.has(f.name) {
					if f.value, n = arg[n+1:], len(arg); f.value == "" {
						f.value = next()
					}
				}
				o.flags = append(o.flags, f)
			}
		}
	}
	return o
}

func (o options) has(names list) bool {
	return slices.ContainsFunc(o.flags, func(f flag) bool { return names.has(f.name) })
}

func (o options) values(names list) (values []string) {
	for _, f := range o.flags {
		if names.has(f.name) {
			values = append(values, f.value)
		}
	}
	return values
}

func (o options) value(names list) string { return last(o.values(names)) }

// operand returns the operand at an index, or "".
func (o options) operand(i int) string {
	if i < len(o.operands) {
		return o.operands[i]
	}
	return ""
}

// after returns the operands that follow the first n.
func (o options) after(n int) []string { return o.operands[min(n, len(o.operands)):] }

func last(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return words[len(words)-1]
}

// wordsAfter returns the words that follow the first separator.
func wordsAfter(words []string, separator string) (after []string, found bool) {
	if i := slices.Index(words, separator); i >= 0 {
		return words[i+1:], true
	}
	return nil, false
}
