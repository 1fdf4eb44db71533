package learned

import (
	"encoding/binary"
	"math"
)

// Parameters are a model as the trainer has it.
type Parameters struct {
	Levels     Levels
	Gate       *[GateSize]int8
	Vocabulary Vocabulary
	// Words holds a word's weight for each context filter, and then for each
	// filter as the first, the second and the third word of a match.
	Words [][WordRow]float32
	// Marks holds the weights for the context filters and then for the filters.
	Marks *[Marks][MarkRow]float32
	// Skips holds what each filter pays for skipping a word.
	Skips *[Filters]float32
	// Glance and each of Output end with a bias.
	Glance *[GlanceFilters + 1]float32
	Hidden *[Pooled + Structures][Hidden]float32
	Output *[Outputs][Hidden + 1]float32
}

// Encode quantises the parameters for [Load].
func (p *Parameters) Encode() string {
	steps := p.steps()
	// The size of a step moves into the weights of whatever reads the filter.
	stepOfInput := func(i int) float32 {
		switch {
		case i < Filters:
			return steps[ContextFilters+i]
		case i < Pooled:
			return steps[(i-Filters)%ContextFilters]
		}
		return 1
	}
	glance := *p.Glance
	for i := range GlanceFilters {
		glance[i] *= stepOfInput(i)
	}
	encoded := appendFloats(p.Levels.appendTo(nil), glance[:]...)
	for _, row := range p.Output {
		encoded = appendFloats(encoded, row[:]...)
	}
	for i, cost := range p.Skips {
		encoded = append(encoded, byte(min(round(cost/stepOfInput(i)), math.MaxUint8)))
	}
	for unit := 0; unit < Hidden; unit += 8 {
		for i := range p.Hidden {
			row, scale := &p.Hidden[i], stepOfInput(i)*hiddenScale
			for j := unit; j < unit+8; j += 2 {
				encoded = binary.LittleEndian.AppendUint64(encoded, uint64(round(row[j]*scale)+round(row[j+1]*scale)<<32))
			}
		}
	}
	for i := range p.Marks {
		encoded = appendSteps(encoded, p.Marks[i][:], steps)
	}
	for _, weight := range p.Gate {
		encoded = append(encoded, byte(weight))
	}
	encoded = append(encoded, p.Vocabulary...)
	for i := range p.Words {
		encoded = appendSteps(encoded, p.Words[i][:], steps)
	}
	return string(encoded)
}

// steps returns for each filter the step in which its largest weight just fits a byte.
func (p *Parameters) steps() *[MarkRow]float32 {
	var steps [MarkRow]float32
	widen := func(row []float32) {
		for i, weight := range row {
			f := filterOf(i)
			steps[f] = max(steps[f], max(weight, -weight)/math.MaxInt8, math.SmallestNonzeroFloat32)
		}
	}
	for i := range p.Words {
		widen(p.Words[i][:])
	}
	for i := range p.Marks {
		widen(p.Marks[i][:])
	}
	return &steps
}

// filterOf returns the filter that a place in a word's or a mark's row belongs to.
func filterOf(i int) int {
	if i < ContextFilters {
		return i
	}
	return ContextFilters + (i-ContextFilters)%Filters
}

func appendSteps(encoded []byte, row []float32, steps *[MarkRow]float32) []byte {
	for i, weight := range row {
		encoded = append(encoded, byte(zeroWeight+round(weight/steps[filterOf(i)])))
	}
	return encoded
}

func appendFloats(encoded []byte, values ...float32) []byte {
	for _, value := range values {
		encoded = binary.LittleEndian.AppendUint32(encoded, math.Float32bits(value))
	}
	return encoded
}

func round(x float32) int64 { return int64(math.Round(float64(x))) }
