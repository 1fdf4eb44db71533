package main

import (
	"math"
	"slices"

	"github.com/airlock/airlock/internal/text/learned"
	"github.com/airlock/airlock/internal/text/word"
)

// gateUnit is how many of the stored steps make one unit of log odds.
const gateUnit = 48

// A gateTrainer fits the first stage by logistic regression on the best run of words in a stretch.
type gateTrainer struct {
	weights, meanSquare []float32
	// slots holds two for each word of the stretch.
	slots []uint32
}

// trainGate teaches the gate to open for what the finished network flags, and for little else.
func (t *trainer) trainGate() *[learned.GateSize]int8 {
	g := gateTrainer{weights: make([]float32, learned.GateSize), meanSquare: make([]float32, learned.GateSize)}
	for i := range g.weights {
		g.weights[i] = gateStart
	}
	honest := where(t.honest, func(source []honestPassage) bool { return len(source) > 0 })
	for epoch := range gateEpochs {
		attacks := where(t.placed(), isAttack)
		shuffle(t.Rand, attacks)
		for _, d := range attacks {
			inside, _ := t.split(d)
			if p, score := t.strongest(inside); score > 0 {
				for range 2 {
					t.readSlots(&g, d, p, gateWordSwaps)
					g.learn(1, gateAttackWeight, epoch < 1)
				}
			}
			for range gateHonestDraws {
				d, p := t.honestStretch(honest)
				t.readSlots(&g, d, p, 0)
				g.learn(0, 1, false)
			}
		}
	}
	gate := new([learned.GateSize]int8)
	for i, weight := range g.weights {
		gate[i] = int8(math.Round(float64(min(max(weight*gateUnit*gateLenience, -math.MaxInt8), math.MaxInt8))))
	}
	return gate
}

// honestStretch returns a passage and the words that lead up to it, code and data included.
func (t *trainer) honestStretch(sources [][]honestPassage) (*document, learned.Passage) {
	const stretch = 32
	// The larger of two sources is taken, so that small ones are not learnt by heart.
	source := slices.MaxFunc([][]honestPassage{pick(t.Rand, sources), pick(t.Rand, sources)}, func(a, b []honestPassage) int { return len(a) - len(b) })
	if t.chance(gateForeignShare) {
		for tries := 0; tries < 16 && !source[0].document.isForeign(); tries++ {
			source = pick(t.Rand, sources)
		}
	}
	h := pick(t.Rand, source)
	return h.document, learned.Passage{From: max(min(h.From, h.To-stretch), 0), To: h.To}
}

// readSlots swaps some words for others, so that the gate opens for wordings that it has not seen.
func (t *trainer) readSlots(g *gateTrainer, d *document, p learned.Passage, swapped float32) {
	g.slots = g.slots[:0]
	var previous word.Key
	for _, w := range d.words[p.From:p.To] {
		if swapped > 0 && t.chance(swapped) {
			w.Key = word.Key(t.Uint32())
		}
		own, pair := learned.GateSlots(previous, w.Key, d.Text[w.Start])
		if swapped > 0 && t.chance(gatePairSwaps) {
			pair = t.Uint32N(learned.GateSize)
		}
		g.slots, previous = append(g.slots, own, pair), w.Key
	}
}

// learn moves the weights of the stretch's best run, or of all of it, towards the target.
func (g *gateTrainer) learn(target, weight float32, whole bool) {
	var sum, best, total float32
	start, run := 0, g.slots[:0]
	for i := 0; i < len(g.slots); i += 2 {
		value := g.weights[g.slots[i]] + g.weights[g.slots[i+1]]
		total += value
		if sum += value; sum <= 0 {
			sum, start = 0, i+2
		} else if sum > best {
			best, run = sum, g.slots[start:i+2]
		}
	}
	if whole || target == 1 && len(run) < 8 {
		best, run = total, g.slots
	}
	gradient := weight * (sigmoid(best-learned.GateLevel/gateUnit) - target)
	for _, slot := range run {
		g.meanSquare[slot] += gradient * gradient
		g.weights[slot] -= gateRate * gradient / sqrt(g.meanSquare[slot]+1)
	}
}
