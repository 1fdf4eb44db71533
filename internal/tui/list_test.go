package tui

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/airlock/airlock/internal/proptest"
	"github.com/airlock/airlock/internal/tui/ink"
)

func TestGoingDownShowsEveryRowInOrder(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		var items [][]ink.Line
		total := 0
		for _, tall := range rapid.SliceOfN(rapid.IntRange(1, 15), 1, 12).Draw(t, "items") {
			var rows []ink.Line
			for range tall {
				rows, total = append(rows, ink.Plain.Of(strconv.Itoa(total))), total+1
			}
			items = append(items, rows)
		}
		l := list{count: func() int { return len(items) }, draw: func(i, _ int, _ bool) []ink.Line { return items[i] }}
		height := rapid.IntRange(1, 12).Draw(t, "height")
		for _, step := range []int{1, -1} {
			seen := make([]bool, total)
			for range total + 1 {
				rows := l.view(10, height)
				first, _ := strconv.Atoi(rows[0].String())
				for i, row := range rows {
					if len(rows) != min(height, total) || row.String() != strconv.Itoa(first+i) {
						t.Fatalf("the view is %v", rows)
					}
					seen[first+i] = true
				}
				l.move(step)
			}
			if i := slices.Index(seen, false); i >= 0 {
				t.Fatalf("row %d never showed going by %d", i, step)
			}
		}
	})
}

func TestProseHidesNoWords(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		text := proptest.Joined([]string{"Q", " ", "\n", "`", "```", "**", "# ", "- ", "<!--", "-->", "[", "](", ")"}, 30).Draw(t, "text")
		shown := 0
		for _, row := range prose(text, 12) {
			shown += strings.Count(row.String(), "Q")
		}
		if shown != strings.Count(text, "Q") {
			t.Fatalf("%d of the words of %q show", shown, text)
		}
	})
}
