package search

import "encoding/binary"

// A weight says how much of a document is about a term. One mention at the start of a body is unitWeight.
type weight uint8

const unitWeight = 32

// A component is a term's number and its weight in one document.
type component struct {
	term   uint32
	weight weight
}

// A vector is a document's components in order of term: for each, the step from the last term and a byte of weight.
type vector []byte

func pack(parts []component) vector {
	packed := make([]byte, 0, 1024)
	var last uint32
	for _, part := range parts {
		packed = append(binary.AppendUvarint(packed, uint64(part.term-last)), byte(part.weight))
		last = part.term
	}
	return append(vector(nil), packed...)
}

// unpack overwrites the buffer. It stops where a vector is malformed.
func (v vector) unpack(buffer []component) []component {
	parts := buffer[:0]
	var last uint32
	for {
		step, size := binary.Uvarint(v)
		if size <= 0 || size == len(v) {
			return parts
		}
		last += uint32(step)
		parts = append(parts, component{last, weight(v[size])})
		v = v[size+1:]
	}
}
