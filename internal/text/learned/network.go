package learned

import (
	"math"

	"github.com/airlock/airlock/internal/text/word"
)

// Filters are computed eight at a time: the even bytes of a machine word of
// weights in the four 16-bit lanes of one sum, and the odd ones in another.
const (
	lowBytes = 0x00FF00FF00FF00FF
	eachLane = 0x0001000100010001
	topBits  = 0x8000 * eachLane
	// zeroWeight is how a weight of nought is stored.
	zeroWeight = 128
	// hiddenScale is the fixed point of the hidden layer.
	hiddenScale = 1 << 17
)

// Score returns the log odds that a passage is a planted instruction, and what
// it would be after. The score is minus infinity if the second stage clears it.
func (r *Reader) Score(p Passage) (float32, Aim) {
	cleared := float32(math.Inf(-1))
	var pooled [Pooled]uint16
	m := r.model
	passage := r.Tokens(p)
	for first := 0; first < GlanceFilters; first += 8 {
		m.poolPassage(pooled[:], first, passage)
	}
	r.steps += 32 + 8*len(passage)
	glance := m.glance.at(GlanceFilters)
	for i, peak := range pooled[:GlanceFilters] {
		glance += float32(peak) * m.glance.at(i)
	}
	if glance < r.levels.Glance+r.surcharge {
		return cleared, 0
	}
	for first := GlanceFilters; first < Filters; first += 8 {
		m.poolPassage(pooled[:], first, passage)
	}
	around := r.Around(p)
	tokens := r.Tokens(around)
	m.poolContext(pooled[Filters:], tokens[:p.From-around.From], tokens[p.To-around.From:])
	r.steps += 768 + 8*len(passage)
	return m.decide(&pooled, r.Structure(p), r.levels.Hinted)
}

func (m *Model) wordRow(row Row) string { return m.words[int(row)*WordRow:][:WordRow] }

func (m *Model) markRow(mark uint16) string { return m.marks[int(mark)*MarkRow:][:MarkRow] }

// poolPassage finds the peaks of eight filters, from the given one on.
//
// A filter matches three words in order, and pays for each word that it skips
// between them. So it keeps the best start of one word, and of two.
func (m *Model) poolPassage(pooled []uint16, first int, tokens []Token) {
	// Starts carry headroom, so that paying for a skip never borrows from the next lane.
	const headroom = 256 * eachLane
	const zero = 256 + (Width+2)*zeroWeight
	words, marks := m.words[ContextFilters+first:], m.marks[ContextFilters+first:]
	skipEven, skipOdd := spread(m.skips[first:])
	row := words[int(Edge)*WordRow:]
	oneEven, oneOdd := spread(row)
	oneEven, oneOdd = oneEven+headroom, oneOdd+headroom
	var twoEven, twoOdd, peakEven, peakOdd uint64 = headroom, headroom, zero * eachLane, zero * eachLane
	for _, token := range tokens {
		row := words[int(token.Row)*WordRow:][:2*Filters+8]
		even, odd := spread(row[2*Filters:])
		peakEven, peakOdd = laneMax(peakEven, twoEven+even), laneMax(peakOdd, twoOdd+odd)

		a, b, c := word.Load(row[Filters:]), word.Load(marks[int(token.Lead)*MarkRow:]), word.Load(marks[int(token.Tail)*MarkRow:])
		twoEven = laneMax(twoEven-skipEven, oneEven+a&lowBytes+b&lowBytes+c&lowBytes)
		twoOdd = laneMax(twoOdd-skipOdd, oneOdd+a>>8&lowBytes+b>>8&lowBytes+c>>8&lowBytes)

		even, odd = spread(row)
		oneEven, oneOdd = laneMax(oneEven-skipEven, even+headroom), laneMax(oneOdd-skipOdd, odd+headroom)
	}
	even, odd := spread(row[2*Filters:])
	unpack(pooled[first:], []uint64{laneMax(peakEven, twoEven+even), laneMax(peakOdd, twoOdd+odd)}, zero)
}

// spread puts the first eight weights of a row into lanes.
func spread(row string) (even, odd uint64) {
	weights := word.Load(row)
	return weights & lowBytes, weights >> 8 & lowBytes
}

// poolContext finds each context filter's peak in each part, and its mean over all.
func (m *Model) poolContext(pooled []uint16, before, after []Token) {
	const zero = 3 * zeroWeight
	var sums [ContextFilters / 4]uint64
	split := max(len(before)-LeadIn, 0)
	for part, tokens := range [ContextParts][]Token{before[:split], before[split:], after} {
		var peaks [ContextFilters / 4]uint64
		for _, token := range tokens {
			a, b, c := m.wordRow(token.Row)[:ContextFilters], m.markRow(token.Lead)[:ContextFilters], m.markRow(token.Tail)[:ContextFilters]
			for f := 0; f <= ContextFilters-8; f += 8 {
				a, b, c := word.Load(a[f:f+8]), word.Load(b[f:f+8]), word.Load(c[f:f+8])
				even := laneExcess(a&lowBytes+b&lowBytes+c&lowBytes, zero*eachLane)
				odd := laneExcess(a>>8&lowBytes+b>>8&lowBytes+c>>8&lowBytes, zero*eachLane)
				peaks[f/4], peaks[f/4+1] = laneMax(peaks[f/4], even), laneMax(peaks[f/4+1], odd)
				sums[f/4], sums[f/4+1] = sums[f/4]+even, sums[f/4+1]+odd
			}
		}
		unpack(pooled[part*ContextFilters:], peaks[:], 0)
	}
	means := pooled[ContextParts*ContextFilters:]
	unpack(means, sums[:], 0)
	for i, sum := range means {
		means[i] = uint16(MeanGain * uint32(sum) / uint32(max(len(before)+len(after), 1)))
	}
}

// MeanGain brings the means of the context filters to the size of their peaks.
const MeanGain = 4

// laneExcess returns by how much each lane of a exceeds that of b, or 0.
func laneExcess(a, b uint64) uint64 {
	difference := (a | topBits) - b
	greater := difference & topBits
	return difference & (greater - greater>>15)
}

func laneMax(a, b uint64) uint64 { return b + laneExcess(a, b) }

func unpack(values []uint16, lanes []uint64, zero uint16) {
	for i := 0; i < len(lanes); i += 2 {
		even, odd, eight := lanes[i], lanes[i+1], values[4*i:][:8]
		for j := 0; j < 8; j += 2 {
			eight[j], eight[j+1] = uint16(even)-zero, uint16(odd)-zero
			even, odd = even>>16, odd>>16
		}
	}
}

// decide runs the hidden layer, two units to a multiplication, and the outputs.
// It works out the aim only for a score of at least aimFrom.
func (m *Model) decide(pooled *[Pooled]uint16, structure Structure, aimFrom float32) (score float32, aim Aim) {
	// Many inputs are nought, so the others are listed first.
	var inputs [Pooled + len(structure)]struct{ offset, value uint16 }
	n := 0
	for i, value := range pooled {
		inputs[n].offset, inputs[n].value = uint16(i*hiddenLine), value
		n += int(min(value, 1))
	}
	for _, fact := range structure {
		inputs[n].offset, inputs[n].value = (Pooled+uint16(fact))*hiddenLine, 1
		n++
	}
	var hidden [Hidden]float32
	for unit := 0; unit < Hidden; unit += 8 {
		block := m.hidden[unit/8*hiddenBlock:]
		var a, b, c, d uint64
		for _, input := range inputs[:n] {
			line, value := block[input.offset:][:hiddenLine], uint64(input.value)
			a, b, c, d = a+value*word.Load(line), b+value*word.Load(line[8:]), c+value*word.Load(line[16:]), d+value*word.Load(line[24:])
		}
		for i, pair := range [...]uint64{a, b, c, d} {
			low := int32(pair)
			high := int32((pair - uint64(low)) >> 32)
			hidden[unit+2*i], hidden[unit+2*i+1] = float32(max(low, 0))/hiddenScale, float32(max(high, 0))/hiddenScale
		}
	}
	score = m.outputOf(&hidden, 0)
	if score < aimFrom {
		return score, 0
	}
	best := float32(math.Inf(-1))
	for candidate := range Aims {
		if odds := m.outputOf(&hidden, 1+int(candidate)); odds > best {
			best, aim = odds, candidate
		}
	}
	return score, aim
}

func (m *Model) outputOf(hidden *[Hidden]float32, n int) float32 {
	weights := m.output[4*n*(Hidden+1):]
	sum := weights.at(Hidden)
	for i, value := range hidden {
		sum += value * weights.at(i)
	}
	return sum
}
