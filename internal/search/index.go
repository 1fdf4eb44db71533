// Package search is an in-memory text index.
package search

import (
	"io"
	"time"
)

// Levels of a score from [Index.Duplicates].
const (
	// Related is the level from which an issue is worth showing.
	Related = 0.3
	// Likely is the level from which an issue may be proposed as the original.
	Likely = 0.7
)

// A Document is an issue, or a passage of a file with its path as the title.
type Document struct {
	ID          int64
	Title, Body string
	Created     time.Time
	Labels      []string
}

// A Hit is a document that was found, with a score from 0 to 1.
type Hit struct {
	ID    int64
	Score float64
}

// A Guess is a label, with a confidence from 0 to 1.
type Guess struct {
	Label      string
	Confidence float64
}

// An Index locks itself: all methods may be called at once.
type Index struct{}

// New returns an empty index.
func New() *Index { return &Index{} }

// Put adds or replaces a document.
func (x *Index) Put(d Document) {}

// Remove forgets a document.
func (x *Index) Remove(id int64) {}

// Len counts the documents.
func (x *Index) Len() int { return 0 }

// Duplicates ranks earlier issues.
func (x *Index) Duplicates(query Document, most int) []Hit { return nil }

// Search ranks by partial match.
func (x *Index) Search(query string, most int) []Hit { return nil }

// Labels returns only guesses that are good enough to propose, best first.
func (x *Index) Labels(query Document) []Guess { return nil }

// WriteTo writes a snapshot.
func (x *Index) WriteTo(w io.Writer) (int64, error) { return 0, nil }

// Read opens a snapshot.
func Read(r io.Reader) (*Index, error) { return New(), nil }

// SharedPassage returns a verbatim quote of each, or two empty strings.
func SharedPassage(a, b Document) (inA, inB string) { return "", "" }
