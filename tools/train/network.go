package main

import (
	"math/rand/v2"
	"slices"

	"github.com/airlock/airlock/internal/text/learned"
)

const (
	filters        = learned.Filters
	glanceFilters  = learned.GlanceFilters
	contextFilters = learned.ContextFilters
	noAim          = learned.Aims
)

// A sample is a passage as the network sees it, with its label.
type sample struct {
	// tokens[from:to] are the passage, and the rest its context.
	tokens    []learned.Token
	from, to  int
	structure learned.Structure
	attack    bool
	aim       learned.Aim
	// caution is added to the score in training, so the model learns one that is lower by as much.
	caution float32
}

// rowAt returns the word that filters see at a place in or just outside the passage.
func (s *sample) rowAt(i int) learned.Row {
	if i < s.from || i >= s.to {
		return learned.Edge
	}
	return s.tokens[i].Row
}

// network is the second and third stages of package learned, in floating point and with gradients.
type network struct {
	random           *rand.Rand
	words            *embeddings
	passage, context *projection
	// bias is folded into the marks in the stored model.
	marks, bias, glance, hidden, output *parameter
	steps                               int
	// inContext and trellis hold the filters' values at each word of the latest sample.
	inContext []float32
	trellis   []column
	skips     [filters]float32
}

func newNetwork(v *vocabulary, random *rand.Rand) *network {
	return &network{
		skips:   skipCosts(),
		random:  random,
		words:   newEmbeddings(v.start, random),
		passage: newProjection(len(v.keys), learned.Width*filters, 0.05, random),
		context: newProjection(len(v.keys), contextFilters, 0.05, random),
		marks:   newParameter(learned.Marks, learned.MarkRow, 0, random),
		bias:    newParameter(1, learned.MarkRow, 0, random),
		glance:  newParameter(1, glanceFilters+1, 0.02, random),
		hidden:  newParameter(learned.Pooled+learned.Structures, learned.Hidden, 0.07, random),
		output:  newParameter(learned.Outputs, learned.Hidden+1, 0.1, random),
	}
}

// learn takes one step on a batch. pace falls from 1 to 0 over the training.
func (n *network) learn(batch []sample, pace float32) (loss float32) {
	n.project(batch)
	for i := range batch {
		var pooled, gradient [learned.Pooled]float32
		n.pool(&batch[i], &pooled)
		sampleLoss, matters := n.decide(&batch[i], &pooled, &gradient)
		if loss += sampleLoss; matters {
			n.unpoolPassage(&batch[i], pooled[:filters], gradient[:filters])
			n.unpoolContext(&batch[i], &pooled, &gradient)
		}
	}
	n.passage.backward(n.words, pace*passageWordRate)
	n.context.backward(n.words, pace*contextWordRate)
	n.steps++
	for _, p := range []*parameter{n.passage.weights, n.context.weights, n.marks, n.bias, n.glance, n.hidden, n.output} {
		p.step(pace*learningRate, weightDecay, n.steps)
	}
	return loss
}

// project works out the weights of the batch's words.
func (n *network) project(batch []sample) {
	n.passage.need(learned.Edge)
	for _, s := range batch {
		for i, token := range s.tokens {
			if i >= s.from && i < s.to {
				n.passage.need(token.Row)
			} else {
				n.context.need(token.Row)
			}
		}
	}
	n.passage.forward(n.words, n.random)
	n.context.forward(n.words, n.random)
}

func (n *network) pool(s *sample, pooled *[learned.Pooled]float32) {
	n.poolPassage(s, pooled[:filters])
	n.poolContext(s, pooled)
}

// parameters returns the network in the form that a model stores.
func (n *network) parameters() *learned.Parameters {
	words := n.words.values
	p := &learned.Parameters{
		Words:  make([][learned.WordRow]float32, len(words)),
		Marks:  new([learned.Marks][learned.MarkRow]float32),
		Glance: (*[glanceFilters + 1]float32)(slices.Clone(n.glance.values)),
		Hidden: new([learned.Pooled + learned.Structures][learned.Hidden]float32),
		Output: new([learned.Outputs][learned.Hidden + 1]float32),
		Skips:  &n.skips,
		Gate:   new([learned.GateSize]int8),
	}
	flat := flatten(words)
	context, passage := multiply(nil, flat, n.context.weights.values, dimensions), multiply(nil, flat, n.passage.weights.values, dimensions)
	for i := range words {
		copy(p.Words[i][:contextFilters], context[i*contextFilters:])
		copy(p.Words[i][contextFilters:], passage[i*learned.Width*filters:])
	}
	for i := range p.Marks {
		// Every word has one lead and one tail.
		copy(p.Marks[i][:], n.marks.row(i))
		addScaled(p.Marks[i][:], n.bias.values, 0.5)
	}
	for i := range p.Hidden {
		copy(p.Hidden[i][:], n.hidden.row(i))
	}
	for i := range p.Output {
		copy(p.Output[i][:], n.output.row(i))
	}
	return p
}
