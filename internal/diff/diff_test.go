package diff

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/airlock/airlock/internal/proptest"
)

func TestParseHunks(t *testing.T) {
	tests := []struct {
		name, patch string
		want        []Hunk
	}{
		{"no patch", "", nil},
		{"a new file", "@@ -0,0 +1,2 @@\n+a\n+b", []Hunk{{[]Line{{0, 1, "a", false}, {0, 2, "b", false}}}}},
		{"a deleted file", "@@ -1 +0,0 @@\n-a\n", []Hunk{{[]Line{{1, 0, "a", false}}}}},
		{"two hunks", "@@ -1 +1,2 @@ func f() {\n a\n+b\n@@ -9,2 +10 @@\n-c\n d\n", []Hunk{{[]Line{{1, 1, "a", false}, {0, 2, "b", false}}}, {[]Line{{9, 0, "c", false}, {10, 10, "d", false}}}}},
		{"no final newline", "@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+b\n\\ No newline at end of file", []Hunk{{[]Line{{1, 0, "a", true}, {0, 1, "b", true}}}}},
		{"carriage returns stay", "@@ -1 +1 @@\n-a\n+a\r\n", []Hunk{{[]Line{{1, 0, "a", false}, {0, 1, "a\r", false}}}}},
		{"lines that look like headers", "@@ -1 +1 @@\n--- a/x\n+++ b/x\n", []Hunk{{[]Line{{1, 0, "-- a/x", false}, {0, 1, "++ b/x", false}}}}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if got, err := ParseHunks(tt.patch); err != nil || !reflect.DeepEqual(got, tt.want) {
				t.Errorf("got %v, %v; want %v", got, err, tt.want)
			}
		})
	}
}

func TestMalformedPatchesAreRefused(t *testing.T) {
	for _, patch := range []string{"@@ -1,3 +1,3 @@\n-a\n+b\n", "@@ -x +1 @@\n+a\n", "@@ -1 +1 @@\n?a\n", "@@ -1,99999999999 +1 @@\n-a\n+b\n"} {
		if hunks, err := ParseHunks(patch); err == nil {
			t.Errorf("%q gave %v", patch, hunks)
		}
	}
}

func TestRange(t *testing.T) {
	file := File{Hunks: []Hunk{{[]Line{{1, 1, "a", false}, {2, 0, "b", false}, {0, 2, "c", false}, {3, 3, "d", false}}}, {[]Line{{4, 4, "e", false}, {0, 5, "f", false}}}}}
	for _, tt := range []struct {
		side        Side
		first, last int
		want        string
	}{
		{New, 1, 3, "acd"}, {Old, 1, 3, "abd"}, {New, 5, 5, "f"},
		{New, 3, 4, ""}, {New, 5, 6, ""}, {Old, 5, 5, ""}, {New, 0, 1, ""}, {New, 2, 1, ""},
	} {
		lines, ok := file.Range(tt.side, tt.first, tt.last)
		var got strings.Builder
		for _, line := range lines {
			got.WriteString(line.Text)
		}
		if ok != (tt.want != "") || ok && got.String() != tt.want {
			t.Errorf("Range(%s, %d, %d) = %q, %v; want %q", tt.side, tt.first, tt.last, &got, ok, tt.want)
		}
	}
	if got := file.ChangedLines(); got != 3 {
		t.Errorf("ChangedLines() = %d, want 3", got)
	}
}

// drawPatch makes hunks, and the patch that stands for them.
func drawPatch(t *rapid.T) (hunks []Hunk, patch string) {
	texts := proptest.Joined([]string{"a", " ", "+", "-", "@@ -1 +1 @@", "diff --git a/f b/f", "\\ ", "\r", "\x00", "\xff"}, 3)
	var whole strings.Builder
	oldLine, newLine := 0, 0
	for range rapid.IntRange(1, 3).Draw(t, "hunks") {
		gap := rapid.IntRange(1, 5).Draw(t, "gap")
		oldLine, newLine = oldLine+gap, newLine+gap
		oldStart, newStart := oldLine, newLine
		var hunk Hunk
		var body strings.Builder
		signs := proptest.Joined([]string{" ", "+", "-"}, 5)
		for _, sign := range signs.Draw(t, "before") + rapid.SampledFrom([]string{"+", "-"}).Draw(t, "change") + signs.Draw(t, "after") {
			line := Line{Text: texts.Draw(t, "text")}
			if sign != '+' {
				line.Old, oldLine = oldLine, oldLine+1
			}
			if sign != '-' {
				line.New, newLine = newLine, newLine+1
			}
			hunk.Lines = append(hunk.Lines, line)
			fmt.Fprintf(&body, "%c%s\n", sign, line.Text)
		}
		hunks = append(hunks, hunk)
		fmt.Fprintf(&whole, "@@ -%d,%d +%d,%d @@\n%s", oldStart, oldLine-oldStart, newStart, newLine-newStart, &body)
	}
	return hunks, whole.String()
}

func TestPatchesRoundTrip(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		want, patch := drawPatch(t)
		if got, err := ParseHunks(patch); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%q gave %v, %v; want %v", patch, got, err, want)
		}
	})
}

func TestRangeHoldsExactlyWhenOneHunkHasBothEnds(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		hunks, _ := drawPatch(t)
		file, side := File{Hunks: hunks}, rapid.SampledFrom([]Side{Old, New}).Draw(t, "side")
		for first := 1; first < 40; first++ {
			for last := first; last < 40; last++ {
				want := slices.ContainsFunc(hunks, func(h Hunk) bool {
					has := func(n int) bool { return slices.ContainsFunc(h.Lines, func(l Line) bool { return l.On(side) == n }) }
					return has(first) && has(last)
				})
				if _, ok := file.Range(side, first, last); ok != want {
					t.Fatalf("Range(%s, %d, %d) of %v holds: %v", side, first, last, hunks, ok)
				}
			}
		}
	})
}

func FuzzParseHunks(f *testing.F) {
	f.Add("@@ -1,2 +1,2 @@\n a\n-b\n+c\n\\ No newline at end of file", 1, 2)
	f.Add("@@ -0,0 +1 @@\n+a\n@@ -5 +5,0 @@\n-b\n", 5, 5)
	f.Fuzz(func(t *testing.T, patch string, first, last int) {
		hunks, err := ParseHunks(patch)
		if err != nil {
			return
		}
		file := File{Hunks: hunks}
		for _, side := range []Side{Old, New} {
			lines, ok := file.Range(side, first, last)
			for i, line := range lines {
				if ok && line.On(side) != first+i || strings.Contains(line.Text, "\n") || !strings.Contains(patch, line.Text) {
					t.Fatalf("Range(%s, %d, %d) of %q = %v", side, first, last, patch, lines)
				}
			}
		}
	})
}
