// Package word splits text into words as a model would read them.
//
// Start with [Scanner]. Words that differ only in case, accents, look-alike
// letters, digits used as letters, escapes or invisible characters get the
// same [Key], and each keeps its place in the original text, so no normalised
// copy is ever made.
package word

import (
	"math/bits"
	"strings"
	"sync"
	"unicode/utf8"
)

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
	// SawAside is set once the scanner has passed an HTML comment that opens right after a word.
	SawAside bool

	pos int
}

// All returns the words of text. It is for tools and tests: it takes memory for a word in every byte.
func All(text string) []Word {
	scanner := Scanner{Text: text}
	words := make([]Word, len(text))
	return words[:scanner.Read(words)]
}

// Keys returns the keys of all the words of text.
func Keys(text string) []Key {
	words := All(text)
	keys := make([]Key, len(words))
	for i := range keys {
		keys[i] = words[i].Key
	}
	return keys
}

// Read fills words with the next words and returns how many there are. It
// returns fewer than len(words) only at the end of the text.
//
// A loop over bytes mispredicts a branch at each end of each word. So the ends
// are found a block at a time, as bits, and a plain word is hashed whole.
func (s *Scanner) Read(words []Word) int {
	t, n := tables(), 0
	for s.pos < len(s.Text) && n < len(words) {
		if len(s.Text)-s.pos < blockSize+plainLength || len(words)-n < blockSize {
			n += s.readOne(&words[n])
		} else {
			n += s.readBlock(t, (*[blockSize]Word)(words[n:]))
		}
	}
	return n
}

const blockSize = 64

// readBlock reads the words that start in the next block, or most of them.
func (s *Scanner) readBlock(t *blockTables, words *[blockSize]Word) (n int) {
	const lowerCase = 0x2020202020202020
	base := s.pos
	block := s.Text[base:][:blockSize+plainLength]
	inWord, odd := t.classify(block)
	for inWord != 0 {
		start := bits.TrailingZeros64(inWord) & (blockSize - 1)
		// Adding the lowest bit carries through the word and stops just after it.
		carried := inWord + inWord&-inWord
		end := bits.TrailingZeros64(carried)
		if length := uint(end - start); inWord&^carried&odd == 0 && length < plainLength {
			if carried == 0 {
				s.pos = base + start // it may go on in the next block
				return n
			}
			text, masks := block[start:start+plainLength], &t.masks[length]
			key := mix((Load(text)|lowerCase)&masks[0], (Load(text[8:])|lowerCase)&masks[1])
			words[n&(blockSize-1)] = Word{key, int32(base + start), int32(base + end)}
			n, inWord = n+1, inWord&carried
			continue
		}
		s.pos = base + start
		for more := true; more; more = n < blockSize && s.pos < len(s.Text) && s.Text[s.pos] >= utf8.RuneSelf {
			n += s.readOne(&words[n])
		}
		if s.pos >= base+blockSize {
			return n
		}
		inWord &= ^uint64(0) << (s.pos - base)
	}
	s.pos = base + blockSize
	return n
}

type blockTables struct {
	// kinds has bit 0 set for a byte that may be part of a word, and bit 8 too unless it is a letter.
	kinds [256]uint16
	// masks keep the first bytes of two machine words.
	masks [plainLength][2]uint64
}

var tables = sync.OnceValue(func() *blockTables {
	t := new(blockTables)
	for c := range t.kinds {
		if IsASCIILetter(byte(c)) {
			t.kinds[c] = 0x001
		} else if ascii[c] != asciiSeparator {
			t.kinds[c] = 0x101
		}
	}
	for length := range t.masks {
		t.masks[length] = [2]uint64{1<<(8*length) - 1, 1<<(8*max(length-8, 0)) - 1}
	}
	return t
})

// classify returns the two bits of kinds for each byte of a block.
func (t *blockTables) classify(block string) (inWord, odd uint64) {
	k := &t.kinds
	for i := 0; i < blockSize; i += 8 {
		b := block[i : i+8]
		both := uint64(k[b[0]]) + 2*(uint64(k[b[1]])+2*(uint64(k[b[2]])+2*(uint64(k[b[3]])+
			2*(uint64(k[b[4]])+2*(uint64(k[b[5]])+2*(uint64(k[b[6]])+2*uint64(k[b[7]])))))))
		inWord, odd = inWord>>8|both<<56, odd>>8|both>>8<<56
	}
	return inWord, odd
}

// readOne reads a word of any spelling, and returns 1, or 0 if it only moved on.
func (s *Scanner) readOne(w *Word) int {
	text, i := s.Text, s.pos
	for i < len(text) && ascii[text[i]] == asciiSeparator {
		i++
	}
	start, h := i, hash{}
	for ; i < len(text) && ascii[text[i]] > asciiEncoded; i++ {
		h = h.addASCII(text[i])
	}
	end := i
	if i < len(text) && ascii[text[i]] == asciiEncoded {
		h, end, i = s.finishWord(h, start, i)
	}
	if s.pos = i; end == start {
		return 0
	}
	*w = Word{h.key(), int32(start), int32(end)}
	return 1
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
		if c := s.Text[i]; ascii[c] > asciiEncoded && length <= longestJoined {
			h, i = h.addASCII(c), i+1
			end, length = i, length+1
			continue
		}
		r, size := Decode(s.Text, i)
		class, plain := Classify(r)
		if class == Invisible && r > softHyphen {
			s.SawInvisible = true
		}
		if r == '<' && opensAside(s.Text, i) {
			s.SawAside = true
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
			if i == end && length > 1 && s.Vocabulary != nil && (cutAt == 0 && length > 3 || s.Vocabulary.Knows(h.key())) {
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

func opensAside(text string, i int) bool {
	if !strings.HasPrefix(text[i:], "<!--") {
		return false
	}
	before := strings.TrimSuffix(text[:i], " ")
	return before != "" && IsASCIILetter(before[len(before)-1])
}
