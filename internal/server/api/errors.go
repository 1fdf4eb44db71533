package api

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"github.com/go-json-experiment/json"

	"github.com/airlock/airlock/internal/server/gate"
)

// Refuse answers with the status that fits an error.
func (a *API) Refuse(w http.ResponseWriter, r *http.Request, err error) {
	status, problem := gate.Explain(r.Context(), a.Log, r.Pattern, err)
	if tooOften, ok := errors.AsType[gate.TooOften](err); ok {
		w.Header().Set("Retry-After", strconv.Itoa(tooOften.Seconds))
	} else if status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	_ = Write(w, status, problem) // two strings always encode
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
