package telemetry

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	otlp "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/airlock/airlock/internal/bot"
	"github.com/airlock/airlock/internal/store"
)

func TestTracesAreOTLPAndHoldNoText(t *testing.T) {
	var body []byte
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/otel/v1/traces" && r.Header.Get("Authorization") == "Basic FAKE==" && r.Header.Get("Content-Type") == "application/json" {
			body, _ = io.ReadAll(r.Body)
		}
	}))
	env := map[string]string{"OTEL_EXPORTER_OTLP_ENDPOINT": collector.URL + "/otel/", "OTEL_EXPORTER_OTLP_HEADERS": "a=b, Authorization=Basic%20FAKE=="}
	traces, err := NewTraces(func(name string) string { return env[name] }, "1", slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	now := time.Now()
	traces.Observe(bot.Attempt{Ended: now.Add(time.Second), Run: store.Run{
		ID: "run", Kind: store.TriageRun, State: store.Failed, Attempt: 1, Started: now, Title: "private", Reason: "private", Task: "private",
		Stages: []store.Stage{{Name: "classifying", Started: now, Millis: 250, Tokens: 7}},
	}})
	traces.Close()
	collector.Close()

	var data otlp.TracesData
	if err := protojson.Unmarshal(body, &data); err != nil || strings.Contains(string(body), "private") {
		t.Fatalf("%v in %s", err, body)
	}
	spans := data.GetResourceSpans()[0].GetScopeSpans()[0].GetSpans()
	run, stage := spans[0], spans[1]
	if run.GetStatus().GetCode() != otlp.Status_STATUS_CODE_ERROR || run.GetKind() != otlp.Span_SPAN_KIND_CONSUMER || string(stage.GetParentSpanId()) != string(run.GetSpanId()) ||
		stage.GetEndTimeUnixNano()-stage.GetStartTimeUnixNano() != 250e6 || stage.GetAttributes()[0].GetValue().GetIntValue() != 7 {
		t.Errorf("got %s", body)
	}
	// OTLP writes IDs in hex, where the general mapping to JSON has base64.
	if ids := regexp.MustCompile(`"traceId":"[0-9a-f]{32}","spanId":"[0-9a-f]{16}"`).FindAll(body, -1); len(ids) != 2 {
		t.Errorf("got %s", body)
	}
}

func TestTraceSettings(t *testing.T) {
	for _, tt := range []struct {
		env   map[string]string
		fault string
	}{
		{nil, ""}, {map[string]string{"OTEL_EXPORTER_OTLP_ENDPOINT": "http://collector.example", "OTEL_SDK_DISABLED": "True"}, ""},
		{map[string]string{"OTEL_EXPORTER_OTLP_ENDPOINT": "http://collector.example", "OTEL_TRACES_EXPORTER": "none"}, ""},
		{map[string]string{"OTEL_EXPORTER_OTLP_ENDPOINT": "http://collector.example", "OTEL_EXPORTER_OTLP_TIMEOUT": "10s"}, "milliseconds"},
		{map[string]string{"OTEL_EXPORTER_OTLP_ENDPOINT": "collector.example:4317"}, "not gRPC"},
		{map[string]string{"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": "http://collector.example", "OTEL_EXPORTER_OTLP_HEADERS": "FAKE"}, "NAME=VALUE"},
	} {
		traces, err := NewTraces(func(name string) string { return tt.env[name] }, "1", nil)
		if traces != nil || (err == nil) != (tt.fault == "") || err != nil && !strings.Contains(err.Error(), tt.fault) {
			t.Errorf("%v: got %v, %v", tt.env, traces, err)
		}
	}
}

func TestOnlyATransientRefusalIsRetried(t *testing.T) {
	for status, want := range map[int]int{http.StatusServiceUnavailable: 2, http.StatusTooManyRequests: 2, http.StatusInternalServerError: 1, http.StatusBadRequest: 1} {
		var bodies []string
		collector := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			if bodies = append(bodies, string(body)); len(bodies) == 1 {
				w.Header().Set("Retry-After", "0")
				w.WriteHeader(status)
			}
		}))
		env := map[string]string{"OTEL_EXPORTER_OTLP_ENDPOINT": collector.URL, "OTEL_RESOURCE_ATTRIBUTES": "service.name=bots%20east"}
		traces, err := NewTraces(func(name string) string { return env[name] }, "1", slog.New(slog.DiscardHandler))
		if err != nil {
			t.Fatal(err)
		}
		traces.Observe(bot.Attempt{})
		traces.Close()
		if collector.Close(); len(bodies) != want || !strings.Contains(bodies[want-1], `{"key":"service.name","value":{"stringValue":"bots east"}}`) {
			t.Errorf("after %d the collector got %q", status, bodies)
		}
	}
}
