//go:build e2e && linux

package rig

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/forgetest"
)

// User returns an account as a client sees it.
func (g *Gitea) User(t *testing.T, login string) (user forge.User) {
	t.Helper()
	g.Call(t, g.Admin, http.MethodGet, "/users/"+login, nil, &user)
	return user
}

// Grant makes a user a collaborator who may push, or one who may only read.
func (r *GiteaRepo) Grant(t *testing.T, login string, write bool) {
	t.Helper()
	permission := map[bool]string{false: "read", true: "write"}[write]
	r.Call(t, r.Owner, http.MethodPut, "/repos/"+r.Repo+"/collaborators/"+login, map[string]string{"permission": permission}, nil)
}

// AddLabel gives the repository a label, unless r has given it one of that name.
func (r *GiteaRepo) AddLabel(t *testing.T, name, description string) (label forge.Label) {
	t.Helper()
	if i := slices.IndexFunc(r.labels, func(label forge.Label) bool { return label.Name == name }); i >= 0 {
		return r.labels[i]
	}
	r.Call(t, r.Owner, http.MethodPost, "/repos/"+r.Repo+"/labels", map[string]string{"name": name, "description": description, "color": "#ededed"}, &label)
	r.labels = append(r.labels, label)
	return label
}

// OpenIssue adds an issue, by default as Author. The owner then does the rest. Gitea cannot date it or make it confidential.
func (r *GiteaRepo) OpenIssue(t *testing.T, report forgetest.Report) forge.Ref {
	t.Helper()
	var opened struct{ Number int }
	path := "/repos/" + r.Repo + "/issues?sudo=" + cmp.Or(report.Author, r.Author.Login)
	r.Call(t, r.Admin, http.MethodPost, path, map[string]string{"title": report.Title, "body": report.Body}, &opened)
	ref := forge.Ref{Repo: r.Repo, Number: opened.Number}
	r.lastNumber = ref.Number
	for _, name := range report.Labels {
		r.Call(t, r.Owner, http.MethodPost, issuePath(ref)+"/labels", map[string][]int64{"labels": {r.AddLabel(t, name, "").ID}}, nil)
	}
	if len(report.Assignees) > 0 {
		r.EditIssue(t, ref, map[string]any{"assignees": report.Assignees})
	}
	if report.Closed {
		r.EditIssue(t, ref, map[string]any{"state": "closed"})
	}
	if report.Locked {
		r.Call(t, r.Owner, http.MethodPut, issuePath(ref)+"/lock", struct{}{}, nil)
	}
	return ref
}

// EditIssue sets fields of an issue, by their names in Gitea's API.
func (r *GiteaRepo) EditIssue(t *testing.T, ref forge.Ref, fields map[string]any) {
	t.Helper()
	r.Call(t, r.Owner, http.MethodPatch, issuePath(ref), fields, nil)
}

// DeleteIssue removes an issue.
func (r *GiteaRepo) DeleteIssue(t *testing.T, ref forge.Ref) {
	t.Helper()
	r.Call(t, r.Owner, http.MethodDelete, issuePath(ref), nil, nil)
}

// Issue returns the present state of an issue.
func (r *GiteaRepo) Issue(t *testing.T, ref forge.Ref) forgetest.Filed {
	t.Helper()
	var issue struct {
		ID                 int64
		Title, Body, State string
		User               forge.User
		Labels             []forge.Label
		Assignees          []forge.User
		Locked             bool      `json:"is_locked"`
		Created            time.Time `json:"created_at"`
		Updated            time.Time `json:"updated_at"`
	}
	r.Call(t, r.Owner, http.MethodGet, issuePath(ref), nil, &issue)
	filed := forgetest.Filed{ID: issue.ID, Updated: issue.Updated, Report: forgetest.Report{
		Title: issue.Title, Body: issue.Body, Author: issue.User.Login, Closed: issue.State == "closed", Locked: issue.Locked, Created: issue.Created,
		Labels: forge.Names(issue.Labels), Assignees: forge.Each(issue.Assignees, func(account forge.User) string { return account.Login }),
	}}
	var comments []struct {
		ID   int64
		Body string
		User forge.User
	}
	r.Call(t, r.Owner, http.MethodGet, issuePath(ref)+"/comments", nil, &comments)
	for _, comment := range comments {
		filed.Comments = append(filed.Comments, forgetest.Posted{ID: comment.ID, Author: comment.User.Login, Body: comment.Body})
	}
	return filed
}

// IssueURL returns the address of an issue's web page.
func (r *GiteaRepo) IssueURL(ref forge.Ref) string {
	return fmt.Sprintf("%s/%s/issues/%d", r.URL, ref.Repo, ref.Number)
}

func issuePath(ref forge.Ref) string { return fmt.Sprintf("/repos/%s/issues/%d", ref.Repo, ref.Number) }
