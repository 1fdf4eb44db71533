package forgetest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/airlock/airlock/internal/config"
)

func statusOf(s *Server, token, method, path, body string) int {
	request := httptest.NewRequest(method, path, strings.NewReader(body))
	if request.Header.Set("Authorization", "Bearer "+token); !strings.HasPrefix(path, "/api/") {
		request.SetBasicAuth("x-access-token", token)
	}
	answer := httptest.NewRecorder()
	s.Handler.ServeHTTP(answer, request)
	return answer.Code
}

func sign(t *testing.T, method jwt.SigningMethod, issuer int64, issued, expires time.Duration) string {
	token, err := jwt.NewWithClaims(method, jwt.MapClaims{"iss": issuer, "iat": time.Now().Add(issued).Unix(), "exp": time.Now().Add(expires).Unix()}).SignedString(appKey())
	if err != nil {
		t.Fatal(err)
	}
	return token
}

// Other tests rely on the fake to refuse what GitHub would.
func TestTheAppsJWTIsChecked(t *testing.T) {
	s := New(t, config.GitHub)
	good := sign(t, jwt.SigningMethodRS256, s.AppID, -time.Minute, 9*time.Minute)
	for name, token := range map[string]string{
		"another algorithm": sign(t, jwt.SigningMethodRS512, s.AppID, -time.Minute, time.Minute),
		"another App":       sign(t, jwt.SigningMethodRS256, s.AppID+1, -time.Minute, time.Minute),
		"from the future":   sign(t, jwt.SigningMethodRS256, s.AppID, time.Minute, 2*time.Minute),
		"expired":           sign(t, jwt.SigningMethodRS256, s.AppID, -time.Minute, -time.Second),
		"too long-lived":    sign(t, jwt.SigningMethodRS256, s.AppID, -time.Minute, 11*time.Minute),
		"badly signed":      good[:len(good)-4],
		"a user's token":    s.Token,
	} {
		if got := statusOf(s, token, "GET", "/api/v3/app", ""); got != http.StatusUnauthorized {
			t.Errorf("%s: got %d", name, got)
		}
	}
	if got := statusOf(s, good, "GET", "/api/v3/app", ""); got != http.StatusOK {
		t.Errorf("a good token: got %d", got)
	}
}

func TestAMintedTokenIsNarrowedAndExpires(t *testing.T) {
	s := New(t, config.GitHub)
	s.Open(t, Proposal{Head: map[string]string{"a": "a\n"}})
	s.OpenIssue(Report{})
	mint := func(asked string) int {
		path := fmt.Sprintf("/api/v3/app/installations/%d/access_tokens", s.InstallationID)
		return statusOf(s, sign(t, jwt.SigningMethodRS256, s.AppID, 0, time.Minute), "POST", path, asked)
	}
	for _, asked := range []string{`{"permissions": {"contents": "write"}}`, `{"repository_ids": [1]}`, `{"repositories": ["other"]}`} {
		if got := mint(asked); got != http.StatusUnprocessableEntity {
			t.Errorf("%s: got %d", asked, got)
		}
	}
	const repo, fetch = "/api/v3/repos/acme/widgets", "/acme/widgets.git/info/refs?service=git-upload-pack"
	for _, tt := range []struct {
		permissions  string
		lifetime     time.Duration
		method, path string
		want         int
	}{
		{`"issues": "write"`, time.Hour, "POST", repo + "/issues/2/comments", http.StatusCreated},
		{`"issues": "read"`, time.Hour, "POST", repo + "/issues/2/comments", http.StatusForbidden},
		{`"issues": "write"`, time.Hour, "POST", repo + "/issues/1/comments", http.StatusForbidden},
		{`"issues": "write"`, time.Hour, "GET", fetch, http.StatusForbidden},
		{`"contents": "read"`, time.Hour, "GET", fetch, http.StatusOK},
		{`"contents": "read"`, 0, "GET", fetch, http.StatusUnauthorized},
		{`"contents": "read"`, 0, "GET", repo, http.StatusUnauthorized},
	} {
		s.SetTokenLifetime(tt.lifetime)
		mint(`{"repositories": ["widgets"], "permissions": {` + tt.permissions + `}}`)
		minted := s.Minted()[len(s.Minted())-1]
		if got := statusOf(s, minted.Token, tt.method, tt.path, `{"body": "hello"}`); got != tt.want || !minted.Narrowed {
			t.Errorf("%+v: got %d with %+v", tt, got, minted)
		}
	}
}
