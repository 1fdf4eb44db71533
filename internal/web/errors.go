package web

import (
	"errors"
	"net/http"
	"strings"

	"github.com/airlock/airlock/internal/secret"
)

// A Refusal is an error with the status to answer with. Any other error is shown as a 422.
type Refusal struct {
	Status int
	Err    error
}

func (r Refusal) Error() string { return r.Err.Error() }

func (r Refusal) Unwrap() error { return r.Err }

// ErrNoPage is for an address that leads nowhere, or to something that the visitor may not know of.
var ErrNoPage error = Refusal{http.StatusNotFound, errors.New("there is no such page\nhint: it may have been pruned, or belong to someone else")}

// A Handler returns an error to have it shown to the visitor, with its hint: as a page, or to htmx as a notice beside what they have typed.
type Handler func(http.ResponseWriter, *http.Request) error

func (h Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// Otherwise a form that is too large would read as an empty one.
	err := r.ParseForm()
	if err == nil {
		err = h(w, r)
	}
	if err != nil {
		Refuse(w, r, err)
	}
}

// Refuse shows an error as a [Handler] does.
func Refuse(w http.ResponseWriter, r *http.Request, err error) {
	status := http.StatusUnprocessableEntity
	if refusal, ok := errors.AsType[Refusal](err); ok {
		status = refusal.Status
	} else if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		status = http.StatusRequestEntityTooLarge
	}
	message, hint, _ := strings.Cut(secret.Mask(err.Error()), "\nhint: ")
	if IsHTMX(r) {
		w.Header().Set("HX-Retarget", "#notices")
		w.Header().Set("HX-Reswap", "innerHTML")
		w.Header().Set("HX-Reselect", ".toast")
		w.Header().Set("HX-Push-Url", "false")
		_ = write(w, r, status, toast(Bad, Sentence(message)+" "+Sentence(hint))) // there is nothing left to say it with
		return
	}
	_ = Show(w, r, Page{Title: http.StatusText(status), Status: status}, problemPage(Sentence(message), Sentence(hint))) // as above
}
