package screen

import (
	"sort"
	"strings"
	"unicode/utf8"
)

// A replacer looks at the start of rest. It returns the character to put in
// place of the first size bytes, or a negative one to drop them. A size of 0
// keeps the first byte.
type replacer func(rest string) (r rune, size int)

// A rewriting is a decoded copy of a text that can translate offsets both ways.
type rewriting struct {
	text     string
	original string
	replace  replacer
	// checkpoints pair offsets now and then. The ones between are found by decoding again.
	checkpoints []offsetPair
}

type offsetPair struct{ original, rewritten int }

func rewrite(original string, replace replacer) *rewriting {
	const checkpointEvery = 64
	w := &rewriting{text: original, original: original, replace: replace}
	var out strings.Builder
	copied, next := 0, 0
	for i := 0; i < len(original); {
		if copied > 0 && i >= next {
			w.checkpoints = append(w.checkpoints, offsetPair{i, out.Len() + i - copied})
			next = i + checkpointEvery
		}
		r, size := replace(original[i:])
		if size == 0 {
			i++
			continue
		}
		if copied == 0 {
			out.Grow(len(original))
			w.checkpoints = append(w.checkpoints, offsetPair{i, i})
		}
		out.WriteString(original[copied:i])
		if r >= 0 {
			out.WriteRune(r)
		}
		i += size
		copied = i
	}
	if copied > 0 {
		out.WriteString(original[copied:])
		w.text = out.String()
	}
	return w
}

func (w *rewriting) changed() bool { return len(w.checkpoints) > 0 }

func (w *rewriting) toOriginal(offset int) int {
	return w.seek(offset, func(p offsetPair) int { return p.rewritten }).original
}

func (w *rewriting) fromOriginal(offset int) int {
	return w.seek(offset, func(p offsetPair) int { return p.original }).rewritten
}

// seek returns the first pair whose side is at least offset.
func (w *rewriting) seek(offset int, side func(offsetPair) int) offsetPair {
	i := sort.Search(len(w.checkpoints), func(i int) bool { return side(w.checkpoints[i]) >= offset })
	if i == 0 {
		return offsetPair{offset, offset}
	}
	p := w.checkpoints[i-1]
	for side(p) < offset && p.original < len(w.original) {
		r, size := w.replace(w.original[p.original:])
		if size == 0 {
			r, size = 0, 1
		}
		p.original += size
		p.rewritten += max(utf8.RuneLen(r), 0)
	}
	return p
}
