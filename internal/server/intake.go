package server

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/forge/access"
	"github.com/airlock/airlock/internal/forge/webhook"
	"github.com/airlock/airlock/internal/server/api"
	"github.com/airlock/airlock/internal/server/gate"
)

var errUnsigned = errors.New("the delivery is not signed with this server's secret")

// receive never answers 429: GitHub would lose the event, and GitLab would switch the hook off.
func (s *server) receive(w http.ResponseWriter, r *http.Request, kind config.ForgeKind) {
	status, err := s.take(w, r, kind)
	s.metrics.CountDelivery(kind, status)
	switch status {
	case http.StatusOK, http.StatusAccepted:
		w.WriteHeader(status)
	case http.StatusUnauthorized:
		problem := gate.Problem{Error: errUnsigned.Error(), Hint: "give the webhook the secret that is in " + access.WebhookVariable(kind)}
		if errors.Is(err, webhook.ErrStale) {
			problem.Error, problem.Hint, _ = strings.Cut(err.Error(), "\nhint: ")
		}
		_ = api.Write(w, status, problem)
	case http.StatusBadRequest:
		_ = api.Write(w, status, gate.Problem{Error: "the delivery cannot be read", Hint: "have the webhook send JSON, to the route of its own kind of forge"})
	default:
		s.api.Refuse(w, r, err)
	}
}

func (s *server) take(w http.ResponseWriter, r *http.Request, kind config.ForgeKind) (status int, _ error) {
	if r.ContentLength > webhook.MaxBody {
		return http.StatusRequestEntityTooLarge, &http.MaxBytesError{Limit: webhook.MaxBody}
	}
	from := s.Forges.Of(kind)
	if from == nil || webhook.Precheck(kind, from.WebhookSecret, r.Header) != nil {
		return http.StatusUnauthorized, errUnsigned
	}
	var events []webhook.Event
	err := s.bodies.with(http.MaxBytesReader(w, r.Body, webhook.MaxBody), func(body []byte) (err error) {
		if err := webhook.Verify(kind, from.WebhookSecret, r.Header, body); errors.Is(err, webhook.ErrStale) {
			s.log.Warn("a signed delivery was refused", "forge", kind, "error", err)
			return err
		} else if err != nil {
			return errUnsigned
		}
		if events, err = webhook.Decode(kind, r.Header, body); err != nil {
			s.log.Warn("a signed delivery cannot be read", "forge", kind, "error", err)
			return fmt.Errorf("%w: %w", errUnreadable, err)
		}
		return nil
	})
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return http.StatusRequestEntityTooLarge, err
	}
	hasWork := false
	if err == nil {
		hasWork, err = s.Bot.Accept(r.Context(), from, events, s.recorder.record)
	}
	switch {
	case errors.Is(err, errUnsigned), errors.Is(err, webhook.ErrStale):
		return http.StatusUnauthorized, err
	case errors.Is(err, errUnreadable):
		return http.StatusBadRequest, err
	case err != nil:
		return http.StatusInternalServerError, err
	case hasWork:
		return http.StatusAccepted, nil
	}
	return http.StatusOK, nil
}
