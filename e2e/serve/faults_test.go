//go:build e2e && linux

package serve_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/airlock/airlock/internal/llm/llmtest"
	"github.com/airlock/airlock/internal/review/reviewtest"
)

// A fault is one way to fail. Without a status the connection is dropped.
type fault struct {
	status      int
	afterEffect bool
	// times is how many requests for the same thing fail in a row.
	times int
	// most limits a fault that fails a whole run. A run's third failure would make it, and the test, wait two minutes.
	most int
}

func (f fault) at(place string) string {
	name := "dropped connection"
	if f.status != 0 {
		name = fmt.Sprint(f.status)
	}
	if f.afterEffect {
		name += " after the write"
	}
	if f.times > 1 {
		name += " outage"
	}
	return place + ": " + name
}

// An outage outlasts the retries of a client.
func readFaults() []fault {
	return []fault{{status: 502}, {}, {status: 429}, {status: 503, times: 4, most: 8}}
}

func writeFaults() []fault {
	return []fault{{status: 502, afterEffect: true}, {afterEffect: true}, {status: 500}, {}, {status: 429}}
}

func gitFaults() []fault { return []fault{{status: 502, most: 3}, {most: 3}} }

func modelFaults() []fault {
	return []fault{{status: 529, times: 8, most: 4}, {status: 500}, {status: 429}}
}

// A saboteur makes the forge and the model fail.
type saboteur struct {
	// afterWrite takes a function to call between the next write's effect and its answer.
	afterWrite chan func()
	isAtWork   atomic.Bool

	mu     sync.Mutex
	random *rand.Rand
	// turns counts the faults at each place, so that every kind comes up. ongoing holds the outages by path.
	turns, fired map[string]int
	ongoing      map[string]fault
}

func newSaboteur(seed uint64) *saboteur {
	return &saboteur{
		afterWrite: make(chan func(), 1), random: rand.New(rand.NewPCG(seed, 1)),
		turns: map[string]int{}, fired: map[string]int{}, ongoing: map[string]fault{},
	}
}

// strike fails one call in so many.
func (s *saboteur) strike(place, path string, oneIn int, faults []fault) (fault, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f := s.ongoing[place+path]
	if f.times == 0 {
		if !s.isAtWork.Load() || s.random.IntN(oneIn) > 0 {
			return f, false
		}
		f = faults[s.turns[place]%len(faults)]
		s.turns[place]++
		if f.most > 0 && s.fired[f.at(place)] == f.most {
			return fault{}, false
		}
		s.fired[f.at(place)]++
	}
	f.times = max(f.times-1, 0)
	s.ongoing[place+path] = f
	return f, true
}

func (s *saboteur) counts() map[string]int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.fired)
}

func (s *saboteur) forge(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		place, oneIn, faults := "read", 100, readFaults()
		if !strings.HasPrefix(r.URL.Path, "/api/") {
			place, oneIn, faults = "git", 10, gitFaults()
		} else if r.Method != http.MethodGet && !strings.HasSuffix(r.URL.Path, "/graphql") {
			place, oneIn, faults = "write", 20, writeFaults()
		}
		answer := httptest.NewRecorder()
		f, fails := s.strike(place, r.URL.Path, oneIn, faults)
		if !fails || f.afterEffect {
			next.ServeHTTP(answer, r)
		}
		if place == "write" && !fails {
			select {
			case interrupt := <-s.afterWrite:
				interrupt()
			default:
			}
		}
		switch {
		case !fails:
			maps.Copy(w.Header(), answer.Header())
			w.WriteHeader(answer.Code)
			_, _ = answer.Body.WriteTo(w) // The server may have been killed.
		case f.status == 0:
			panic(http.ErrAbortHandler)
		default:
			if f.status == http.StatusTooManyRequests {
				w.Header().Set("Retry-After", "1")
			}
			http.Error(w, http.StatusText(f.status), f.status)
		}
	})
}

func (s *saboteur) model(script func(llmtest.Request) llmtest.Reply) func(llmtest.Request) llmtest.Reply {
	return func(r llmtest.Request) llmtest.Reply {
		if f, fails := s.strike("model", reviewtest.Stage(r), 15, modelFaults()); fails {
			return llmtest.Reply{Status: f.status, Answer: "Try again."}
		}
		return script(r)
	}
}
