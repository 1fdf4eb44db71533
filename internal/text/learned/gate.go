package learned

import "github.com/airlock/airlock/internal/text/word"

const (
	gateBits = 18
	// GateSize is the number of the gate's weights. Words and pairs are hashed to them.
	GateSize = 1 << gateBits
	// GateLevel is the sum of weights at which the gate opens.
	GateLevel = 256
)

// GateSlots returns the places of the two weights that a word adds: its own,
// which depends on whether its first byte is a capital, and that of its pair.
func GateSlots(previous, key word.Key, firstByte byte) (own, pair uint32) {
	const lowerCase = 0x20
	return uint32(key)>>(32-gateBits) ^ uint32(firstByte&lowerCase), uint32(previous*0x9E3779B1+key*0x85EBCA6B) >> (32 - gateBits)
}

// opensAt returns the first of words[from:to] that ends a run of words whose
// weights reach [GateLevel], or to.
func (r *Reader) opensAt(from, to int) int {
	weights, text, sum := r.model.gate[:GateSize], r.text, r.sum
	var previous word.Key
	if from > 0 {
		previous = r.words[from-1].Key
	}
	for i, w := range r.words[from:to] {
		own, pair := GateSlots(previous, w.Key, text[w.Start])
		previous = w.Key
		sum += int32(int8(weights[own%GateSize])) + int32(int8(weights[pair]))
		if sum &^= sum >> 31; sum >= GateLevel {
			r.sum = 0
			return from + i
		}
	}
	r.sum = sum
	return to
}
