package server

import (
	"fmt"
	"net/http"
	"runtime/debug"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/server/api"
	"github.com/airlock/airlock/internal/server/gate"
	"github.com/airlock/airlock/internal/server/signin"
	"github.com/airlock/airlock/internal/store"
	"github.com/airlock/airlock/internal/web"
	"github.com/airlock/airlock/internal/web/dashboard"
	"github.com/airlock/airlock/internal/web/shield"
)

func (s *server) handler() http.Handler {
	protected := http.NewServeMux()
	protected.Handle(api.Prefix+"/", s.api.Handler())
	protected.HandleFunc("GET /metrics", s.serveMetrics)
	pages := &dashboard.Dashboard{Bot: s.Bot, Missing: s.Forges.Missing(s.Poll)}
	public := http.NewServeMux()
	public.Handle("GET /status", pages.Opaque(s.showStatus))
	protected.Handle("GET /status", web.Serve(public))
	protected.Handle("/", (&signin.Door{Dashboard: pages, Gate: s.api.Gate, Forges: s.Forges}).Handler())

	// Forges and probes reach the server under any name. The former sign what they send, and the latter learn nothing private.
	mux := http.NewServeMux()
	for _, kind := range [...]config.ForgeKind{config.GitHub, config.GitLab, config.Gitea} {
		mux.HandleFunc("POST /webhooks/"+string(kind), func(w http.ResponseWriter, r *http.Request) { s.receive(w, r, kind) })
	}
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _ = api.Write(w, http.StatusOK, health{Status: "ok"}) })
	mux.HandleFunc("GET /readyz", s.serveReadiness)
	mux.Handle("/", shield.Protect(s.Bot.Config.Serve.URL, s.api.Refuse, protected))
	return shield.Harden(s.recovering(mux))
}

func (s *server) recovering(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer func() {
			if cause := recover(); cause != nil {
				s.api.Refuse(w, r, fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
			}
		}()
		next.ServeHTTP(w, r)
	})
}

func (s *server) serveMetrics(w http.ResponseWriter, r *http.Request) {
	if !s.Bot.Config.Serve.PublicMetrics {
		who, err := s.api.Gate.Admit(r, gate.Read)
		if err == nil && !who.Metrics {
			err = fmt.Errorf("%w\nhint: make a key with `airlock token create --metrics`", store.ErrNotFound)
		}
		if err != nil {
			s.api.Refuse(w, r, err)
			return
		}
	}
	s.metrics.ServeHTTP(w, r)
}
