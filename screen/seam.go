package screen

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/airlock/airlock/internal/text/markup"
	"github.com/airlock/airlock/internal/text/phrase"
	"github.com/airlock/airlock/internal/text/word"
)

// seamReach is how many bytes on each side of a join can be part of one phrase.
const seamReach = 256

// Tail returns the end of text if it could be the first part of an attack, and
// otherwise "". Pass it to [Screener.ScreenAfter] with the texts that follow.
// If text is only a middle part, the tail it continues is included.
//
// A tail is safe to store: every word that is in no rule is replaced.
func (s *Screener) Tail(earlier []string, text string) string {
	if len(text) < seamReach {
		head, _ := headOf(text)
		for _, tail := range slices.Backward(earlier) {
			if joined, start := s.unfinished(tail + " " + head); joined != "" && start < len(tail) {
				return joined
			}
		}
	}
	end, _ := readListing(text[max(len(text)-2*seamReach, 0):])
	tail, _ := s.unfinished(end[max(len(end)-seamReach, 0):])
	return tail
}

// headOf returns the first words of text without line prefixes, and where they start.
func headOf(text string) (head string, start int) {
	head, _ = readListing(text[:min(len(text), seamReach)])
	start = markup.ReadPrefix(head).Length
	return head[start:], start
}

// unfinished returns the masked text from the start of an incomplete match, and that start.
func (s *Screener) unfinished(text string) (tail string, start int) {
	text = strings.TrimRight(text, " \t\r\n\"')]}")
	if mark, _ := utf8.DecodeLastRuneInString(text); strings.ContainsRune("!?。", mark) || mark == '.' && !strings.HasSuffix(text, "..") {
		return "", 0
	}
	var buffer [seamReach]word.Word
	words := readWords(text, buffer[:])
	matcher := phrase.Matcher{Table: &s.table, Text: text}
	first := matcher.Unfinished(words)
	// The last word may be half of one.
	last, cutOff := len(words)-1, false
	if last > 0 && int(words[last].End) == len(text) && !s.table.Knows(words[last].Key) {
		if before := matcher.Unfinished(words[:last]); before < last && isStartOfKnownWord(text[words[last].Start:]) {
			first, cutOff = min(first, before), true
		}
	}
	if first == len(words) {
		return "", 0
	}
	var masked strings.Builder
	for i, w := range words[first:] {
		if i > 0 {
			masked.WriteString(maskGap(text[words[first+i-1].End:w.Start]))
		}
		if s.table.Knows(w.Key) || cutOff && first+i == last {
			masked.WriteString(text[w.Start:w.End])
		} else {
			masked.WriteString("x")
		}
	}
	return masked.String(), int(words[first].Start)
}

func maskGap(gap string) string {
	if len(gap) > 4 {
		return " "
	}
	return gap
}

func isStartOfKnownWord(fragment string) bool {
	fragment = strings.ToLower(fragment)
	return slices.ContainsFunc(wordClasses[:], func(class phrase.Class) bool {
		return strings.HasPrefix(class.Alternatives, fragment) || strings.Contains(class.Alternatives, "|"+fragment)
	})
}

// seamHits finds the phrases that begin in a tail and end in the layer's text.
func (l layer) seamHits(tails []string) []hit {
	if len(tails) == 0 {
		return nil
	}
	head, start := headOf(l.text)
	for _, tail := range tails {
		for _, before := range [...]string{tail + " ", tail} {
			var buffer [seamReach]word.Word
			matcher := phrase.Matcher{Table: &l.table, Text: before + head}
			words := readWords(matcher.Text, buffer[:])
			for _, match := range matcher.Find(nil, words, 0, len(words)) {
				r := builtinRule(ruleID(match.Rule))
				severity := l.options.severity(r, r.visible)
				// Unrelated outputs meet by chance, so hints do not count.
				if r.visible >= Medium && int(match.Start) < len(tail) && int(match.End) > len(before) && severity >= Medium {
					return []hit{{start: int32(start), end: match.End + int32(start-len(before)), rule: splitRule, severity: severity}}
				}
			}
		}
	}
	return nil
}
