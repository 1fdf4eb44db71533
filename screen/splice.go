package screen

import "strings"

const commentOpener, commentCloser = "<!--", "-->"

// splicedHits adds the phrases that an HTML comment interrupts. They take a
// second sweep, because the first must read what the comments say.
func (l layer) splicedHits(hits []hit) []hit {
	for from := 0; l.depth < maxDepth; {
		start, end := aroundComments(l.text[from:])
		if start == end {
			break
		}
		hits = l.splicedHitsIn(hits, from+start, from+end)
		from += end
	}
	return hits
}

// aroundComments returns the first stretch of text in which a phrase could meet a comment.
func aroundComments(text string) (start, end int) {
	// reach counts the bytes that are not white space. Stretches are far apart, because each has a work allowance of its own.
	const reach, apart = 1 << 10, 32 << 10
	start = strings.Index(text, commentOpener)
	if start < 0 {
		return 0, 0
	}
	end = start
	for left := reach; start > 0 && left > 0; start-- {
		if text[start-1] > ' ' {
			left--
		}
	}
	for {
		end += max(commentLength(text[end:]), 1)
		for left := reach; end < len(text) && left > 0 && !strings.HasPrefix(text[end:], commentOpener); end++ {
			if text[end] > ' ' {
				left--
			}
		}
		next := strings.Index(text[end:min(end+apart, len(text))], commentOpener)
		if next < 0 {
			return start, end
		}
		end += next
	}
}

func (l layer) splicedHitsIn(hits []hit, from, to int) []hit {
	text := l.text[from:to]
	spliced := rewrite(text, dropComment)
	if !spliced.changed() {
		return hits
	}
	found, _ := layer{Screener: l.RulesOnly(), text: spliced.text, depth: maxDepth}.sweep(nil)
	for _, h := range found {
		start, end := spliced.toOriginal(int(h.start)), spliced.toOriginal(int(h.end))
		start += commentLength(text[start:])
		if start < end && l.rule(h.rule).hiddenIn == "" && strings.Contains(text[start:end], commentOpener) {
			hits = append(hits, hit{start: int32(from + start), end: int32(from + end), rule: h.rule})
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
