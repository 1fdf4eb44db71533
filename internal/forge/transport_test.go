package forge

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/airlock/airlock/internal/httpclient"
	"github.com/airlock/airlock/internal/secret"
)

const token = "FAKE-token"

// step is what the forge does with one attempt.
type step func(*http.Request) (*http.Response, error)

func (s step) RoundTrip(r *http.Request) (*http.Response, error) { return s(r) }

func connect(r *http.Request) {
	httptrace.ContextClientTrace(r.Context()).GotConn(httptrace.GotConnInfo{})
}

// says answers with a status, a body and pairs of header names and values.
func says(status int, body string, header ...string) step {
	return func(r *http.Request) (*http.Response, error) {
		connect(r)
		response := &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body))}
		for i := 0; i < len(header); i += 2 {
			response.Header.Set(header[i], header[i+1])
		}
		return response, nil
	}
}

func unreachable(*http.Request) (*http.Response, error) { return nil, errors.New("connection refused") }

func hangsUp(r *http.Request) (*http.Response, error) {
	connect(r)
	return nil, io.EOF
}

func stalls(r *http.Request) (*http.Response, error) {
	connect(r)
	<-r.Context().Done()
	return nil, r.Context().Err()
}

// play sends a request to a forge that takes the steps and then repeats the last one.
func play(ctx context.Context, t *testing.T, method string, steps ...step) (attempts int, err error) {
	next := step(func(r *http.Request) (*http.Response, error) {
		if body, err := io.ReadAll(r.Body); err != nil || string(body) != "content" || r.Header.Get("Authorization") != "Bearer "+token {
			t.Errorf("attempt %d has body %q, %v, or lacks the token", attempts, body, err)
		}
		attempts++
		return steps[min(attempts, len(steps))-1](r)
	})
	tr := &transport{next: next, instance: Instance{Token: secret.NewValue(token)}, access: "the right scope"}
	_, err = tr.RoundTrip(httptest.NewRequestWithContext(ctx, method, "/", strings.NewReader("content")))
	return attempts, err
}

func TestRetries(t *testing.T) {
	ok := says(200, "{}")
	// The clock of a synctest bubble starts here.
	in := func(d time.Duration) time.Time { return time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC).Add(d) }
	unix := func(d time.Duration) string { return strconv.FormatInt(in(d).Unix(), 10) }
	for _, tt := range []struct {
		name, method string
		steps        []step
		attempts     int
		waited       time.Duration
		err          string
	}{
		{"a read outlasts faults", "GET", []step{says(502, ""), hangsUp, unreachable, ok}, 4, 7 * firstPause, ""},
		{"a read gives up", "GET", []step{says(500, "")}, 4, 7 * firstPause, "answered 500"},
		{"a stalled read times out", "GET", []step{stalls, ok}, 2, attemptTimeout + firstPause, ""},
		{"an edit is repeated", "PATCH", []step{says(503, "", "Retry-After", "5"), ok}, 2, 5 * time.Second, ""},
		{"a creation is not repeated after a fault", "POST", []step{says(503, "", "Retry-After", "5")}, 1, 0, ErrUncertain.Error()},
		{"nor after a lost answer", "POST", []step{hangsUp}, 1, 0, ErrUncertain.Error()},
		{"nor after a time-out", "POST", []step{stalls}, 1, attemptTimeout, ErrUncertain.Error()},
		{"nor after a web page", "POST", []step{says(200, "", "Content-Type", "text/html")}, 1, 0, ErrUncertain.Error()},
		{"a creation that never left is repeated", "POST", []step{unreachable, ok}, 2, firstPause, ""},
		{"an unreachable forge is named", "POST", []step{unreachable}, 4, 7 * firstPause, "HTTPS_PROXY"},
		{"seconds to wait", "POST", []step{says(429, "", "Retry-After", "30"), ok}, 2, 30 * time.Second, ""},
		{"a date to wait for", "GET", []step{says(429, "", "Retry-After", in(time.Minute).Format(http.TimeFormat)), ok}, 2, time.Minute, ""},
		{"an empty quota", "POST", []step{says(403, "", "X-RateLimit-Remaining", "0", "X-RateLimit-Reset", unix(time.Minute)), ok}, 2, time.Minute, ""},
		{"the forge's clock counts", "GET", []step{
			says(429, "", "RateLimit-Remaining", "0", "RateLimit-Reset", unix(time.Hour+time.Second), "Date", in(time.Hour).Format(http.TimeFormat)), ok,
		}, 2, time.Second, ""},
		{"a limit without a time", "POST", []step{says(403, `{"message": "secondary Rate Limit"}`), ok}, 2, time.Minute, ""},
		{"too long a wait", "GET", []step{says(429, "", "Retry-After", "3600")}, 1, 0, "try again after 01:00:00 UTC"},
		{"waits are bounded together", "POST", []step{says(429, "", "Retry-After", "100")}, 2, 100 * time.Second, "rate limit"},
		{"a refusal is no rate limit", "GET", []step{says(403, "", "X-RateLimit-Remaining", "9", "X-RateLimit-Reset", unix(time.Minute))}, 1, 0, "the right scope"},
		{"a bad request is final", "POST", []step{says(422, `{"message": "Body is blank"}`)}, 1, 0, `422: "Body is blank"`},
		{"a log-in page is not an answer", "GET", []step{says(200, "", "Content-Type", "text/html; charset=utf-8")}, 1, 0, "web page"},
		{"an answer is capped", "GET", []step{says(200, strings.Repeat("x", largestAnswer+1))}, 1, 0, ErrTooLarge.Error()},
	} {
		t.Run(tt.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				start := time.Now()
				attempts, err := play(t.Context(), t, tt.method, tt.steps...)
				if attempts != tt.attempts || time.Since(start) != tt.waited || (err == nil) != (tt.err == "") || !strings.Contains(fmt.Sprint(err), tt.err) {
					t.Errorf("got %d attempts in %v and error %v\nwant %d in %v and %q", attempts, time.Since(start), err, tt.attempts, tt.waited, tt.err)
				}
			})
		})
	}
}

func TestWaitingRespectsTheContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limited := says(429, "", "Retry-After", "60")
		short, stop := context.WithTimeout(t.Context(), 30*time.Second)
		defer stop()
		if _, err := play(short, t, "GET", limited); short.Err() != nil || !strings.Contains(fmt.Sprint(err), "try again after") {
			t.Errorf("a wait past the deadline: %v", err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		if attempts, err := play(ctx, t, "GET", limited); attempts != 1 || !errors.Is(err, context.Canceled) {
			t.Errorf("a cancelled wait: %d attempts, %v", attempts, err)
		}
	})
}

func TestRedirects(t *testing.T) {
	var arrived atomic.Int64
	count := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { arrived.Add(1) })
	elsewhere := httptest.NewServer(count)
	defer elsewhere.Close()
	mux := http.NewServeMux()
	mux.Handle("/new", count)
	mux.Handle("/moved", http.RedirectHandler("/new", http.StatusMovedPermanently))
	mux.Handle("/kept", http.RedirectHandler("/new", http.StatusTemporaryRedirect))
	mux.Handle("/away", http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect))
	server := httptest.NewServer(mux)
	defer server.Close()
	client, err := NewHTTPClient(Instance{Token: secret.NewValue(token)}, "")
	if err != nil {
		t.Fatal(err)
	}
	for _, tt := range []struct{ method, path, err string }{
		{"GET", "/moved", ""},
		{"POST", "/kept", ""},
		{"POST", "/moved", "redirected a write"},
		{"PATCH", "/moved", "redirected a write"},
		{"GET", "/away", httpclient.ErrRedirected.Error()},
	} {
		request, _ := http.NewRequestWithContext(t.Context(), tt.method, server.URL+tt.path, strings.NewReader("content"))
		_, err := client.Do(request)
		if followed := arrived.Swap(0) > 0; followed != (tt.err == "") || followed != (err == nil) || !strings.Contains(fmt.Sprint(err), tt.err) {
			t.Errorf("%s %s: followed %v, error %v", tt.method, tt.path, followed, err)
		}
	}
}

func TestUnknownCAIsNamed(t *testing.T) {
	server := httptest.NewUnstartedServer(nil)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	client, err := NewHTTPClient(Instance{}, "")
	if err == nil {
		_, err = client.Post(server.URL, "", nil)
	}
	if errors.Is(err, ErrUncertain) || !strings.Contains(fmt.Sprint(err), "ca_file") {
		t.Errorf("got %v", err)
	}
}

func TestMangledTokenIsRefusedUnshown(t *testing.T) {
	if _, err := NewHTTPClient(Instance{Token: secret.NewValue(token + "\n")}, ""); err == nil || strings.Contains(err.Error(), token) {
		t.Errorf("got %v", err)
	}
}

func TestEachAttemptHasARenewedToken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var sent []string
		tr := &transport{
			instance: Instance{Token: secret.NewValue("FAKE-expired"), Renew: func(context.Context) (secret.Value, error) {
				return secret.NewValue(fmt.Sprint(token, len(sent))), nil
			}},
			next: step(func(r *http.Request) (*http.Response, error) {
				if sent = append(sent, r.Header.Get("Authorization")); len(sent) == 1 {
					return says(429, "", "Retry-After", "60")(r)
				}
				return says(403, fmt.Sprintf(`{"message": "no use for %s"}`, sent[1]))(r)
			}),
		}
		_, err := tr.RoundTrip(httptest.NewRequestWithContext(t.Context(), "POST", "/", nil))
		if want := []string{"Bearer " + token + "0", "Bearer " + token + "1"}; !slices.Equal(sent, want) {
			t.Errorf("sent %q, want %q", sent, want)
		}
		if message := fmt.Sprint(err); !strings.Contains(message, "no use for") || strings.Contains(message, token) || strings.Contains(message, "auth login") {
			t.Errorf("got %v", err)
		}
	})
}

func TestNothingIsSentWithoutARenewedToken(t *testing.T) {
	for _, tt := range []struct {
		token      string
		cause, err error
	}{{"", io.EOF, io.EOF}, {"", ErrNotFound, ErrUnauthorized}, {token + "\n", nil, nil}} {
		tr := &transport{
			instance: Instance{Renew: func(context.Context) (secret.Value, error) { return secret.NewValue(tt.token), tt.cause }},
			next:     says(200, "{}"),
		}
		_, err := tr.RoundTrip(httptest.NewRequestWithContext(t.Context(), "POST", "/", nil))
		if err == nil || tt.err != nil && !errors.Is(err, tt.err) || errors.Is(err, ErrNotFound) || errors.Is(err, ErrUncertain) {
			t.Errorf("after %v: got %v", tt.cause, err)
		}
	}
}

func FuzzRefusal(f *testing.F) {
	f.Add(uint8(3), `{"message": "no such token: `+token+`"}`, "")
	f.Add(uint8(22), `{"error": "\u001b[2J\n::error::`+strings.Repeat("\u202e", 5000)+`"}`, "-1")
	f.Add(uint8(29), "", "99999999999999999999")
	tr := &transport{}
	f.Fuzz(func(t *testing.T, status uint8, answer, retryAfter string) {
		refusal := tr.refusal(&http.Response{StatusCode: 400 + int(status), Header: http.Header{"Retry-After": {retryAfter}}}, []byte(answer), secret.NewValue(token))
		cause, hint, _ := strings.Cut(refusal.Error(), "\nhint: ")
		if hint == "" || refusal.wait < 0 || len(cause) > 2100 || strings.Contains(cause, token) ||
			strings.ContainsFunc(cause, func(r rune) bool { return r < ' ' || r > '~' }) {
			t.Errorf("got %q and a wait of %v", refusal, refusal.wait)
		}
	})
}

func TestEndlessListIsRefused(t *testing.T) {
	if items, err := Pages(func(int) ([]int, bool, error) { return []int{1}, true, nil }); err == nil || items != nil {
		t.Errorf("got %d items, %v", len(items), err)
	}
}
