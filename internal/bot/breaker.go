package bot

import "time"

// A breaker notices that a model keeps failing, so that each triage need not wait for it before it asks the fallback.
type breaker struct {
	failures    int
	lastFailure time.Time
}

func (b *breaker) note(failed bool, now time.Time) {
	if failed {
		b.failures, b.lastFailure = b.failures+1, now
	} else {
		b.failures = 0
	}
}

func (b *breaker) isOpen(now time.Time) bool {
	const mostFailures, rest = 5, time.Minute
	return b.failures >= mostFailures && now.Sub(b.lastFailure) < rest
}
