package learned

import (
	"unicode"
	"unicode/utf8"
)

// A Token is a word as the filters see it.
type Token struct {
	Row Row
	// Lead stands for the word's capitals and the gap before it, and Tail for
	// the gap after it. Both are below [Marks].
	Lead, Tail uint16
}

const (
	gapKinds = len(markNames) * int(spacings)
	shapes   = 3
	// Marks is the number of different leads and tails.
	Marks = gapKinds * (shapes + 1)
)

// Around returns a passage with its context.
func (r *Reader) Around(p Passage) Passage {
	return Passage{max(p.From-Context, 0), min(p.To+Context, len(r.words))}
}

// Tokens returns the tokens of a passage. They last until the next batch.
func (r *Reader) Tokens(p Passage) []Token {
	if p.From > r.tokensTo || p.To < r.tokensFrom {
		r.tokensFrom, r.tokensTo = p.From, p.From
	}
	if len(r.tokens) < len(r.words) {
		r.tokens = make([]Token, len(r.words))
	}
	r.fillTokens(p.From, r.tokensFrom)
	r.fillTokens(r.tokensTo, p.To)
	r.tokensFrom, r.tokensTo = min(r.tokensFrom, p.From), max(r.tokensTo, p.To)
	return r.tokens[p.From:p.To]
}

func (r *Reader) fillTokens(from, to int) {
	if from >= to {
		return
	}
	// In a loop of their own, the searches wait for memory side by side.
	for i, w := range r.words[from:to] {
		r.tokens[from+i].Row = r.model.Vocabulary.Find(w.Key)
	}
	kind := func(mark uint8, s spacing) int { return int(mark)*int(spacings) + int(s) }
	before := r.gapBefore(from)
	for i := from; i < to; i++ {
		token, spelling, after := &r.tokens[i], r.text[r.words[i].Start:r.words[i].End], r.gapBefore(i+1)
		if token.Row == Unknown {
			token.Row = r.model.Vocabulary.guess(spelling)
		}
		token.Lead = uint16(shapeOf(spelling)*gapKinds + kind(before.last, before.spacing))
		token.Tail = uint16(shapes*gapKinds + kind(after.first, after.spacing))
		before = after
	}
}

// shapeOf counts the capitals that a word starts with, up to two.
func shapeOf(spelling string) (capitals int) {
	// No letter that starts with this byte or a later one has a case that matters here.
	const firstUncased = 0xE2
	if c := spelling[0]; c >= 'a' && c < utf8.RuneSelf || c >= firstUncased {
		return 0
	}
	for _, r := range spelling {
		if capitals == shapes-1 || !unicode.IsUpper(r) {
			break
		}
		capitals++
	}
	return capitals
}
