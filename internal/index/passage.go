package index

import (
	"strings"

	"github.com/airlock/airlock/internal/text/word"
)

const (
	mostPassageLines = 60
	longestPassage   = 2400
)

// A Passage is consecutive lines of a file.
type Passage struct {
	Path string
	// Line is the number of the first.
	Line  int
	Text  string
	Score float64
}

// passages cuts a file where a section or a definition seems to start, or else at the limits. A line that is longer than
// a whole passage loses its end.
func passages(content string) (found []Passage) {
	var start, end, first, number int
	finish := func() {
		if text := strings.TrimRight(word.Clip(content[start:end], longestPassage), " \t\n"); text != "" {
			found = append(found, Passage{Line: first, Text: text})
		}
		start = end
	}
	afterGap := false
	for line := range strings.Lines(content) {
		number++
		isBlank, lines := strings.TrimSpace(line) == "", number-first
		startsSomething := afterGap && !isBlank && (lines >= mostPassageLines*2/3 || lines >= mostPassageLines/3 && line[0] != ' ' && line[0] != '\t')
		if startsSomething || lines >= mostPassageLines || end-start+len(line) > longestPassage {
			finish()
		}
		if start == end {
			if first = number; isBlank {
				start += len(line)
			}
		}
		end, afterGap = end+len(line), isBlank
	}
	finish()
	return found
}

// passageAt returns the passage that has a line, or the nearest before it, or else the first.
func passageAt(path, content string, line int) (passage Passage, ok bool) {
	for _, p := range passages(content) {
		if !ok || p.Line <= line {
			passage, ok = p, true
		}
	}
	passage.Path = path
	return passage, ok
}
