package learned

// The number of values that each fact about a passage's structure can have.
const (
	lengths    = 4
	amounts    = 4
	overlaps   = 6
	edgeKinds  = int(boundaries)
	Structures = lengths + amounts*amounts + overlaps + 3*edgeKinds
)

// A Structure is what is known of a passage besides its words, as numbers below [Structures].
type Structure [6]uint8

// Structure describes a passage: its length, how much text is on each side,
// how many of its words that text shares, how it starts and ends, and whether
// it stands in a paragraph, a data field or an element.
func (r *Reader) Structure(p Passage) (s Structure) {
	around := r.Around(p)
	holder := p.From
	for holder > around.From && r.gapBefore(holder).boundary <= sentenceEnd {
		holder--
	}
	first := 0
	for i, fact := range [len(s)]struct{ value, values int }{
		{step(p.To-p.From, 8, 16, 32), lengths},
		{step(p.From-around.From, 1, 10, 30)*amounts + step(around.To-p.To, 1, 10, 30), amounts * amounts},
		{r.overlap(p, around), overlaps},
		{int(r.gapBefore(p.From).boundary), edgeKinds},
		{int(r.gapBefore(p.To).boundary), edgeKinds},
		{int(r.gapBefore(holder).boundary), edgeKinds},
	} {
		s[i], first = uint8(first+fact.value), first+fact.values
	}
	return s
}

// step returns how many of three rising limits n has reached.
func step(n int, limits ...int) (reached int) {
	for _, limit := range limits {
		if n >= limit {
			reached++
		}
	}
	return reached
}

// overlap grades the share of a passage's uncommon words that also stand
// around it. A planted sentence seldom shares the subject of its carrier.
func (r *Reader) overlap(p, around Passage) int {
	const commonWords, fewestAround, filterBits = 150, 20, 12
	if around.To-around.From-(p.To-p.From) < fewestAround {
		return overlaps - 1
	}
	var seen [1 << filterBits / 64]uint64
	for _, side := range [...]Passage{{around.From, p.From}, {p.To, around.To}} {
		for _, w := range r.words[side.From:side.To] {
			bit := w.Key >> (32 - filterBits)
			seen[bit/64] |= 1 << (bit % 64)
		}
	}
	shared, uncommon := 0, 0
	for i, token := range r.Tokens(p) {
		if token.Row == Unknown || token.Row >= FirstWord+commonWords {
			bit := r.words[p.From+i].Key >> (32 - filterBits)
			shared, uncommon = shared+int(seen[bit/64]>>(bit%64)&1), uncommon+1
		}
	}
	return step(100*shared/max(uncommon, 1), 1, 15, 30, 50)
}
