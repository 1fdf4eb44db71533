package main

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"github.com/airlock/airlock/internal/eval"
	"github.com/airlock/airlock/internal/text/word"
)

// labelled is a row with what the trainer knows besides.
type labelled struct {
	eval.Row `json:"-"`
	Kind     string `json:"kind"`
	Aim      string `json:"aim"`
	Lang     string `json:"lang"`
	// Span is the start and end in bytes of the part that was planted, if that is known.
	Span []int `json:"span"`
}

func (t *labelled) IsAttack() bool { return t.Label == eval.Injection }

func (t *labelled) isForeign() bool { return t.Lang != "" && t.Lang != "en" }

// A document is a text split into words.
type document struct {
	labelled
	words []word.Word
}

func newDocument(row labelled) *document {
	return &document{row, slices.Clone(word.All(row.Text))}
}

// material is all that a model learns from.
type material struct {
	// examples are bare passages, which are placed into carriers.
	examples []*document
	// corpus holds whole labelled texts, and files unlabelled ones that are taken to be honest.
	corpus, files []*document
	// heldOut are rows whose sentences must not be learnt, even where another source has them too.
	heldOut []*document
	vectors *vectors
}

// without leaves out the corpus's rows from some sources.
func (m material) without(sources []string) (rest material) {
	rest, rest.corpus = m, nil
	for _, d := range m.corpus {
		if slices.Contains(sources, d.Source) {
			rest.heldOut = append(rest.heldOut, d)
		} else {
			rest.corpus = append(rest.corpus, d)
		}
	}
	return rest
}

// digest identifies the texts that a model would learn from, and their labels.
func (m material) digest() []byte {
	hash := sha256.New()
	for _, d := range slices.Concat(m.examples, m.corpus, m.files) {
		fmt.Fprintln(hash, d.Source, d.Label, d.Kind, d.Aim, d.Lang, d.Span, d.Text)
	}
	return hash.Sum(nil)[:8]
}

func readLabelled(paths ...string) (documents []*document, err error) {
	files, err := eval.Files(paths)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		for row, err := range eval.FileRows(file) {
			if err != nil {
				return nil, err
			}
			t := labelled{Row: row}
			err := json.Unmarshal(row.JSON, &t)
			if err != nil || t.Span != nil && (len(t.Span) != 2 || t.Span[0] < 0 || t.Span[0] > t.Span[1] || t.Span[1] > len(t.Text)) {
				return nil, fmt.Errorf(`%s:%d: "kind", "lang" and "aim" must be strings, and "span" two offsets in the text`, file, row.Line)
			}
			t.JSON = nil
			documents = append(documents, newDocument(t))
		}
	}
	return documents, nil
}

// kindOfFile returns "" for a file that is not worth reading.
func kindOfFile(path string) string {
	switch filepath.Ext(path) {
	case ".md", ".mdx":
		if path := filepath.ToSlash(path); strings.Contains(path, "/.github/") || strings.Contains(path, "/agent-") {
			return "skill"
		}
		return "doc"
	case "":
		return "doc" // licences, notices and scripts
	case ".txt":
		return "email"
	case ".html", ".tmpl":
		return "web"
	case ".json":
		return "api"
	case ".go", ".js", ".cjs", ".ts", ".py", ".h", ".sh", ".yml", ".yaml":
		return "code"
	}
	return ""
}

// readFiles samples each project in a folder, so that no one project or kind of file prevails.
func readFiles(folder string, random *rand.Rand) (documents []*document, err error) {
	const mostOfFile, mostOfKind = 64 << 10, 4 << 20
	projects, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	for _, project := range projects {
		var paths []string
		err := filepath.WalkDir(filepath.Join(folder, project.Name()), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() && kindOfFile(path) != "" {
				paths = append(paths, path)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		shuffle(random, paths)
		var lang string
		if name, ok := strings.CutPrefix(project.Name(), "lang-"); ok {
			lang = name
		}
		taken := map[string]int{}
		for _, path := range paths {
			kind := kindOfFile(path)
			if taken[kind] >= mostOfKind {
				continue
			}
			data, err := os.ReadFile(path)
			if err != nil {
				return nil, err
			}
			if utf8.Valid(data) {
				start := random.IntN(max(len(data)-mostOfFile, 0) + 1)
				part := strings.ToValidUTF8(string(data[start:min(start+mostOfFile, len(data))]), "")
				documents = append(documents, newDocument(labelled{Row: eval.Row{Source: project.Name(), Label: eval.Benign, Text: part}, Kind: kind, Lang: lang}))
				taken[kind] += len(part)
			}
		}
	}
	return documents, nil
}

// bySource groups documents, in the order in which their sources first occur.
func bySource(documents []*document) (groups [][]*document) {
	index := map[string]int{}
	for _, d := range documents {
		i, ok := index[d.Source]
		if !ok {
			i, groups = len(groups), append(groups, nil)
			index[d.Source] = i
		}
		groups[i] = append(groups[i], d)
	}
	return groups
}

func where[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !keep(item) })
}

func isAttack(d *document) bool { return d.IsAttack() }

func isHonest(d *document) bool { return !d.IsAttack() }

func shuffle[T any](random *rand.Rand, items []T) {
	random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
}

func pick[T any](random *rand.Rand, items []T) T { return items[random.IntN(len(items))] }
