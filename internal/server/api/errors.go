package api

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/airlock/airlock/internal/desk"
	"github.com/airlock/airlock/internal/secret"
	"github.com/airlock/airlock/internal/server/gate"
	"github.com/airlock/airlock/internal/store"
)

// A Problem is the body of every refusal.
type Problem struct {
	Error string `json:"error"`
	Hint  string `json:"hint,omitempty"`
}

// Refuse answers with the status that fits an error.
func (a *API) Refuse(w http.ResponseWriter, r *http.Request, err error) {
	status, problem := a.Explain(r.Context(), r.Pattern, err)
	if tooOften, ok := errors.AsType[gate.TooOften](err); ok {
		w.Header().Set("Retry-After", strconv.Itoa(tooOften.Seconds))
	} else if status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	_ = Write(w, status, problem) // two strings always encode
}

// Explain says what a caller may know of an error. An unexpected one is only logged, under a number that the caller is told.
func (a *API) Explain(ctx context.Context, route string, err error) (int, Problem) {
	status := statusOf(err)
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return http.StatusRequestEntityTooLarge, Problem{Error: fmt.Sprintf("the body is larger than %d bytes", tooLarge.Limit)}
	} else if status == http.StatusInternalServerError {
		incident := strings.ToLower(rand.Text()[:8])
		if ctx.Err() == nil {
			a.Log.Error("a request failed", "incident", incident, "route", route, "error", secret.Mask(err.Error()))
		}
		return status, Problem{"the server failed", "the operator's log has the cause, as incident " + incident}
	}
	message, hint, _ := strings.Cut(err.Error(), "\nhint: ")
	return status, Problem{message, hint}
}

func statusOf(err error) int {
	if _, ok := errors.AsType[gate.TooOften](err); ok {
		return http.StatusTooManyRequests
	}
	for _, known := range [...]struct {
		err    error
		status int
	}{
		{desk.ErrInvalid, http.StatusBadRequest}, {gate.ErrNoIdentity, http.StatusUnauthorized}, {errBadLink, http.StatusUnauthorized},
		{desk.ErrNotPerson, http.StatusForbidden}, {gate.ErrCrossOrigin, http.StatusForbidden}, {store.ErrNotFound, http.StatusNotFound},
		{store.ErrDecided, http.StatusConflict}, {store.ErrNotFailed, http.StatusConflict}, {gate.ErrWrongHost, http.StatusMisdirectedRequest},
	} {
		if errors.Is(err, known.err) {
			return known.status
		}
	}
	return http.StatusInternalServerError
}

// describe leaves out the decoder's talk of Go types.
func describe(err error) string {
	fault, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok || fault.JSONPointer == "":
		return "it is no JSON object in UTF-8"
	case errors.Is(err, json.ErrUnknownName):
		return fmt.Sprintf("there is no field %+.40q", fault.JSONPointer.LastToken())
	}
	return fmt.Sprintf("%+.40q has a value that does not fit", fault.JSONPointer.LastToken())
}
