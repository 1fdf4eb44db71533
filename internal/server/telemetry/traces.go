package telemetry

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/airlock/airlock/internal/bot"
)

// Traces sends a trace for each attempt, as OTLP's JSON over HTTP. OpenTelemetry's own exporter would link gRPC into every command.
// A nil Traces sends nothing.
type Traces struct {
	collector *collector
	resource  resource
	log       *slog.Logger
	attempts  chan bot.Attempt
	closing   chan struct{}
	sending   sync.WaitGroup
	giveUp    context.CancelFunc
}

// NewTraces follows OpenTelemetry's variables, and returns nil if they name no endpoint.
func NewTraces(getenv func(string) string, version string, log *slog.Logger) (*Traces, error) {
	to, err := newCollector(getenv)
	if to == nil {
		return nil, err
	}
	about, err := readPairs("OTEL_RESOURCE_ATTRIBUTES", getenv("OTEL_RESOURCE_ATTRIBUTES"))
	if err != nil {
		return nil, err
	}
	about["service.name"], about["service.version"] = cmp.Or(getenv("OTEL_SERVICE_NAME"), about["service.name"], "airlock"), version
	t := &Traces{collector: to, log: log, attempts: make(chan bot.Attempt, 1024), closing: make(chan struct{})}
	for _, name := range slices.Sorted(maps.Keys(about)) {
		t.resource.Attributes = append(t.resource.Attributes, text(name, about[name]))
	}
	ctx, giveUp := context.WithCancel(context.Background())
	t.giveUp = giveUp
	t.sending.Go(func() {
		for ticks := time.Tick(5 * time.Second); ; t.flush(ctx) {
			select {
			case <-ticks:
			case <-t.closing:
				t.flush(ctx)
				return
			}
		}
	})
	return t, nil
}

// Observe never waits: if the collector cannot keep up, the trace is dropped.
func (t *Traces) Observe(a bot.Attempt) {
	if t == nil {
		return
	}
	select {
	case t.attempts <- a:
	default:
	}
}

// Close sends what is left, for a few seconds.
func (t *Traces) Close() {
	if t != nil {
		close(t.closing)
		defer time.AfterFunc(4*time.Second, t.giveUp).Stop()
		t.sending.Wait()
		t.giveUp()
	}
}

func (t *Traces) flush(ctx context.Context) {
	var spans []span
	for range len(t.attempts) {
		spans = append(spans, spansOf(<-t.attempts)...)
	}
	if len(spans) == 0 {
		return
	}
	body, err := json.Marshal(export{[]resourceSpans{{t.resource, []scopeSpans{{scope{"airlock"}, spans}}}}})
	if err == nil {
		err = t.collector.send(ctx, body)
	}
	if err != nil {
		t.log.Warn("traces were not sent", "error", err)
	}
}
