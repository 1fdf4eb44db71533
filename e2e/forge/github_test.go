//go:build e2e && linux

package forge_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/gorillamux"
	"github.com/golang-jwt/jwt/v5"

	"github.com/airlock/airlock/e2e/internal/rig"
	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/diff"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/forgetest"
	"github.com/airlock/airlock/internal/forge/github"
	"github.com/airlock/airlock/internal/secret"
)

func TestGitHubAgainstItsDescriptions(t *testing.T) {
	description, err := openapi3.NewLoader().LoadFromFile(rig.Agent(t, "@octokit/openapi/generated/api.github.com.json"))
	rig.Must(t, err)
	description.Servers = openapi3.Servers{{URL: "/api/v3"}}
	router, err := gorillamux.NewRouter(description)
	rig.Must(t, err)
	c := &checker{router: router}

	forgetest.Contract(t, github.New, func(t *testing.T) forgetest.Stage { return c.start(t).Stage(t) })

	t.Run("issues", func(t *testing.T) { forgetest.TrackerContract(t, github.New, c.start(t).TrackerStage(t)) })
	t.Run("an App", func(t *testing.T) { actAsApp(t, c.start(t)) })
	t.Run("templates and refusals", func(t *testing.T) {
		s := c.start(t)
		trial := forgetest.NewTrial(t, github.New, s.Stage(t))
		s.Inherit("## Why\n")
		if got, err := trial.Client.InheritedTemplate(t.Context(), s.Repo); got != "## Why\n" || err != nil {
			t.Errorf("got template %q, %v", got, err)
		}
		trial.Refuses(trial.Post(false, "Reviewed.", trial.Inline(diff.Line{New: 99}, "outside")), forge.ErrMisplaced)
		trial.Must(trial.Post(true, "summary"))
		span := trial.Inline(diff.Line{Old: 4, New: 5}, "span")
		span.First = diff.Line{New: 3}
		trial.Must(trial.Post(true, "summary", span))
	})
	t.Run("GraphQL", func(t *testing.T) {
		if faults := checkGraphQL(t, c.graphQL); len(c.graphQL) == 0 || faults != "" {
			t.Errorf("in %d exchanges:\n%s", len(c.graphQL), faults)
		}
	})
	t.Run("the checks can fail", func(t *testing.T) {
		const review = "/api/v3/repos/acme/widgets/pulls/1/reviews"
		for _, tt := range []struct{ method, body, answer string }{{"POST", `{"event": "APPROVED"}`, ""}, {"GET", "", `[{"id": 1}]`}} {
			answer := httptest.NewRecorder()
			answer.Header().Set("Content-Type", "application/json")
			if answer.Body.WriteString(tt.answer); tt.answer == "" {
				answer.Code = http.StatusUnauthorized
			}
			request := httptest.NewRequest(tt.method, review, strings.NewReader(tt.body))
			request.Header.Set("Content-Type", "application/json")
			if c.checkREST(request, answer) == nil {
				t.Errorf("%+v passed", tt)
			}
		}
		for _, bad := range []exchange{
			{[]byte(`{"query": "{ viewer { nickname } }"}`), []byte(`{}`)},
			{[]byte(`{"query": "{ viewer { login } }"}`), []byte(`{"data": {"viewer": {"name": "x"}}}`)},
		} {
			if checkGraphQL(t, []exchange{bad}) == "" {
				t.Errorf("%s passed", bad)
			}
		}
	})
}

// actAsApp has the checker see each of the fake's answers to an App.
func actAsApp(t *testing.T, s *forgetest.Server) {
	key, err := jwt.ParseRSAPrivateKeyFromPEM(s.AppKey())
	rig.Must(t, err)
	claims := jwt.MapClaims{"iss": s.AppID, "iat": time.Now().Unix(), "exp": time.Now().Add(time.Minute).Unix()}
	signed, err := jwt.NewWithClaims(jwt.SigningMethodRS256, claims).SignedString(key)
	rig.Must(t, err)
	instance := s.Instance()
	instance.Token = secret.NewValue(signed)
	app, err := forge.NewHTTPClient(instance, "")
	rig.Must(t, err)
	for _, path := range []string{"app", "app/installations", "repos/" + s.Repo + "/installation"} {
		_, err := app.Get(s.URL + "/api/v3/" + path)
		rig.Must(t, err)
	}
	_, err = app.Post(fmt.Sprintf("%s/api/v3/app/installations/%d/access_tokens", s.URL, s.InstallationID), "application/json", strings.NewReader("{}"))
	rig.Must(t, err)
	instance.Token = secret.NewValue(s.Minted()[0].Token)
	installation, err := github.New(instance)
	rig.Must(t, err)
	if repos, err := installation.Repositories(t.Context()); err != nil || len(repos) != 1 {
		t.Errorf("got %+v, %v", repos, err)
	}
}

type exchange struct{ Request, Answer json.RawMessage }

// checker checks every REST exchange as it happens, and keeps the GraphQL ones.
type checker struct {
	router routers.Router

	mu      sync.Mutex
	graphQL []exchange
}

func (c *checker) start(t *testing.T) *forgetest.Server {
	s := forgetest.New(t, config.GitHub)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		answer := httptest.NewRecorder()
		s.Handler.ServeHTTP(answer, r)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if r.URL.Path == "/api/graphql" {
			c.mu.Lock()
			c.graphQL = append(c.graphQL, exchange{body, answer.Body.Bytes()})
			c.mu.Unlock()
		} else if strings.HasPrefix(r.URL.Path, "/api/") {
			err = errors.Join(err, c.checkREST(r, answer))
		}
		maps.Copy(w.Header(), answer.Header())
		w.WriteHeader(answer.Code)
		if _, failed := w.Write(answer.Body.Bytes()); err != nil || failed != nil {
			t.Errorf("%s %s: %.600v", r.Method, r.URL, errors.Join(err, failed))
		}
	}))
	t.Cleanup(front.Close)
	s.URL = front.URL
	return s
}

func (c *checker) checkREST(r *http.Request, answer *httptest.ResponseRecorder) error {
	// An OpenAPI path parameter cannot be empty, as GitHub's is for the top folder.
	if strings.HasSuffix(r.URL.Path, "/contents/") {
		r = r.Clone(r.Context())
		r.URL.Path += "top"
	}
	// Nor can it hold a slash.
	if before, path, ok := strings.Cut(r.URL.Path, "/contents/"); ok && strings.Contains(path, "/") {
		r = r.Clone(r.Context())
		r.URL.Path, r.URL.RawPath = before+"/contents/nested", ""
	}
	route, parameters, err := c.router.FindRoute(r)
	if err != nil {
		return err
	}
	request := &openapi3filter.RequestValidationInput{Request: r, Route: route, PathParams: parameters}
	if err := openapi3filter.ValidateRequest(r.Context(), request); err != nil {
		return fmt.Errorf("request: %w", err)
	}
	return openapi3filter.ValidateResponse(r.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: request, Status: answer.Code, Header: answer.Header(), Body: io.NopCloser(bytes.NewReader(answer.Body.Bytes())),
	})
}

func checkGraphQL(t *testing.T, exchanges []exchange) (faults string) {
	input, err := json.Marshal(exchanges)
	rig.Must(t, err)
	node := exec.CommandContext(t.Context(), "node", "testdata/graphql.mjs")
	node.Stdin = bytes.NewReader(input)
	out, err := node.CombinedOutput()
	if err != nil {
		t.Fatalf("node: %v\n%s", err, out)
	}
	return string(out)
}
