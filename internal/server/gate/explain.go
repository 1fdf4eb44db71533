package gate

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"

	"github.com/airlock/airlock/internal/desk"
	"github.com/airlock/airlock/internal/secret"
	"github.com/airlock/airlock/internal/store"
	"github.com/airlock/airlock/internal/web/shield"
)

// A Problem is the body of every refusal.
type Problem struct {
	Error string `json:"error"`
	Hint  string `json:"hint,omitempty"`
}

// Explain says what a caller may know of an error. An unexpected one is only logged, under a number that the caller is told.
func Explain(ctx context.Context, log *slog.Logger, route string, err error) (int, Problem) {
	status := statusOf(err)
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return http.StatusRequestEntityTooLarge, Problem{Error: fmt.Sprintf("the body is larger than %d bytes", tooLarge.Limit)}
	} else if status == http.StatusInternalServerError {
		incident := strings.ToLower(rand.Text()[:8])
		if ctx.Err() == nil {
			log.Error("a request failed", "incident", incident, "route", route, "error", secret.Mask(err.Error()))
		}
		return status, Problem{"the server failed", "the operator's log has the cause, as incident " + incident}
	}
	message, hint, _ := strings.Cut(err.Error(), "\nhint: ")
	return status, Problem{message, hint}
}

func statusOf(err error) int {
	if _, ok := errors.AsType[TooOften](err); ok {
		return http.StatusTooManyRequests
	}
	for _, known := range [...]struct {
		err    error
		status int
	}{
		{desk.ErrInvalid, http.StatusBadRequest}, {ErrNoIdentity, http.StatusUnauthorized}, {desk.ErrBadLink, http.StatusUnauthorized},
		{desk.ErrUnconfirmed, http.StatusBadGateway}, {desk.ErrNoLonger, http.StatusForbidden},
		{desk.ErrNotPerson, http.StatusForbidden}, {shield.ErrCrossOrigin, http.StatusForbidden}, {store.ErrNotFound, http.StatusNotFound},
		{store.ErrDecided, http.StatusConflict}, {store.ErrNotFailed, http.StatusConflict}, {shield.ErrWrongHost, http.StatusMisdirectedRequest},
	} {
		if errors.Is(err, known.err) {
			return known.status
		}
	}
	return http.StatusInternalServerError
}
