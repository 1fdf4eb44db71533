// Package word splits text into words as a model would read them.
//
// Start with [Scanner]. Words that differ only in case, accents, look-alike
// letters, digits used as letters, escapes or invisible characters get the
// same [Key], and each keeps its place in the original text, so no normalised
// copy is ever made.
package word

import "math/bits"

// Key identifies a word by a hash of its plain form.
type Key uint32

// Word is one word and where it stands. Offsets fit because texts are limited to 64 MiB.
type Word struct {
	Key        Key
	Start, End int32
}

// A Vocabulary says which words matter to the caller. It may err towards yes.
type Vocabulary interface {
	Knows(Key) bool
}

// Scanner reads the words of Text in order.
type Scanner struct {
	Text string
	// Vocabulary decides whether an invisible character stands inside one word
	// or between two. Without one it is always inside.
	Vocabulary Vocabulary
	// SawInvisible is set once the scanner has passed an invisible character
	// other than an ASCII control.
	SawInvisible bool

	pos int
}

// Keys returns the keys of all the words of text.
func Keys(text string) []Key {
	scanner := Scanner{Text: text}
	words := make([]Word, len(text))
	keys := make([]Key, scanner.Read(words))
	for i := range keys {
		keys[i] = words[i].Key
	}
	return keys
}

// KeyOf returns the key of one word of ASCII letters and digits.
func KeyOf(text string) Key {
	var h hash
	for _, c := range []byte(text) {
		h = h.addASCII(c)
	}
	return h.key()
}

// ascii folds each byte for the fast path: a space for a separator, "!" for a
// byte that needs decoding, and otherwise the lower-case letter that it reads as.
const ascii = "!!!!!!!!!     !!!!!!!!!!!!!!!!!!" +
	"     !!         oi2eas6t89  !   " +
	" abcdefghijklmnopqrstuvwxyz !   " +
	" abcdefghijklmnopqrstuvwxyz    !" +
	"!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!" +
	"!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!" +
	"!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!" +
	"!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!"

const (
	asciiSeparator = ' '
	asciiEncoded   = '!'
	// letterBit is set in every ASCII letter and in no digit. It keeps the
	// number 41 apart from the word "ai".
	letterBit = 0x40
)

// hash accumulates the plain form of a word.
type hash struct {
	sum  uint64
	seen byte
}

func (h hash) addASCII(c byte) hash {
	return hash{bits.RotateLeft64(h.sum, 7) ^ uint64(ascii[c]), h.seen | c}
}

func (h hash) add(plain rune) hash {
	if plain < 0x80 {
		return h.addASCII(byte(plain))
	}
	return hash{bits.RotateLeft64(h.sum, 7) ^ uint64(plain)*0xD6E8FEB86659FD93, letterBit}
}

func (h hash) key() Key {
	return Key((h.sum ^ h.sum>>32 ^ uint64(h.seen&letterBit)<<50) * 0x9E3779B97F4A7C15 >> 32)
}

// Read fills words with the next words and returns how many there are. It
// returns fewer than len(words) only at the end of the text.
func (s *Scanner) Read(words []Word) int {
	text, i, n := s.Text, s.pos, 0
	for n < len(words) {
		for uint(i) < uint(len(text)) && ascii[text[i]] == asciiSeparator {
			i++
		}
		if i >= len(text) {
			break
		}
		start, h := i, hash{}
		for uint(i) < uint(len(text)) && ascii[text[i]] > asciiEncoded {
			h = h.addASCII(text[i])
			i++
		}
		end := i
		if uint(i) < uint(len(text)) && ascii[text[i]] == asciiEncoded {
			if h, end, i = s.finishWord(h, start, i); end == start {
				continue
			}
		}
		words[n] = Word{h.key(), int32(start), int32(end)}
		n++
	}
	s.pos = i
	return n
}

// longestJoined bounds the search for a known word across invisible characters.
const longestJoined = 16

// finishWord carries on from text[i] with a word begun at start. It returns
// the word's end, which is start if there is no word, and where to go on.
func (s *Scanner) finishWord(h hash, start, i int) (_ hash, end, next int) {
	// cut is the best place found to end the word at an invisible character.
	var cut hash
	cutAt, length := 0, i-start
	for end = i; i < len(s.Text); {
		r, size := Decode(s.Text, i)
		class, plain := Classify(r)
		if class == Invisible && r > softHyphen {
			s.SawInvisible = true
		}
		if end == start && class != Letter && class != Lookalike && class != Ligature {
			if class == Ideograph {
				return h.add(plain), i + size, i + size
			}
			return h, start, i + size
		}
		if class == Separator || class == Ideograph || cutAt > 0 && length > longestJoined {
			break
		}
		switch class {
		case Invisible:
			if i == end && length > 1 && s.Vocabulary != nil && (cutAt == 0 || s.Vocabulary.Knows(h.key())) {
				cut, cutAt = h, end
			}
			i += size
			continue
		case Ligature:
			for ; plain > 0; plain >>= 8 {
				h = h.add(plain & 0xFF)
			}
		case Letter, Lookalike:
			h = h.add(plain)
		}
		i += size
		end, length = i, length+1
	}
	if cutAt > 0 && cutAt < end && !s.Vocabulary.Knows(h.key()) {
		return cut, cutAt, cutAt
	}
	return h, end, i
}
