package learned

import (
	"unicode"

	"github.com/airlock/airlock/internal/text/word"
)

// isFamiliar reports whether at least half of a passage is in scripts of which
// the model has read much honest prose. In the others it knows little but
// attacks and their twins, so it would suspect the script itself.
func (r *Reader) isFamiliar(p Passage) bool {
	familiar := 0
	for _, w := range r.words[p.From:p.To] {
		letter, _ := word.Decode(r.text, int(w.Start))
		if letter <= unicode.MaxASCII || unicode.In(letter, unicode.Latin, unicode.Greek, unicode.Cyrillic, unicode.Arabic, unicode.Devanagari,
			unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Common) {
			familiar++
		}
	}
	return 2*familiar >= p.To-p.From
}
