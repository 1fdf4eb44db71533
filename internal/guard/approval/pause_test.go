package approval

import (
	"testing"
	"time"
)

func TestAPauseThatEndsOnAnotherDayNamesIt(t *testing.T) {
	now := time.Date(2025, 1, 31, 9, 0, 0, 0, time.Local)
	for length, want := range map[time.Duration]string{time.Hour: "10:00", 24 * time.Hour: "09:00 on Saturday"} {
		if got := (Pause{Until: now.Add(length)}).End(now); got != want {
			t.Errorf("a pause of %v ends at %q, want %q", length, got, want)
		}
	}
}
