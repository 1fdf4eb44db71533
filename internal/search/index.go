// Package search is an in-memory text index that finds duplicate issues, answers queries and guesses labels.
//
// Start with [New] and [Index.Put]. Texts are compared by the words they share, so a duplicate in other words is
// missed, and a high score is a reason to look, never proof. The index keeps hashes of words and no text.
package search

import (
	"cmp"
	"math"
	"slices"
	"sync"
	"time"
)

// A Document is an issue, or a passage of a file with its path as the title.
type Document struct {
	ID          int64
	Title, Body string
	// Created may be zero.
	Created time.Time
	Labels  []string
}

// An Index does its own locking: all methods may be called at once, and queries run in parallel.
// It has room for eight million documents.
type Index struct {
	mu sync.RWMutex
	contents
}

type contents struct {
	// entries only grows, so that a posting can name an entry by its slot.
	entries []entry
	slots   map[int64]int
	terms   []term
	// logCounts has ln(count+1) for each term. It is kept apart to fit the processor's cache while ranking.
	logCounts []float32
	numbers   map[termHash]uint32
}

type entry struct {
	id int64
	// created is in Unix seconds, or undated.
	created int64
	labels  []string
	vector  vector
	removed bool
}

// undated is the zero time in Unix seconds.
const undated = -62135596800

type term struct {
	hash termHash
	// count is that of the documents with the term. Postings also lists removed ones.
	count    int
	postings []posting
}

// A posting is an entry's slot and, in the lowest byte, the term's weight in it, scaled by the entry's length.
type posting uint32

func newPosting(slot int, w weight, length float32) posting {
	return posting(slot)<<8 | posting(max(1, 255*float32(w)/length))
}

func (p posting) slot() int      { return int(p >> 8) }
func (p posting) share() float32 { return float32(p & 0xFF) }

// New returns an empty index.
func New() *Index {
	return &Index{contents: contents{slots: map[int64]int{}, numbers: map[termHash]uint32{}}}
}

// Len counts the documents.
func (x *Index) Len() int {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return len(x.slots)
}

// Put adds a document, in place of any with the same ID.
func (x *Index) Put(d Document) {
	features := featuresOf(d.Title, d.Body)
	labels := slices.Compact(slices.Sorted(slices.Values(d.Labels)))
	x.mu.Lock()
	defer x.mu.Unlock()
	x.remove(d.ID)
	parts := make([]component, len(features))
	for i, f := range features {
		parts[i] = component{x.numberOf(f.hash), f.weight}
		x.recount(parts[i].term, 1)
	}
	slices.SortFunc(parts, func(a, b component) int { return cmp.Compare(a.term, b.term) })
	x.slots[d.ID] = len(x.entries)
	x.post(len(x.entries), parts)
	x.entries = append(x.entries, entry{id: d.ID, created: d.Created.Unix(), labels: labels, vector: pack(parts)})
}

// Remove forgets a document, if it is there.
func (x *Index) Remove(id int64) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.remove(id)
}

func (c *contents) remove(id int64) {
	slot, ok := c.slots[id]
	if !ok {
		return
	}
	for _, part := range c.entries[slot].vector.unpack(nil) {
		c.recount(part.term, -1)
	}
	c.entries[slot] = entry{removed: true}
	delete(c.slots, id)
	if len(c.entries) > 2*len(c.slots) {
		*c = invert(c.live())
	}
}

func (c *contents) numberOf(hash termHash) uint32 {
	number, ok := c.numbers[hash]
	if !ok {
		number = uint32(len(c.terms))
		c.numbers[hash] = number
		c.terms, c.logCounts = append(c.terms, term{hash: hash}), append(c.logCounts, 0)
	}
	return number
}

func (c *contents) recount(number uint32, change int) {
	c.terms[number].count += change
	c.logCounts[number] = float32(math.Log(float64(c.terms[number].count + 1)))
}

func (c *contents) post(slot int, parts []component) {
	var squares float64
	for _, part := range parts {
		squares += float64(part.weight) * float64(part.weight)
	}
	length := float32(math.Sqrt(squares))
	for _, part := range parts {
		t := &c.terms[part.term]
		t.postings = append(t.postings, newPosting(slot, part.weight, length))
	}
}

// live returns what is left without removed entries and unused terms. Postings are left out.
func (c *contents) live() (entries []entry, terms []term) {
	renumbered := make([]uint32, len(c.terms))
	for number, t := range c.terms {
		if t.count > 0 {
			renumbered[number] = uint32(len(terms))
			terms = append(terms, term{hash: t.hash, count: t.count})
		}
	}
	entries = make([]entry, 0, len(c.slots))
	var parts []component
	for _, e := range c.entries {
		if e.removed {
			continue
		}
		if len(terms) < len(c.terms) {
			parts = e.vector.unpack(parts)
			for i := range parts {
				parts[i].term = renumbered[parts[i].term]
			}
			e.vector = pack(parts)
		}
		entries = append(entries, e)
	}
	return entries, terms
}

// invert builds all that follows from entries and counted terms.
func invert(entries []entry, terms []term) contents {
	c := contents{
		entries: entries, slots: make(map[int64]int, len(entries)),
		terms: terms, logCounts: make([]float32, len(terms)), numbers: make(map[termHash]uint32, len(terms)),
	}
	for number, t := range terms {
		c.numbers[t.hash] = uint32(number)
		c.terms[number].postings = make([]posting, 0, t.count)
		c.recount(uint32(number), 0)
	}
	var parts []component
	for slot, e := range entries {
		c.slots[e.id] = slot
		parts = e.vector.unpack(parts)
		c.post(slot, parts)
	}
	return c
}
