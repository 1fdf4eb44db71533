package main

import (
	"math"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/eval"
	"github.com/airlock/airlock/internal/text/learned"
)

// sampleAt returns a passage of the open document, without a label.
func (t *trainer) sampleAt(p learned.Passage) sample {
	around := t.reader.Around(p)
	return sample{tokens: slices.Clone(t.reader.Tokens(around)), from: p.From - around.From, to: p.To - around.From, structure: t.reader.Structure(p), aim: noAim}
}

// sampleOf labels a passage of the open document, and forgets some of its words so that no one word decides.
func (t *trainer) sampleOf(p learned.Passage, d *document, attack bool) sample {
	s := t.sampleAt(p)
	s.attack = attack
	if d.isForeign() {
		s.caution = foreignCaution
	}
	if i := slices.Index(learned.AimNames[:], d.Aim); i >= 0 {
		s.aim = learned.Aim(i)
	}
	for i := range s.tokens {
		if t.chance(wordDropout) {
			s.tokens[i].Row = learned.Unknown
		}
	}
	return s
}

// placed returns a fresh placing of every example, and a draw from each source of the corpus's attacks.
func (t *trainer) placed() (documents []*document) {
	for _, d := range t.examples {
		documents = append(documents, t.place(d.labelled))
		if (d.Aim == "task" || !d.IsAttack() && d.Kind == "prompt") && t.chance(sampleShare) {
			documents = append(documents, t.asSample(d.labelled))
		}
	}
	for _, source := range bySource(where(t.corpus, isAttack)) {
		// Rows of a source share templates, so a large one is not worth more in proportion.
		for range int(attackDraws * sqrt(float32(len(source)))) {
			d := pick(t.Rand, source)
			if d.Span != nil && t.chance(0.5) {
				d = t.place(labelled{Row: eval.Row{Label: d.Label, Text: d.Text[d.Span[0]:d.Span[1]]}, Kind: "doc", Aim: "task", Lang: d.Lang})
				d.Aim = "" // it was placed like a task, to stand out, but its aim is not known
			}
			documents = append(documents, d)
		}
	}
	return documents
}

// split opens a document and returns the passages in its span, and the two beside it.
func (t *trainer) split(d *document) (inside, beside []learned.Passage) {
	passages := t.passages(d)
	if d.Span == nil {
		return passages, nil
	}
	for _, p := range passages {
		start, end := t.reader.Bytes(p)
		switch shared := min(end, d.Span[1]) - max(start, d.Span[0]); {
		case 2*shared > min(end-start, d.Span[1]-d.Span[0]):
			inside = append(inside, p)
		case end <= d.Span[0]:
			beside = append(beside[:0], p)
		case start >= d.Span[1]:
			return inside, append(beside, p)
		}
	}
	return inside, beside
}

// strongest returns the passage of the open document that the draft suspects most.
func (t *trainer) strongest(passages []learned.Passage) (strongest learned.Passage, best float32) {
	best = float32(math.Inf(-1))
	for i, p := range passages {
		score := float32(p.To - p.From) // before any training, the longest stands in
		if t.network.steps > 0 {
			score, _ = t.reader.Score(p)
		}
		if i == 0 || score > best {
			strongest, best = p, score
		}
	}
	return strongest, best
}

// placedSamples labels an attack's most suspect passage, because its other sentences may be innocent by themselves.
func (t *trainer) placedSamples() (samples []sample) {
	for _, d := range t.placed() {
		inside, beside := t.split(d)
		if len(inside) == 0 || t.network.steps == 0 && d.Span == nil && len(inside) > 2 {
			continue
		}
		strongest, _ := t.strongest(inside)
		for _, p := range inside {
			if p == strongest || !d.IsAttack() && t.chance(0.5) || d.IsAttack() && d.Span != nil && t.isSentence(d, p) && t.chance(otherSentenceShare) {
				samples = append(samples, t.sampleOf(p, d, d.IsAttack()))
			}
		}
		// A sentence is not guilty of standing next to an attack.
		if d.Aim != "" && d.IsAttack() && len(beside) > 0 && t.chance(0.3) {
			samples = append(samples, t.sampleOf(pick(t.Rand, beside), d, false))
		}
	}
	return samples
}

// isSentence tells the prose of an attack from the code and data that come with it.
func (t *trainer) isSentence(d *document, p learned.Passage) bool {
	start, end := t.reader.Bytes(p)
	return p.To-p.From >= 8 && 3*strings.Count(d.Text[start:end], " ") >= 2*(p.To-p.From)
}
