package api

import (
	"errors"
	"net/http"

	"github.com/airlock/airlock/internal/desk"
	"github.com/airlock/airlock/internal/secret"
	"github.com/airlock/airlock/internal/store"
)

var errBadLink = errors.New("the code is wrong, has expired or has been used\nhint: get a new one with `airlock token link`")

type signInRequest struct {
	Code string `json:"code" jsonschema:"From airlock token link."`
}

// signIn is the one route that needs no identity: it makes one.
func (a *API) signIn(w http.ResponseWriter, r *http.Request) {
	in, err := read[signInRequest](r)
	var who store.Credential
	var session secret.Value
	if err == nil {
		who, session, err = desk.SignIn(r.Context(), a.Bot.Store, secret.NewValue(in.Code))
	}
	if errors.Is(err, store.ErrNotFound) {
		if err = a.Gate.AdmitStranger(r); err == nil {
			err = errBadLink
		}
	}
	if err == nil {
		a.Gate.Remember(w, session, who.Expires)
		err = Write(w, http.StatusOK, who)
	}
	if err != nil {
		a.Refuse(w, r, err)
	}
}
