package forge

import (
	"context"
	"fmt"
)

// Approver is kept out of [Client], so that what is given one to review or triage with has no way to approve.
type Approver interface {
	// SubmitApproval approves the head of request, or returns [ErrMoved]. It never publishes the user's drafts.
	SubmitApproval(ctx context.Context, request Request) error
}

// CheckHead returns [ErrMoved] unless a request still has the head with which it was read.
func CheckHead(ctx context.Context, reader Reader, request Request) error {
	now, err := reader.Request(ctx, request.Ref)
	if err == nil && now.HeadSHA != request.HeadSHA {
		return Moved()
	}
	return err
}

// Moved returns [ErrMoved] with the hint for a person who is looking at the request.
func Moved() error {
	return fmt.Errorf("%w to a commit that you have not seen\nhint: refresh, and read what is new", ErrMoved)
}

// OwnRequest returns [ErrForbidden] for an author who approves.
func OwnRequest() error {
	return fmt.Errorf("%w: nobody may approve their own request\nhint: ask someone else", ErrForbidden)
}
