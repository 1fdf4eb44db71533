//go:build e2e && linux

package web_test

import (
	"strings"

	"github.com/airlock/airlock/internal/forge/forgetest"
	"github.com/airlock/airlock/internal/review/reviewtest"
)

const limiterBefore = `package limit

import (
	"sync"
	"time"
)

// A Limiter allows a number of calls in each window.
type Limiter struct {
	mu     sync.Mutex
	calls  int
	most   int
	window time.Duration
}

// Allow reports whether a call may go ahead.
func (l *Limiter) Allow() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.calls++
	return l.calls <= l.most
}
`

const middlewareBefore = `package api

func limited(limiter *limit.Limiter, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !limiter.Allow() {
			http.Error(w, "slow down", http.StatusTooManyRequests)
			return
		}
		next.ServeHTTP(w, r)
	})
}
`

func perClientLimits() forgetest.Proposal {
	return forgetest.Proposal{
		Title:       "Limit the rate for each client",
		Description: "One busy client could use up the limit for **everyone**.\n\n- Count calls by address\n- Keep `most` and `window` as they are",
		Base: map[string]string{
			"internal/limit/limiter.go": limiterBefore, "internal/api/middleware.go": middlewareBefore,
			"README.md": "# Widgets\n\nThe API allows 60 calls a minute.\n",
		},
		Head: map[string]string{
			"internal/limit/limiter.go": strings.NewReplacer("calls  int", "calls  map[string]int", "Allow()", "Allow(client string)",
				"\tl.mu.Lock()\n\tdefer l.mu.Unlock()\n", "", "l.calls", "l.calls[client]").Replace(limiterBefore),
			"internal/api/middleware.go": strings.Replace(middlewareBefore, "if !limiter.Allow()", "client := r.Header.Get(\"X-Forwarded-For\")\n\t\tif !limiter.Allow(client)", 1),
			"README.md":                  "# Widgets\n\nThe API allows each client 60 calls a minute.\n",
			"CHANGELOG.md":               "# Changes\n\n- A client over its limit gets `429 Too Many Requests`.\n",
		},
	}
}

// limitFaults are in the order of the files, and the worst first.
func limitFaults() []reviewtest.Claim {
	return []reviewtest.Claim{
		{
			Agent: "security", Severity: "major", Path: "internal/api/middleware.go", Quote: "\t\tclient := r.Header.Get(\"X-Forwarded-For\")",
			Title: "A client can choose its own identity", Body: "The caller sets `X-Forwarded-For`, so a new value on each call avoids the limit.",
			Suggestion: "\t\tclient, _, _ := net.SplitHostPort(r.RemoteAddr)",
		},
		{
			Severity: "minor", Path: "internal/limit/limiter.go", Quote: "\tcalls  map[string]int",
			Title: "The map only grows", Body: "No client is ever removed from it.",
		},
		{
			Severity: "minor", Path: "internal/limit/limiter.go", Quote: "\tl.calls[client]++",
			Title: "The map is written without the lock", Body: "Two requests at once end the program with `concurrent map writes`.",
		},
	}
}
