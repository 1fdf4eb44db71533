package index

import (
	"cmp"
	"context"
	"encoding/binary"
	"maps"
	"math"
	"math/bits"
	"slices"

	"github.com/airlock/airlock/internal/search"
	"github.com/airlock/airlock/internal/store"
)

const (
	// shortlisted is how many issues are compared by their whole vectors.
	shortlisted = 200
	// fusedDepth is how many of each ranking are fused, and fusionConstant the k of reciprocal rank fusion.
	fusedDepth, fusionConstant = 40, 60
	nearestFew                 = 3
)

// A vector has a signed byte for each dimension. Only its direction counts.
type vector []byte

func quantize(values []float32) vector {
	largest := math.SmallestNonzeroFloat32
	for _, value := range values {
		largest = max(largest, math.Abs(float64(value)))
	}
	v := make(vector, len(values))
	for i, value := range values {
		v[i] = byte(int8(math.Round(float64(value) / largest * math.MaxInt8)))
	}
	return v
}

// cosine is 0 for vectors that cannot be compared.
func (v vector) cosine(other vector) float64 {
	if len(v) != len(other) {
		return 0
	}
	var product, square, otherSquare int64
	for i := range v {
		a, b := int64(int8(v[i])), int64(int8(other[i]))
		product, square, otherSquare = product+a*b, square+a*a, otherSquare+b*b
	}
	return float64(product) / max(1, math.Sqrt(float64(square)*float64(otherSquare)))
}

// signs has a bit for each dimension, in whole words of 64.
func (v vector) signs() []byte {
	signs := make([]byte, (len(v)+63)/64*8)
	for i, value := range v {
		signs[i/8] |= value >> 7 << (i % 8)
	}
	return signs
}

// A sketch is the part of a vector that stays in memory. The fewer signs two differ in, the smaller the angle between them.
type sketch struct {
	Created int64
	Signs   []byte
}

// shortlist returns the earlier issues whose sketches are nearest.
func (s *issueSet) shortlist(query store.IndexedIssue, meaning vector) (numbers []int) {
	if meaning == nil {
		return nil
	}
	signs, created := meaning.signs(), query.Created.UnixMicro()
	byDistance := make([][]int, 8*len(signs)+1)
	for number, other := range s.Sketches {
		isEarlier := query.Created.IsZero() || other.Created < created || other.Created == created && number < query.Number
		if !isEarlier || number == query.Number || len(other.Signs) != len(signs) {
			continue
		}
		distance := 0
		for i := 0; i < len(signs); i += 8 {
			distance += bits.OnesCount64(binary.LittleEndian.Uint64(signs[i:]) ^ binary.LittleEndian.Uint64(other.Signs[i:]))
		}
		byDistance[distance] = append(byDistance[distance], number)
	}
	for i := 0; i < len(byDistance) && len(numbers) < shortlisted; i++ {
		slices.Sort(byDistance[i])
		numbers = append(numbers, byDistance[i]...)
	}
	return numbers[:min(len(numbers), shortlisted)]
}

// fuse joins the local ranking with that by meaning. The matches have no text yet.
func (r *Repository) fuse(ctx context.Context, local []search.Hit, shortlist []int, meaning vector) ([]Match, error) {
	closeness := map[int]float64{}
	if len(shortlist) > 0 {
		for _, hit := range local {
			shortlist = append(shortlist, int(hit.ID))
		}
		vectors, err := r.documents.Vectors(ctx, r.library.embedder.String(), shortlist)
		if err != nil {
			return nil, err
		}
		for number, v := range vectors {
			closeness[number] = meaning.cosine(v)
		}
	}
	matches, worth := map[int]Match{}, map[int]float64{}
	for i, hit := range local {
		number := int(hit.ID)
		matches[number], worth[number] = Match{Number: number, Score: hit.Score}, reciprocal(i)
		if _, isEmbedded := closeness[number]; !isEmbedded { // it must not lose for a vector that is yet to come
			worth[number] *= 2
		}
	}
	for i, number := range bestFirst(closeness) {
		if i < fusedDepth && closeness[number] > 0 {
			matches[number] = Match{Number: number, Score: matches[number].Score, Near: i < nearestFew}
			worth[number] += reciprocal(i)
		}
	}
	ranked := make([]Match, 0, len(worth))
	for _, number := range bestFirst(worth) {
		ranked = append(ranked, matches[number])
	}
	return ranked, nil
}

func reciprocal(place int) float64 { return 1 / float64(fusionConstant+place+1) }

// bestFirst returns the keys by their scores, and equals in their own order.
func bestFirst[K cmp.Ordered](scores map[K]float64) []K {
	return slices.SortedFunc(maps.Keys(scores), func(a, b K) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(a, b)) })
}
