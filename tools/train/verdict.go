package main

import (
	"math"
	"slices"

	"github.com/viterin/vek/vek32"

	"github.com/airlock/airlock/internal/text/learned"
)

// hiddenLayer returns the units' values, and a 1 for the outputs' bias.
func (n *network) hiddenLayer(s *sample, inputs *[learned.Pooled]float32) (hidden [learned.Hidden + 1]float32) {
	units := multiply(hidden[:learned.Hidden], inputs[:], n.hidden.values[:learned.Pooled*learned.Hidden], learned.Pooled)
	for _, fact := range s.structure {
		vek32.Add_Inplace(units, n.hidden.row(learned.Pooled+int(fact)))
	}
	vek32.MaximumNumber_Inplace(units, 0)
	hidden[learned.Hidden] = 1
	return hidden
}

// decide runs the layers after pooling, forward and back. It skips the way back
// for most samples that it has right, and weighs the others up to make good.
func (n *network) decide(s *sample, pooled, gradient *[learned.Pooled]float32) (loss float32, matters bool) {
	var kept, inputs [learned.Pooled]float32
	for i := range kept {
		if n.random.Float32() >= pooledDropout {
			kept[i] = 1 / (1 - pooledDropout)
		}
	}
	vek32.Mul_Into(inputs[:], pooled[:], kept[:])
	hidden := n.hiddenLayer(s, &inputs)

	var target float32
	if s.attack {
		target = 1
	}
	var errors [learned.Outputs]float32
	errors[0] = sigmoid(vek32.Dot(hidden[:], n.output.row(0))+s.caution) - target
	glanceError := glanceWeight * (sigmoid(vek32.Dot(pooled[:glanceFilters], n.glance.values[:glanceFilters])+n.glance.values[glanceFilters]) - target)
	loss = -float32(math.Log(float64(max(1-abs(errors[0]), 1e-6))))
	const negligible = 0.05
	size := abs(errors[0]) + abs(glanceError)
	if s.attack && s.aim != noAim {
		size += n.aimErrors(hidden[:], s.aim, errors[1:])
	}
	if size < negligible {
		if n.random.Float32()*negligible >= size {
			return loss, false
		}
		vek32.MulNumber_Inplace(errors[:], negligible/size)
		glanceError *= negligible / size
	}

	var ofHidden [learned.Hidden]float32
	for o, e := range errors {
		addScaled(n.output.gradientOf(o), hidden[:], e)
		addScaled(ofHidden[:], n.output.row(o), e)
	}
	for i, value := range hidden[:learned.Hidden] {
		if value == 0 {
			ofHidden[i] = 0
		}
	}
	for _, fact := range s.structure {
		vek32.Add_Inplace(n.hidden.gradientOf(learned.Pooled+int(fact)), ofHidden[:])
	}
	for i, input := range inputs {
		if input > 0 {
			addScaled(n.hidden.gradientOf(i), ofHidden[:], input)
			gradient[i] = vek32.Dot(ofHidden[:], n.hidden.row(i))
		}
	}
	vek32.Mul_Inplace(gradient[:], kept[:])
	addScaled(n.glance.gradient[:glanceFilters], pooled[:], glanceError)
	n.glance.gradient[glanceFilters] += glanceError
	addScaled(gradient[:glanceFilters], n.glance.values, glanceError)
	return loss, true
}

// aimErrors fills in the gradient of the softmax over aims, and returns its size.
func (n *network) aimErrors(hidden []float32, aim learned.Aim, errors []float32) float32 {
	for i := range errors {
		errors[i] = vek32.Dot(hidden, n.output.row(1+i))
	}
	vek32.SubNumber_Inplace(errors, slices.Max(errors))
	vek32.Exp_Inplace(errors)
	vek32.DivNumber_Inplace(errors, vek32.Sum(errors))
	errors[aim]--
	vek32.MulNumber_Inplace(errors, aimWeight)
	return -errors[aim]
}

func abs(x float32) float32 { return max(x, -x) }
