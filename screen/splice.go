package screen

import "strings"

const commentOpener, commentCloser = "<!--", "-->"

// splicedHits adds the phrases that an HTML comment interrupts. They take a
// second sweep, because the first must read what the comments say.
func (l layer) splicedHits(hits []hit) []hit {
	text := l.text
	if l.depth >= maxDepth {
		return hits
	}
	spliced := rewrite(text, dropComment)
	if !spliced.changed() {
		return hits
	}
	found, _ := layer{Screener: l.Screener, text: spliced.text, depth: maxDepth}.sweep(nil)
	for _, h := range found {
		start, end := spliced.toOriginal(int(h.start)), spliced.toOriginal(int(h.end))
		start += commentLength(text[start:])
		if start < end && l.rule(h.rule).hiddenIn == "" && strings.Contains(text[start:end], commentOpener) {
			hits = append(hits, hit{start: int32(start), end: int32(end), rule: h.rule})
		}
	}
	return hits
}

// dropComment is the [replacer] that removes short comments.
func dropComment(rest string) (rune, int) { return -1, commentLength(rest) }

func commentLength(rest string) int {
	if !strings.HasPrefix(rest, commentOpener) {
		return 0
	}
	n := strings.Index(rest[:min(len(rest), nearby)], commentCloser)
	if n < 0 {
		return 0
	}
	return n + len(commentCloser)
}
