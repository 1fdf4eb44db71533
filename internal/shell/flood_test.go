package shell

import (
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"testing"
)

// A flood is start, then open many times, then middle, then as many of shut, then end.
type flood struct {
	name, start, open, middle, shut, end string
	err                                  error
}

func (f flood) line(size int) string {
	n := (size - len(f.start+f.middle+f.end)) / len(f.open+f.shut)
	return f.start + strings.Repeat(f.open, n) + f.middle + strings.Repeat(f.shut, n) + f.end
}

var floods = []flood{
	{"subshells", "", "( ", "a", " )", "", ErrTooDeep},
	{"groups", "", "{ ", "a", "; }", "", ErrTooDeep},
	{"substitutions", "", "$(", "a", ")", "", ErrTooDeep},
	{"quoted substitutions", "", `"$(`, "a", `)"`, "", ErrTooDeep},
	{"process substitutions", "a ", "<(", "a", ")", "", ErrTooDeep},
	{"defaults", "", "${a:-", "a", "}", "", ErrTooDeep},
	{"indexes", "", "${a[", "1", "]}", "", ErrTooDeep},
	{"arithmetic", "((", "(", "1", ")", "))", ErrTooDeep},
	{"sum", "((", "1+", "1", "", "))", ErrTooDeep},
	{"negations", "[[ ", "! ", "a", "", " ]]", ErrTooDeep},
	{"conditions", "[[ ", "a && ", "a", "", " ]]", ErrTooDeep},
	{"if", "", "if a; then ", "a", "; fi", "", ErrTooDeep},
	{"elif", "if a; then a; ", "elif a; then a; ", "", "", "fi", ErrTooDeep},
	{"while", "", "while a; do ", "a", "; done", "", ErrTooDeep},
	{"case", "", "case a in a) ", "a", ";; esac", "", ErrTooDeep},
	{"functions", "", "f() ", "{ a; }", "", "", ErrTooDeep},
	{"time", "", "time ", "a", "", "", ErrTooDeep},
	{"here-documents", "", "a <<E\n$(", "a", ")\nE\n", "", ErrTooDeep},
	{"eval", "", "eval ", "a", "", "", ErrTooDeep},
	{"endless eval", `x='eval $x'; eval $x #`, " ", "", "", "", ErrTooDeep},
	{"doubling", "a=a;", "a=$a$a;", "", "", "", ErrTooDeep},
	{"appending", "a=a;", "a+=a;", "", "", "", ErrTooDeep},
	{"appending in one command", "", "a+=a ", "", "", "", ErrTooDeep},
	{"folders", "", "cd a;", "", "", "", ErrTooDeep},
	{"folders in a chain", "", "cd a&&", "a", "", "", ErrTooDeep},
	{"and", "", "a&&", "a", "", "", nil},
	{"pipe", "", "a|", "a", "", "", nil},
	{"and with pipes", "", "a|a&&", "a", "", "", nil},
	{"statements", "", "a;", "", "", "", nil},
	{"backquotes", "", "`a`", "", "", "", nil},
	{"wrappers", "", "sudo ", "a", "", "", nil},
	{"redirections", "a", " >a", "", "", "", nil},
	{"long here-document", "a <<E\n", "a line\n", "", "", "E", nil},
}

func TestFloodsNeedLittleStack(t *testing.T) {
	// Passing the limit kills the process, as passing Go's own would kill the hook.
	defer debug.SetMaxStack(debug.SetMaxStack(4 << 20))
	for _, f := range floods {
		t.Run(f.name, func(t *testing.T) {
			line := f.line(MaxSize)
			commands, err := Parse(line)
			if !errors.Is(err, f.err) {
				t.Errorf("got %v, want %v", err, f.err)
			}
			if err != nil {
				commands = Guess(line)
			}
			if len(commands) == 0 {
				t.Error("no command was found")
			}
		})
	}
}

// Time is linear if the two sizes of a flood have about the same MB/s.
func BenchmarkFloods(b *testing.B) {
	for _, f := range floods {
		for _, size := range []int{MaxSize / 8, MaxSize} {
			b.Run(fmt.Sprintf("%s/%dKiB", f.name, size>>10), func(b *testing.B) {
				line := f.line(size)
				b.SetBytes(int64(len(line)))
				for b.Loop() {
					if _, err := Parse(line); err != nil {
						Guess(line)
					}
				}
			})
		}
	}
}
