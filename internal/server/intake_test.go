package server_test

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/forgetest"
	"github.com/airlock/airlock/internal/forge/webhook"
	"github.com/airlock/airlock/internal/forge/webhook/webhooktest"
	"github.com/airlock/airlock/internal/secret"
	"github.com/airlock/airlock/internal/server/servertest"
	"github.com/airlock/airlock/internal/store"
)

func opened(w *servertest.World, number int) webhook.Event {
	return webhook.Event{Kind: webhook.IssueOpened, Number: number, Author: w.Forge.User(forgetest.Author)}
}

func TestOnlySignedDeliveriesCount(t *testing.T) {
	t.Parallel()
	w := servertest.Start(t, servertest.Setup{})
	event := opened(w, 1)
	event.Repo, event.Sender = forge.Repository{ID: w.Forge.RepoID, Path: w.Forge.Repo}, event.Author
	signedAs := func(kind config.ForgeKind, route, key string) *http.Request {
		return webhooktest.Request(kind, w.URL+"/webhooks/"+route, secret.NewValue(key), event)
	}
	unsigned, altered := w.Delivery(event), w.Delivery(event)
	unsigned.Header.Del("X-Hub-Signature-256")
	altered.Body, altered.ContentLength = io.NopCloser(io.MultiReader(altered.Body, strings.NewReader(" "))), altered.ContentLength+1
	for name, request := range map[string]*http.Request{
		"no signature": unsigned, "a changed body": altered,
		"another secret":                signedAs(config.GitHub, "github", "FAKE-other"),
		"another forge's proof":         signedAs(config.GitLab, "github", servertest.WebhookSecret),
		"a forge without a secret":      signedAs(config.Gitea, "gitea", ""),
		"the secret of another's route": signedAs(config.GitLab, "gitlab", servertest.WebhookSecret),
	} {
		if answer := w.Send(request); answer.Status != http.StatusUnauthorized {
			t.Errorf("%s: answered %d", name, answer.Status)
		}
	}
	if runs := w.Runs(store.RunFilter{}); len(runs) > 0 {
		t.Errorf("recorded %+v", runs)
	}
	w.Deliver(event)
}

func TestBodiesAreLimited(t *testing.T) {
	t.Parallel()
	w := servertest.Start(t, servertest.Setup{})
	small, err := io.ReadAll(w.Delivery(opened(w, 1)).Body)
	w.Must(err)
	for _, tt := range []struct {
		size, want int
	}{{64 << 10, http.StatusAccepted}, {webhook.MaxBody, http.StatusAccepted}, {webhook.MaxBody + 1, http.StatusRequestEntityTooLarge}} {
		body := append(bytes.Repeat([]byte(" "), tt.size-len(small)), small...)
		for _, length := range []int64{int64(len(body)), -1} {
			request := w.NewRequest(http.MethodPost, "/webhooks/github", string(body))
			request.Header, request.ContentLength = webhooktest.Header(config.GitHub, secret.NewValue(servertest.WebhookSecret), "issues", "1", body), length
			if answer := w.Send(request); answer.Status != tt.want {
				t.Errorf("%d bytes with the length %d: answered %d, want %d", tt.size, length, answer.Status, tt.want)
			}
		}
	}
	for _, length := range []int64{256<<10 + 1, -1} {
		request := w.NewRequest(http.MethodPost, "/api/v1/session", strings.Repeat(" ", 256<<10+1))
		if request.ContentLength = length; w.Send(request).Status != http.StatusRequestEntityTooLarge {
			t.Errorf("the API took too much, with the length %d", length)
		}
	}
}

func TestStalledForgeriesHoldUpNoDelivery(t *testing.T) {
	t.Parallel()
	w := servertest.Start(t, servertest.Setup{})
	for range 50 {
		connection, err := net.Dial("tcp", strings.TrimPrefix(w.URL, "http://"))
		w.Must(err)
		defer connection.Close() //nolint:errcheck // Only the server's side matters.
		fmt.Fprintf(connection, "POST /webhooks/github HTTP/1.1\r\nHost: a\r\nX-Hub-Signature-256: sha256=%064d\r\nContent-Length: 20000000\r\n\r\n%100000s", 0, "")
	}
	for range 200 {
		if answer := w.Send(w.NewRequest(http.MethodPost, "/webhooks/github", "{}")); answer.Status != http.StatusUnauthorized {
			t.Fatalf("answered %d", answer.Status)
		}
	}
	event := webhook.Event{Kind: webhook.RequestCommented, Number: 1, Comment: forge.Comment{ID: 1, Author: w.Forge.User("a"), Body: "/airlock why?\n\n" + strings.Repeat("long ", 30_000)}}
	w.Deliver(event)
}

func TestAllowlists(t *testing.T) {
	t.Parallel()
	w := servertest.Start(t, servertest.Setup{Settings: "[serve]\nallow_owners = ['Acme']\nallow_repositories = ['other/open-*']\nallow_users = ['@Contributor']"})
	accepted := 0
	for i, tt := range []struct {
		repository, author string
		want               int
	}{
		{"acme/a", "contributor", 202}, {"other/open-b", "contributor", 202}, {"other/closed", "contributor", 200},
		{"acme-evil/a", "contributor", 200}, {"acme/a", "stranger", 200},
	} {
		answer := w.Send(w.Delivery(webhook.Event{Kind: webhook.IssueOpened, Number: i + 1, Repo: forge.Repository{ID: int64(i + 100), Path: tt.repository}, Author: w.Forge.User(tt.author)}))
		if answer.Status != tt.want || answer.Body != "" {
			t.Errorf("%s by %s: answered %d %q", tt.repository, tt.author, answer.Status, answer.Body)
		}
		accepted += (tt.want - 200) / 2
	}
	if runs := w.Runs(store.RunFilter{}); len(runs) != accepted {
		t.Errorf("%d runs, want %d", len(runs), accepted)
	}
}

func TestWhatCannotBeRecordedIsNotAcknowledged(t *testing.T) {
	t.Parallel()
	w := servertest.Start(t, servertest.Setup{})
	ref := w.Forge.OpenIssue(forgetest.Report{Title: "Crash"})
	db, _ := w.Bot.Store.Connections()
	_, err := db.Exec(`CREATE TRIGGER broken BEFORE INSERT ON river_job BEGIN SELECT RAISE(FAIL, 'inner detail'); END`)
	w.Must(err)
	if answer := w.Send(w.Delivery(opened(w, ref.Number))); answer.Status != 500 || strings.Contains(answer.Body, "inner detail") || !strings.Contains(w.Log(), "inner detail") {
		t.Errorf("answered %d %s", answer.Status, answer.Body)
	}
	expect := func(path string, status int, text string) {
		t.Helper()
		if answer := w.Send(w.NewRequest(http.MethodGet, path, "")); answer.Status != status || !strings.Contains(answer.Body, text) || strings.Contains(answer.Body, "inner detail") {
			t.Errorf("%s answered %d %s", path, answer.Status, answer.Body)
		}
	}
	expect("/readyz", http.StatusServiceUnavailable, "cannot be written")
	expect("/status", http.StatusOK, "airlock is not ready")
	_, err = db.Exec(`DROP TRIGGER broken`)
	w.Must(err)
	w.Deliver(opened(w, ref.Number))
	w.Settle()
	expect("/readyz", http.StatusOK, "ready")
	expect("/status", http.StatusOK, "airlock is ready")
	requireRuns(t, w, store.TriageRun, store.Done)
}

func TestWorkWaitsForCredentials(t *testing.T) {
	t.Parallel()
	w := servertest.Start(t, servertest.Setup{Env: map[string]string{"FORGE_TOKEN": ""}})
	if answer := w.Send(w.NewRequest(http.MethodGet, "/readyz", "")); answer.Status != http.StatusServiceUnavailable || !strings.Contains(answer.Body, "FORGE_TOKEN") {
		t.Errorf("/readyz answered %d %s", answer.Status, answer.Body)
	}
	w.Report(forgetest.Report{Title: "Crash"})
	w.Settle()
	requireRuns(t, w, store.TriageRun, store.Deferred)

	w.Env["FORGE_TOKEN"] = w.Forge.Token
	w.Restart()
	endWaits(w)
	w.Settle()
	requireRuns(t, w, store.TriageRun, store.Done)
	if answer := w.Send(w.NewRequest(http.MethodGet, "/readyz", "")); answer.Status != http.StatusOK || !strings.Contains(answer.Body, "no model") {
		t.Errorf("/readyz answered %d %s", answer.Status, answer.Body)
	}
}

func endWaits(w *servertest.World) {
	db, _ := w.Bot.Store.Connections()
	_, err := db.Exec(`UPDATE runs SET due = 1 WHERE state = 'deferred'`)
	w.Must(err)
}

// requireRuns takes the states of all runs of a kind, the oldest first, and returns the runs in that order.
func requireRuns(t *testing.T, w *servertest.World, kind store.Kind, want ...store.State) (runs []store.Run) {
	t.Helper()
	var got []store.State
	for _, run := range w.Runs(store.RunFilter{Kind: kind}) {
		runs, got = append([]store.Run{run}, runs...), append([]store.State{run.State}, got...)
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Fatalf("the %s runs are %v, want %v", kind, got, want)
	}
	return runs
}
