package api

import (
	"net/http"

	"github.com/airlock/airlock/internal/secret"
	"github.com/airlock/airlock/internal/store"
)

type signInRequest struct {
	Code string `json:"code" jsonschema:"The code in the address that airlock token link prints."`
}

// signIn is the one route that needs no identity: it makes one.
func (a *API) signIn(w http.ResponseWriter, r *http.Request) {
	in, err := read[signInRequest](r)
	var who store.Credential
	if err == nil {
		who, err = a.Gate.FollowLink(w, r, secret.NewValue(in.Code))
	}
	if err == nil {
		err = Write(w, http.StatusOK, who)
	}
	if err != nil {
		a.Refuse(w, r, err)
	}
}
