// Package searchtest makes up issues for tests and benchmarks.
package searchtest

import (
	"math/rand/v2"
	"strings"
	"time"

	"github.com/airlock/airlock/internal/search"
)

// A Tracker makes issues whose words follow Zipf's law. The same seed gives the same issues.
type Tracker struct {
	random *rand.Rand
	ranks  *rand.Zipf
	last   int64
}

// NewTracker returns a tracker with no issues yet.
func NewTracker(seed uint64) *Tracker {
	random := rand.New(rand.NewPCG(seed, 0))
	return &Tracker{random: random, ranks: rand.NewZipf(random, 1.2, 4, 1<<20)}
}

// Next returns the next issue. They are numbered from 1 and an hour apart, and a body has 150 words on average.
// One in two has a label, which goes with a word of its title.
func (t *Tracker) Next() search.Document {
	t.last++
	d := search.Document{
		ID:      t.last,
		Title:   t.words(4 + t.random.IntN(9)),
		Body:    t.words(int(t.random.ExpFloat64() * 150)),
		Created: time.Date(2015, 1, 1, int(t.last), 0, 0, 0, time.UTC),
	}
	if t.random.IntN(2) == 0 {
		area := word(uint64(1000 + t.random.IntN(30)))
		d.Title, d.Labels = area+": "+d.Title, []string{"area/" + area}
	}
	return d
}

// Text returns at least size bytes of the tracker's words.
func (t *Tracker) Text(size int) string {
	var text strings.Builder
	for text.Len() < size {
		text.WriteString(t.words(12) + "\n")
	}
	return text.String()
}

// words joins some words into identifiers, as reports about code do.
func (t *Tracker) words(n int) string {
	var text strings.Builder
	for i := range n {
		switch {
		case i == 0:
		case i%12 == 0:
			text.WriteString(".\n")
		case t.random.IntN(50) == 0:
			text.WriteByte('_')
		default:
			text.WriteByte(' ')
		}
		text.WriteString(word(t.ranks.Uint64()))
	}
	return text.String()
}

// word spells a rank in syllables, so that common words are short.
func word(rank uint64) string {
	const consonants, vowels = "bdfgklmnprtvz", "aiou"
	var letters []byte
	for rank++; rank > 0; rank /= uint64(len(consonants) * len(vowels)) {
		letters = append(letters, consonants[rank%uint64(len(consonants))], vowels[rank%uint64(len(vowels))])
	}
	return string(append(letters, 'k'))
}
