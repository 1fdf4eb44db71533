package index

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/airlock/airlock/internal/llm"
	"github.com/airlock/airlock/internal/store"
	"github.com/airlock/airlock/internal/text/word"
)

const (
	longestEmbedded = 2000
	embeddedAtOnce  = 32
	embeddedPerSync = 2048
	embedTimeout    = time.Minute
)

// An Embedder turns texts into vectors.
type Embedder interface {
	// String names the model. Vectors are compared only with those of the same name.
	String() string
	// Embed returns one vector for each text, or an error that wraps [llm.ErrBudget] if that could cost over maxCost dollars.
	Embed(ctx context.Context, texts []string, maxCost float64) ([][]float32, llm.Spending, error)
}

// Spent returns what this value has spent on embeddings, and the failure that ended their use, if there was one.
// No other method fails for that: the local ranking stands.
func (r *Repository) Spent() (llm.Spending, error) {
	r.embedding.Lock()
	defer r.embedding.Unlock()
	return r.spent, r.failure
}

// embed gives each issue its embedding, and reports whether it could. It spends no more than a share of MaxCost in all.
func (r *Repository) embed(ctx context.Context, issues []store.IndexedIssue, share float64) bool {
	r.embedding.Lock()
	defer r.embedding.Unlock()
	if r.failure != nil {
		return false
	}
	texts := make([]string, len(issues))
	for i, issue := range issues {
		texts[i] = word.Clip(issue.Title+"\n\n"+issue.Body, longestEmbedded)
	}
	ctx, cancel := context.WithTimeout(ctx, embedTimeout)
	defer cancel()
	vectors, spent, err := r.library.embedder.Embed(ctx, texts, r.MaxCost*share-r.spent.Cost)
	r.spent.Input += spent.Input
	r.spent.Calls += spent.Calls
	r.spent.Cost += spent.Cost
	r.spent.UnpricedTokens += spent.UnpricedTokens
	if err != nil {
		if share == 1 || !errors.Is(err, llm.ErrBudget) {
			r.failure = err
		}
		return false
	}
	for i := range issues {
		issues[i].Embedding = store.Embedding{Model: r.library.embedder.String(), Vector: quantize(vectors[i])}
	}
	return true
}

// embedIssues leaves what it cannot afford to the next sync.
func (r *Repository) embedIssues(ctx context.Context) error {
	if r.library.embedder == nil {
		return nil
	}
	numbers, err := r.documents.Unembedded(ctx, r.library.embedder.String(), embeddedPerSync)
	if err != nil {
		return err
	}
	for some := range slices.Chunk(numbers, embeddedAtOnce) {
		found, err := r.documents.Issues(ctx, some)
		if err != nil {
			return err
		}
		const share = 0.9 // the rest is for the issue that the job is about
		issues := slices.DeleteFunc(slices.Collect(maps.Values(found)), func(issue store.IndexedIssue) bool { return issue.Removed })
		if len(issues) > 0 && !r.embed(ctx, issues, share) {
			return ctx.Err()
		}
		if err := r.documents.PutEmbeddings(ctx, issues); err != nil {
			return err
		}
	}
	return nil
}

// meaning returns an issue's vector, or nil if there is none to be had. A confidential issue is sent nowhere.
func (r *Repository) meaning(ctx context.Context, issue store.IndexedIssue, isConfidential bool) (vector, error) {
	if r.library.embedder == nil || isConfidential {
		return nil, nil
	}
	found, err := r.documents.Issues(ctx, []int{issue.Number})
	if err != nil {
		return nil, err
	}
	if stored := found[issue.Number]; stored.Model == r.library.embedder.String() && stored.Title == issue.Title && stored.Body == issue.Body {
		return stored.Vector, nil
	}
	asked := []store.IndexedIssue{issue}
	r.embed(ctx, asked, 1)
	return asked[0].Vector, nil
}
