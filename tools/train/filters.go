package main

import (
	"github.com/viterin/vek/vek32"

	"github.com/airlock/airlock/internal/text/learned"
)

// skipCosts range from filters that want their words side by side to those that take them anywhere in a sentence.
func skipCosts() (costs [filters]float32) {
	for f := range costs {
		costs[f] = [...]float32{3, 1, 0.5, 0.15}[f%4]
	}
	return costs
}

// A column is the state of every filter after one word.
type column struct {
	// one and two are the best matches of a first word, and of a first and a second.
	one, two [filters]float32
	// fresh is the best match whose second word is this one, and whole the best whose third is the next.
	fresh, whole [filters]float32
}

// weightsAt returns the weights of word i as the first, second or third word of a match.
func (n *network) weightsAt(s *sample, i, place int) []float32 {
	return n.passage.output(s.rowAt(i))[place*filters:][:filters]
}

// poolPassage fills the trellis, whose first column is for the edge before the passage.
func (n *network) poolPassage(s *sample, peaks []float32) {
	n.trellis = resize(n.trellis, s.to-s.from+1)
	copy(n.trellis[0].one[:], n.weightsAt(s, s.from-1, 0))
	for i := s.from; i < s.to; i++ {
		before, c, token := &n.trellis[i-s.from], &n.trellis[i-s.from+1], s.tokens[i]
		vek32.Add_Into(c.fresh[:], before.one[:], n.weightsAt(s, i, 1))
		for _, marks := range [...][]float32{n.marks.row(int(token.Lead)), n.marks.row(int(token.Tail)), n.bias.values} {
			vek32.Add_Inplace(c.fresh[:], marks[contextFilters:])
		}
		if i == s.from {
			c.two = c.fresh
		} else {
			vek32.Maximum_Inplace(vek32.Sub_Into(c.two[:], before.two[:], n.skips[:]), c.fresh[:])
		}
		vek32.Maximum_Inplace(vek32.Sub_Into(c.one[:], before.one[:], n.skips[:]), n.weightsAt(s, i, 0))
		vek32.Maximum_Inplace(peaks, vek32.Add_Into(c.whole[:], c.two[:], n.weightsAt(s, i+1, 2)))
	}
}

// unpoolPassage sends each peak's gradient to the three words that made it.
func (n *network) unpoolPassage(s *sample, peaks, gradient []float32) {
	for f, g := range gradient {
		if g == 0 || peaks[f] == 0 {
			continue
		}
		at := func(i int) *column { return &n.trellis[i-s.from+1] }
		third := s.from + 1
		for at(third - 1).whole[f] != peaks[f] {
			third++
		}
		second := third - 1
		for at(second).two[f] != at(second).fresh[f] {
			second--
		}
		first := second - 1
		for at(first).one[f] != n.weightsAt(s, first, 0)[f] {
			first--
		}
		for place, i := range [learned.Width]int{first, second, third} {
			n.passage.gradient(s.rowAt(i))[place*filters+f] += g
		}
		n.addToMarks(s.tokens[second], contextFilters+f, g)
	}
}

func (n *network) addToMarks(token learned.Token, column int, g float32) {
	n.marks.gradientOf(int(token.Lead))[column] += g
	n.marks.gradientOf(int(token.Tail))[column] += g
	n.bias.gradient[column] += g
}
