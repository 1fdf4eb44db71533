// Train makes the weights of package learned, or measures how well they carry over to unseen sources.
//
// Usage, from the root of the repository:
//
//	tools/train/fetch.sh DATA
//	go run ./tools/train -data DATA [-holdout] CORPUS...
//
// Each CORPUS is a folder of labelled JSON Lines, as `airlock eval` reads them.
// The same input and seed give the same weights on the same kind of processor.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime/debug"

	"golang.org/x/sync/errgroup"

	"github.com/airlock/airlock/internal/text/learned"
)

type options struct {
	data, examples, output, keep, together string
	holdout                                bool
	folds, epochs                          int
	seed                                   uint64
}

func main() {
	log.SetFlags(log.Ltime)
	var o options
	flag.StringVar(&o.data, "data", "", "the `folder` that fetch.sh filled")
	flag.StringVar(&o.examples, "examples", "tools/train/examples", "the `folder` of bare examples")
	flag.StringVar(&o.output, "o", "internal/text/learned/weights.bin", "the `file` to write")
	flag.BoolVar(&o.holdout, "holdout", false, "write no weights; leave out each group of the corpus's sources in turn, and report on it")
	flag.StringVar(&o.together, "together", usualGroups, "`groups` of sources that are left out together, by the start of their names")
	flag.IntVar(&o.folds, "folds", 0, "leave out several groups at a time, so as to train only `n` models")
	flag.StringVar(&o.keep, "keep", "", "keep each model in this `folder`, and reuse one made from the same input, with today's levels")
	flag.IntVar(&o.epochs, "epochs", usualEpochs, "passes over the examples")
	flag.Uint64Var(&o.seed, "seed", 1, "of every random choice")
	flag.Parse()
	if o.data == "" || o.epochs < 1 {
		flag.Usage()
		os.Exit(2)
	}
	debug.SetGCPercent(200)
	if err := o.run(flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func (o options) run(corpus []string) error {
	m, err := o.read(corpus)
	if err != nil {
		return err
	}
	if o.holdout {
		return o.measure(m, os.Stdout)
	}
	weights, err := o.model(m, log.Printf)
	if err != nil {
		return err
	}
	return os.WriteFile(o.output, []byte(weights), 0o644)
}

func (o options) read(corpus []string) (m material, err error) {
	var group errgroup.Group
	group.Go(func() (err error) {
		m.vectors, err = readVectors(filepath.Join(o.data, "vectors.json"))
		return err
	})
	var problems [3]error
	m.examples, problems[0] = readLabelled(o.examples)
	m.corpus, problems[1] = readLabelled(corpus...)
	m.files, problems[2] = readFiles(filepath.Join(o.data, "honest"), rand.New(rand.NewPCG(o.seed, 0)))
	if err := errors.Join(group.Wait(), errors.Join(problems[:]...)); err != nil {
		return m, err
	}
	if len(m.files) == 0 {
		return m, fmt.Errorf("%s holds no honest text: run tools/train/fetch.sh %[1]s", o.data)
	}
	return m, nil
}

// model trains one, unless it has been kept.
func (o options) model(m material, progress func(string, ...any)) (string, error) {
	fresh := func() string { return train(m, o.seed, o.epochs, progress).Encode() }
	if o.keep == "" {
		return fresh(), nil
	}
	path := filepath.Join(o.keep, fmt.Sprintf("%x-%d-%d.bin", m.digest(), o.seed, o.epochs))
	if kept, err := os.ReadFile(path); err == nil {
		return learned.Relevel(string(kept), levels), nil
	} else if !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	weights := fresh()
	return weights, errors.Join(os.MkdirAll(o.keep, 0o755), os.WriteFile(path, []byte(weights), 0o644))
}
