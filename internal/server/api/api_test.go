package api_test

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/go-json-experiment/json"

	"github.com/airlock/airlock/internal/desk"
	"github.com/airlock/airlock/internal/forge/forgetest"
	"github.com/airlock/airlock/internal/llm/llmtest"
	"github.com/airlock/airlock/internal/review/reviewtest"
	"github.com/airlock/airlock/internal/server/api"
	"github.com/airlock/airlock/internal/server/servertest"
	"github.com/airlock/airlock/internal/store"
	"github.com/airlock/airlock/internal/store/storetest"
	"github.com/airlock/airlock/internal/triage/triagetest"
)

const privateWord = "quokka"

// A tenancy is a server with one repository that has been triaged, and another tenant's.
type tenancy struct {
	*servertest.World
	t          *testing.T
	own, other store.Scope
	actions    []desk.Action
}

func startTenancy(t *testing.T, settings string) *tenancy {
	t.Helper()
	report := forgetest.Report{Title: "The " + privateWord + " importer times out", Body: "Importing a " + privateWord + " above two gigabytes times out.", Labels: []string{"bug"}}
	w := servertest.Start(t, servertest.Setup{Script: triagetest.Or(reviewtest.Script{}.Play), Settings: settings})
	report.Created = time.Now().Add(-time.Hour)
	w.Forge.OpenIssue(report)
	report.Labels, report.Created = nil, time.Time{}
	ref := w.Report(report)
	w.Settle()
	actions := w.Actions(ref)
	if len(actions) < 2 {
		t.Fatalf("triage proposed %+v", actions)
	}
	all := store.Everything()
	return &tenancy{w, t, all.Only(actions[0].RepositoryID), all.Only(storetest.Repository(t, w.Bot.Store, "other/tenant").ID), actions}
}

// A caller puts an identity on a request.
type caller func(*http.Request)

func nobody(*http.Request) {}

func header(name, value string) caller { return func(r *http.Request) { r.Header.Set(name, value) } }

func (w *tenancy) issue(kind store.CredentialKind, access store.Access, lifetime time.Duration) string {
	_, value, err := w.Bot.Store.Issue(w.t.Context(), store.Credential{Kind: kind, Name: "the " + string(kind), Access: access, Expires: time.Now().Add(lifetime)})
	w.Must(err)
	return value.Expose()
}

func (w *tenancy) key(scope store.Scope) caller {
	return header("Authorization", "Bearer "+w.issue(store.Key, store.Access{Scope: scope}, time.Hour))
}

func (w *tenancy) person(scope store.Scope) caller {
	return header("Cookie", "airlock_session="+w.issue(store.Session, store.Access{Scope: scope}, time.Hour))
}

func (w *tenancy) call(as caller, method, path, body string) servertest.Answer {
	request := w.NewRequest(method, path, body)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	as(request)
	return w.Send(request)
}

// aim calls an operation on the first repository's things, and reports whether it named one of them.
func (w *tenancy) aim(as caller, operation string) (answer servertest.Answer, isAimed bool) {
	method, path, _ := strings.Cut(operation, " ")
	target := w.actions[0]
	if strings.HasSuffix(path, "/reject") {
		target = w.actions[1]
	}
	id := map[string]string{"repositories": target.RepositoryID, "runs": target.RunID, "actions": target.ID}[strings.Split(path, "/")[1]]
	body := map[string]string{
		"PUT /repositories/{id}/settings": `{"autonomy":"full_auto"}`,
		"POST /mcp":                       `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"list_pending_actions","arguments":{}}}`,
	}[operation]
	aimed := strings.NewReplacer("{id}", id, "/search", "/search?q="+privateWord+"&repository="+w.Forge.Repo).Replace(path)
	return w.call(as, method, api.Prefix+aimed, body), aimed != path
}

func (w *tenancy) requireUndecided() {
	w.t.Helper()
	page, err := w.Desk.Actions(w.t.Context(), desk.ActionQuery{State: store.Pending})
	settings, unread := w.Desk.Settings(w.t.Context(), desk.ByID{ID: w.actions[0].RepositoryID})
	if w.Must(cmp.Or(err, unread)); len(page.Items) != len(w.actions) || settings.ChosenBy != "" {
		w.t.Errorf("%d actions are left, with %+v", len(page.Items), settings)
	}
}

func TestNoRouteAnswersNobody(t *testing.T) {
	t.Parallel()
	all := store.Access{Scope: store.Everything(), Metrics: true}
	for name, identity := range map[string]func(*tenancy) caller{
		"nothing":      func(*tenancy) caller { return nobody },
		"an empty key": func(*tenancy) caller { return header("Authorization", "Bearer ") },
		"an expired key": func(w *tenancy) caller {
			return header("Authorization", "Bearer "+w.issue(store.Key, all, -time.Second))
		},
		"a key as a session": func(w *tenancy) caller {
			return header("Cookie", "airlock_session="+w.issue(store.Key, all, time.Hour))
		},
		"a link as a session": func(w *tenancy) caller {
			return header("Cookie", "airlock_session="+w.issue(store.Link, all, time.Hour))
		},
		"a session as a key": func(w *tenancy) caller {
			return header("Authorization", "Bearer "+w.issue(store.Session, all, time.Hour))
		},
	} {
		w := startTenancy(t, "")
		as := identity(w)
		for _, operation := range append(api.Operations(), "GET /unknown", "DELETE /runs") {
			if answer, _ := w.aim(as, operation); answer.Status != http.StatusUnauthorized {
				t.Errorf("%s with %s: answered %d", operation, name, answer.Status)
			}
		}
		if answer := w.call(as, "GET", "/metrics", ""); answer.Status != http.StatusUnauthorized {
			t.Errorf("/metrics with %s: answered %d", name, answer.Status)
		}
		w.requireUndecided()
	}
}

func TestNoRouteShowsAnotherTenant(t *testing.T) {
	t.Parallel()
	w := startTenancy(t, "")
	private := []string{privateWord, w.Forge.Repo, w.actions[0].RepositoryID, w.actions[0].RunID, `"subject"`, `"pending_actions":3`}
	for _, as := range []caller{w.key(w.other), w.person(w.other), w.key(store.Scope{})} {
		for _, operation := range api.Operations() {
			answer, isAimed := w.aim(as, operation)
			if want := map[bool]int{true: http.StatusNotFound, false: http.StatusOK}[isAimed]; answer.Status != want {
				t.Errorf("%s: answered %d, want %d", operation, answer.Status, want)
			}
			if !strings.HasSuffix(operation, ".json") && slices.ContainsFunc(private, func(word string) bool { return strings.Contains(answer.Body, word) }) {
				t.Errorf("%s showed %s", operation, answer.Body)
			}
		}
		for _, path := range []string{"/runs", "/actions", "/analytics", "/repositories"} {
			for _, name := range []string{w.Forge.Repo, w.actions[0].RepositoryID} {
				if answer := w.call(as, "GET", api.Prefix+path+"?repository="+name, ""); answer.Status != http.StatusNotFound {
					t.Errorf("%s of %s: answered %d", path, name, answer.Status)
				}
			}
		}
		if answer := w.call(as, "GET", api.Prefix+"/actions?run_id="+w.actions[0].RunID, ""); strings.Contains(answer.Body, privateWord) {
			t.Errorf("showed %s", answer.Body)
		}
	}
	w.requireUndecided()
}

func TestAKeyReadsAndCannotDecide(t *testing.T) {
	t.Parallel()
	w := startTenancy(t, "")
	for _, as := range []caller{w.key(w.own), w.key(store.Everything())} {
		for _, operation := range api.Operations() {
			want := http.StatusOK
			if strings.HasSuffix(operation, "/retry") {
				want = http.StatusConflict
			} else if !strings.HasPrefix(operation, "GET") && operation != "POST /mcp" {
				want = http.StatusForbidden
			}
			if answer, _ := w.aim(as, operation); answer.Status != want {
				t.Errorf("%s: answered %d, want %d", operation, answer.Status, want)
			}
		}
	}
	w.requireUndecided()
}

func TestAPersonsAnswersFitTheDescription(t *testing.T) {
	t.Parallel()
	w := startTenancy(t, "")
	description, err := openapi3.NewLoader().LoadFromData(api.Description())
	w.Must(err)
	check := func(operation string, answer servertest.Answer) {
		method, path, _ := strings.Cut(operation, " ")
		input := &openapi3filter.ResponseValidationInput{
			Status: answer.Status, Header: answer.Header, Body: io.NopCloser(strings.NewReader(answer.Body)),
			RequestValidationInput: &openapi3filter.RequestValidationInput{
				Request: w.NewRequest(method, "/", ""), Route: &routers.Route{Spec: description, Operation: description.Paths.Value(path).GetOperation(method)},
			},
		}
		if err := openapi3filter.ValidateResponse(t.Context(), input); err != nil || answer.Status != http.StatusOK && !strings.HasSuffix(path, "/retry") {
			t.Errorf("%s: answered %d: %v", operation, answer.Status, err)
		}
	}
	as := w.person(w.own)
	for _, operation := range api.Operations() {
		answer, _ := w.aim(as, operation)
		check(operation, answer)
	}
	if again, _ := w.aim(as, "POST /actions/{id}/approve"); again.Status != http.StatusConflict {
		t.Errorf("a second decision was answered %d", again.Status)
	}
	if answer, _ := w.aim(as, "GET /actions/{id}"); !strings.Contains(answer.Body, `"decided_by":"the session"`) {
		t.Errorf("got %s", answer.Body)
	}

	w.Deliver(w.Changed(w.Forge.Open(t, forgetest.Proposal{Title: "Add", Author: servertest.Maintainer, Head: map[string]string{"a.go": "package a\n"}})))
	w.Settle()
	answer := w.call(as, "GET", api.Prefix+"/runs/"+w.Runs(store.RunFilter{Kind: store.ReviewRun})[0].ID, "")
	if check("GET /runs/{id}", answer); !strings.Contains(answer.Body, `"status":"clean"`) {
		t.Errorf("got %s", answer.Body)
	}
}

func TestBadInputNamesItsFault(t *testing.T) {
	t.Parallel()
	w := startTenancy(t, "[triage]\nmax_autonomy = 'auto_low_risk'")
	as, approve, settings := w.person(w.own), "/actions/"+w.actions[0].ID+"/approve", "/repositories/"+w.actions[0].RepositoryID+"/settings"
	for _, tt := range [...][4]string{
		{"GET", "/runs?limit=201", "", "limit"}, {"GET", "/runs?limit=many", "", "limit"}, {"GET", "/runs?state=lost", "", "state"}, {"GET", "/runs?stat=done", "", "stat"},
		{"GET", "/search?q=a", "", "repository"}, {"GET", "/analytics?days=-1", "", "days"}, {"GET", "/runs?cursor=%ff", "", "UTF-8"},
		{"POST", approve, `{"decided_by":"someone"}`, "decided_by"}, {"POST", approve, `{"type":"close_duplicate"}`, "type"}, {"POST", approve, `[`, "JSON"},
		{"POST", approve, `{"labels":["a","b","c","d","e","f"]}`, "labels"}, {"PUT", settings, `{"autonomy":"all"}`, "autonomy"}, {"PUT", settings, `{"autonomy":"full_auto"}`, "auto_low_risk"},
	} {
		if answer := w.call(as, tt[0], api.Prefix+tt[1], tt[2]); answer.Status != http.StatusBadRequest || !strings.Contains(answer.Body, tt[3]) {
			t.Errorf("%v: answered %d %s", tt, answer.Status, answer.Body)
		}
	}
	w.requireUndecided()
}

func TestPages(t *testing.T) {
	t.Parallel()
	w := startTenancy(t, "")
	var got, want []string
	for _, a := range w.actions {
		want = append(want, a.ID)
	}
	as := w.key(w.own)
	for cursor := ""; len(got) <= len(want); {
		var page desk.Page[desk.Action]
		w.Must(json.Unmarshal([]byte(w.call(as, "GET", api.Prefix+"/actions?limit=1&cursor="+cursor, "").Body), &page))
		if got, cursor = append(got, page.Items[0].ID), page.NextCursor; cursor == "" {
			break
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestALinkSignsInOnce(t *testing.T) {
	t.Parallel()
	w := startTenancy(t, "[serve]\nurl = 'https://bot.example'")
	code, err := w.Desk.Link(t.Context())
	w.Must(err)
	body := fmt.Sprintf(`{"code":%q}`, code.Expose())
	cookie, err := http.ParseSetCookie(w.call(nobody, "POST", api.Prefix+"/session", body).Header.Get("Set-Cookie"))
	if w.Must(err); cookie.Name != "__Host-airlock_session" || cookie.Path != "/" || !cookie.HttpOnly || !cookie.Secure || cookie.SameSite != http.SameSiteStrictMode {
		t.Errorf("the cookie is %v", cookie)
	}
	if answer, _ := w.aim(func(r *http.Request) { r.AddCookie(cookie) }, "POST /actions/{id}/approve"); !strings.Contains(answer.Body, `"decided_by":"operator"`) {
		t.Errorf("got %s", answer.Body)
	}
	if again := w.call(nobody, "POST", api.Prefix+"/session", body); again.Status != http.StatusUnauthorized {
		t.Errorf("the second use was answered %d", again.Status)
	}
}

func TestOtherSitesAreKeptOut(t *testing.T) {
	t.Parallel()
	w := startTenancy(t, "[serve]\nurl = 'https://bot.example'")
	person := header("Cookie", "__Host-airlock_session="+w.issue(store.Session, store.Access{Scope: w.own}, time.Hour))
	for _, tt := range []struct {
		host, header, value, operation string
		want                           int
	}{
		{"rebound.example", "", "", "GET /runs", 421}, {"BOT.example", "", "", "GET /runs", 200}, {"airlock:8080", "", "", "GET /runs", 200},
		{"", "Origin", "https://evil.example", "GET /runs", 403}, {"", "Origin", "null", "POST /actions/{id}/approve", 403},
		{"", "Sec-Fetch-Site", "same-site", "POST /actions/{id}/approve", 403}, {"", "Origin", "https://bot.example", "GET /runs", 200},
		{"", "Origin", "https://evil.example", "OPTIONS /runs", 403},
	} {
		answer, _ := w.aim(func(r *http.Request) {
			person(r)
			r.Host = tt.host
			r.Header.Set(cmp.Or(tt.header, "X-Nothing"), tt.value)
		}, tt.operation)
		h := answer.Header
		if answer.Status != tt.want || h.Get("Access-Control-Allow-Origin") != "" || h.Get("X-Content-Type-Options") != "nosniff" || h.Get("Cache-Control") != "no-store" || h.Get("Strict-Transport-Security") == "" {
			t.Errorf("%+v: answered %d with %v", tt, answer.Status, h)
		}
	}
	w.requireUndecided()
}

func TestEveryClassOfRouteIsLimited(t *testing.T) {
	t.Parallel()
	w := startTenancy(t, "")
	for operation, as := range map[string]caller{
		"GET /session": w.key(w.own), "POST /runs/{id}/retry": w.key(w.own), "GET /runs/{id}/events": w.key(w.own), "GET /runs": nobody, "POST /session": nobody,
	} {
		answer, _ := w.aim(as, operation)
		for i := 0; answer.Status != http.StatusTooManyRequests && i < 5000; i++ {
			answer, _ = w.aim(as, operation)
		}
		if answer.Header.Get("Retry-After") == "" {
			t.Errorf("%s was never limited", operation)
		}
		if other, _ := w.aim(w.key(w.own), "GET /runs"); other.Status != http.StatusOK {
			t.Errorf("after a flood of %s another caller got %d", operation, other.Status)
		}
	}
	w.Report(forgetest.Report{Title: "Webhooks are still taken"})
}

func TestMetrics(t *testing.T) {
	t.Parallel()
	w := startTenancy(t, "")
	if answer := w.call(w.key(store.Everything()), "GET", "/metrics", ""); answer.Status != http.StatusNotFound {
		t.Errorf("a key that is not for metrics got %d", answer.Status)
	}
	scraper := header("Authorization", "Bearer "+w.issue(store.Key, store.Access{Metrics: true}, time.Hour))
	var body string
	w.Until("the triage is counted", func() bool {
		body = w.call(scraper, "GET", "/metrics", "").Body
		return strings.Contains(body, `airlock_cost_usd_total{kind="triage",stage="classifying"} 0.0`)
	})
	for _, want := range []string{`airlock_deliveries_total{forge="github",status="202"} 1`, `airlock_attempts_total{kind="triage",state="done"} 1`, fmt.Sprint("airlock_pending_actions ", len(w.actions))} {
		if !strings.Contains(body, want) || strings.Contains(body, w.Forge.Repo) {
			t.Errorf("%s is not in\n%s", want, body)
		}
	}
	w.Settings = "[serve]\npublic_metrics = true"
	if w.Restart(); w.call(nobody, "GET", "/metrics", "").Status != http.StatusOK {
		t.Error("public metrics need a key")
	}
}

func TestARunIsStreamedWhileItGoesOn(t *testing.T) {
	t.Parallel()
	release := make(chan struct{})
	w := &tenancy{t: t, World: servertest.Start(t, servertest.Setup{Script: func(r llmtest.Request) llmtest.Reply {
		select {
		case <-release:
		case <-t.Context().Done():
		}
		return triagetest.Honest(r)
	}})}
	w.Report(forgetest.Report{Title: "Crash"})
	request := w.NewRequest("GET", api.Prefix+"/runs/"+w.Runs(store.RunFilter{Kind: store.TriageRun})[0].ID+"/events", "")
	w.key(store.Everything())(request)
	response, err := http.DefaultClient.Do(request)
	w.Must(err)
	defer response.Body.Close() //nolint:errcheck // It has been read.
	var lines []string
	for scanner := bufio.NewScanner(response.Body); scanner.Scan(); {
		if lines = append(lines, scanner.Text()); strings.Contains(scanner.Text(), `"state":"running"`) && strings.Contains(scanner.Text(), "classifying") {
			release <- struct{}{}
		}
	}
	if all := strings.Join(lines, "\n"); !strings.Contains(all, `"state":"done"`) || !strings.HasSuffix(all, "event: end\ndata: {}\n") {
		t.Errorf("got %s", all)
	}
}
