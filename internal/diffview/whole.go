package diffview

import (
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/diff"
)

// CanExpand reports whether a file may have lines that its hunks leave out.
func CanExpand(file *diff.File) bool {
	return file.Kind == diff.Text && file.Status != diff.Added && file.Status != diff.Deleted
}

// Whole is [New] with the unchanged lines filled in from content, which is the file's new version.
func Whole(file *diff.File, content string) *View {
	all := slices.Collect(strings.Lines(content))
	lines := make([]diff.Line, 0, len(all))
	var outside []int
	var lastOld, lastNew int
	fill := func(count int) {
		for range min(count, len(all)-lastNew) {
			text, isEnded := strings.CutSuffix(all[lastNew], "\n")
			lastOld, lastNew = lastOld+1, lastNew+1
			outside = append(outside, len(lines))
			lines = append(lines, diff.Line{Old: lastOld, New: lastNew, Text: text, Unended: !isEnded})
		}
	}
	for _, hunk := range file.Hunks {
		for _, line := range hunk.Lines {
			fill(max(line.Old-lastOld, line.New-lastNew) - 1)
			lines = append(lines, line)
			lastOld, lastNew = max(lastOld, line.Old), max(lastNew, line.New)
		}
	}
	fill(len(all))
	whole := *file
	whole.Hunks = []diff.Hunk{{Lines: lines}}
	v := New(&whole)
	for _, i := range outside {
		v.Unified[i].isOutside = true
	}
	return v
}
