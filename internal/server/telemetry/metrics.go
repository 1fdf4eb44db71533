// Package telemetry reports the bots' work to Prometheus and OpenTelemetry.
//
// Start with [NewMetrics] and [NewTraces]. Both see only the ledger's names,
// times and sums, so no prompt, answer or title can reach them.
package telemetry

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/airlock/airlock/internal/bot"
	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/store"
)

// Metrics serves one replica's counters, and the backlog of all. No label names a repository or a person.
type Metrics struct {
	http.Handler
	deliveries, attempts, tokens, cost *prometheus.CounterVec
	runTime, stageTime                 *prometheus.HistogramVec
}

// NewMetrics returns metrics that are all zero.
func NewMetrics(s *store.Store) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), backlogCollector(s))
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return promauto.With(registry).NewCounterVec(prometheus.CounterOpts{Namespace: "airlock", Name: name, Help: help}, labels)
	}
	histogram := func(name, help string, labels ...string) *prometheus.HistogramVec {
		return promauto.With(registry).NewHistogramVec(prometheus.HistogramOpts{Namespace: "airlock", Name: name, Help: help, Buckets: prometheus.ExponentialBuckets(0.004, 3, 12)}, labels)
	}
	return &Metrics{
		Handler:    promhttp.HandlerFor(registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError}),
		deliveries: counter("deliveries_total", "Webhook deliveries, by the status of the answer.", "forge", "status"),
		attempts:   counter("attempts_total", "Attempts at runs, by the state that they left the run in.", "kind", "state"),
		tokens:     counter("tokens_total", "Tokens sent to models and received from them.", "kind", "stage"),
		cost:       counter("cost_usd_total", "What models have cost.", "kind", "stage"),
		runTime:    histogram("run_seconds", "The time of attempts that finished their run.", "kind"),
		stageTime:  histogram("stage_seconds", "The time of each stage.", "kind", "stage"),
	}
}

// CountDelivery counts the answer to a webhook.
func (m *Metrics) CountDelivery(forge config.ForgeKind, status int) {
	m.deliveries.WithLabelValues(string(forge), strconv.Itoa(status)).Inc()
}

// Observe counts an attempt that has ended.
func (m *Metrics) Observe(a bot.Attempt) {
	kind := string(a.Kind)
	m.attempts.WithLabelValues(kind, string(a.State)).Inc()
	if a.State == store.Done {
		m.runTime.WithLabelValues(kind).Observe(a.Ended.Sub(a.Started).Seconds())
	}
	for _, stage := range a.Stages {
		m.stageTime.WithLabelValues(kind, stage.Name).Observe(stage.Millis / 1000)
		if stage.Tokens > 0 {
			m.tokens.WithLabelValues(kind, stage.Name).Add(float64(stage.Tokens))
			m.cost.WithLabelValues(kind, stage.Name).Add(max(stage.Cost, 0))
		}
	}
}

func backlogCollector(s *store.Store) prometheus.CollectorFunc {
	runs := prometheus.NewDesc("airlock_runs", "Runs that have not ended, and dead letters, in all replicas.", []string{"state"}, nil)
	actions := prometheus.NewDesc("airlock_pending_actions", "Actions that wait for a person.", nil, nil)
	return func(metrics chan<- prometheus.Metric) {
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		defer cancel()
		backlog, err := s.Backlog(ctx, store.Everything())
		if err != nil {
			metrics <- prometheus.NewInvalidMetric(runs, err)
			metrics <- prometheus.NewInvalidMetric(actions, err)
			return
		}
		for state, count := range map[store.State]int{store.Queued: backlog.Queued, store.Deferred: backlog.Deferred, store.Running: backlog.Running, store.Failed: backlog.Failed} {
			metrics <- prometheus.MustNewConstMetric(runs, prometheus.GaugeValue, float64(count), string(state))
		}
		metrics <- prometheus.MustNewConstMetric(actions, prometheus.GaugeValue, float64(backlog.PendingActions))
	}
}
