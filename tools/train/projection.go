package main

import (
	"math/rand/v2"

	"github.com/viterin/vek/vek32"

	"github.com/airlock/airlock/internal/text/learned"
)

// embeddings are the words' vectors as training moves them, by AdaGrad.
type embeddings struct {
	values     []vector
	meanSquare []float32
	// masks is random dropout, drawn once and used from a random place.
	masks []float32
}

func newEmbeddings(start []vector, random *rand.Rand) *embeddings {
	e := &embeddings{values: append([]vector(nil), start...), meanSquare: make([]float32, len(start)), masks: make([]float32, 1<<14)}
	for i := range e.masks {
		if random.Float32() >= vectorDropout {
			e.masks[i] = 1 / (1 - vectorDropout)
		}
	}
	return e
}

func (e *embeddings) step(row learned.Row, gradient []float32, rate float32) {
	if row != learned.Unknown {
		e.meanSquare[row] += vek32.Dot(gradient, gradient) / dimensions
		addScaled(e.values[row][:], gradient, -rate/sqrt(e.meanSquare[row]+0.01))
	}
}

// A projection turns words' vectors into their weights for some filters. A
// model stores only the results, which is why it is fast. In training each
// distinct word of a batch is projected once.
type projection struct {
	weights *parameter
	// slots holds one more than each row's place in rows, or 0.
	slots           []int32
	rows            []learned.Row
	inputs, outputs []float32
	gradients       []float32
	touched         []bool
	scratch         [3][]float32
}

func newProjection(words, columns int, spread float64, random *rand.Rand) *projection {
	return &projection{weights: newParameter(dimensions, columns, spread, random), slots: make([]int32, words)}
}

func (p *projection) need(row learned.Row) {
	if p.slots[row] == 0 {
		p.rows = append(p.rows, row)
		p.slots[row] = int32(len(p.rows))
	}
}

func (p *projection) forward(e *embeddings, random *rand.Rand) {
	p.inputs = resize(p.inputs, len(p.rows)*dimensions)
	for i, row := range p.rows {
		vek32.Mul_Into(p.inputs[i*dimensions:][:dimensions], e.values[row][:], e.masks[random.IntN(len(e.masks)-dimensions):][:dimensions])
	}
	p.outputs = multiply(p.outputs, p.inputs, p.weights.values, dimensions)
	p.gradients = resize(p.gradients, len(p.outputs))
	clear(p.gradients)
	p.touched = append(p.touched[:0], make([]bool, len(p.rows))...)
}

func (p *projection) output(row learned.Row) []float32 {
	return p.outputs[int(p.slots[row]-1)*p.weights.columns:][:p.weights.columns]
}

func (p *projection) gradient(row learned.Row) []float32 {
	slot := int(p.slots[row] - 1)
	p.touched[slot] = true
	return p.gradients[slot*p.weights.columns:][:p.weights.columns]
}

// backward passes the gradients on to the weights, moves the words, and ends the batch.
func (p *projection) backward(e *embeddings, rate float32) {
	columns, n := p.weights.columns, 0
	for slot, row := range p.rows {
		if p.slots[row] = 0; p.touched[slot] {
			p.rows[n] = row
			copy(p.inputs[n*dimensions:], p.inputs[slot*dimensions:][:dimensions])
			copy(p.gradients[n*columns:], p.gradients[slot*columns:][:columns])
			n++
		}
	}
	if n > 0 {
		s, gradients := &p.scratch, p.gradients[:n*columns]
		s[0] = transpose(s[0], p.inputs[:n*dimensions], dimensions)
		p.weights.gradient = multiply(p.weights.gradient, s[0], gradients, n)
		s[1] = transpose(s[1], p.weights.values, columns)
		s[2] = multiply(s[2], gradients, s[1], columns)
		for i, row := range p.rows[:n] {
			e.step(row, s[2][i*dimensions:][:dimensions], rate)
		}
	}
	p.rows = p.rows[:0]
}
