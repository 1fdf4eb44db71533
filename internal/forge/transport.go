package forge

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync/atomic"
	"time"

	"github.com/airlock/airlock/internal/httpclient"
	"github.com/airlock/airlock/internal/secret"
)

const (
	attemptTimeout = time.Minute
	mostAttempts   = 4
	firstPause     = 250 * time.Millisecond
	// longestWait bounds all the pauses of one request together.
	longestWait   = 3 * time.Minute
	largestAnswer = 64 << 20
)

// ErrTooLarge means that an answer was longer than a client will hold.
var ErrTooLarge = errors.New("the forge's answer is larger than 64 MiB")

// NewHTTPClient returns the client that a forge's SDK must use. It sends the token, waits out rate limits, and repeats
// what is safe to repeat. A status from 400 up arrives as an error that wraps a [Refusal], so the SDK never sees one.
// access completes the hint "use a token with ...".
func NewHTTPClient(instance Instance, access string) (*http.Client, error) {
	if err := checkToken(instance.Token, instance.URL); err != nil {
		return nil, err
	}
	client, err := httpclient.New(instance.TLS)
	if err != nil {
		return nil, err
	}
	client.Transport = &transport{next: client.Transport, instance: instance, access: access}
	stayOnOrigin := client.CheckRedirect
	client.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		if next.Method != via[0].Method {
			return errors.New("the forge redirected a write instead of doing it\nhint: if the forge or the repository has moved, use its new address")
		}
		return stayOnOrigin(next, via)
	}
	return client, nil
}

func checkToken(token secret.Value, address string) error {
	if strings.ContainsFunc(token.Expose(), func(r rune) bool { return r <= ' ' || r > '~' }) {
		return fmt.Errorf("the token for %s holds a space or a character that no token has\nhint: copy it again", address)
	}
	return nil
}

type repeatableKey struct{}

// Repeatable marks the POST requests made with the returned context as harmless to send twice.
func Repeatable(ctx context.Context) context.Context {
	return context.WithValue(ctx, repeatableKey{}, true)
}

// Pause waits for a while, or until ctx ends.
func Pause(ctx context.Context, length time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(length):
		return nil
	}
}

type transport struct {
	next     http.RoundTripper
	instance Instance
	access   string
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	var body []byte
	if request.Body != nil {
		var err error
		body, err = io.ReadAll(request.Body)
		if err = errors.Join(err, request.Body.Close()); err != nil {
			return nil, err
		}
	}
	ctx := request.Context()
	repeatable := request.Method != http.MethodPost || ctx.Value(repeatableKey{}) != nil
	var waited time.Duration
	for attempt := 1; ; attempt++ {
		token, err := t.token(ctx)
		if err != nil {
			return nil, err
		}
		response, connected, err := t.send(request, body, token)
		if err == nil {
			return response, nil
		}
		pause := firstPause << (attempt - 1)
		refusal, answered := errors.AsType[*Refusal](err)
		_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
		switch {
		case answered && refusal.limited:
			pause = max(pause, refusal.wait)
		case answered && !refusal.passing():
			return nil, err
		case connected && !repeatable:
			// The cause's own hint would say to try again.
			cause, _, _ := strings.Cut(err.Error(), "\n")
			return nil, fmt.Errorf("%w: %s\nhint: see whether it arrived before sending it again", ErrUncertain, cause)
		case answered:
			pause = max(pause, refusal.wait)
		case ctx.Err() != nil, errors.Is(err, ErrTooLarge), errors.Is(err, errWebPage):
			return nil, err
		case untrusted:
			return nil, fmt.Errorf("%w\nhint: if the forge has a private CA, set its ca_file", err)
		default:
			err = fmt.Errorf("%w\nhint: check the forge's url, the network and HTTPS_PROXY", err)
		}
		waited += pause
		if deadline, ok := ctx.Deadline(); attempt == mostAttempts || waited > longestWait || ok && time.Until(deadline) < pause {
			return nil, err
		}
		if err := Pause(ctx, pause); err != nil {
			return nil, err
		}
	}
}

// token is asked for before each attempt, as a wait may outlast the last one.
func (t *transport) token(ctx context.Context) (secret.Value, error) {
	if t.instance.Renew == nil {
		return t.instance.Token, nil
	}
	token, err := t.instance.Renew(ctx)
	if errors.Is(err, ErrNotFound) {
		// It must not read as if what the request asks for were missing.
		return token, fmt.Errorf("%w: there is no new one: %s", ErrUnauthorized, err.Error())
	}
	return token, cmp.Or(err, checkToken(token, t.instance.URL))
}

var errWebPage = errors.New("the answer is a web page, not the forge's API\nhint: check the forge's url and kind, and that no log-in page stands in front of it")

// send makes one attempt and reads the whole answer, so that a broken one can be asked for again.
// Unless connected is true, the forge cannot have seen the request.
func (t *transport) send(original *http.Request, body []byte, token secret.Value) (response *http.Response, connected bool, err error) {
	ctx, cancel := context.WithTimeout(original.Context(), attemptTimeout)
	defer cancel()
	var gotConnection atomic.Bool
	request := original.Clone(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { gotConnection.Store(true) },
	}))
	request.Body, request.GetBody, request.ContentLength = nil, nil, int64(len(body))
	if len(body) > 0 {
		request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
		request.Body = io.NopCloser(bytes.NewReader(body))
	}
	request.Header.Set("User-Agent", "airlock")
	if !token.IsZero() {
		request.Header.Set("Authorization", "Bearer "+token.Expose())
	}
	if response, err = t.next.RoundTrip(request); err != nil {
		return nil, gotConnection.Load(), err
	}
	answer, err := io.ReadAll(io.LimitReader(response.Body, largestAnswer+1))
	switch err = errors.Join(err, response.Body.Close()); {
	case err != nil:
		return nil, true, err
	case response.StatusCode >= http.StatusBadRequest:
		return nil, true, t.refusal(response, answer, token)
	case len(answer) > largestAnswer:
		return nil, true, ErrTooLarge
	case response.StatusCode < http.StatusMultipleChoices && strings.HasPrefix(response.Header.Get("Content-Type"), "text/html"):
		return nil, true, errWebPage
	}
	response.Body = io.NopCloser(bytes.NewReader(answer))
	return response, true, nil
}
