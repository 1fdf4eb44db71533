package search

import (
	"cmp"
	"math"
	"slices"
	"sync"
)

const (
	// postingBudget is how many postings a query may read before it starts no further term.
	postingBudget = 50_000
	// shortlist is how many candidates, beyond those asked for, are compared in full.
	shortlist = 100
	// imaginedDocuments are added to the real ones, so that a word in both of only two does not look common.
	imaginedDocuments = 10
)

// A ranking says which entries a query wants, and how it scores them.
type ranking struct {
	admits func(*entry) bool
	// odds, if set, gives a factor of at most 1 for the odds that an entry is the right one. It never rises with age.
	odds func(*entry) float64
	// byCoverage favours entries that have more of the query's terms.
	byCoverage bool
}

type match struct {
	*entry
	score float64
}

// A query has the known terms of a text in order of number, each with its weight times its rarity.
type query struct {
	terms []queryTerm
	// squares covers the unknown terms too.
	squares float64
	logSize float64
}

type queryTerm struct {
	number uint32
	value  float64
	// worth is how much the term tells for each posting that is read.
	worth float64
}

// rank returns the best matches, the older first among equals. The caller holds the lock while it uses them.
func (c *contents) rank(features []feature, r ranking, most int) []match {
	most = min(most, len(c.slots))
	if most <= 0 {
		return nil
	}
	q := c.newQuery(features)
	matches := c.candidates(q, r, most+shortlist)
	var parts []component
	for i, m := range matches {
		parts = m.vector.unpack(parts)
		score, coverage := c.compare(q, parts)
		if r.byCoverage {
			score = math.Sqrt(score * coverage)
		}
		if r.odds != nil {
			// Scaling the odds, not the score, leaves an exact copy at 1.
			scaled := score * r.odds(m.entry)
			score = scaled / (scaled + 1 - score)
		}
		matches[i].score = math.Round(score*1e6) / 1e6 // equal texts tie, whatever the order of the sums
	}
	slices.SortFunc(matches, bestFirst)
	return matches[:min(most, len(matches))]
}

func bestFirst(a, b match) int {
	if a.score != b.score {
		return cmp.Compare(b.score, a.score)
	}
	return cmp.Or(cmp.Compare(a.created, b.created), cmp.Compare(a.id, b.id))
}

func (c *contents) newQuery(features []feature) query {
	q := query{logSize: math.Log(float64(len(c.slots) + imaginedDocuments))}
	for _, f := range features {
		value := float64(f.weight) * q.logSize
		if number, ok := c.numbers[f.hash]; ok && c.terms[number].count > 0 {
			value = float64(f.weight) * c.rarity(q, number)
			q.terms = append(q.terms, queryTerm{number, value, value * value / float64(c.terms[number].count)})
		}
		q.squares += value * value
	}
	slices.SortFunc(q.terms, func(a, b queryTerm) int { return cmp.Compare(a.number, b.number) })
	return q
}

// rarity is the inverse document frequency.
func (c *contents) rarity(q query, number uint32) float64 {
	return q.logSize - float64(c.logCounts[number])
}

// compare returns the cosine of a query and a document, and the share of the query that the document has at all.
func (c *contents) compare(q query, parts []component) (cosine, coverage float64) {
	var product, squares, covered float64
	rest := q.terms
	for _, part := range parts {
		value := float64(part.weight) * c.rarity(q, part.term)
		squares += value * value
		for len(rest) > 0 && rest[0].number < part.term {
			rest = rest[1:]
		}
		if len(rest) > 0 && rest[0].number == part.term {
			product += value * rest[0].value
			covered += rest[0].value * rest[0].value
		}
	}
	return min(1, product/math.Sqrt(squares*q.squares)), covered / q.squares
}

var accumulators = sync.Pool{New: func() any { return new([]float32) }}

// candidates estimates scores from the postings of the terms that tell the most for their length.
func (c *contents) candidates(q query, r ranking, most int) []match {
	buffer := accumulators.Get().(*[]float32)
	defer accumulators.Put(buffer)
	*buffer = append((*buffer)[:0], make([]float32, len(c.entries))...)
	sums, budget := *buffer, postingBudget
	for _, t := range byWorth(q.terms) {
		if budget <= 0 {
			break
		}
		budget -= c.terms[t.number].count
		value := float32(t.value * c.rarity(q, t.number))
		for _, p := range c.terms[t.number].postings {
			sums[p.slot()] += value * p.share()
		}
	}
	return c.highest(sums, r, most)
}

// highest returns the admitted entries whose sums, times their odds, are the best.
func (c *contents) highest(sums []float32, r ranking, most int) []match {
	matches := make([]match, 0, most+1)
	floor := math.SmallestNonzeroFloat64
	// Odds are slow to work out, and those of one entry are the most that an older one can have.
	lastOdds, lastCreated := 1.0, int64(undated)
	for slot, sum := range slices.Backward(sums) { // the newest have the best odds, and raise the floor soonest
		if float64(sum) < floor {
			continue
		}
		m := match{&c.entries[slot], float64(sum)}
		if isOlder := undated < m.created && m.created <= lastCreated; isOlder && m.score*lastOdds < floor || m.removed || !r.admits(m.entry) {
			continue
		}
		if r.odds != nil {
			lastOdds, lastCreated = r.odds(m.entry), m.created
			if m.score *= lastOdds; m.score < floor {
				continue
			}
		}
		place, _ := slices.BinarySearchFunc(matches, m, bestFirst)
		if matches = slices.Insert(matches, place, m); len(matches) >= most {
			matches, floor = matches[:most], matches[most-1].score
		}
	}
	return matches
}

func byWorth(terms []queryTerm) []queryTerm {
	terms = slices.Clone(terms)
	slices.SortFunc(terms, func(a, b queryTerm) int {
		if a.worth != b.worth {
			return cmp.Compare(b.worth, a.worth)
		}
		return cmp.Compare(a.number, b.number)
	})
	return terms
}
