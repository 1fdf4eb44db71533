package shell

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"github.com/airlock/airlock/internal/proptest"
)

var awkward = []string{"a", "7", " ", "'", `"`, `\`, "$x", "$(echo ran)", "`echo ran`", "*", "~", "!", ";", "#", "{a,b}", "é", "\n", "\x1b", "\u202e", "\xff"}

func TestQuote(t *testing.T) {
	for text, want := range map[string]string{
		"/srv/A-1.txt":   "/srv/A-1.txt",
		"":               "''",
		"*.a.example":    "'*.a.example'",
		"/José's $(x)":   `'/José'"'"'s $(x)'`,
		"it's\n\\\u202e": `$'it\047s\012\134\342\200\256'`,
	} {
		if got := Quote(text); got != want {
			t.Errorf("Quote(%+q) = %s, want %s", text, got, want)
		}
	}
}

func TestQuotedWordsParseBack(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		want := rapid.SliceOfN(proptest.Joined(awkward, 5), 1, 4).Draw(t, "words")
		line := "a"
		for _, word := range want {
			line += " " + Quote(word)
		}
		if strings.ContainsFunc(line, func(r rune) bool { return !unicode.IsPrint(r) }) {
			t.Fatalf("%+q is not printable", line)
		}
		for range rapid.IntRange(0, 2).Draw(t, "nested shells") {
			line = "sh -c " + Quote(line)
		}
		if commands, err := Parse(line); err != nil || !slices.Equal(commands[len(commands)-1].Args, want) {
			t.Fatalf("Parse(%s) = %s, %v", line, describe(commands), err)
		}
	})
}

func TestBashReadsQuotedWords(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Skip(err)
	}
	script, want := `printf '%s\0'`, ""
	for _, first := range awkward {
		for _, second := range awkward {
			script, want = script+" "+Quote(first+second), want+first+second+"\x00"
		}
	}
	cmd := exec.CommandContext(t.Context(), bash)
	cmd.Stdin, cmd.Env, cmd.Dir = strings.NewReader(script), []string{}, t.TempDir()
	if got, err := cmd.Output(); string(got) != want {
		t.Errorf("bash read %+q, %v", got, err)
	}
}
