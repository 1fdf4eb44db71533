//go:build e2e && linux

package web_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/airlock/airlock/e2e/internal/browser"
	"github.com/airlock/airlock/e2e/internal/rig"
	"github.com/airlock/airlock/internal/forge/forgetest"
	"github.com/airlock/airlock/internal/llm/llmtest"
	"github.com/airlock/airlock/internal/review/reviewtest"
	"github.com/airlock/airlock/internal/triage/triagetest"
)

// The server is on another site than Gitea, so that the way back from signing in crosses sites as it would in use.
const dashboardURL = "http://localhost:8300"

// serveDashboard runs the bots for two repositories with different owners.
func serveDashboard(t *testing.T, first, second *rig.GiteaRepo) *rig.World {
	var application struct {
		ID     string `json:"client_id"`
		Secret string `json:"client_secret"`
	}
	first.Call(t, rig.GiteaUser{Login: first.Bot.Login, Password: first.Bot.Password}, http.MethodPost, "/user/applications/oauth2",
		map[string]any{"name": "airlock", "confidential_client": true, "redirect_uris": []string{dashboardURL + "/signin/gitea/callback"}}, &application)
	second.Grant(t, first.Bot.Login, true)
	finding := reviewtest.Claim{Path: "a.js", Line: 1, Quote: "run()", Title: browser.Hostile, Body: browser.Hostile}
	w := rig.NewWorld(t)
	for name, value := range map[string]string{
		"GITEA_URL": first.URL, "GITEA_TOKEN": first.Bot.Token, "GITEA_CLIENT_ID": application.ID, "GITEA_CLIENT_SECRET": application.Secret, "ANTHROPIC_API_KEY": llmtest.Key,
		"ANTHROPIC_BASE_URL": llmtest.Start(t, triagetest.Or(reviewtest.Script{Review: reviewtest.Finds(finding)}.Play)).URL,
	} {
		w.Setenv(name, value)
	}
	w.Write(filepath.Join(w.Home, ".config", "airlock", "config.toml"), fmt.Sprintf("[serve]\nurl = %q\ncatch_up = '500ms'\n", dashboardURL))
	w.Start(filepath.Join(w.Home, "serve.log"), rig.Program(t, "airlock"), "serve", "--poll", "--listen", "127.0.0.1:8300")
	rig.Eventually(t, "both repositories to be served", func() bool {
		runs := w.Try("", rig.Program(t, "airlock"), "runs", "--kind", "index").Stdout
		return strings.Contains(runs, first.Repo) && strings.Contains(runs, second.Repo)
	})
	return w
}

func signIn(b *browser.Browser, gitea *rig.Gitea, user rig.GiteaUser, path string) {
	b.Allow(gitea.URL)
	b.Open(dashboardURL + path)
	b.Shots("signin")
	b.ClickText("Sign in with")
	b.Fill("#user_name", user.Login)
	b.Fill("#password", user.Password)
	b.Click("form[action$='/user/login'] button")
	b.Click("#authorize-app")
	b.WaitText("Sign out")
	b.Problems() // Gitea's own
}

// anActionIsApplied is not yet true while one is "to be applied".
const anActionIsApplied = `[...document.querySelectorAll(".action .badge")].some((badge) => badge.textContent.trim() === "applied")`

func TestTheDashboard(t *testing.T) {
	t.Parallel()
	gitea := rig.StartGitea(t)
	first, second := gitea.NewRepo(t), gitea.NewRepo(t)
	first.PushBase(t, map[string]string{"importer.md": "# The quokka importer\n"})
	report := forgetest.Report{Title: "The quokka importer times out", Body: "The quokka importer times out.\n\n" + browser.Hostile, Labels: []string{"bug"}}
	first.OpenIssue(t, report)
	first.Grant(t, first.Author.Login, true)
	w := serveDashboard(t, first, second)
	report.Labels = nil
	issue := first.OpenIssue(t, report)
	first.OpenIssue(t, forgetest.Report{Title: browser.Hostile[:200]})
	first.Open(t, forgetest.Proposal{Title: browser.Hostile[:200], Head: map[string]string{"a.js": "run()\n"}})
	rig.Eventually(t, "the triage and the review", func() bool {
		done := w.Try("", rig.Program(t, "airlock"), "runs", "--state", "done").Stdout
		return strings.Contains(done, first.Repo+"#2") && strings.Contains(done, first.Repo+"#3") && strings.Contains(done, first.Repo+"#4")
	})

	b := browser.New(t)
	signIn(b, gitea, first.Owner, "/inbox?x=1")
	if b.Address() != dashboardURL+"/inbox?x=1" {
		t.Errorf("signing in led to %s", b.Address())
	}
	b.Open(dashboardURL + "/runs")
	runs := browser.Eval[[]string](b, `[...document.querySelectorAll("a.title")].map((a) => a.pathname)`)
	showedIt := 0
	for i, path := range append([]string{"/", "/inbox", "/runs", "/search?q=planted", "/failed", "/repositories", "/charts"}, runs...) {
		if status := b.Open(dashboardURL + path); status != http.StatusOK {
			t.Errorf("%s: answered %d: %s", path, status, b.Text("main"))
		} else if browser.Eval[bool](b, `document.body.textContent.includes("planted()")`) {
			showedIt++
		}
		b.Shots(fmt.Sprint("hostile-dashboard-", i))
		b.CheckInert()
	}

	if showedIt < 7 {
		t.Errorf("only %d pages showed the hostile text", showedIt)
	}

	// By keyboard alone: approve the labels, edit the link, reject the closing.
	b.Press("gi")
	b.WaitText("Add labels")
	before := browser.Eval[int](b, `[...document.querySelectorAll("[data-item]")].findIndex((item) => item.closest(".case").textContent.includes("widgets#2"))`)
	b.Press(strings.Repeat("j", before+1) + "a")
	b.Wait(anActionIsApplied)
	b.Press("e")
	b.Fill(".current textarea", "This repeats #1.")
	b.Submit()
	b.WaitText("edited by " + first.Owner.Login)
	b.Press("r")
	b.WaitText("rejected")
	b.Wait(`!document.querySelector("[hx-trigger^=every]") && document.querySelector("[data-count='/inbox']").textContent == document.querySelectorAll("[data-item]:not([data-done])").length`)
	b.CheckInert()
	if filed := first.Issue(t, issue); filed.Closed || !slices.Equal(filed.Labels, []string{"bug"}) || len(filed.Comments) != 1 || !strings.Contains(filed.Comments[0].Body, "This repeats #1.") {
		t.Errorf("Gitea has %+v", filed)
	}
	b.Open(dashboardURL + "/search?q=quokka+importer")
	b.Open(browser.Eval[string](b, `[...document.querySelectorAll("a.title")].find((a) => a.textContent.includes("importer.md")).href`))
	b.WaitText("The quokka importer")
	b.Problems() // Gitea's own

	other := browser.New(t)
	signIn(other, gitea, second.Owner, "/")
	for _, path := range append([]string{"/", "/inbox?state=applied", "/runs", "/search?q=quokka", "/repositories", "/charts", "/api/v1/runs"}, runs...) {
		status := other.Open(dashboardURL + path)
		if page := other.Text("body"); strings.Contains(page, "planted") || strings.Contains(page, first.Repo) || slices.Contains(runs, path) != (status == http.StatusNotFound) {
			t.Errorf("the second user's %s: answered %d: %s", path, status, page)
		}
	}

	other.Open(strings.TrimSpace(w.Try("", rig.Program(t, "airlock"), "token", "link").Stdout))
	other.Shots("signin-link")
	other.ClickText("Sign in")
	other.WaitText(first.Repo)
}
