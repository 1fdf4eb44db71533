package forgetest

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// The GitHub App that is installed on the repository.
const (
	AppSlug = "airlock"
	// AppBot is the account that the App's tokens write as.
	AppBot = AppSlug + "[bot]"
)

// Minted is an installation token that the server has given out.
type Minted struct {
	Token string
	// Narrowed is true if it was asked for by repository, and not for all of the installation's.
	Narrowed bool
	// Permissions maps a name such as issues to read or write.
	Permissions map[string]string
	Expires     time.Time
}

// appKey is shared by all servers, because making one is slow.
var appKey = sync.OnceValue(func() *rsa.PrivateKey {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		panic(err)
	}
	return key
})

// AppKey returns the App's private key as GitHub gives it out, in PEM.
func (*Server) AppKey() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(appKey())})
}

// Minted returns every installation token, oldest first.
func (s *Server) Minted() []Minted { return snapshot(s, &s.minted) }

// SetTokenLifetime changes how long the tokens that are minted from now on last. At first it is an hour.
func (s *Server) SetTokenLifetime(lifetime time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tokenLifetime = lifetime
}

func (g gitHub) routeApp(repo string) {
	for pattern, handler := range map[string]func(*call) answer{
		"GET /api/v3/app":                                   g.getApp,
		"GET /api/v3/app/installations":                     func(c *call) answer { return page(c, []int64{g.InstallationID}, g.showInstallation) },
		"GET " + repo + "/installation":                     func(*call) answer { return answer{http.StatusOK, g.showInstallation(g.InstallationID)} },
		"POST /api/v3/app/installations/{id}/access_tokens": g.mint,
		"GET /api/v3/repos/{owner}/{name}/installation":     func(*call) answer { return notFound() },
	} {
		g.api.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			g.mu.Lock()
			defer g.mu.Unlock()
			if fault := g.checkJWT(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")); fault != "" {
				refuse(http.StatusUnauthorized, fault).send(w)
			} else {
				handler(&call{Request: r, server: g.Server, header: w.Header()}).send(w)
			}
		})
	}
}

// checkJWT says why GitHub would refuse an App's token, or is empty.
func (g gitHub) checkJWT(token string) string {
	claims := jwt.MapClaims{}
	_, err := jwt.ParseWithClaims(token, claims, func(*jwt.Token) (any, error) { return &appKey().PublicKey, nil },
		jwt.WithValidMethods([]string{"RS256"}), jwt.WithoutClaimsValidation(), jwt.WithJSONNumber())
	issued, issuedErr := strconv.ParseInt(fmt.Sprint(claims["iat"]), 10, 64)
	expires, expiresErr := strconv.ParseInt(fmt.Sprint(claims["exp"]), 10, 64)
	switch now := time.Now().Unix(); {
	case err != nil || fmt.Sprint(claims["iss"]) != strconv.FormatInt(g.AppID, 10):
		return "A JSON web token could not be decoded"
	case issuedErr != nil || issued > now:
		return "'Issued at' claim ('iat') must be an Integer representing the time that the assertion was issued"
	case expiresErr != nil || expires <= now:
		return "'Expiration time' claim ('exp') must be a numeric value representing the future time at which the assertion expires"
	case expires > now+600:
		return "'Expiration time' claim ('exp') is too far in the future"
	}
	return ""
}

func (g gitHub) getApp(*call) answer {
	app := object{
		"id": g.AppID, "node_id": AppSlug, "slug": AppSlug, "name": AppSlug, "description": nil, "owner": g.showUser(path.Dir(g.Repo)),
		"permissions": g.AppPermissions, "events": appEvents(), "installations_count": 1,
	}
	return answer{http.StatusOK, fill(fill(app, longAgo, "created_at updated_at"), g.URL+"/apps/"+AppSlug, "external_url html_url")}
}

func appEvents() []string {
	return []string{"issues", "issue_comment", "pull_request", "pull_request_review_comment"}
}

func (g gitHub) showInstallation(id int64) object {
	// GitHub's description asks for the fields of both a user and an enterprise.
	owner := fill(fill(g.showUser(path.Dir(g.Repo)), path.Dir(g.Repo), "name slug"), longAgo, "created_at updated_at")
	shown := object{
		"id": id, "app_id": g.AppID, "app_slug": AppSlug, "account": owner, "target_id": owner["id"], "target_type": "Organization",
		"repository_selection": "selected", "permissions": g.AppPermissions, "events": appEvents(),
	}
	fill(shown, nil, "single_file_name suspended_by suspended_at")
	return fill(fill(shown, g.recorded(g.Installed), "created_at updated_at"), g.URL, "access_tokens_url html_url repositories_url")
}

func (g gitHub) mint(c *call) answer {
	var asked struct {
		Repositories  []string
		RepositoryIDs []int64 `json:"repository_ids"`
		Permissions   map[string]string
	}
	switch {
	case c.id("id") != g.InstallationID:
		return notFound()
	case c.ContentLength > 0 && !c.read(&asked):
		return refuse(http.StatusBadRequest, "Problems parsing JSON")
	case slices.ContainsFunc(asked.RepositoryIDs, func(id int64) bool { return id != g.RepoID }),
		slices.ContainsFunc(asked.Repositories, func(name string) bool { return !strings.EqualFold(name, path.Base(g.Repo)) }):
		return invalid("repositories", "There is at least one repository that does not exist or is not accessible to the parent installation.")
	}
	if len(asked.Permissions) == 0 {
		asked.Permissions = maps.Clone(g.AppPermissions)
	}
	for name, level := range asked.Permissions {
		if level != "read" && level != "write" || !allows(g.AppPermissions, name, level == "write") {
			return invalid("permissions", "The permissions requested are not granted to this installation.")
		}
	}
	asked.Permissions["metadata"] = "read"
	minted := Minted{
		Token: fmt.Sprintf("ghs_%d_FAKE.token-%d", g.AppID, len(g.minted)+1), Narrowed: len(asked.Repositories)+len(asked.RepositoryIDs) > 0,
		Permissions: asked.Permissions, Expires: g.recorded(time.Now().Add(g.tokenLifetime)),
	}
	g.minted = append(g.minted, minted)
	g.mintedByToken[minted.Token] = minted
	return answer{http.StatusCreated, object{
		"token": minted.Token, "expires_at": minted.Expires, "permissions": minted.Permissions, "repository_selection": "selected",
		"repositories": []object{g.showRepo(g.Repo)},
	}}
}

func allows(permissions map[string]string, name string, write bool) bool {
	return permissions[name] == "write" || !write && permissions[name] == "read"
}

// may reports whether the call's token has a permission. Only an installation token is narrowed.
func (c *call) may(name string, write bool) bool {
	return c.permissions == nil || allows(c.permissions, name, write)
}

// permitted applies the permission that GitHub documents for each REST route.
func (g gitHub) permitted(c *call) bool {
	write := c.Method != http.MethodGet
	area, rest, _ := strings.Cut(strings.TrimPrefix(c.URL.Path, "/api/v3/repos/"+g.Repo+"/"), "/")
	switch {
	case area == "contents", area == "commits", area == "pulls" && strings.HasSuffix(rest, "/merge"):
		return c.may("contents", write)
	case area == "statuses":
		return c.may("statuses", write)
	case area == "pulls", area == "issues" && (c.pull != nil || strings.HasPrefix(rest, "comments/")):
		return c.may("pull_requests", write)
	case area == "labels":
		return c.may("issues", write) || c.may("pull_requests", write)
	case area == "issues":
		return c.may("issues", write)
	}
	return true
}
