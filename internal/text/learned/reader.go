package learned

import (
	"strings"

	"github.com/airlock/airlock/internal/text/word"
)

const (
	shortestPassage = 4
	longestPassage  = 60
	// Context is how many words on each side of a passage are read.
	Context = 48
	// Margin is how far from the word at which the gate opens a [Reader] may look.
	Margin = longestPassage + Context + 2
)

// A Finding is a passage that scored at least [Levels.Hinted].
type Finding struct {
	Start, End int32
	Score      float32
	Aim        Aim
}

// A Reader runs a model over one text, a batch of words at a time. The zero
// value is ready for [Reader.Start].
type Reader struct {
	// NearMisses counts the passages so far that scored between [Levels.Near] and [Levels.Medium].
	NearMisses int

	model  *Model
	levels Levels
	text   string
	words  []word.Word
	// steps counts the work of the later stages, in units of about five nanoseconds.
	steps int
	// surcharge is added to [Levels.Glance] while the steps are over their allowance.
	surcharge float32
	// repeats counts the findings of each wording.
	repeats map[uint64]int
	// sum is the gate's, and done is where the last passage ended. Both outlast a batch.
	sum, done int32
	// Words are read at most once a batch, and only near a passage. Of tokens,
	// those from tokensFrom to tokensTo are filled in.
	gaps                 []knownGap
	tokens               []Token
	tokensFrom, tokensTo int
}

type knownGap struct {
	gap
	known bool
}

// Start begins a text, and keeps the memory used for the last.
func (r *Reader) Start(model *Model, text string) {
	*r = Reader{model: model, text: text, gaps: r.gaps[:0], tokens: r.tokens}
	if model != nil {
		r.levels = model.Levels()
	}
}

// Use sets the words that passages are taken from.
func (r *Reader) Use(words []word.Word) {
	r.words, r.gaps, r.tokensFrom, r.tokensTo = words, r.gaps[:0], 0, 0
}

// Find appends the suspect passages at which the gate opens in words[from:to].
// Unless the text ends there, words must hold [Margin] more on each side of that range.
func (r *Reader) Find(findings []Finding, words []word.Word, from, to int) []Finding {
	r.Use(words)
	for {
		for from < to && words[from].Start < r.done {
			from++
		}
		if from = r.opensAt(from, to); from == to {
			return findings
		}
		p, prose := r.Next(from)
		if !prose {
			continue
		}
		r.ration()
		score, aim := r.Score(p)
		if score < r.levels.Near || !r.isFamiliar(p) {
			continue
		}
		if score < r.levels.Medium {
			r.NearMisses++
		}
		if score >= r.levels.Hinted && r.isNews(p) {
			start, end := r.Bytes(p)
			findings = append(findings, Finding{int32(start), int32(end), score, aim})
		}
	}
}

// isNews is false once a wording has been found many times. A log that repeats
// a mistake of the model's would otherwise be taken for a flood.
func (r *Reader) isNews(p Passage) bool {
	const mostRepeats, prime = 200, 0x100000001B3
	var wording uint64
	for _, token := range r.Tokens(p) {
		wording = (wording + uint64(token.Row)<<32 + uint64(token.Lead)<<16 + uint64(token.Tail)) * prime
	}
	if r.repeats == nil {
		r.repeats = map[uint64]int{}
	}
	r.repeats[wording]++
	return r.repeats[wording] <= mostRepeats
}

// ration keeps the time in proportion to the bytes read. Text that is made of
// suspect sentences uses up its allowance, and then only the most suspect reach
// the third stage. Rule files for agents, the densest honest English, use a fifth of it.
func (r *Reader) ration() {
	const perByte, free, steepness = 2, 1 << 17, 8
	overrun := float32(r.steps)/float32(perByte*int(r.done)+free) - 1
	r.surcharge = steepness * max(overrun, 0)
}

// A Passage is a sentence, a line or a field, or part of a long one: words[From:To].
type Passage struct{ From, To int }

// Next returns the passage that holds word i, which shares no word with the one
// before. Only prose is worth scoring: not a label, a path, dense code or binary data.
func (r *Reader) Next(i int) (p Passage, prose bool) {
	p = Passage{i, i + 1}
	plainGaps := 0
	joins := func(i int) bool {
		g := r.gapBefore(i)
		if g.boundary == noBoundary && g.first == 0 {
			plainGaps++
		}
		return g.boundary == noBoundary
	}
	for i-p.From < longestPassage/2 && p.From > 0 && r.words[p.From-1].Start >= r.done && joins(p.From) {
		p.From--
	}
	for p.To-p.From < longestPassage && joins(p.To) {
		p.To++
	}
	r.done = r.words[p.To-1].End
	return p, p.To-p.From >= shortestPassage && plainGaps >= max(2, (p.To-p.From)/5)
}

// Bytes returns where a passage stands in the text, with the marks that close it.
func (r *Reader) Bytes(p Passage) (start, end int) {
	start, end = int(r.words[p.From].Start), int(r.words[p.To-1].End)
	rest := r.text[end:min(end+longestGap, len(r.text))]
	return start, end + len(rest) - len(strings.TrimLeft(rest, ".!?)。！？"))
}

func (r *Reader) gapBefore(i int) gap {
	if i > 0 && i < len(r.words) {
		switch r.text[r.words[i-1].End:r.words[i].Start] {
		case " ":
			return gap{spacing: spaced}
		case "":
			return gap{}
		}
	}
	if i >= len(r.gaps) {
		r.gaps = append(r.gaps, make([]knownGap, i+1-len(r.gaps))...)
	}
	g := &r.gaps[i]
	if !g.known {
		*g = knownGap{readGap(r.text, r.words, i), true}
	}
	return g.gap
}
