package diff

import (
	"errors"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// ParseHunks reads the patch of one file from its first "@@" on, as GitHub and GitLab give it.
func ParseHunks(patch string) ([]Hunk, error) {
	if patch == "" {
		return nil, nil
	}
	files, _, err := gitdiff.Parse(strings.NewReader("diff --git a/f b/f\n--- a/f\n+++ b/f\n" + strings.TrimSuffix(patch, "\n") + "\n"))
	if err != nil { // it would quote the patch
		return nil, errors.New("the patch is not a unified diff")
	}
	return HunksOf(files[0]), nil
}

// HunksOf numbers the lines of a parsed file.
func HunksOf(file *gitdiff.File) []Hunk {
	hunks := make([]Hunk, len(file.TextFragments))
	for i, fragment := range file.TextFragments {
		oldNumber, newNumber := int(fragment.OldPosition), int(fragment.NewPosition)
		hunks[i].Lines = make([]Line, len(fragment.Lines))
		for j, parsed := range fragment.Lines {
			line := Line{Text: strings.TrimSuffix(parsed.Line, "\n"), Unended: parsed.NoEOL()}
			if parsed.Old() {
				line.Old, oldNumber = oldNumber, oldNumber+1
			}
			if parsed.New() {
				line.New, newNumber = newNumber, newNumber+1
			}
			hunks[i].Lines[j] = line
		}
	}
	return hunks
}
