package reviewer

import (
	"context"
	"crypto/sha256"
	"encoding/base32"
	"errors"
	"net"
	"os"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/git"
	"github.com/airlock/airlock/internal/llm"
	"github.com/airlock/airlock/internal/review"
)

// MayPass reports whether another attempt could go better: whether err, which may be nil, or any of a result's causes
// is not known to last. A forge, git or the network that fails is taken to recover.
func MayPass(err error, causes ...error) bool {
	mayPass := func(err error) bool { return err != nil && !lasts(err) }
	return !errors.Is(err, ErrMoved) && (mayPass(err) || slices.ContainsFunc(causes, mayPass))
}

func lasts(err error) bool {
	if errors.Is(err, llm.ErrSetup) {
		return !isUnreachable(err)
	}
	// A hijacked model is among these: a retry would only give the attack another try.
	return slices.ContainsFunc([]error{
		llm.ErrBudget, llm.ErrRefused, llm.ErrTooLong, llm.ErrTruncated, llm.ErrInvalid, llm.ErrLeak,
		forge.ErrNotFound, forge.ErrUnauthorized, forge.ErrForbidden, forge.ErrPendingReview, forge.ErrTooLarge,
		git.ErrTooLarge, git.ErrNoBranch, review.ErrSettings, review.ErrQuestion, review.ErrUnsafe, ErrMoved,
	}, func(lasting error) bool { return errors.Is(err, lasting) })
}

// isUnreachable tells a model's server that is down, which stops a review as a wrong key does, from one that is set up wrongly.
func isUnreachable(err error) bool {
	_, isRefused := errors.AsType[*os.SyscallError](err)
	_, isUnknown := errors.AsType[*net.DNSError](err)
	failure, ok := errors.AsType[net.Error](err)
	return isRefused || isUnknown || ok && failure.Timeout()
}

const idLength = 10

// idFor is the ID under which the work with a key is stored once it is done. Other parts tell it from work on something else.
func idFor(key string, parts ...string) string {
	digest := sha256.Sum256([]byte(strings.Join(append(parts, key), "\x00")))
	return strings.ToLower(base32.StdEncoding.EncodeToString(digest[:])[:idLength])
}

// isFinal reports whether a result is as good as a retry, or a mended model setup, could make it.
func isFinal(result *review.Result) bool {
	return result.Status != review.Failed && !MayPass(nil, result.Causes...) &&
		!slices.ContainsFunc(result.Causes, func(err error) bool { return errors.Is(err, llm.ErrSetup) })
}

// finished returns what an earlier attempt has stored under an ID, or nil.
func (r *Reviewer) finished(ctx context.Context, id string) *review.Result {
	result, err := r.Stored(ctx, id)
	if err != nil {
		return nil // whatever is wrong with the store is said when the new result is saved
	}
	return result
}

func (r *Reviewer) isLast(ctx context.Context, result *review.Result) bool {
	s, err := r.store()
	if err != nil {
		return false
	}
	last, err := s.LastReview(ctx, result.Subject)
	return err == nil && len(last) == 1 && last[0].ID == result.ID
}
