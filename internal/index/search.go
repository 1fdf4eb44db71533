package index

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/airlock/airlock/internal/filekind"
	"github.com/airlock/airlock/internal/text/word"
)

const (
	mostResults    = 200
	longestExcerpt = 200
)

func withinResults(most int) int { return min(max(most, 0), mostResults) }

// Kind says what a [Hit] is.
type Kind string

// A file is a Doc or Code by its name.
const (
	Issue   Kind = "issue"
	Request Kind = "request"
	Doc     Kind = "doc"
	Code    Kind = "code"
)

// A Hit is an issue or a pull request, with Number, Title and Open, or a file, with Path and the Line of its Excerpt.
type Hit struct {
	Kind    Kind    `json:"kind"`
	Number  int     `json:"number,omitzero"`
	Path    string  `json:"path,omitempty"`
	Line    int     `json:"line,omitzero"`
	Title   string  `json:"title,omitempty"`
	Excerpt string  `json:"excerpt"`
	Open    bool    `json:"open"`
	Score   float64 `json:"score"`
}

// Search returns up to 200 issues, requests and files that have some of the query's words, the best first.
func (r *Repository) Search(ctx context.Context, query string, most int) ([]Hit, error) {
	query, most = word.Clip(query, longestTitle), withinResults(most)
	var ranked []Match
	var found ranking
	err := r.shelf().issues.use(ctx, func(s *issueSet) {
		for _, hit := range s.index.Search(query, most) {
			ranked = append(ranked, Match{Number: int(hit.ID), Score: hit.Score})
		}
	})
	if err == nil {
		err = r.shelf().files.use(ctx, func(s *fileSet) { found = s.search(query, most) })
	}
	if err != nil {
		return nil, err
	}
	issues, err := r.complete(ctx, ranked)
	if err != nil {
		return nil, err
	}
	files, err := r.quote(ctx, found, most)
	if err != nil {
		return nil, err
	}
	requests, err := r.searchRequests(ctx, query, most)
	if err != nil {
		return nil, err
	}
	hits := append([]Hit{}, requests...)
	for _, issue := range issues {
		text, _ := excerpt(issue.Body, query)
		hits = append(hits, Hit{Kind: Issue, Number: issue.Number, Title: issue.Title, Excerpt: text, Open: issue.Open, Score: issue.Score})
	}
	for _, passage := range files {
		text, skipped := excerpt(passage.Text, query)
		hit := Hit{Kind: Code, Path: passage.Path, Line: passage.Line + skipped, Excerpt: text, Score: passage.Score}
		if filekind.IsProse(hit.Path) {
			hit.Kind = Doc
		}
		hits = append(hits, hit)
	}
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Compare(b.Score, a.Score) })
	return hits[:min(len(hits), most)], nil
}

// excerpt returns the line that has most of the query, from near its first word, and how many lines come before it.
func excerpt(text, query string) (best string, skipped int) {
	const mostWords, lead = 20, 8
	wanted := strings.FieldsFunc(strings.ToLower(query), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	weight := func(text string) (letters int) {
		text = strings.ToLower(text)
		for _, word := range wanted[:min(len(wanted), mostWords)] {
			if strings.Contains(text, word) {
				letters += len(word)
			}
		}
		return letters
	}
	heaviest := -1
	for i, line := range strings.Split(text, "\n") {
		if letters := weight(line); letters > heaviest && strings.TrimSpace(line) != "" {
			best, skipped, heaviest = line, i, letters
		}
	}
	shown := strings.Fields(best)
	if len(best) > longestExcerpt {
		shown = shown[max(0, slices.IndexFunc(shown, func(word string) bool { return weight(word) > 0 })-lead):]
	}
	return word.Clip(strings.Join(shown, " "), longestExcerpt), skipped
}
