package main

import (
	"github.com/viterin/vek/vek32"

	"github.com/airlock/airlock/internal/text/learned"
)

func (n *network) poolContext(s *sample, pooled *[learned.Pooled]float32) {
	n.inContext = resize(n.inContext, len(s.tokens)*contextFilters)
	bias, means := n.bias.values, pooled[filters+learned.ContextParts*contextFilters:]
	for i, token := range s.tokens {
		if i >= s.from && i < s.to {
			continue
		}
		lead, tail := n.marks.row(int(token.Lead)), n.marks.row(int(token.Tail))
		values := vek32.Add_Into(n.inContext[i*contextFilters:][:contextFilters], lead[:contextFilters], tail[:contextFilters])
		vek32.Add_Inplace(values, bias[:contextFilters])
		vek32.Add_Inplace(values, n.context.output(token.Row))
		vek32.MaximumNumber_Inplace(values, 0)
		vek32.Maximum_Inplace(s.peaksOfPart(pooled, i), values)
		vek32.Add_Inplace(means, values)
	}
	vek32.MulNumber_Inplace(means, s.meanFactor())
}

// peaksOfPart returns the part of pooled for the part of the context that word i is in.
func (s *sample) peaksOfPart(pooled *[learned.Pooled]float32, i int) []float32 {
	part := 0
	if i >= s.to {
		part = 2
	} else if i >= s.from-learned.LeadIn {
		part = 1
	}
	return pooled[filters+part*contextFilters:][:contextFilters]
}

func (s *sample) meanFactor() float32 {
	return learned.MeanGain / float32(max(len(s.tokens)-(s.to-s.from), 1))
}

// unpoolContext sends each peak's gradient to the word that made it.
func (n *network) unpoolContext(s *sample, pooled, gradient *[learned.Pooled]float32) {
	ofMeans, meanFactor := gradient[filters+learned.ContextParts*contextFilters:], s.meanFactor()
	for i, token := range s.tokens {
		if i >= s.from && i < s.to {
			continue
		}
		peaks, ofPeaks, ofWord := s.peaksOfPart(pooled, i), s.peaksOfPart(gradient, i), n.context.gradient(token.Row)
		for f, value := range n.inContext[i*contextFilters:][:contextFilters] {
			if value > 0 {
				g := ofMeans[f] * meanFactor
				if value == peaks[f] {
					g, ofPeaks[f] = g+ofPeaks[f], 0
				}
				n.addToMarks(token, f, g)
				ofWord[f] += g
			}
		}
	}
}
