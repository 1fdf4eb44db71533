package session

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"os"
	"slices"

	"github.com/airlock/airlock/internal/atomicfile"
	"github.com/airlock/airlock/internal/statefile"
)

// A Sample is something to fingerprint: a piece of a value, or a hash of one.
type Sample [aes.BlockSize]byte

// Tagged is a sample and a number that the caller gives it.
type Tagged struct {
	Sample Sample
	Tag    uint16
}

// Prints is a set of samples that can be searched but not read. Its file is a
// random key and then, for each sample, 48 bits of it encrypted under that key, and its tag.
type Prints struct {
	session *Session
	path    string
	read    bool
	key     []byte
	cipher  cipher.Block
	records []byte
}

const (
	keySize    = 16
	recordSize = 8
	tagMask    = 1<<16 - 1
	// maxPrints is when the older half of a set is dropped.
	maxPrints = 1 << 15
)

// Prints returns one of the session's sets, without touching the disk.
func (s *Session) Prints(name string) *Prints {
	if s.prints[name] == nil {
		if s.prints == nil {
			s.prints = map[string]*Prints{}
		}
		s.prints[name] = &Prints{session: s, path: s.path + "." + name}
	}
	return s.prints[name]
}

func (p *Prints) load() {
	if p.read {
		return
	}
	data, err := os.ReadFile(p.path)
	p.session.fail(err)
	p.read, p.key, p.records = true, nil, nil
	if len(data) >= keySize {
		p.useKey(data[:keySize])
		p.records = data[keySize:]
	}
}

func (p *Prints) useKey(key []byte) {
	p.key = key
	p.cipher, _ = aes.NewCipher(key) // its only error is a key of the wrong size
}

// Empty reports whether the set holds nothing, which spares the caller its sampling.
func (p *Prints) Empty() bool {
	p.load()
	return len(p.records) < recordSize
}

// Find calls found for each record of one of the samples, with that sample's index.
func (p *Prints) Find(samples []Sample, found func(index int, tag uint16)) {
	if p.Empty() || len(samples) == 0 {
		return
	}
	// The bitmap spares most records the map.
	var filter [1 << 10]uint64
	var buffer Sample
	wanted := make(map[uint64]int, len(samples))
	for i := range samples {
		fingerprint := p.fingerprint(&samples[i], &buffer)
		wanted[fingerprint] = i
		filter[fingerprint>>54] |= 1 << (fingerprint >> 48 % 64)
	}
	for rest := p.records; len(rest) >= recordSize; rest = rest[recordSize:] {
		record := binary.LittleEndian.Uint64(rest)
		if filter[record>>54]&(1<<(record>>48%64)) == 0 {
			continue
		}
		if i, ok := wanted[record&^tagMask]; ok {
			found(i, uint16(record))
		}
	}
}

func (p *Prints) fingerprint(sample, buffer *Sample) uint64 {
	p.cipher.Encrypt(buffer[:], sample[:])
	return binary.LittleEndian.Uint64(buffer[:]) &^ tagMask
}

// Add records samples. It reports false if the set was full, and has forgotten some.
func (p *Prints) Add(tagged []Tagged) (kept bool) {
	if kept = true; len(tagged) == 0 {
		return kept
	}
	p.session.fail(statefile.Locked(p.session.path, func() error {
		p.read = false
		p.load()
		defer func() { p.read = false }()
		isNew := p.key == nil
		if isNew {
			key := make([]byte, keySize)
			_, _ = rand.Read(key) // it never fails
			p.useKey(key)
		}
		added := p.newRecords(tagged)
		whole := p.records[:len(p.records)/recordSize*recordSize] // a killed process may have left part of one
		if kept = len(whole)+len(added) <= maxPrints*recordSize; kept && !isNew && len(whole) == len(p.records) {
			return appendBytes(p.path, added)
		}
		records := slices.Concat(whole, added)
		if !kept {
			records = records[len(records)-maxPrints/2*recordSize:]
		}
		if isNew {
			return os.WriteFile(p.path, append(p.key, records...), statefile.FileMode)
		}
		return atomicfile.Write(p.path, append(p.key[:keySize:keySize], records...), statefile.FileMode)
	}))
	return kept
}

func (p *Prints) newRecords(tagged []Tagged) (records []byte) {
	samples, known := make([]Sample, len(tagged)), map[Tagged]bool{}
	for i := range tagged {
		samples[i] = tagged[i].Sample
	}
	p.Find(samples, func(i int, tag uint16) { known[Tagged{samples[i], tag}] = true })
	var buffer Sample
	for i, t := range tagged {
		if !known[t] {
			known[t] = true
			records = binary.LittleEndian.AppendUint64(records, p.fingerprint(&samples[i], &buffer)|uint64(t.Tag))
		}
	}
	return records
}

func appendBytes(path string, data []byte) error {
	if len(data) == 0 {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, statefile.FileMode)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}
