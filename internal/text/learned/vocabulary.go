package learned

import (
	"encoding/binary"
	"unicode/utf8"

	"github.com/airlock/airlock/internal/text/word"
)

// A Row is a word's place in the weights. Rare words of like meaning share one.
type Row uint16

// The rows with fixed jobs. The others follow, the commonest words first.
const (
	Unknown Row = iota
	Number
	// Edge stands on either side of a passage.
	Edge
	FirstWord
)

// Vocabulary is an open-addressed table. A slot holds the low half of a word's key, and its row.
type Vocabulary string

const (
	slotBits       = 17
	slotSize       = 4
	vocabularySize = slotSize << slotBits
	// MostWords keeps the table half empty, so that searches are short.
	MostWords = 1<<(slotBits-1) - 1 - int(FirstWord)
)

// NewVocabulary gives keys[i] the row rows[i].
func NewVocabulary(keys []word.Key, rows []Row) Vocabulary {
	table := make([]byte, vocabularySize)
	for i, key := range keys {
		slot := firstSlot(key)
		for binary.LittleEndian.Uint32(table[slot:]) != 0 {
			slot = nextSlot(slot)
		}
		binary.LittleEndian.PutUint32(table[slot:], uint32(rows[i])<<16|uint32(uint16(key)))
	}
	return Vocabulary(table)
}

func firstSlot(key word.Key) int { return int(key>>(32-slotBits)) * slotSize }

func nextSlot(slot int) int { return (slot + slotSize) % vocabularySize }

// Find returns the row of a key.
func (v Vocabulary) Find(key word.Key) Row {
	for slot := firstSlot(key); ; slot = nextSlot(slot) {
		if entry := load32(string(v[slot:])); entry == 0 || uint16(entry) == uint16(key) {
			return Row(entry >> 16)
		}
	}
}

// guess gives an unknown word the row of its stem, which covers inflections and many typos.
func (v Vocabulary) guess(spelling string) Row {
	if word.IsDigit(spelling[0]) {
		return Number
	}
	if stem, ok := Stem(spelling); ok {
		return v.Find(stem)
	}
	return Unknown
}

// Stem returns a key for the first five letters of a longer word.
func Stem(spelling string) (word.Key, bool) {
	const letters, firstHangul, salt = 5, 0xAC00, 0x5BD1E995
	if len(spelling) <= letters {
		return 0, false
	}
	end := 0
	for n := 0; n < letters && end < len(spelling); n++ {
		r, size := utf8.DecodeRuneInString(spelling[end:])
		if end += size; r >= firstHangul {
			n += 2 // a syllable
		}
	}
	var stem [1]word.Word
	scanner := word.Scanner{Text: spelling[:end]}
	if end == len(spelling) || scanner.Read(stem[:]) == 0 {
		return 0, false
	}
	return stem[0].Key ^ salt, true
}
