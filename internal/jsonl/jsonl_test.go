package jsonl

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestLines(t *testing.T) {
	for input, want := range map[string]string{
		"a\r\n\n\ufeffb\n \n":    "1 a more, 3 b, ",
		"a\nb":                   "1 a, 2 b, ",
		"\xff\xfea\x00\n\x00":    "1 a, ",
		"1234567\n12345678\nb\n": "1 1234567 more, 2 12345678 long more, 3 b, ",
	} {
		var got strings.Builder
		for line, err := range Lines(strings.NewReader(input), 8) {
			if err != nil {
				t.Fatal(err)
			}
			fmt.Fprintf(&got, "%d %s%s%s, ", line.Number, line.Data, map[bool]string{true: " long"}[line.TooLong], map[bool]string{true: " more"}[line.More])
		}
		if got.String() != want {
			t.Errorf("%q: got %q, want %q", input, got.String(), want)
		}
	}
}

func TestAReadErrorComesLast(t *testing.T) {
	var got []string
	for line, err := range Lines(io.MultiReader(strings.NewReader("a\n"), iotest.ErrReader(io.ErrUnexpectedEOF)), 8) {
		got = append(got, fmt.Sprintf("%s %v", line.Data, err))
	}
	if want := "a <nil>| unexpected EOF"; strings.Join(got, "|") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
