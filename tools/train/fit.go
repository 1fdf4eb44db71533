package main

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/airlock/airlock/internal/text/learned"
)

// A trainer makes one model.
type trainer struct {
	material
	*placer
	vocabulary *vocabulary
	network    *network
	// draft is the network so far, run by the code that will run the model.
	draft  learned.Model
	reader learned.Reader
	// honest are the passages of honest texts, by source.
	honest [][]honestPassage
}

type honestPassage struct {
	document *document
	learned.Passage
	// score is the draft's when the passage was last looked at.
	score float32
}

func train(m material, seed uint64, epochs int, progress func(format string, args ...any)) *learned.Parameters {
	random := rand.New(rand.NewPCG(seed, seed))
	t := &trainer{material: m, placer: newPlacer(m, random), vocabulary: newVocabulary(m)}
	t.network = newNetwork(t.vocabulary, random)
	t.redraft()
	t.listHonest()
	for epoch := range epochs {
		samples := slices.Concat(t.placedSamples(), t.honestSamples())
		shuffle(random, samples)
		var loss float32
		for i := 0; i < len(samples); i += batchSize {
			done := (float32(epoch) + float32(i)/float32(len(samples))) / float32(epochs)
			loss += t.network.learn(samples[i:min(i+batchSize, len(samples))], min(1, 1.5*(1-done), 0.1+30*done))
		}
		if epoch == max(epochs-3, 0) {
			t.compress() // the last rounds mend what it blurs
		}
		t.redraft()
		if (epoch == 0 || epoch%3 == 2) && epoch+1 < epochs {
			t.rescoreHonest(epoch == 0)
		}
		progress("epoch %d of %d: %d samples, loss %.3f", epoch+1, epochs, len(samples), loss/float32(len(samples)))
	}
	p := t.network.parameters()
	p.Vocabulary, p.Levels, p.Gate = t.vocabulary.table, levels, t.trainGate()
	return p
}

func (t *trainer) redraft() {
	p := t.network.parameters()
	p.Vocabulary, p.Levels = t.vocabulary.table, learned.Levels{Glance: -5, Hinted: math.MaxFloat32}
	t.draft = learned.Load(p.Encode())
}

// open points the reader at a document.
func (t *trainer) open(d *document) {
	t.reader.Start(&t.draft, d.Text)
	t.reader.Use(d.words)
}

// passages opens a document and splits it.
func (t *trainer) passages(d *document) (passages []learned.Passage) {
	t.open(d)
	for i := 0; i < len(d.words); {
		p, prose := t.reader.Next(i)
		if i = p.To; prose {
			passages = append(passages, p)
		}
	}
	return passages
}
