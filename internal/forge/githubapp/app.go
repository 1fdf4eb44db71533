// Package githubapp acts as a GitHub App: it proves who the App is, and gets tokens for its installations.
//
// Start with [New]. Tokens are kept in memory only, and none can write code.
package githubapp

import (
	"context"
	"crypto/rsa"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/golang-jwt/jwt/v5"
	sdk "github.com/google/go-github/v93/github"
	"golang.org/x/sync/singleflight"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/github"
	"github.com/airlock/airlock/internal/httpclient"
	"github.com/airlock/airlock/internal/secret"
)

// App is one App on one instance. It is safe for concurrent use.
type App struct {
	instance config.Forge
	id       string
	key      *rsa.PrivateKey
	api      *sdk.Client
	now      func() time.Time
	// skew is how far GitHub's clock is ahead of ours.
	skew atomic.Int64

	renewals singleflight.Group
	mu       sync.Mutex
	tokens   map[scope]token
}

// ErrBadKey never says more, since the cause could quote the key.
var ErrBadKey = errors.New("the GitHub App's key is not an RSA private key\nhint: give the whole .pem file from the App's settings, as it is or in base64")

// New returns an App without making a request. id is the App's ID or client ID, and key is in a form that [PEM] reads.
func New(instance config.Forge, id string, key secret.Value) (*App, error) {
	parsed, err := jwt.ParseRSAPrivateKeyFromPEM([]byte(PEM(key).Expose()))
	if err != nil {
		return nil, ErrBadKey
	}
	// The wall clock goes on while a machine sleeps, as a token's hour does. The monotonic one does not.
	a := &App{instance: instance, id: id, key: parsed, now: func() time.Time { return time.Now().Round(0) }, tokens: map[scope]token{}}
	a.api, err = NewAPI(forge.Instance{Forge: instance, Renew: a.sign})
	return a, err
}

// PEM undoes what is done to a key to fit it into a variable: base64, or \n for its line breaks.
func PEM(key secret.Value) secret.Value {
	text := strings.Trim(strings.TrimSpace(key.Expose()), `"'`)
	if decoded, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(text), "")); err == nil {
		text = string(decoded)
	}
	return secret.NewValue(strings.NewReplacer(`\r`, "", "\r", "", `\n`, "\n").Replace(text))
}

// NewAPI returns GitHub's SDK for an instance, for what a [forge.Client] does not do.
func NewAPI(instance forge.Instance) (*sdk.Client, error) {
	httpClient, err := forge.NewHTTPClient(instance, "the rights of the GitHub App")
	if err != nil {
		return nil, err
	}
	root, _, err := github.Endpoints(instance.URL)
	if err != nil {
		return nil, err
	}
	return sdk.NewClient(sdk.WithHTTPClient(httpClient), sdk.WithURLs(&root, nil), sdk.WithDisableRateLimitCheck())
}

// gitHubTime is the time by GitHub's clock, as far as it is known.
func (a *App) gitHubTime() time.Time { return a.now().Add(time.Duration(a.skew.Load())) }

// sign leaves room on both sides: GitHub refuses a proof from its future, or one that lasts over ten minutes.
func (a *App) sign(context.Context) (secret.Value, error) {
	now := a.gitHubTime()
	signed, err := jwt.NewWithClaims(jwt.SigningMethodRS256, jwt.RegisteredClaims{
		Issuer: a.id, IssuedAt: jwt.NewNumericDate(now.Add(-time.Minute)), ExpiresAt: jwt.NewNumericDate(now.Add(5 * time.Minute)),
	}).SignedString(a.key)
	return secret.NewValue(signed), err
}

// asApp makes a request as the App itself. If the proof is refused, it tries once more by GitHub's clock.
func asApp[T any](ctx context.Context, a *App, request func() (T, *sdk.Response, error)) (T, *sdk.Response, error) {
	skew := a.skew.Load()
	answer, response, err := request()
	if errors.Is(err, forge.ErrUnauthorized) {
		if a.askTime(ctx); time.Duration(a.skew.Load()-skew).Abs() > 10*time.Second {
			answer, response, err = request()
		}
	}
	if errors.Is(err, forge.ErrUnauthorized) {
		err = fmt.Errorf("%w: %s does not know this App or its key\nhint: check GITHUB_APP_ID, and that the App's settings still list the key", forge.ErrUnauthorized, a.instance.URL)
	} else if err == nil {
		a.noteTime(response.Header)
	}
	return answer, response, err
}

// askTime needs a client of its own: a refusal has the date too, but the forge's client keeps no refusal's headers.
func (a *App) askTime(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	client, err := httpclient.New(a.instance.TLS)
	if err != nil {
		return
	}
	defer client.CloseIdleConnections()
	request, err := http.NewRequestWithContext(ctx, http.MethodHead, a.api.BaseURL(), nil)
	if err != nil {
		return
	}
	if response, err := client.Do(request); err == nil {
		_ = response.Body.Close() // only the head matters
		a.noteTime(response.Header)
	}
}

func (a *App) noteTime(header http.Header) {
	if date, err := http.ParseTime(header.Get("Date")); err == nil {
		a.skew.Store(int64(date.Sub(a.now())))
	}
}
