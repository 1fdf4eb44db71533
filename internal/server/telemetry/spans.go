package telemetry

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"

	"github.com/airlock/airlock/internal/bot"
	"github.com/airlock/airlock/internal/store"
)

type export struct {
	ResourceSpans []resourceSpans `json:"resourceSpans"`
}

type resourceSpans struct {
	Resource   resource     `json:"resource"`
	ScopeSpans []scopeSpans `json:"scopeSpans"`
}

type resource struct {
	Attributes []attribute `json:"attributes"`
}

type scopeSpans struct {
	Scope scope  `json:"scope"`
	Spans []span `json:"spans"`
}

type scope struct {
	Name string `json:"name"`
}

type span struct {
	TraceID    string      `json:"traceId"`
	SpanID     string      `json:"spanId"`
	ParentID   string      `json:"parentSpanId,omitempty"`
	Name       string      `json:"name"`
	Kind       int         `json:"kind"`
	Start      int64       `json:"startTimeUnixNano,string"`
	End        int64       `json:"endTimeUnixNano,string"`
	Attributes []attribute `json:"attributes"`
	Status     struct {
		Code int `json:"code"`
	} `json:"status,omitzero"`
}

type attribute struct {
	Key   string `json:"key"`
	Value value  `json:"value"`
}

type value struct {
	Text    *string  `json:"stringValue,omitzero"`
	Integer *int     `json:"intValue,omitzero,string"`
	Number  *float64 `json:"doubleValue,omitzero"`
}

func text(key, text string) attribute { return attribute{key, value{Text: &text}} }

func spending(tokens int, cost float64) []attribute {
	return []attribute{{"airlock.tokens", value{Integer: &tokens}}, {"airlock.cost_usd", value{Number: &cost}}}
}

// spansOf puts all attempts at one run in one trace, whichever replicas made them.
func spansOf(a bot.Attempt) []span {
	const internal, consumer, failed = 1, 5, 2 // as OTLP numbers them
	id := func(bytes, stage int, attempt int) string {
		sum := sha256.Sum256(fmt.Appendf(nil, "%s %d %d", a.ID, attempt, stage))
		return hex.EncodeToString(sum[:bytes])
	}
	root := span{
		TraceID: id(16, 0, 0), SpanID: id(8, 0, a.Attempt), Name: string(a.Kind), Kind: consumer, Start: a.Started.UnixNano(), End: a.Ended.UnixNano(),
		Attributes: append(spending(a.Tokens, a.Cost), text("airlock.run", a.ID), text("airlock.state", string(a.State)),
			text("airlock.repository", a.Repository), attribute{"airlock.number", value{Integer: &a.Number}}),
	}
	if a.State == store.Failed {
		root.Status.Code = failed
	}
	spans := []span{root}
	for i, stage := range a.Stages {
		spans = append(spans, span{
			TraceID: root.TraceID, SpanID: id(8, i+1, a.Attempt), ParentID: root.SpanID, Name: stage.Name, Kind: internal, Attributes: spending(stage.Tokens, stage.Cost),
			Start: stage.Started.UnixNano(), End: stage.Started.UnixNano() + int64(stage.Millis*float64(time.Millisecond)),
		})
	}
	return spans
}
