// Package workbench is all that a person does with a review, for the terminal and the browser alike.
//
// Start with [New], find a change with [Workbench.Requests] or [Workbench.LocalWork], and pass its ID to
// [Workbench.Open] and the other methods. Every method is safe for concurrent use, opens the change if need be, and has
// stored what it was given before it returns. Slow work runs in the background and is polled.
//
// IDs are plain strings that stay the same from run to run; escape them in an address. A change's is a request's URL
// (or anything else that `airlock review` takes), "branch:NAME", "branch:BASE..NAME", "staged" or "uncommitted".
//
// Every text that comes back may be a stranger's or a model's: a screen must show it as text.
package workbench

import (
	"errors"

	"github.com/airlock/airlock/internal/reviewer"
)

// The errors that screens tell apart. Each is wrapped with its cause and the fix.
var (
	// ErrNotFound is for the ID of a finding, a comment or a review, or a path, that the change does not have.
	ErrNotFound = errors.New("not found")
	// ErrInvalid is for something that the person typed or chose.
	ErrInvalid = errors.New("that cannot be used")
	// ErrMoved means that the request has another head or base branch than the one shown. [Workbench.Refresh] shows it.
	ErrMoved = reviewer.ErrMoved
	// ErrStalePreview means that nothing was posted, because it would not have been what the preview showed.
	ErrStalePreview = errors.New("the preview is out of date")
	ErrPublished    = errors.New("it has been published")
	ErrBusy         = errors.New("a model is still at work on this change")
	ErrGate         = errors.New("not approved")
	ErrLocal        = errors.New("local work has no request to publish on or approve\nhint: push it, and open its request here")
)
