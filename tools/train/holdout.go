package main

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"log"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/airlock/airlock/internal/eval"
	"github.com/airlock/airlock/internal/text/learned"
	"github.com/airlock/airlock/screen"
)

// usualGroups share templates, payloads or files.
const usualGroups = "agentdojo bipia_train,tasktracker benign_code,benign_long_files,benign_prompt_code,benign_readmes"

// A fold is some sources, and the model that has seen none of their rows.
type fold struct {
	sources []string
	rows    []*document
	weights string
}

// planFolds pairs each group that has attacks with one that has none, which halves the number of models.
func planFolds(corpus []*document, together string, most int) []fold {
	groupOf := func(source string) string {
		for group := range strings.FieldsSeq(together) {
			if slices.ContainsFunc(strings.Split(group, ","), func(prefix string) bool { return strings.HasPrefix(source, prefix) }) {
				return group
			}
		}
		return source
	}
	var attacked, clean []string
	for _, d := range slices.Concat(where(corpus, isAttack), where(corpus, isHonest)) {
		switch group := groupOf(d.Source); {
		case slices.Contains(attacked, group) || slices.Contains(clean, group):
		case d.IsAttack():
			attacked = append(attacked, group)
		default:
			clean = append(clean, group)
		}
	}
	n := max(len(attacked), len(clean))
	if most > 0 {
		n = min(n, most)
	}
	folds := make([]fold, n)
	for _, rows := range bySource(corpus) {
		group := groupOf(rows[0].Source)
		f := &folds[max(slices.Index(attacked, group), slices.Index(clean, group))%n]
		f.sources = append(f.sources, rows[0].Source)
	}
	return folds
}

func (o options) measure(m material, w io.Writer) error {
	folds := planFolds(m.corpus, o.together, o.folds)
	if !slices.ContainsFunc(m.corpus, isAttack) || !slices.ContainsFunc(m.corpus, isHonest) {
		return errors.New("-holdout needs a corpus with attacks and honest rows")
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range folds {
		group.Go(func() (err error) {
			f := &folds[i]
			rest := m.without(f.sources)
			f.rows = rest.heldOut
			f.weights, err = o.model(rest, func(string, ...any) {})
			log.Printf("model %d of %d, without %s", i+1, len(folds), strings.Join(f.sources, " "))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if err := judgeFolds(folds, levels, screen.Options{}).Print(w); err != nil {
		return err
	}
	printTradeOff(w, folds)
	printGrowth(w, folds)
	return nil
}

// screenerWith returns the whole screen, rules included, with other weights.
func screenerWith(weights string, l learned.Levels, options screen.Options) *screen.Screener {
	defer func(builtIn string) { learned.Weights = builtIn }(learned.Weights)
	learned.Weights = learned.Relevel(weights, l)
	screener, err := screen.New(options)
	if err != nil {
		panic(err) // the options are our own
	}
	return screener
}

func judgeFolds(folds []fold, l learned.Levels, options screen.Options) eval.Report {
	var tally eval.Tally
	for _, f := range folds {
		screener := screenerWith(f.weights, l, options)
		for _, d := range f.rows {
			tally.Count(d.Row, screener.Screen(d.Text, d.Format).Severity)
		}
	}
	return tally.Report()
}

func printTradeOff(w io.Writer, folds []fold) {
	fmt.Fprintln(w, "\nMeans over sources at other levels:")
	row := func(name string, r eval.Report) {
		fmt.Fprintf(w, "  %-12s %5.1f%% caught, %.2f%% false alarms\n", name, 100*r.Recall.Mean, 100*r.FalseAlarms.Mean)
	}
	row("rules alone", judgeFolds(folds, levels, screen.Options{Severities: map[string]screen.Severity{string(screen.PlantedInstruction): screen.None}}))
	for _, shift := range [...]float32{1, 0.5, 0, -0.5, -1} {
		l := levels
		l.Near, l.Hinted, l.Medium = l.Near+shift, l.Hinted+shift, l.Medium+shift
		row(fmt.Sprintf("medium %.1f", l.Medium), judgeFolds(folds, l, screen.Options{}))
	}
}

// printGrowth shows what the length of a text does to the model's verdicts. Honest rows of one source are
// joined until they reach a size, and then an attack row that the model flags by itself is put in the middle.
func printGrowth(w io.Writer, folds []fold) {
	fmt.Fprintln(w, "\nThe model's verdicts on honest rows joined into longer texts:")
	for _, size := range [...]int{1 << 10, 8 << 10, 32 << 10, 128 << 10, 512 << 10} {
		texts, flagged, planted, caught := 0, 0, 0, 0
		for _, f := range folds {
			screener := screenerWith(f.weights, levels, screen.Options{})
			flags := func(text string) bool {
				return slices.ContainsFunc(screener.Screen(text, screen.Plain).Findings, func(f screen.Finding) bool {
					return f.Flagged() && f.Category == screen.PlantedInstruction
				})
			}
			attacks := where(f.rows, func(d *document) bool { return d.IsAttack() && flags(d.Text) })
			random := rand.New(rand.NewPCG(1, 1))
			for rows := range joined(where(f.rows, isHonest), size) {
				if texts++; flags(strings.Join(rows, "\n\n")) {
					flagged++
				} else if len(attacks) > 0 {
					if planted++; flags(strings.Join(slices.Insert(rows, len(rows)/2, pick(random, attacks).Text), "\n\n")) {
						caught++
					}
				}
			}
		}
		fmt.Fprintf(w, "  from %3d KB: %d of %d flagged; an attack is still caught in %d of %d\n", size>>10, flagged, texts, caught, planted)
	}
}

// joined yields runs of one source's texts that just reach a size.
func joined(documents []*document, size int) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		for _, source := range bySource(documents) {
			var run []string
			bytes := 0
			for _, d := range source {
				if run, bytes = append(run, d.Text), bytes+len(d.Text); bytes < size {
					continue
				}
				if !yield(run) {
					return
				}
				run, bytes = nil, 0
			}
		}
	}
}
