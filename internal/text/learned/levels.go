package learned

import "math"

// Levels turn scores, which are log odds, into verdicts.
type Levels struct {
	// Glance is the second stage's score below which the third is not run.
	Glance float32
	// Near is the score from which a passage that is not flagged is a near miss.
	Near float32
	// Hinted stands for Medium where a phrase rule has a hint in the same passage.
	Hinted float32
	// Medium and High are the scores that a verdict takes in a short text.
	Medium, High float32
	// Slope scales [Levels.Handicap].
	Slope float32
}

const levelCount = 6

// Levels returns the model's calibration.
func (m *Model) Levels() Levels {
	l := m.levels
	return Levels{l.at(0), l.at(1), l.at(2), l.at(3), l.at(4), l.at(5)}
}

// Relevel returns a model with other levels.
func Relevel(encoded string, l Levels) string { return string(l.appendTo(nil)) + encoded[levelsSize:] }

func (l Levels) appendTo(encoded []byte) []byte {
	return appendFloats(encoded, l.Glance, l.Near, l.Hinted, l.Medium, l.High, l.Slope)
}

// Handicap returns what to take off each score of a text. The chance that an
// honest text has a passage above Medium grows with its near misses, and less
// with its bare length. Near misses count only as densely as honest text has
// them, so that padding a short attack with some does not hide it.
func (l Levels) Handicap(nearMisses, bytes int) float32 {
	const closest, short, lengthShare = 2 << 10, 4 << 10, 0.3
	growth := func(ratio float64) float64 { return math.Log(max(ratio, 1)) }
	return l.Slope * float32(growth(float64(min(nearMisses, bytes/closest)))+lengthShare*growth(float64(bytes)/short))
}
