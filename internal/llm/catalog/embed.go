package catalog

import (
	"context"
	"fmt"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/llm"
	"github.com/airlock/airlock/internal/llm/openai"
)

// An Embedder turns texts into vectors. It is safe for concurrent use.
type Embedder struct {
	provider         *openai.Provider
	providerName, id string
	// price is nil if it is not known.
	price *config.Price
}

// Embedder returns the model named PROVIDER/MODEL. The provider is never guessed, since every issue is sent to it.
func (c *Catalog) Embedder(name string) (*Embedder, error) {
	s, id := c.split(name)
	if s == nil || id == "" {
		return nil, setupError("triage.embeddings does not name a provider and a model\nhint: write PROVIDER/MODEL, such as ollama/nomic-embed-text")
	}
	provider, err := s.provider()
	if err != nil {
		return nil, err
	}
	compatible, ok := provider.(*openai.Provider)
	if !ok {
		return nil, setupError("%s has no embeddings\nhint: in triage.embeddings, name a provider whose kind is \"openai\"", s.name)
	}
	return &Embedder{compatible, s.name, id, c.price(s, id)}, nil
}

func (e *Embedder) String() string { return e.providerName + "/" + e.id }

// Embed returns a vector for each text and what that used, also with an error. It makes no call that could cost over maxCost dollars.
func (e *Embedder) Embed(ctx context.Context, texts []string, maxCost float64) ([][]float32, llm.Spending, error) {
	estimate := 0
	for _, text := range texts {
		estimate += len(text)/llm.BytesPerToken + 1
	}
	if e.spending(estimate).Cost > maxCost {
		return nil, llm.Spending{}, fmt.Errorf("%w: the next call of %s could pass it\nhint: raise triage.max_cost", llm.ErrBudget, e)
	}
	vectors, tokens, err := e.provider.Embed(ctx, e.id, texts)
	if err != nil {
		return nil, e.spending(tokens), fmt.Errorf("%s: %w", e, err)
	}
	if tokens == 0 { // a server that does not count must not be free
		tokens = estimate
	}
	return vectors, e.spending(tokens), nil
}

func (e *Embedder) spending(tokens int) llm.Spending {
	spent := llm.Spending{Usage: llm.Usage{Input: tokens}, Calls: 1}
	if e.price == nil {
		spent.UnpricedTokens = tokens
	} else {
		spent.Cost = float64(tokens) * e.price.Input / 1e6
	}
	return spent
}
