package diffview

import (
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/airlock/airlock/internal/text/word"
)

// mostWords are compared one by one. If more lie between the first and last difference, all of them count as changed.
const mostWords = 48

// A stretch is a range of a line's bytes.
type stretch struct{ start, end int }

// stretches are in order and do not touch.
type stretches []stretch

// at reports whether offset lies in a stretch, and up to where that stays so.
func (s stretches) at(offset int) (inside bool, until int) {
	for _, next := range s {
		if offset < next.start {
			return false, next.start
		}
		if offset < next.end {
			return true, next.end
		}
	}
	return false, math.MaxInt
}

// changes returns the words of a row that its partner lacks, or nothing if the two are too unlike for that to help.
func (r *Row) changes() stretches {
	if r.partner == nil {
		return nil
	}
	own, other := word.Clip(r.Text, longestLine), word.Clip(r.partner.Text, longestLine)
	// Both rows must compare in the same direction, or they could settle on different common words.
	if r.Kind == Removed {
		removed, _ := compare(own, other)
		return removed
	}
	_, added := compare(other, own)
	return added
}

func compare(before, after string) (removed, added stretches) {
	var roomA, roomB [mostWords]string
	a, b := appendWords(roomA[:0], before), appendWords(roomB[:0], after)
	start := 0
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		start += len(a[0])
		a, b = a[1:], b[1:]
	}
	endA, endB := len(before), len(after)
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		endA, endB = endA-len(a[len(a)-1]), endB-len(b[len(b)-1])
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	if len(a) > mostWords || len(b) > mostWords {
		removed, added = removed.with(before, start, endA), added.with(after, start, endB)
	} else {
		removed, added = align(a, b, before, after, start)
	}
	// Lines that share under a third of the shorter one are different lines.
	lengthA, lengthB := len(strings.TrimSpace(before)), len(strings.TrimSpace(after))
	if kept := lengthA - removed.length(before); 3*kept < min(lengthA, lengthB) {
		return nil, nil
	}
	return removed, added
}

// align finds the longest common subsequence of the words a and b, which begin at start in before and after.
func align(a, b []string, before, after string, start int) (removed, added stretches) {
	var common [mostWords + 1][mostWords + 1]uint8
	for i := len(a) - 1; i >= 0; i-- {
		for j := len(b) - 1; j >= 0; j-- {
			if a[i][0] == b[j][0] && a[i] == b[j] {
				common[i][j] = common[i+1][j+1] + 1
			} else {
				common[i][j] = max(common[i+1][j], common[i][j+1])
			}
		}
	}
	atA, atB := start, start
	for i, j := 0, 0; i < len(a) || j < len(b); {
		switch {
		case i < len(a) && j < len(b) && a[i] == b[j]:
			atA, atB = atA+len(a[i]), atB+len(b[j])
			i, j = i+1, j+1
		case j == len(b) || i < len(a) && common[i+1][j] >= common[i][j+1]:
			removed = removed.with(before, atA, atA+len(a[i]))
			atA, i = atA+len(a[i]), i+1
		default:
			added = added.with(after, atB, atB+len(b[j]))
			atB, j = atB+len(b[j]), j+1
		}
	}
	return removed, added
}

// with adds a stretch of line, joined to the last if no more than a space parts them.
func (s stretches) with(line string, start, end int) stretches {
	if start == end {
		return s
	}
	if len(s) > 0 {
		if last := &s[len(s)-1]; last.end == start || line[last.end:start] == " " {
			last.end = end
			return s
		}
	}
	return append(s, stretch{start, end})
}

// length leaves out the space around each stretch.
func (s stretches) length(line string) (bytes int) {
	for _, next := range s {
		bytes += len(strings.TrimSpace(line[next.start:next.end]))
	}
	return bytes
}

// appendWords splits line into runs of letters and digits, runs of blanks, and single other characters.
// A letter of a script written without spaces stands alone.
func appendWords(words []string, line string) []string {
	const other, letter, blank = 0, 1, 2
	start, last := 0, other
	for i, r := range line {
		class := other
		switch {
		case 'a' <= r|0x20 && r|0x20 <= 'z', '0' <= r && r <= '9', r == '_':
			class = letter
		case r == ' ', r == '\t':
			class = blank
		case r < utf8.RuneSelf:
		case unicode.IsMark(r):
			continue
		case unicode.IsLetter(r) && !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
			class = letter
		}
		if i > 0 && (class == other || class != last) {
			words, start = append(words, line[start:i]), i
		}
		last = class
	}
	if line != "" {
		words = append(words, line[start:])
	}
	return words
}
