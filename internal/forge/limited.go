package forge

import (
	"errors"
	"time"
)

// LimitedFor returns how long the forge has asked to be left alone, if err is its rate limit.
func LimitedFor(err error) (time.Duration, bool) {
	if refusal, ok := errors.AsType[*Refusal](err); ok && refusal.limited {
		return refusal.wait, true
	}
	return 0, false
}
