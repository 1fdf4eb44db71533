package demo

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/airlock/airlock/internal/store"
	"github.com/airlock/airlock/internal/web"
	"github.com/airlock/airlock/internal/web/reviewing"
	"github.com/airlock/airlock/internal/workbench"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// asUser gives the process a user whose every setting would break a demo that used it. Nothing may be added to their folder.
func asUser(t *testing.T) {
	t.Helper()
	home := t.TempDir()
	broken := filepath.Join(home, ".gitconfig")
	must(t, os.WriteFile(broken, []byte("[not settings"), 0o600))
	service := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("the user's own service was asked for %s", r.URL)
	}))
	t.Cleanup(service.Close)
	for value, names := range map[string]string{
		home:        "HOME USERPROFILE TMPDIR TMP XDG_CONFIG_HOME XDG_STATE_HOME XDG_CACHE_HOME",
		broken:      "AIRLOCK_CONFIG GIT_CONFIG_GLOBAL GIT_DIR DATABASE_URL",
		service.URL: "ANTHROPIC_BASE_URL GITHUB_API_URL GITEA_URL http_proxy HTTPS_PROXY",
		"FAKE-own":  "ANTHROPIC_API_KEY GITHUB_TOKEN GITEA_TOKEN GITHUB_WEBHOOK_SECRET",
	} {
		for name := range strings.FieldsSeq(names) {
			t.Setenv(name, value)
		}
	}
	t.Cleanup(func() {
		if left, err := os.ReadDir(home); err != nil || len(left) != 1 {
			t.Errorf("the user's folder holds %v, %v", left, err)
		}
		if proxy := os.Getenv("HTTPS_PROXY"); proxy != service.URL {
			t.Errorf("the browser would get the proxy %q", proxy)
		}
	})
}

func TestTheDemo(t *testing.T) {
	asUser(t)
	d, err := Start(t.Context())
	must(t, err)
	defer func() { must(t, d.Close()) }()
	t.Run("the story is played", func(t *testing.T) { checkStory(t, d) })
	t.Run("the pages keep to the sample", func(t *testing.T) { checkPages(t, d) })
}

func checkStory(t *testing.T, d *Demo) {
	runs, err := d.bot.Store.Runs(t.Context(), store.Everything(), store.RunFilter{Most: 1000})
	must(t, err)
	for _, i := range d.story.Issues {
		isTriaged := slices.ContainsFunc(runs, func(run store.Run) bool {
			return run.Title == i.Title && run.State == store.Done && time.Since(run.Created).Round(time.Hour) == i.age()
		})
		if i.HoursAgo > 0 && !isTriaged {
			t.Errorf("%q was not triaged %s ago", i.Title, i.age())
		}
	}
	var failed []string
	for _, run := range runs {
		if strings.Contains(run.Reason, "Incomplete") {
			t.Errorf("%s: %s", run.Title, run.Reason)
		}
		if run.State == store.Failed {
			failed = append(failed, run.Title)
		}
	}
	if want := []string{"Lock the stock row while reserving"}; !slices.Equal(failed, want) {
		t.Errorf("the dead letters are %q, want %q", failed, want)
	}
}

func checkPages(t *testing.T, d *Demo) {
	bench, err := workbench.New(t.Context(), d.Reviewing)
	must(t, err)
	defer bench.Close()
	pages := d.pages(bench)
	const elsewhere = "only its own sample project"
	tests := []struct {
		method, path string
		status       int
		shows        string
	}{
		{"GET", "/inbox", 200, "injection suspected"},
		{"GET", "/inbox", 200, "Close as a duplicate"},
		{"GET", "/failed", 200, "out of credit"},
		{"GET", "/guard", 200, "Confirm"},
		{"GET", web.Query("/review", "project", d.Project()), 200, "Pay with gift cards"},
		{"GET", "/review/projects", 200, repository},
		{"GET", reviewing.PathOf("https://forge.example/acme/widgets/pull/1"), 403, elsewhere},
		{"GET", reviewing.PathOf(d.forge.URL + "@forge.example/acme/widgets/pull/1"), 403, elsewhere},
		{"GET", web.Query("/review", "project", d.forge.URL+"/acme/archived"), 403, elsewhere},
		{"GET", reviewing.PathOf("main"), 403, elsewhere},
		{"GET", "/review/projects?instance=" + url.QueryEscape("https://forge.example"), 403, elsewhere},
		{"POST", "/guard/settings", 403, "cannot be changed"},
	}
	for _, tt := range tests {
		answer := httptest.NewRecorder()
		pages.ServeHTTP(answer, web.WithSite(httptest.NewRequest(tt.method, tt.path, nil), web.Site{Banner: Banner}))
		page, err := io.ReadAll(answer.Body)
		must(t, err)
		if strings.Contains(string(page), "acme/readable") {
			t.Errorf("%s lists a project that the demo does not have", tt.path)
		}
		if answer.Code != tt.status || !strings.Contains(string(page), tt.shows) || !strings.Contains(string(page), Banner) {
			t.Errorf("%s %s: want %d, %q and the banner, got %d:\n%s", tt.method, tt.path, tt.status, tt.shows, answer.Code, page)
		}
	}
}

func TestAnInterruptedStartLeavesNothing(t *testing.T) {
	asUser(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Start(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("Start = %v, want the interruption", err)
	}
}

func TestWithoutGit(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, err := Start(t.Context()); err == nil || !strings.Contains(err.Error(), "hint: install git") {
		t.Errorf("Start = %v, want advice to install git", err)
	}
}

func TestTheFakesBringNoTestPackageIntoTheProgram(t *testing.T) {
	list, err := exec.Command("go", "list", "-deps", "../../cmd/airlock").Output()
	must(t, err)
	for _, name := range []string{"testing", "net/http/httptest"} {
		if slices.Contains(strings.Fields(string(list)), name) {
			t.Errorf("airlock links %s: let the fakes use package fixture", name)
		}
	}
}
