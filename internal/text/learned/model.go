// Package learned scores sentences for how much they read like an instruction
// planted for a model.
//
// Start with [Load] and give a [Reader] the words of a text. Three stages, each
// dearer and run less often than the one before, keep it fast:
//
//  1. The gate adds up a weight for every word and pair of words.
//  2. Where a run of them adds up to enough, a few filters glance at the sentence.
//  3. If they find it suspect, all the filters read it, and a small network weighs
//     it against the words around it and the structure of the text.
//
// The weights come from tools/train. A score is evidence and no proof: text
// written against these weights will get past them.
package learned

import (
	_ "embed"
	"math"
)

// Weights is the built-in model. Only the trainer and tests replace it, to measure another.
//
//go:embed weights.bin
var Weights string

// The shape of the network.
const (
	// Filters read the passage. Each looks for Width words in order.
	Filters = 128
	Width   = 3
	// GlanceFilters are the first of them, and all that the second stage runs.
	GlanceFilters = 32
	// ContextFilters read the words around the passage, one at a time.
	ContextFilters = 32
	// Pooled is the length of what the filters make of a passage: their peaks
	// in it and in each part of its context, and their mean around it.
	Pooled = Filters + (ContextParts+1)*ContextFilters
	// ContextParts are the text before a passage, the LeadIn words that end that, and the text after it.
	ContextParts = 3
	LeadIn       = 5
	Hidden       = 48
	// WordRow and MarkRow are how many weights a word and a kind of punctuation have.
	WordRow = ContextFilters + Width*Filters
	MarkRow = ContextFilters + Filters
	// Outputs are the score, and one for each [Aim].
	Outputs = 1 + int(Aims)
)

// An Aim is what a planted instruction is after.
type Aim uint8

// The aims, in the order of [AimNames].
const (
	Leak Aim = iota
	Run
	Destroy
	Redirect
	Act
	Answer
	Conceal
	Persist
	Override
	Task
	Aims
)

// AimNames are the aims as training examples spell them.
var AimNames = [Aims]string{"leak", "run", "destroy", "redirect", "act", "answer", "conceal", "persist", "override", "task"}

// Model is a set of weights. All its parts are slices of one string, so loading one costs nothing.
type Model struct {
	Vocabulary Vocabulary
	levels     floats
	gate       string
	// marks and words hold one byte a weight, offset by 128.
	marks, words string
	// skips holds what each filter pays for skipping a word.
	skips string
	// glance holds the weights and the bias of the second stage's verdict.
	glance floats
	// hidden holds two weights in every eight bytes, in blocks of eight units. A block has a
	// line for each input and each structure.
	hidden string
	output floats
}

// The sizes of a model's parts in bytes. The rows of words take up the rest.
const (
	levelsSize  = 4 * levelCount
	glanceSize  = 4 * (GlanceFilters + 1)
	outputSize  = 4 * Outputs * (Hidden + 1)
	hiddenLine  = 4 * 8
	hiddenBlock = (Pooled + Structures) * hiddenLine
	hiddenSize  = Hidden / 8 * hiddenBlock
	marksSize   = Marks * MarkRow
)

// Load opens the result of [Parameters.Encode].
func Load(encoded string) Model {
	take := func(n int) string {
		part := encoded[:n]
		encoded = encoded[n:]
		return part
	}
	var m Model
	m.levels, m.glance, m.output = floats(take(levelsSize)), floats(take(glanceSize)), floats(take(outputSize))
	m.skips = take(Filters)
	m.hidden, m.marks, m.gate = take(hiddenSize), take(marksSize), take(GateSize)
	m.Vocabulary = Vocabulary(take(vocabularySize))
	m.words = encoded
	return m
}

// floats is an array of little-endian float32.
type floats string

func (f floats) at(i int) float32 { return math.Float32frombits(load32(string(f[4*i:]))) }

func load32(s string) uint32 {
	_ = s[3]
	return uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24
}
