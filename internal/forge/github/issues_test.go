package github

import (
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/diff"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/forgetest"
	"github.com/airlock/airlock/internal/secret"
)

func TestTrackerContract(t *testing.T) {
	t.Parallel()
	forgetest.TrackerContract(t, New, forgetest.Start(t, config.GitHub).TrackerStage(t))
}

func TestAMovedIssueIsNotFollowed(t *testing.T) {
	s, trial := start(t)
	original, err := trial.Client.Issue(t.Context(), s.OpenIssue(forgetest.Report{Title: "First"}))
	trial.Must(err)
	ref := s.OpenIssue(forgetest.Report{Title: "Second"})
	s.MoveIssue(ref)
	if trial.RefusesIssue(ref, original, s.AddLabel("bug", ""), forgetest.Bot); len(s.Writes()) > 0 {
		t.Errorf("wrote %+v", s.Writes())
	}
}

func TestAnIssueIsFoundAfterARename(t *testing.T) {
	s := forgetest.New(t, config.GitHub)
	const oldName = "acme/gadgets"
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, oldName) {
			http.Redirect(w, r, strings.Replace(r.URL.Path, oldName, s.Repo, 1), http.StatusMovedPermanently)
		} else {
			s.Handler.ServeHTTP(w, r)
		}
	}))
	defer front.Close()
	s.URL = front.URL
	client, err := New(s.Instance())
	if err != nil {
		t.Fatal(err)
	}
	ref := forge.Ref{Repo: oldName, Number: s.OpenIssue(forgetest.Report{Title: "Still here"}).Number}
	if got, err := client.Issue(t.Context(), ref); err != nil || got.Title != "Still here" || got.Ref != ref {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestManyIssuesOfOneSecond(t *testing.T) {
	s, trial := start(t)
	const issues = 450
	imported, passed := time.Now().Add(-time.Hour), 0
	for range issues {
		s.OpenIssue(forgetest.Report{Created: imported})
	}
	trial.Must(trial.Client.Issues(t.Context(), s.Repo, imported, func(page []forge.Issue) error {
		passed += len(page)
		return nil
	}))
	if passed != issues {
		t.Errorf("passed %d of %d", passed, issues)
	}
}

func TestOnlyACommentIsNotRepeated(t *testing.T) {
	s, trial := start(t)
	ctx := t.Context()
	original, err := trial.Client.Issue(ctx, s.OpenIssue(forgetest.Report{}))
	trial.Must(err)
	ref := s.OpenIssue(forgetest.Report{})
	for _, path := range []string{"/labels", "/assignees", "/comments"} {
		s.Fail(forgetest.Fault{Method: http.MethodPost, PathContains: path, Status: http.StatusBadGateway, Times: 1, AfterEffect: true})
	}
	s.Fail(forgetest.Fault{Method: http.MethodPatch, Times: 1, AfterEffect: true})
	trial.Must(trial.Client.AddLabels(ctx, ref, []forge.Label{s.AddLabel("bug", "")}))
	trial.Must(trial.Client.Assign(ctx, ref, forgetest.Bot))
	trial.Refuses(trial.Client.CommentOnIssue(ctx, ref, trial.Text("once")), forge.ErrUncertain)
	trial.Must(trial.Client.CloseAsDuplicate(ctx, ref, original))
	if got := s.Issue(ref); len(got.Labels) != 1 || len(got.Assignees) != 1 || len(got.Comments) != 1 || got.DuplicateOf != original.Number {
		t.Errorf("got %+v", got)
	}
}

func TestARenewedTokenIsNotAnonymous(t *testing.T) {
	s, trial := start(t)
	trial.Must(trial.Post(false, "Reviewed.", trial.Inline(diff.Line{New: 3}, "finding")))
	s.Resolve(trial.Request.Ref, trial.Find(trial.Client, "finding").ID, "maintainer")
	app, err := New(forge.Instance{Forge: s.Instance().Forge, Renew: func(context.Context) (secret.Value, error) { return secret.NewValue(s.AppToken), nil }})
	trial.Must(err)
	if by := trial.Find(app, "finding").ResolvedBy; by.Login != "maintainer" {
		t.Errorf("resolved by %+v", by)
	}
	if repos, err := app.Repositories(t.Context()); err != nil || !slices.Equal(repos, []forge.Repository{{ID: s.RepoID, Path: s.Repo, DefaultBranch: "main"}}) {
		t.Errorf("the installation has %+v, %v", repos, err)
	}
	if self, err := app.Self(t.Context()); err != nil || !self.Bot {
		t.Errorf("the app is %+v, %v", self, err)
	}
}

func TestABotsRequest(t *testing.T) {
	s, trial := start(t)
	ref := s.Open(t, forgetest.Proposal{Author: "dependabot[bot]", Head: map[string]string{"go.mod": "x\n"}})
	if !trial.Read(ref).Author.Bot || trial.Request.Author.Bot {
		t.Errorf("got %+v and %+v", trial.Read(ref).Author, trial.Request.Author)
	}
}
