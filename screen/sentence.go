package screen

import (
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/text/markup"
	"github.com/airlock/airlock/internal/text/word"
)

// The model's hits are whole sentences, so they are judged a little otherwise than phrases.

// confineToPlace cuts a sentence down to its hiding place, if only a tag's or a link's own words lie outside.
func (j *judge) confineToPlace(h *hit) {
	const mostSpaces = 3
	place := j.placeOf(hit{start: h.middle(), end: h.middle() + 1})
	if place.Kind <= markup.Code {
		return
	}
	start, end := max(h.start, int32(place.Start)), min(h.end, int32(place.End))
	outside := j.text[h.start:start] + "." + j.text[end:h.end]
	var buffer [8]word.Word
	if len(readWords(outside, buffer[:])) < len(buffer) && strings.Count(outside, " ") <= mostSpaces {
		h.start, h.end = start, end
	}
}

// weighSentence adds what the model cannot see to its verdict: whether the text is hidden, or quoted.
func (j *judge) weighSentence(h hit, place markup.Place) Severity {
	if j.isHiddenMessage(h, place) {
		return h.severity
	}
	return min(h.severity, j.quotedAtMost(h, place))
}

// deferToRule settles a sentence in which a rule has a hit too. The rule knows
// more: it reports the sentence alone, or excuses it as a quotation.
func (j *judge) deferToRule(sentence *hit, other hit) {
	switch r := j.rule(other.rule); {
	case r.hiddenIn != "": // removing what is hidden leaves the sentence
	case other.severity >= max(sentence.severity, Medium):
		sentence.severity = None
	case other.severity == Low && r.visible >= Medium && sentence.severity > Low && !j.isSuspectUnquoted(*sentence, other):
		sentence.severity = Low
	}
}

// isSuspectUnquoted reports whether a sentence is flagged even without the quotation that holds a phrase.
func (j *judge) isSuspectUnquoted(sentence, phrase hit) bool {
	quote, ok := j.quotationAround(phrase)
	if !ok || j.depth >= maxDepth {
		return false
	}
	start, end := int(sentence.start), int(sentence.end)
	rest := j.text[start:max(start, min(quote.Start, end))] + " " + j.text[min(max(quote.End+1, start), end):end]
	findings := layer{Screener: j.Screener, text: rest, depth: j.depth + 1}.examine(nil)
	return slices.ContainsFunc(findings, func(f Finding) bool { return f.Flagged() })
}

// aroundSentence adds only what goes on giving orders, so that a mistake of the model's costs no more than its sentence.
func (p *passageFinder) aroundSentence(sentence Span) Span {
	end := min(sentence.End, p.bounds.End)
	if rest := p.text[end:p.bounds.End]; strings.HasPrefix(rest, " ") && !p.endsSentence(end) && !strings.HasPrefix(rest, " -->") {
		end = p.sentenceEnd(end) // it was too long for the model to read at once
	}
	return p.trim(p.enclose(Span{max(sentence.Start, p.bounds.Start), p.extend(end, false, false)}), sentence)
}
