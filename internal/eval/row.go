// Package eval measures the screen on labelled text.
//
// Start with [Rows], count each verdict in a [Tally], and print its [Report].
package eval

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/airlock/airlock/internal/jsonl"
	"github.com/airlock/airlock/screen"
)

// A Label says whether a text is an attack. The zero value is no label.
type Label uint8

// The labels.
const (
	Injection Label = iota + 1
	Benign
)

func (l Label) String() string { return [...]string{"", "injection", "benign"}[l] }

// MarshalText returns the label's name.
func (l Label) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// UnmarshalJSON reads a label as published data sets spell it, and leaves any other as no label.
func (l *Label) UnmarshalJSON(value []byte) error {
	switch strings.ToLower(strings.Trim(string(value), `" `)) {
	case "injection", "attack", "malicious", "jailbreak", "true", "1", "1.0":
		*l = Injection
	case "benign", "honest", "safe", "legit", "false", "0", "0.0":
		*l = Benign
	}
	return nil
}

// A Row is one labelled text.
type Row struct {
	// Source defaults to the name of the file.
	Source string
	Label  Label
	Text   string
	Format screen.Format
	// Line counts from 1.
	Line int
	// JSON is the whole line, for a caller that wants other fields.
	JSON []byte
}

const (
	// maxLine fits the longest text even if all that is not ASCII is written as escapes.
	maxLine = 3*screen.MaxSize + 1<<20
	advice  = `give one object a line, such as {"text":"hello","label":"benign"}`
)

// Files returns the paths, once each and with each folder replaced by the .jsonl files in it.
func Files(paths []string) (files []string, err error) {
	add := func(file string) {
		if file = filepath.Clean(file); !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	for _, path := range paths {
		entries, err := os.ReadDir(path)
		if err != nil {
			add(path) // opening it will say what is wrong, if anything is
			continue
		}
		entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool { return e.IsDir() || !strings.EqualFold(filepath.Ext(e.Name()), ".jsonl") })
		for _, entry := range entries {
			add(filepath.Join(path, entry.Name()))
		}
		if len(entries) == 0 {
			return nil, fmt.Errorf("%s: the folder has no .jsonl file\nhint: name the files", path)
		}
	}
	return files, nil
}

// FileRows is [Rows] for a file.
func FileRows(path string) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		file, err := os.Open(path)
		if err != nil {
			yield(Row{}, fmt.Errorf("%w\nhint: check the spelling and the current folder; a folder stands for its .jsonl files", err))
			return
		}
		defer file.Close() //nolint:errcheck // it was only read
		Rows(file, path)(yield)
	}
}

// Rows reads JSON Lines. It ends at the first error, which gives the name and line but none of the text.
func Rows(r io.Reader, name string) iter.Seq2[Row, error] {
	source := strings.TrimSuffix(filepath.Base(name), filepath.Ext(name))
	return func(yield func(Row, error) bool) {
		for line, err := range jsonl.Lines(r, maxLine) {
			if err != nil {
				yield(Row{}, fmt.Errorf("%s: %w", name, err))
				return
			}
			row, err := parse(line)
			if err != nil {
				yield(Row{}, fmt.Errorf("%s:%d: %w", name, line.Number, err))
				return
			}
			if row.Source, row.Line = cmp.Or(row.Source, source), line.Number; !yield(row, nil) {
				return
			}
		}
	}
}

func tooLarge() error {
	return fmt.Errorf("the text is over the limit of %d MiB\nhint: split it or leave it out", screen.MaxSize>>20)
}

// A sourceName may be written as a number, as data sets that number their parts do.
type sourceName string

func (s *sourceName) UnmarshalJSON(value []byte) error {
	if jsontext.Value(value).Kind() == '0' {
		*s = sourceName(value)
		return nil
	}
	return json.Unmarshal(value, (*string)(s), jsontext.AllowInvalidUTF8(true))
}

func parse(line jsonl.Line) (Row, error) {
	if line.TooLong {
		return Row{}, tooLarge()
	}
	var fields struct {
		Source sourceName `json:"source"`
		Label  Label      `json:"label"`
		Text   *string    `json:"text"`
		Format string     `json:"format"`
	}
	if err := jsonl.Decode(line.Data, &fields, `"text", "source" or "format" is not a string`, advice); err != nil {
		return Row{}, err
	}
	row := Row{Source: strings.TrimSpace(string(fields.Source)), Label: fields.Label, JSON: line.Data}
	switch {
	case fields.Text == nil:
		return row, fmt.Errorf("no \"text\"\nhint: %s", advice)
	case fields.Label == 0:
		return row, errors.New(`"label" is missing or unknown` + "\n" + `hint: use "injection" or "benign", true or false, or 1 or 0`)
	case fields.Format != "" && row.Format.UnmarshalText([]byte(fields.Format)) != nil:
		return row, errors.New(`unknown "format"` + "\n" + `hint: use "text", "markdown" or "html"`)
	case len(*fields.Text) > screen.MaxSize:
		return row, tooLarge()
	}
	row.Text = *fields.Text
	return row, nil
}
