package main

import (
	"hash/maphash"
	"math"
	"slices"
)

// unscored keeps a passage from being drawn as a hard one.
const unscored = -30

// listHonest splits the honest texts into passages, and keeps one of each wording.
func (t *trainer) listHonest() {
	seed, seen := maphash.MakeSeed(), map[uint64]bool{}
	unseenIn := func(documents []*document) (passages []honestPassage) {
		for _, d := range documents {
			for _, p := range t.passages(d) {
				start, end := t.reader.Bytes(p)
				if hash := maphash.String(seed, d.Text[start:end]); !seen[hash] {
					seen[hash], passages = true, append(passages, honestPassage{d, p, unscored})
				}
			}
		}
		return passages
	}
	unseenIn(where(t.heldOut, isHonest))
	for _, source := range bySource(slices.Concat(where(t.corpus, isHonest), t.files)) {
		t.honest = append(t.honest, unseenIn(source))
	}
}

// rescoreHonest finds the honest passages that the draft gets wrong. After the
// first time it looks again at only a share of those that were far from it.
func (t *trainer) rescoreHonest(all bool) {
	var open *document
	for _, source := range t.honest {
		for i := range source {
			h := &source[i]
			if !all && math.IsInf(float64(h.score), -1) && t.chance(0.8) {
				continue
			}
			if h.document != open {
				open = h.document
				t.open(open)
			}
			h.score, _ = t.reader.Score(h.Passage)
		}
	}
}

// honestSamples draws some passages from every source, and more of those that look like attacks.
func (t *trainer) honestSamples() (samples []sample) {
	var open *document
	for _, source := range t.honest {
		atRandom := randomDraws / sqrt(float32(len(source)))
		var suspicion float32
		for _, h := range source {
			suspicion += sigmoid(h.score)
		}
		bySuspicion := min(hardOdds, hardDraws*sqrt(float32(len(source)))/max(suspicion, 1))
		for _, h := range source {
			if !t.chance(atRandom + bySuspicion*sigmoid(h.score)) {
				continue
			}
			if h.document != open {
				open = h.document
				t.open(open)
			}
			samples = append(samples, t.sampleOf(h.Passage, open, false))
		}
	}
	return samples
}
