package index

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/llm"
	"github.com/airlock/airlock/internal/llm/catalog"
	"github.com/airlock/airlock/internal/store/storetest"
)

// An endpoint has a dimension for each of a few topics. Each text is 1,000 tokens, and costs a tenth of a cent.
type endpoint struct {
	*httptest.Server
	mu     sync.Mutex
	sent   []string
	broken bool
}

func newEndpoint(t *testing.T) *endpoint {
	e := &endpoint{}
	e.Server = httptest.NewServer(e)
	t.Cleanup(e.Close)
	return e
}

func (e *endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	e.mu.Lock()
	defer e.mu.Unlock()
	var request struct {
		Input []string `json:"input"`
	}
	if err := json.UnmarshalRead(r.Body, &request); err != nil || e.broken || len(request.Input) == 0 {
		http.Error(w, "no", http.StatusBadRequest)
		return
	}
	var data []string
	for i, text := range request.Input {
		values := []float64{-0.1, -0.1, -0.1}
		for dimension, topic := range [][]string{{"hangs", "freezes"}, {"theme"}, {"filler"}} {
			if slices.ContainsFunc(topic, func(word string) bool { return strings.Contains(text, word) }) {
				values[dimension] = 1
			}
		}
		e.sent, data = append(e.sent, text), append(data, fmt.Sprintf(`{"index":%d,"embedding":%s}`, i, must(json.Marshal(values))))
	}
	_, _ = fmt.Fprintf(w, `{"data":[%s],"usage":{"prompt_tokens":%d}}`, strings.Join(data, ","), 1000*len(data))
}

// take returns the texts that were sent since the last call.
func (e *endpoint) take() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	sent := e.sent
	e.sent = nil
	return sent
}

// attach starts the repository's process again, with one of the endpoint's models.
func (e *endpoint) attach(r *Repository, model string) *Repository {
	services := config.Services{
		Providers: map[string]config.Provider{"own": {Kind: config.OpenAI, URL: e.URL}}, Prices: map[string]config.Price{model: {Input: 1}},
	}
	embedder := must(catalog.New(services, func(string) string { return "" }).Embedder("own/" + model))
	return New(r.library.store, string(r.library.snapshots), embedder).Of(r.id)
}

func TestEmbeddingsFindOtherWords(t *testing.T) {
	each(t, func(t *testing.T, local *Repository) {
		e := newEndpoint(t)
		r, asked := e.attach(local, "small"), issue(3, "Sending freezes", "")
		hidden := issue(5, "It hangs in private", "")
		hidden.Confidential = true
		f := newTracker(issue(1, "Upload hangs", fakeToken()), issue(2, "Dark theme", ""), asked, issue(4, "Later one hangs", ""), hidden)
		check(t, r.SyncIssues(t.Context(), f, repoPath))
		equal(t, "by words", similar(t, local, asked, 5), nil)
		equal(t, "by meaning", must(r.Similar(t.Context(), asked, 5)),
			[]Match{{Number: 1, Title: "Upload hangs", Body: "[secret:github-token]", Open: true, Created: hour(1), Near: true}})
		similar(t, r, hidden, 5)
		equal(t, "sent", slices.Sorted(slices.Values(e.take())), []string{"Dark theme\n\n", "Later one hangs\n\n", "Sending freezes\n\n", "Upload hangs\n\n[secret:github-token]"})
		equal(t, "spent", must(r.Spent()), llm.Spending{Usage: llm.Usage{Input: 4000}, Calls: 1, Cost: 0.004})

		check(t, r.library.Close())
		r = e.attach(local, "small")
		equal(t, "from a snapshot", similar(t, r, asked, 5), []int{1})
		f.issues[1], f.issues[2] = edited(f.issues[1], 8, "Light theme"), edited(f.issues[2], 8, "Dark theme")
		check(t, r.SyncIssues(t.Context(), f, repoPath))
		equal(t, "sent after one text changed", len(e.take()), 1)
		equal(t, "after it changed", similar(t, r, asked, 5), nil)

		check(t, r.RemoveIssue(t.Context(), 4))
		equal(t, "vectors of a removed issue", len(must(r.documents.Vectors(t.Context(), "own/small", []int{4}))), 0)
		r = e.attach(local, "large")
		equal(t, "with another model's vectors", similar(t, r, issue(9, "themed", ""), 5), similar(t, local, issue(9, "themed", ""), 5))
		e.take()
		check(t, r.SyncIssues(t.Context(), f, repoPath))
		equal(t, "sent to another model", len(e.take()), 3)
	})
}

func TestTheLocalRankingStandsWhenTheEndpointFails(t *testing.T) {
	e := newEndpoint(t)
	e.broken = true
	r := e.attach(open(t, storetest.SQLite(t)), "small")
	check(t, r.SyncIssues(t.Context(), newTracker(issue(1, "Upload hangs", "")), repoPath))
	equal(t, "similar", similar(t, r, issue(2, "Upload hangs", ""), 5), []int{1})
	if spent, err := r.Spent(); err == nil || !strings.Contains(err.Error(), "own/small") || spent.Calls != 1 {
		t.Errorf("spent %+v, and was told %v", spent, err)
	}
}

func TestEmbeddingStopsAtTheBudgetAndGoesOnLater(t *testing.T) {
	e, f := newEndpoint(t), newTracker(issue(1, "Upload hangs", "The archive is never sent."))
	for number := 2; number <= 2*embeddedAtOnce; number++ {
		f.issues[number] = issue(number, "filler hangs", "")
	}
	r := e.attach(open(t, storetest.SQLite(t)), "small")
	r.MaxCost = 0.035
	check(t, r.SyncIssues(t.Context(), f, repoPath))
	equal(t, "sent, the newest first", e.take(), slices.Repeat([]string{"filler hangs\n\n"}, embeddedAtOnce))
	again := issue(100, f.issues[1].Title, f.issues[1].Body)
	equal(t, "an exact copy that has no vector yet", similar(t, r, again, 1), []int{1})
	equal(t, "calls, with one for the issue itself", must(r.Spent()).Calls, 2)

	r = r.library.Of(r.id)
	r.MaxCost = 0
	similar(t, r, again, 1)
	if spent, err := r.Spent(); !errors.Is(err, llm.ErrBudget) || spent.Calls != 0 {
		t.Errorf("with no money it spent %+v, and was told %v", spent, err)
	}
	e.take()
	check(t, r.library.Of(r.id).SyncIssues(t.Context(), f, repoPath))
	equal(t, "sent by the next job", len(e.take()), embeddedAtOnce)
}
