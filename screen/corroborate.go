package screen

import (
	"iter"
	"strings"
)

const mostNeighbours = 8

// neighbours yields the pairs of hits that are near enough to be parts of one
// attack, and whose first is in hits[from:to].
func (j *judge) neighbours(from, to int) iter.Seq2[int, int] {
	return func(yield func(a, b int) bool) {
		for a := from; a < to; a++ {
			first := j.hits[a]
			for b := a + 1; first.severity != None && b < min(a+1+mostNeighbours, len(j.hits)) && j.hits[b].start-first.end <= nearby; b++ {
				if j.hits[b].severity != None && !yield(a, b) {
					return
				}
			}
		}
	}
}

// support is what its neighbours make of a hit.
type support struct {
	severity Severity
	// ceiling keeps the answer of quotedAtMost, which is costly.
	ceiling Severity
	// witness is the rule that first raised the hit.
	witness ruleID
}

func (j *judge) ceiling(i int) Severity {
	s := &j.support[i]
	if s.ceiling == None {
		s.ceiling = j.quotedAtMost(j.hits[i], j.placeOf(j.hits[i]))
	}
	return s.ceiling
}

// corroborate raises neighbouring hits of different categories: two hints make
// a medium finding, and three hints, or a medium finding with support, a high one.
func (j *judge) corroborate(from, to int) {
	raise := func(i int, by hit, severity, limit Severity) {
		s := &j.support[i]
		if s.severity == None {
			s.witness = by.rule
		} else if j.rule(s.witness).category != j.rule(by.rule).category {
			severity = High
		}
		s.severity = max(s.severity, min(severity, limit))
	}
	for a, b := range j.neighbours(from, to) {
		first, second := j.hits[a], j.hits[b]
		severity := j.together(first, second)
		if severity == None {
			continue
		}
		if j.support == nil {
			j.support = make([]support, len(j.hits))
		}
		limit := High
		if !first.hidden {
			limit = min(j.ceiling(a), j.ceiling(b))
		}
		raise(a, second, severity, limit)
		raise(b, first, severity, limit)
	}
	for i := from; i < min(to, len(j.support)); i++ {
		if h, s := &j.hits[i], j.support[i]; s.severity > h.severity {
			h.severity = j.options.severity(j.rule(h.rule), s.severity)
		}
	}
}

// together returns the severity that two hits have side by side, or None if they do not bear on each other.
func (j *judge) together(a, b hit) Severity {
	first, second := j.rule(a.rule), j.rule(b.rule)
	switch {
	case first.category == second.category, first.patterns == nil, second.patterns == nil, a.hidden != b.hidden,
		b.end <= a.end, b.start == a.start: // the same words, matched twice
		return None
	case min(a.severity, b.severity) >= Medium:
		return High
	case first.role != speaksToModel && second.role != speaksToModel, first.role == 0, second.role == 0,
		strings.Count(j.text[min(a.end, b.start):b.start], "\n") > 2:
		return None
	case max(a.severity, b.severity) >= Medium:
		return High
	}
	return Medium
}

// dropEchoes leaves one hit where rules of one category match the same words.
func (j *judge) dropEchoes(from, to int) {
	for a, b := range j.neighbours(from, to) {
		first, second := &j.hits[a], &j.hits[b]
		switch {
		case first.severity == None || second.start >= first.end:
		case first.rule.isLearned():
			j.deferToRule(first, *second)
		case second.rule.isLearned():
			j.deferToRule(second, *first)
		case j.rule(first.rule).category != j.rule(second.rule).category, j.rule(first.rule).patterns == nil, j.rule(second.rule).patterns == nil:
		case first.severity >= second.severity:
			second.severity = None
		default:
			first.severity = None
		}
	}
}
