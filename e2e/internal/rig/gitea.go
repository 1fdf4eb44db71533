//go:build e2e && linux

package rig

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/secret"
)

const (
	giteaPassword = "FAKE-password"
	// Pages are short so that clients must page.
	giteaSettings = `WORK_PATH=%s
[server]
HTTP_ADDR=127.0.0.1
HTTP_PORT=%d
ROOT_URL=%s/
DISABLE_SSH=true
[database]
DB_TYPE=sqlite3
SQLITE_JOURNAL_MODE=WAL
SQLITE_TIMEOUT=20000
[security]
INSTALL_LOCK=true
[api]
MAX_RESPONSE_ITEMS=3
[webhook]
ALLOWED_HOST_LIST=loopback
[cron.update_checker]
ENABLED=false
`
)

// Gitea is a real Gitea, which runs until the test binary ends.
type Gitea struct {
	// URL is the web root that users are given. Direct is where the program listens, without any sub-path.
	URL, Direct string
	Admin       GiteaUser

	names atomic.Int64
}

// GiteaUser is an account. Its Token may write, and its ReadOnlyToken may not.
type GiteaUser struct{ Login, Password, Token, ReadOnlyToken string }

var sharedGitea struct {
	sync.Mutex
	*Gitea
}

// StartGitea returns the one Gitea that this binary's tests share.
func StartGitea(t *testing.T) *Gitea {
	t.Helper()
	sharedGitea.Lock()
	defer sharedGitea.Unlock()
	if sharedGitea.Gitea == nil {
		sharedGitea.Gitea = StartGiteaAt(t, "")
	}
	return sharedGitea.Gitea
}

// StartGiteaAt starts another Gitea, whose web root is rootURL. The caller serves [Gitea.Handler] there.
func StartGiteaAt(t *testing.T, rootURL string) *Gitea {
	t.Helper()
	program, err := exec.LookPath("gitea")
	if err != nil {
		t.Fatalf("%v\nhint: install Gitea where every user can run it, for example from conda-forge", err)
	}
	// The folder of programs outlives the tests, and is removed after them.
	home, err := os.MkdirTemp(os.Getenv(programsVariable), "gitea-") //nolint:usetesting // See above.
	Must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Must(t, err)
	Must(t, listener.Close())
	g := &Gitea{Direct: "http://" + listener.Addr().String()}
	g.URL = cmp.Or(strings.TrimRight(rootURL, "/"), g.Direct)
	settings := filepath.Join(home, "app.ini")
	Must(t, os.WriteFile(settings, fmt.Appendf(nil, giteaSettings, home, listener.Addr().(*net.TCPAddr).Port, g.URL), 0o600))

	// Gitea refuses to run as root.
	var user *syscall.Credential
	if os.Geteuid() == 0 {
		const nobody = 65534
		user = &syscall.Credential{Uid: nobody, Gid: nobody}
		Must(t, os.Chown(home, nobody, nobody))
		Must(t, os.Chown(settings, nobody, nobody))
	}
	gitea := func(args ...string) *exec.Cmd {
		cmd := exec.Command(program, append([]string{"--config", settings}, args...)...)
		cmd.Dir, cmd.Env = home, []string{"HOME=" + home, "USER=gitea", "PATH=/usr/bin:/bin:" + filepath.Dir(program)}
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: user, Pdeathsig: syscall.SIGKILL}
		return cmd
	}
	for _, step := range []string{"migrate", "admin user create --admin --username root --email root@example.test --must-change-password=false --password " + giteaPassword} {
		if out, err := gitea(strings.Fields(step)...).CombinedOutput(); err != nil {
			t.Fatalf("gitea %s: %v\n%s", step, err, out)
		}
	}
	g.await(t, gitea("web"))
	g.Admin = g.logIn(t, "root", "all")
	return g
}

func (g *Gitea) await(t *testing.T, web *exec.Cmd) {
	t.Helper()
	ended := make(chan string, 1)
	go func() {
		// The kernel kills Gitea when the thread that started it ends.
		runtime.LockOSThread()
		out, err := web.CombinedOutput()
		ended <- fmt.Sprintf("%v\n%s", err, out)
	}()
	Eventually(t, "Gitea to start", func() bool {
		if len(ended) > 0 {
			t.Fatalf("gitea web: %s", <-ended)
		}
		response, err := http.Get(g.Direct + "/api/v1/version")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
}

// Eventually waits for something that a server does in the background.
func Eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(hangLimit); !done(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// Handler is the reverse proxy that an instance under a sub-path has in front of it.
func (g *Gitea) Handler(t *testing.T) http.Handler {
	t.Helper()
	root, err := url.Parse(g.URL)
	Must(t, err)
	direct, err := url.Parse(g.Direct)
	Must(t, err)
	return http.StripPrefix(root.Path, httputil.NewSingleHostReverseProxy(direct))
}

// Instance returns the forge with a token.
func (g *Gitea) Instance(token string) forge.Instance {
	return forge.Instance{Forge: config.Forge{Kind: config.Gitea, URL: g.URL}, Token: secret.NewValue(token)}
}

// Call makes a request below /api/v1 that must succeed. It sends body and decodes into answer, unless they are nil.
func (g *Gitea) Call(t *testing.T, as GiteaUser, method, path string, body, answer any) {
	t.Helper()
	status, received := g.try(t, as, method, path, body)
	if status >= http.StatusMultipleChoices {
		t.Fatalf("%s %s: %d %s", method, path, status, received)
	}
	if answer != nil {
		Must(t, json.Unmarshal(received, answer))
	}
}

func (g *Gitea) try(t *testing.T, as GiteaUser, method, path string, body any) (status int, received []byte) {
	t.Helper()
	sent, err := json.Marshal(body)
	Must(t, err)
	request, err := http.NewRequestWithContext(t.Context(), method, g.Direct+"/api/v1"+path, bytes.NewReader(sent))
	Must(t, err)
	request.Header.Set("Content-Type", "application/json")
	request.SetBasicAuth(as.Login, cmp.Or(as.Token, as.Password))
	response, err := http.DefaultClient.Do(request)
	Must(t, err)
	received, err = io.ReadAll(response.Body)
	Must(t, err)
	Must(t, response.Body.Close())
	return response.StatusCode, received
}

// NewUser is [Gitea.NewAccount] with tokens.
func (g *Gitea) NewUser(t *testing.T, role string) GiteaUser {
	t.Helper()
	return g.logIn(t, g.NewAccount(t, role).Login, "read:user write:repository write:issue")
}

// NewAccount creates an account whose login starts with role.
func (g *Gitea) NewAccount(t *testing.T, role string) (user forge.User) {
	t.Helper()
	login := fmt.Sprintf("%s%d", role, g.names.Add(1))
	account := map[string]any{"username": login, "email": login + "@example.test", "password": giteaPassword, "must_change_password": false}
	g.Call(t, g.Admin, http.MethodPost, "/admin/users", account, &user)
	return user
}

// NewToken creates a token with scopes, which are separated by spaces.
func (g *Gitea) NewToken(t *testing.T, login, scopes string) string {
	t.Helper()
	var created struct{ SHA1 string }
	wanted := map[string]any{"name": rand.Text(), "scopes": strings.Fields(scopes)}
	g.Call(t, GiteaUser{Login: login, Password: giteaPassword}, http.MethodPost, "/users/"+login+"/tokens", wanted, &created)
	return created.SHA1
}

func (g *Gitea) logIn(t *testing.T, login, scopes string) GiteaUser {
	t.Helper()
	return GiteaUser{login, giteaPassword, g.NewToken(t, login, scopes), g.NewToken(t, login, "read:user read:repository read:issue")}
}
