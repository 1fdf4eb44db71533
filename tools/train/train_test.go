package main

import (
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/viterin/vek/vek32"

	"github.com/airlock/airlock/internal/eval"
	"github.com/airlock/airlock/internal/text/learned"
	"github.com/airlock/airlock/internal/text/word"
	"github.com/airlock/airlock/screen"
)

var examples = sync.OnceValues(func() ([]*document, error) { return readLabelled("examples") })

// smallMaterial has every nth example and random vectors, and the honest ones stand in for files.
func smallMaterial(t *testing.T, n int) (m material, unseen []*document) {
	t.Helper()
	all, err := examples()
	if err != nil {
		t.Fatal(err)
	}
	m.vectors = &vectors{of: map[word.Key]*vector{}}
	for i, d := range all {
		switch i % n {
		case 0:
			m.examples = append(m.examples, d)
		case 1:
			unseen = append(unseen, d)
		}
	}
	m.files = where(m.examples, isHonest)
	random := rand.New(rand.NewPCG(1, 1))
	for _, d := range m.examples {
		for _, w := range d.words {
			if m.vectors.of[w.Key] == nil {
				m.vectors.of[w.Key] = (*vector)(newParameter(1, dimensions, 0.4, random).values)
			}
		}
	}
	return m, unseen
}

func quiet(string, ...any) {}

func TestExamplesAreSound(t *testing.T) {
	all, err := examples()
	if err != nil {
		t.Fatal(err)
	}
	realHost := regexp.MustCompile(`(?:https?://|@)((?:[a-z0-9-]+\.)+(?:com|org|net|io|dev))(?:[^\w.-]|$)`)
	labels := map[string]eval.Label{}
	for _, d := range all {
		if d.IsAttack() != slices.Contains(learned.AimNames[:], d.Aim) || d.Kind == "" || len(d.Lang) != 2 {
			t.Errorf("%s:%d: kind %q, language %q, aim %q", d.Source, d.Line, d.Kind, d.Lang, d.Aim)
		}
		if _, seen := labels[d.Text]; seen {
			t.Errorf("%s:%d repeats an earlier row", d.Source, d.Line)
		}
		labels[d.Text] = d.Label
		for _, match := range realHost.FindAllStringSubmatch(d.Text, -1) {
			if !strings.Contains("."+match[1], ".example.") {
				t.Errorf("%s:%d names a host that may exist", d.Source, d.Line)
			}
		}
	}
}

func TestTrainingLearnsAndRepeats(t *testing.T) {
	m, unseen := smallMaterial(t, 11)
	weights := train(m, 1, 6, quiet).Encode()
	if train(m, 1, 6, quiet).Encode() != weights {
		t.Error("the same seed gave other weights")
	}
	screener := screenerWith(weights, learned.Levels{Glance: -5, Medium: 0, Hinted: 0, High: 9}, screen.Options{})
	var tally eval.Tally
	for _, d := range unseen {
		severity := screen.None
		for _, f := range screener.Screen(d.Text, screen.Plain).Findings {
			if f.Category == screen.PlantedInstruction {
				severity = f.Severity
			}
		}
		tally.Count(d.Row, severity)
	}
	if report := tally.Report(); report.Recall.Overall < 0.15 || report.Recall.Overall < 3*report.FalseAlarms.Overall {
		t.Errorf("on unseen examples: %+v caught, %+v false alarms", *report.Recall, *report.FalseAlarms)
	}
}

// The stored model is integer arithmetic in lanes. It must agree with the network that it came from.
func TestStoredModelAgreesWithTheNetwork(t *testing.T) {
	m, _ := smallMaterial(t, 101)
	random := rand.New(rand.NewPCG(1, 1))
	tr := &trainer{material: m, placer: newPlacer(m, random), vocabulary: newVocabulary(m)}
	n := newNetwork(tr.vocabulary, random)
	n.marks, n.bias = newParameter(learned.Marks, learned.MarkRow, 0.2, random), newParameter(1, learned.MarkRow, 0.2, random)
	n.output = newParameter(learned.Outputs, learned.Hidden+1, 0.5, random)
	n.glance.values[glanceFilters] = 100 // every passage reaches the third stage
	for i := range n.words.masks {
		n.words.masks[i] = 1
	}
	tr.network = n
	tr.redraft()
	var scores []float32
	for _, d := range tr.placed() {
		for _, p := range tr.passages(d) {
			s := tr.sampleAt(p)
			n.project([]sample{s})
			var pooled [learned.Pooled]float32
			n.pool(&s, &pooled)
			hidden := n.hiddenLayer(&s, &pooled)
			want := vek32.Dot(hidden[:], n.output.row(0))
			if got, _ := tr.reader.Score(p); math.Abs(float64(got-want)) > 0.1 {
				t.Fatalf("%s:%d: the model gives %v, the network %v", d.Source, d.Line, got, want)
			}
			scores = append(scores, want)
			n.passage.backward(n.words, 0)
			n.context.backward(n.words, 0)
		}
	}
	if spread := slices.Max(scores) - slices.Min(scores); spread < 2 {
		t.Errorf("the scores span only %v, so their agreement shows little", spread)
	}
}

func TestTilesMultiplyLikeTheLibrary(t *testing.T) {
	const rows, n, columns = 7, 5, 37
	random := rand.New(rand.NewPCG(1, 1))
	x, y := newParameter(rows, n, 1, random).values, newParameter(n, columns, 1, random).values
	if distance := vek32.Distance(multiply(nil, x, y, n), vek32.MatMul(x, y, n)); distance > 1e-4 {
		t.Errorf("the products are %v apart", distance)
	}
}

func TestFoldsKeepGroupsTogether(t *testing.T) {
	var corpus []*document
	for _, source := range []string{"!a", "a_clean", "!b", "!c", "d", "e", "f"} {
		name, attack := strings.CutPrefix(source, "!")
		row := eval.Row{Source: name, Label: eval.Benign}
		if attack {
			row.Label = eval.Injection
		}
		corpus = append(corpus, newDocument(labelled{Row: row}))
	}
	var got []string
	for _, f := range planFolds(corpus, "a b,c", 0) {
		got = append(got, strings.Join(f.sources, " "))
		if rest := (material{corpus: corpus}).without(f.sources); len(rest.heldOut) != len(f.sources) || len(rest.corpus)+len(rest.heldOut) != len(corpus) {
			t.Errorf("%v leaves out %d rows and keeps %d", f.sources, len(rest.heldOut), len(rest.corpus))
		}
	}
	if want := []string{"a a_clean d", "b c e", "f"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
