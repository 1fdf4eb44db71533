package catalog_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/llm"
	"github.com/airlock/airlock/internal/llm/catalog"
)

func TestEmbed(t *testing.T) {
	tests := []struct {
		name, reply string
		maxCost     float64
		want        string
		tokens      int
	}{
		{"vectors go by their index", `{"data":[{"index":1,"embedding":[3,4]},{"embedding":[1,2]}],"usage":{"prompt_tokens":7}}`, 1, "[[1 2] [3 4]]", 7},
		{"without indexes or a count", `{"data":[{"embedding":[1]},{"embedding":[2]}]}`, 1, "[[1] [2]]", 4},
		{"one is missing, and still paid for", `{"data":[{"embedding":[1]}],"usage":{"total_tokens":7}}`, 1, "did not answer as", 7},
		{"an index is repeated", `{"data":[{"index":1,"embedding":[1]},{"index":1,"embedding":[2]}]}`, 1, "did not answer as", 0},
		{"lengths differ", `{"data":[{"embedding":[1]},{"index":1,"embedding":[2,3]}]}`, 1, "did not answer as", 0},
		{"a number is too large", `{"data":[{"embedding":[1e99]},{"index":1,"embedding":[2]}]}`, 1, "did not answer as", 0},
		{"no call may pass the budget", "", 3e-6, "the budget is used up", 0},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			server := serve(t, func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				got := fmt.Sprintln(r.Method, r.URL.Path, r.Header.Get("Authorization"), string(body))
				if got != `POST /v1/embeddings Bearer FAKE-key {"model":"org/small","input":["one","two"]}`+"\n" || tt.reply == "" {
					t.Errorf("the server was sent %s", got)
				}
				_, _ = io.WriteString(w, tt.reply)
			})
			services := config.Services{
				Providers: providers{"own": {Kind: config.OpenAI, URL: server.URL + "/v1", KeyEnv: "KEY"}},
				Prices:    map[string]config.Price{"org/small": {Input: 1}},
			}
			embedder, err := catalog.New(services, environment{"KEY": "FAKE-key"}.get).Embedder("own/org/small")
			must(t, err)
			vectors, spent, err := embedder.Embed(t.Context(), []string{"one", "two"}, tt.maxCost)
			if got := fmt.Sprint(vectors, err); !strings.Contains(got, tt.want) || spent.Input != tt.tokens || spent.Cost != float64(tt.tokens)/1e6 {
				t.Errorf("got %s for %+v, want %s for %d tokens", got, spent, tt.want, tt.tokens)
			}
		})
	}
}

func TestEmbedderNeedsACompatibleProviderByName(t *testing.T) {
	c := catalog.New(config.Services{}, environment{"ANTHROPIC_API_KEY": "FAKE-key", "OPENAI_API_KEY": "FAKE-key"}.get)
	for _, name := range []string{"text-embedding-3-small", "openai", "anthropic/any", "groq/keyless"} {
		if _, err := c.Embedder(name); !errors.Is(err, llm.ErrSetup) || !strings.Contains(err.Error(), "\nhint: ") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
