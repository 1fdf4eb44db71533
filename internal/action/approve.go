package action

import (
	"context"
	"errors"

	"github.com/airlock/airlock/internal/forge"
)

// Approve approves the head with which a thread was read, in the name of the token's user, or returns [forge.ErrMoved].
// It is for a person's own decision: a test sees to it that only package workbench calls it.
func Approve(ctx context.Context, t *Thread) error {
	approver, ok := t.client.(forge.Approver)
	if !ok {
		return errors.New("this connection cannot approve\nhint: approve on the forge")
	}
	return approver.SubmitApproval(ctx, t.Request)
}
