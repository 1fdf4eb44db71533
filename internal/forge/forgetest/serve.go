package forgetest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"math"
	"net/http"
	"net/http/cgi" //nolint:gosec // The flaw that the linter means was fixed in Go 1.6.
	"net/url"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/airlock/airlock/internal/fixture"
)

// Fault makes the server fail some requests, to the API or to git.
type Fault struct {
	// Method and PathContains choose the requests. An empty one matches all.
	Method, PathContains string
	// Status is the answer. Without one, the connection is dropped.
	Status int
	// Message is the answer's, by default the name of the status.
	Message string
	// Times is how often to fail, and 0 is always.
	Times int
	// AfterEffect carries the request out before failing.
	AfterEffect bool
	// RetryAfter is sent in whole seconds, rounded up: with status 429 always, otherwise unless it is 0.
	RetryAfter time.Duration
}

// Fail adds a fault. The oldest that matches a request is used.
func (s *Server) Fail(fault Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	fault.Times = cmp.Or(fault.Times, math.MaxInt)
	s.faults = append(s.faults, &fault)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	r = r.Clone(r.Context())
	r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
	if root, err := url.Parse(s.URL); err == nil && strings.HasPrefix(r.URL.Path, root.Path+"/") {
		r.URL.Path, r.URL.RawPath = strings.TrimPrefix(r.URL.Path, root.Path), strings.TrimPrefix(r.URL.RawPath, root.Path)
	}
	var next http.Handler = s.api
	if !strings.HasPrefix(r.URL.Path, "/api/") {
		next = http.HandlerFunc(s.serveGit)
	} else if isWrite(r, body) {
		s.mu.Lock()
		s.writes = append(s.writes, Write{r.Method, r.URL.Path, string(body)})
		s.mu.Unlock()
	}
	fault := s.faultFor(r)
	if fault == nil {
		next.ServeHTTP(w, r)
		return
	}
	if fault.AfterEffect {
		next.ServeHTTP(fixture.Discard{}, r)
	}
	if fault.Status == 0 {
		panic(http.ErrAbortHandler)
	}
	if fault.RetryAfter > 0 || fault.Status == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(fault.RetryAfter.Seconds()))))
	}
	refuse(fault.Status, cmp.Or(fault.Message, http.StatusText(fault.Status))).send(w)
}

// isWrite leaves out the POST requests that only ask for data or for a token.
func isWrite(r *http.Request, body []byte) bool {
	return r.Method != http.MethodGet && !strings.HasSuffix(r.URL.Path, "/access_tokens") && (r.URL.Path != graphQLPath || isMutation(body))
}

func (s *Server) faultFor(r *http.Request) *Fault {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, fault := range s.faults {
		if fault.Times > 0 && cmp.Or(fault.Method, r.Method) == r.Method && strings.Contains(r.URL.Path, fault.PathContains) {
			fault.Times--
			return fault
		}
	}
	return nil
}

// serveGit serves fetches. Both forges take a token for git only as the password of basic authentication.
func (s *Server) serveGit(w http.ResponseWriter, r *http.Request) {
	rest, ok := strings.CutPrefix(r.URL.Path, "/"+s.Repo)
	if rest = strings.TrimPrefix(rest, ".git"); !ok || rest != "/info/refs" && rest != "/git-upload-pack" {
		http.NotFound(w, r)
		return
	}
	_, token, _ := r.BasicAuth()
	s.mu.Lock()
	caller, public := s.callBy(token), s.public
	s.mu.Unlock()
	switch {
	case caller.login == "" && (r.Header.Get("Authorization") != "" || !public):
		w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
		http.Error(w, "Access denied", http.StatusUnauthorized)
		return
	case !public && !caller.may("contents", false):
		http.Error(w, "Write access to repository not granted.", http.StatusForbidden)
		return
	}
	git, err := exec.LookPath("git")
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	r.URL.Path = rest
	backend := cgi.Handler{
		Path: git, Dir: s.Repository.Dir,
		Args: []string{"-c", "uploadpack.allowFilter=true", "-c", "uploadpack.allowAnySHA1InWant=true", "http-backend"},
		Env:  append(gitEnvironment(), "GIT_PROJECT_ROOT="+s.Repository.Dir, "GIT_HTTP_EXPORT_ALL=1"),
	}
	backend.ServeHTTP(w, r)
}

// callBy returns a call that knows only who makes it.
func (s *Server) callBy(token string) *call {
	c := &call{server: s, readOnly: token == s.ReadOnlyToken}
	switch minted := s.mintedByToken[token]; {
	case token == s.Token, token == s.ReadOnlyToken:
		c.login = Bot
	case token == s.AppToken:
		c.login = App
	case s.Logins[token] != "":
		c.login = s.Logins[token]
	case time.Now().Before(minted.Expires):
		c.login, c.permissions = AppBot, minted.Permissions
	}
	return c
}

type object = map[string]any

type answer struct {
	status int
	body   any
}

func refuse(status int, message string) answer {
	return answer{status, object{"message": message}}
}

func (a answer) send(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(a.status)
	_ = json.NewEncoder(w).Encode(a.body) // A client that has gone needs no answer.
}
