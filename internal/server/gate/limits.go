package gate

import (
	"fmt"
	"maps"
	"math"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// Class is a sort of request, and its value how many of them one caller may make in a minute.
type Class int

// The classes. No two may have the same value. Each replica counts for itself.
const (
	Read     Class = 600
	Change   Class = 120
	Stream   Class = 30
	stranger Class = 60
	signIn   Class = 40
)

// TooOften is the error for a caller who has reached a limit.
type TooOften struct{ Seconds int }

func (e TooOften) Error() string {
	return fmt.Sprintf("too many requests\nhint: try again in %d s", e.Seconds)
}

type caller struct {
	name  string
	class Class
}

type limits struct {
	mu      sync.Mutex
	buckets map[caller]*rate.Limiter
}

func (l *limits) take(name string, class Class) error {
	const mostCallers = 10_000
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.buckets == nil {
		l.buckets = map[caller]*rate.Limiter{}
	}
	bucket := l.buckets[caller{name, class}]
	if bucket == nil {
		// A flood from many addresses must not fill the memory. It gains nothing by being forgotten.
		if len(l.buckets)%mostCallers == mostCallers-1 {
			maps.DeleteFunc(l.buckets, func(c caller, b *rate.Limiter) bool {
				return c.class == stranger || c.class == signIn || b.Tokens() >= float64(c.class)
			})
		}
		bucket = rate.NewLimiter(rate.Every(time.Minute/time.Duration(class)), int(class))
		l.buckets[caller{name, class}] = bucket
	}
	if bucket.Allow() {
		return nil
	}
	return TooOften{max(1, int(math.Ceil((1-bucket.Tokens())/float64(bucket.Limit()))))}
}
