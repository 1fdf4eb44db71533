package search

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
)

// A snapshot is the header, the terms' hashes, the entries, and a CRC-32 of all that. Postings are rebuilt.
// The header's version rises with any change to the layout, or to the terms and weights that a text gives.
const header = "airlock search 1\n"

// ErrSnapshot means that a snapshot cannot be used, and that the index has to be built again.
var ErrSnapshot = errors.New("the saved search index is damaged or from another version")

// WriteTo writes a snapshot for [Read]. Nothing of a removed document is in it.
func (x *Index) WriteTo(w io.Writer) (int64, error) {
	x.mu.RLock()
	entries, terms := x.live()
	x.mu.RUnlock()
	size := 8 * len(terms)
	for _, e := range entries {
		size += len(e.vector) + 40
	}
	data := append(make([]byte, 0, size), header...)
	data = binary.AppendUvarint(data, uint64(len(terms)))
	for _, t := range terms {
		data = binary.LittleEndian.AppendUint64(data, uint64(t.hash))
	}
	data = binary.AppendUvarint(data, uint64(len(entries)))
	for _, e := range entries {
		data = binary.LittleEndian.AppendUint64(data, uint64(e.id))
		data = binary.LittleEndian.AppendUint64(data, uint64(e.created))
		data = binary.AppendUvarint(data, uint64(len(e.labels)))
		for _, label := range e.labels {
			data = append(binary.AppendUvarint(data, uint64(len(label))), label...)
		}
		data = append(binary.AppendUvarint(data, uint64(len(e.vector))), e.vector...)
	}
	written, err := w.Write(binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data)))
	return int64(written), err
}

// Read opens the snapshot that is the rest of r. Its error is [ErrSnapshot] or that of r.
func Read(r io.Reader) (*Index, error) {
	var buffer bytes.Buffer
	if _, err := io.Copy(&buffer, r); err != nil {
		return nil, err
	}
	data := buffer.Bytes()
	end := len(data) - crc32.Size
	if end < len(header) || string(data[:len(header)]) != header || binary.LittleEndian.Uint32(data[end:]) != crc32.ChecksumIEEE(data[:end]) {
		return nil, ErrSnapshot
	}
	d := decoder{rest: data[len(header):end]}
	terms := make([]term, d.count(8))
	for i := range terms {
		terms[i].hash = termHash(d.uint64())
	}
	entries := make([]entry, d.count(16))
	for i := range entries {
		entries[i] = d.entry()
	}
	if d.failed || len(d.rest) > 0 || !countTerms(entries, terms) {
		return nil, ErrSnapshot
	}
	x := &Index{contents: invert(entries, terms)}
	if len(x.slots) != len(entries) {
		return nil, ErrSnapshot
	}
	return x, nil
}

// countTerms reports whether the vectors are sound: a checksum does not show who wrote them.
func countTerms(entries []entry, terms []term) bool {
	var parts []component
	for _, e := range entries {
		parts = e.vector.unpack(parts)
		for i, part := range parts {
			if uint64(part.term) >= uint64(len(terms)) || part.weight == 0 || i > 0 && part.term <= parts[i-1].term {
				return false
			}
			terms[part.term].count++
		}
	}
	return true
}

// A decoder returns zeros for what is not there, and remembers that it did.
type decoder struct {
	rest   []byte
	failed bool
}

func (d *decoder) entry() entry {
	e := entry{id: int64(d.uint64()), created: int64(d.uint64())}
	for range d.count(1) {
		e.labels = append(e.labels, string(d.bytes()))
	}
	e.vector = bytes.Clone(d.bytes())
	return e
}

// count reads how many things follow, each of which takes at least size bytes.
func (d *decoder) count(size int) int {
	count, used := binary.Uvarint(d.rest)
	if used <= 0 || count > uint64((len(d.rest)-used)/size) {
		d.rest, d.failed = nil, true
		return 0
	}
	d.rest = d.rest[used:]
	return int(count)
}

func (d *decoder) bytes() []byte {
	size := d.count(1)
	value := d.rest[:size]
	d.rest = d.rest[size:]
	return value
}

func (d *decoder) uint64() uint64 {
	if len(d.rest) < 8 {
		d.rest, d.failed = nil, true
		return 0
	}
	value := binary.LittleEndian.Uint64(d.rest)
	d.rest = d.rest[8:]
	return value
}
