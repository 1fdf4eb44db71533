package openai

import (
	"cmp"
	"context"
	"net/http"
	"slices"
)

// Embed returns a vector for each text, all of one length, and the tokens that the server counted, also with an error.
func (p *Provider) Embed(ctx context.Context, model string, texts []string) (vectors [][]float32, tokens int, err error) {
	request := struct {
		Model string   `json:"model"`
		Input []string `json:"input"`
	}{model, texts}
	type item struct {
		Index     int       `json:"index"`
		Embedding []float32 `json:"embedding"`
	}
	var reply struct {
		Data  []item `json:"data"`
		Usage struct {
			Prompt int `json:"prompt_tokens"`
			Total  int `json:"total_tokens"`
		} `json:"usage"`
	}
	if err := p.call(ctx, http.MethodPost, "embeddings", encode(request), &reply); err != nil {
		return nil, 0, err
	}
	tokens = max(0, reply.Usage.Prompt, reply.Usage.Total)
	if len(reply.Data) != len(texts) {
		return nil, tokens, p.at.Garbled()
	}
	// Some servers number nothing, and keep the order.
	slices.SortStableFunc(reply.Data, func(a, b item) int { return cmp.Compare(a.Index, b.Index) })
	for i, item := range reply.Data {
		isPlaced := item.Index == i || item.Index == 0 && reply.Data[len(texts)-1].Index == 0
		if !isPlaced || len(item.Embedding) == 0 || len(item.Embedding) != len(reply.Data[0].Embedding) {
			return nil, tokens, p.at.Garbled()
		}
		vectors = append(vectors, item.Embedding)
	}
	return vectors, tokens, nil
}
