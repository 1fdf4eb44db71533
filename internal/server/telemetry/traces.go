package telemetry

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/airlock/airlock/internal/bot"
	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/httpclient"
)

// Traces sends a trace for each attempt, as OTLP's JSON over HTTP. OpenTelemetry's own exporter would link gRPC into every command.
// A nil Traces sends nothing.
type Traces struct {
	endpoint string
	header   http.Header
	resource resource
	client   *http.Client
	log      *slog.Logger
	attempts chan bot.Attempt
	closing  chan struct{}
	sending  sync.WaitGroup
}

// NewTraces follows OpenTelemetry's variables, and returns nil if they name no endpoint.
func NewTraces(getenv func(string) string, version string, log *slog.Logger) (*Traces, error) {
	const prefix = "OTEL_EXPORTER_OTLP_"
	setting := func(name string) string {
		return strings.TrimSpace(cmp.Or(getenv(prefix+"TRACES_"+name), getenv(prefix+name)))
	}
	endpoint := setting("ENDPOINT")
	if endpoint == "" || strings.EqualFold(getenv("OTEL_SDK_DISABLED"), "true") {
		return nil, nil
	} else if getenv(prefix+"TRACES_ENDPOINT") == "" {
		endpoint = strings.TrimRight(endpoint, "/") + "/v1/traces"
	}
	if !strings.HasPrefix(endpoint, "http://") && !strings.HasPrefix(endpoint, "https://") || setting("PROTOCOL") == "grpc" {
		return nil, errors.New("traces are sent over HTTP, not gRPC\nhint: set " + prefix + "ENDPOINT to an address such as http://localhost:4318, and unset " + prefix + "PROTOCOL")
	}
	header := http.Header{}
	for pair := range strings.FieldsFuncSeq(setting("HEADERS"), func(r rune) bool { return r == ',' }) {
		name, encoded, ok := strings.Cut(pair, "=")
		value, err := url.PathUnescape(strings.TrimSpace(encoded))
		if !ok || err != nil {
			return nil, errors.New(prefix + "HEADERS cannot be read\nhint: write it as NAME=VALUE,NAME=VALUE")
		}
		header.Set(strings.TrimSpace(name), value)
	}
	client, err := httpclient.New(config.TLS{CAFile: setting("CERTIFICATE"), ClientCert: setting("CLIENT_CERTIFICATE"), ClientKey: setting("CLIENT_KEY")})
	if err != nil {
		return nil, err
	}
	t := &Traces{
		endpoint: endpoint, header: header, client: client, log: log, attempts: make(chan bot.Attempt, 1024), closing: make(chan struct{}),
		resource: resource{[]attribute{text("service.name", cmp.Or(getenv("OTEL_SERVICE_NAME"), "airlock")), text("service.version", version)}},
	}
	t.sending.Go(func() {
		for ticks := time.Tick(5 * time.Second); ; t.flush() {
			select {
			case <-ticks:
			case <-t.closing:
				t.flush()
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

// Close sends what is left.
func (t *Traces) Close() {
	if t != nil {
		close(t.closing)
		t.sending.Wait()
	}
}

func (t *Traces) flush() {
	var spans []span
	for range len(t.attempts) {
		spans = append(spans, spansOf(<-t.attempts)...)
	}
	if len(spans) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), 4*time.Second)
	defer cancel()
	body, err := json.Marshal(export{[]resourceSpans{{t.resource, []scopeSpans{{scope{"airlock"}, spans}}}}})
	if err == nil {
		err = httpclient.PostJSON(ctx, t.client, t.endpoint, t.header, body)
	}
	if err != nil {
		t.log.Warn("traces were not sent", "error", err)
	}
}
