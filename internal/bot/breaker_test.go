package bot

import (
	"testing"
	"time"
)

func TestABreakerOpensForAMinuteAfterFiveFailuresInARow(t *testing.T) {
	for _, tt := range []struct {
		calls string
		later time.Duration
		want  bool
	}{
		{"xxxx", 0, false}, {"xxxxx", 59 * time.Second, true}, {"xxxxx", time.Minute, false}, {"xxx.xx", 0, false}, {"xxxxx.", 0, false},
	} {
		var b breaker
		now := time.Now()
		for _, call := range tt.calls {
			b.note(call == 'x', now)
		}
		if got := b.isOpen(now.Add(tt.later)); got != tt.want {
			t.Errorf("%s after %s: open is %t", tt.later, tt.calls, got)
		}
	}
}
