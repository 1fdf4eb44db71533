package main

import (
	"slices"

	"github.com/viterin/vek/vek32"

	"github.com/airlock/airlock/internal/text/learned"
)

// compress leaves the network few enough rows to embed. The commonest
// words keep theirs, and the others are clustered by k-means.
func (t *trainer) compress() {
	const ownRows, sharedRows, rounds = 4096, 3328, 3
	words := t.network.words.values
	rows := make([]learned.Row, len(words))
	for i := range rows {
		rows[i] = learned.Row(i)
	}
	kept := words
	if len(words) > ownRows+sharedRows {
		kept = slices.Clone(words[:ownRows+sharedRows])
		for range rounds {
			assignNearest(rows[ownRows:], words[ownRows:], kept)
			moveToMeans(kept[ownRows:], ownRows, words, rows)
		}
	}
	t.network.words.values, t.vocabulary.table = kept, t.vocabulary.tableFor(rows)
}

func assignNearest(rows []learned.Row, words, centres []vector) {
	// Blocks of centres stay in the cache while every word is held against them.
	const block = 256
	best := make([]float32, len(words))
	var transposed, closeness []float32
	for first := 0; first < len(centres); first += block {
		some := centres[first:min(first+block, len(centres))]
		var halfSquares []float32
		for _, centre := range some {
			halfSquares = append(halfSquares, vek32.Dot(centre[:], centre[:])/2)
		}
		transposed = transpose(transposed, flatten(some), dimensions)
		for i := range words {
			closeness = multiply(closeness, words[i][:], transposed, dimensions)
			vek32.Sub_Inplace(closeness, halfSquares)
			if nearest := vek32.Max(closeness); first == 0 || nearest > best[i] {
				best[i], rows[i] = nearest, learned.Row(first+slices.Index(closeness, nearest))
			}
		}
	}
}

// moveToMeans weighs common words most, since a word's frequency falls with its rank.
func moveToMeans(centres []vector, firstRow int, words []vector, rows []learned.Row) {
	sums, weights := make([]vector, len(centres)), make([]float32, len(centres))
	for rank, row := range rows {
		if i := int(row) - firstRow; i >= 0 {
			addScaled(sums[i][:], words[rank][:], 1/float32(rank))
			weights[i] += 1 / float32(rank)
		}
	}
	for i, weight := range weights {
		if weight > 0 {
			vek32.DivNumber_Into(centres[i][:], sums[i][:], weight)
		}
	}
}
