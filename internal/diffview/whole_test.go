package diffview

import (
	"fmt"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/diff"
)

func TestWholeFillsTheGapsWithLinesThatTakeNoComment(t *testing.T) {
	file := &diff.File{Hunks: []diff.Hunk{
		{Lines: []diff.Line{{Old: 2, Text: "gone"}}},
		{Lines: []diff.Line{{Old: 4, New: 3, Text: "c"}, {New: 4, Text: "d"}, {New: 5, Text: "e"}}},
	}}
	var rows []string
	for _, row := range Whole(file, "a\nb\nc\nd\ne\nf").Unified {
		_, line := row.Place()
		rows = append(rows, fmt.Sprint(row.Old, row.New, line, " "+row.Text))
	}
	if got, want := strings.Join(rows, "|"), "1 1 0 a|2 0 2 gone|3 2 0 b|4 3 3 c|0 4 4 d|0 5 5 e|5 6 0 f"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
