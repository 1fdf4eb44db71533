package shell

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

func FuzzParse(f *testing.F) {
	for _, flood := range floods {
		f.Add(flood.line(64))
	}
	f.Add(`declare -A x=([a]=$'\x41') y; x[1]+=${y:1:2}${!z}${#z}${z/a/b}; for i; do coproc sudo -u a bash -c "$i" <<<@(a|b); done`)
	f.Fuzz(func(t *testing.T, line string) {
		commands, err := Parse(line)
		if err != nil && !errors.Is(err, ErrSyntax) && !errors.Is(err, ErrTooDeep) {
			t.Errorf("the error may repeat the line: %v", err)
		}
		for _, c := range slices.Concat(commands, Guess(line)) {
			if strings.ContainsAny(c.Name, `/\`) {
				t.Errorf("the name %q keeps its folder", c.Name)
			}
		}
		if got, err := Parse("a " + Quote(line)); err != nil || len(got) != 1 || !slices.Equal(got[0].Args, []string{line}) {
			t.Errorf("quoted, it reads as %q, %v", describe(got), err)
		}
	})
}
