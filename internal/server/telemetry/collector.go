package telemetry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/httpclient"
)

// A collector is where traces go, as OpenTelemetry's variables describe it.
type collector struct {
	endpoint string
	header   http.Header
	client   *http.Client
	// timeout covers one batch and its retries.
	timeout time.Duration
}

// newCollector returns nil if no traces are wanted.
func newCollector(getenv func(string) string) (*collector, error) {
	const prefix = "OTEL_EXPORTER_OTLP_"
	setting := func(name string) string {
		return strings.TrimSpace(cmp.Or(getenv(prefix+"TRACES_"+name), getenv(prefix+name)))
	}
	c := &collector{endpoint: setting("ENDPOINT"), header: http.Header{}, timeout: 10 * time.Second}
	if c.endpoint == "" || strings.EqualFold(getenv("OTEL_SDK_DISABLED"), "true") || strings.EqualFold(getenv("OTEL_TRACES_EXPORTER"), "none") {
		return nil, nil
	} else if getenv(prefix+"TRACES_ENDPOINT") == "" {
		c.endpoint = strings.TrimRight(c.endpoint, "/") + "/v1/traces"
	}
	if !strings.HasPrefix(c.endpoint, "http://") && !strings.HasPrefix(c.endpoint, "https://") || strings.EqualFold(setting("PROTOCOL"), "grpc") {
		return nil, errors.New("traces are sent over HTTP, not gRPC\nhint: set " + prefix + "ENDPOINT to an address such as http://localhost:4318, and unset " + prefix + "PROTOCOL")
	}
	if text := setting("TIMEOUT"); text != "" {
		millis, err := strconv.ParseUint(text, 10, 31)
		if err != nil {
			return nil, errors.New(prefix + "TIMEOUT cannot be read\nhint: give milliseconds, such as 10000")
		}
		c.timeout = cmp.Or(time.Duration(millis)*time.Millisecond, time.Hour) // 0 is no limit
	}
	headers, err := readPairs(prefix+"HEADERS", setting("HEADERS"))
	if err != nil {
		return nil, err
	}
	for name, value := range headers {
		c.header.Set(name, value)
	}
	client, err := httpclient.New(config.TLS{CAFile: setting("CERTIFICATE"), ClientCert: setting("CLIENT_CERTIFICATE"), ClientKey: setting("CLIENT_KEY")})
	if err != nil {
		return nil, err
	}
	client.Transport = &retryablehttp.RoundTripper{Client: &retryablehttp.Client{
		HTTPClient: &http.Client{Transport: client.Transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
		RetryMax:   4, RetryWaitMin: time.Second / 4, RetryWaitMax: 4 * time.Second,
		CheckRetry: isTransient, Backoff: retryablehttp.DefaultBackoff, ErrorHandler: retryablehttp.PassthroughErrorHandler,
	}}
	c.client = client
	return c, nil
}

// isTransient has the statuses that OTLP lets a client retry.
func isTransient(ctx context.Context, response *http.Response, err error) (bool, error) {
	if err != nil {
		return retryablehttp.DefaultRetryPolicy(ctx, response, err)
	}
	return slices.Contains([]int{http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout}, response.StatusCode), nil
}

func readPairs(variable, text string) (map[string]string, error) {
	pairs := map[string]string{}
	for pair := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
		name, encoded, ok := strings.Cut(pair, "=")
		value, err := url.PathUnescape(strings.TrimSpace(encoded))
		if !ok || err != nil {
			return nil, fmt.Errorf("%s cannot be read\nhint: write it as NAME=VALUE,NAME=VALUE", variable)
		}
		pairs[strings.TrimSpace(name)] = value
	}
	return pairs, nil
}

func (c *collector) send(ctx context.Context, body []byte) error {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	return httpclient.PostJSON(ctx, c.client, c.endpoint, c.header, body)
}
