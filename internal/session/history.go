package session

import (
	"iter"
	"strconv"
	"strings"
	"time"
)

// clock is the time of the facts that follow it.
const clock Kind = "clock"

// At has the facts that are added from now on recorded with this time, and returns s.
func (s *Session) At(now time.Time) *Session {
	s.now = now
	return s
}

// History yields the facts in the order in which they were learnt, forgotten ones too. The time is the latest that
// [Session.At] had recorded by then, or zero.
func (s *Session) History() iter.Seq2[time.Time, Fact] {
	return func(yield func(time.Time, Fact) bool) {
		var when time.Time
		for line := range strings.Lines(s.load()) {
			kind, quoted, _ := strings.Cut(line[1:], " ")
			switch value, err := strconv.Unquote(strings.TrimSuffix(quoted, "\n")); {
			case err != nil || line[0] != '+':
			case Kind(kind) == clock:
				when, _ = time.Parse(time.RFC3339Nano, value) // a damaged time is unknown
			case !yield(when, Fact{Kind(kind), value}):
				return
			}
		}
	}
}
