//go:build e2e && linux

package forge_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/airlock/airlock/e2e/internal/rig"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/forgetest"
	"github.com/airlock/airlock/internal/forge/gitea"
)

func TestGiteaTrackerContract(t *testing.T) {
	t.Parallel()
	r := rig.StartGitea(t).NewRepo(t)
	forgetest.TrackerContract(t, gitea.New, forgetest.TrackerStage{
		Stage:  giteaStage(t, r),
		Writer: r.User(t, r.Owner.Login), Reader: r.User(t, r.Author.Login), Outsider: r.NewAccount(t, "outsider"),
		OpenIssue:   func(report forgetest.Report) forge.Ref { return r.OpenIssue(t, report) },
		Retitle:     func(ref forge.Ref, title string) { r.EditIssue(t, ref, map[string]any{"title": title}) },
		DeleteIssue: func(ref forge.Ref) { r.DeleteIssue(t, ref) },
		Issue:       func(ref forge.Ref) forgetest.Filed { return r.Issue(t, ref) },
		AddLabel:    func(name, description string) forge.Label { return r.AddLabel(t, name, description) },
		PushBaseAs:  func(login string, files map[string]string) { r.PushBaseAs(t, login, files) },
		GrantBot:    func(write bool) { r.Grant(t, r.Bot.Login, write) },
	})
}

// organisation owns one empty repository, to which its bot may push.
type organisation struct {
	*rig.Gitea
	t          *testing.T
	name, repo string
	bot        forge.User
	client     forge.Client
}

func newOrganisation(t *testing.T) (o organisation, owner forge.User) {
	o = organisation{Gitea: rig.StartGitea(t), t: t}
	owner, o.bot = o.NewAccount(t, "owner"), o.NewAccount(t, "bot")
	o.name = "org-" + owner.Login
	o.repo = o.name + "/widgets"
	o.admin(http.MethodPost, "/admin/users/"+owner.Login+"/orgs", map[string]any{"username": o.name}, nil)
	o.admin(http.MethodPost, "/orgs/"+o.name+"/repos?sudo="+owner.Login, map[string]any{"name": "widgets", "private": true}, nil)
	o.collaborator(o.bot, "write")
	var err error
	o.client, err = gitea.New(o.Instance(o.NewToken(t, o.bot.Login, "read:user read:organization write:repository write:issue")))
	rig.Must(t, err)
	return o, owner
}

func (o organisation) admin(method, path string, body, answer any) {
	o.t.Helper()
	o.Call(o.t, o.Admin, method, path, body, answer)
}

func (o organisation) collaborator(user forge.User, permission string) forge.User {
	o.admin(http.MethodPut, "/repos/"+o.repo+"/collaborators/"+user.Login, map[string]any{"permission": permission}, nil)
	return user
}

// team makes a team that may change issues, whatever it may do with the code, and a member of it.
func (o organisation) team(code string) (member forge.User, join func(forge.User)) {
	var team struct{ ID int64 }
	o.admin(http.MethodPost, "/orgs/"+o.name+"/teams", map[string]any{
		"name": code, "permission": "write", "includes_all_repositories": true,
		"units_map": map[string]string{"repo.code": code, "repo.issues": "write", "repo.pulls": "write"},
	}, &team)
	join = func(user forge.User) {
		o.admin(http.MethodPut, fmt.Sprintf("/teams/%d/members/%s", team.ID, user.Login), nil, nil)
	}
	member = o.NewAccount(o.t, code)
	join(member)
	return member, join
}

func (o organisation) expect(when string, want map[forge.User]string) {
	o.t.Helper()
	for user, answer := range want {
		can, err := o.client.CanWrite(o.t.Context(), o.repo, user)
		got := map[bool]string{false: "no", true: "yes"}[can]
		if errors.Is(err, forge.ErrForbidden) && !can {
			got = "unknown"
		} else {
			rig.Must(o.t, err)
		}
		if got != answer {
			o.t.Errorf("%s: may %s push? Got %s, want %s", when, user.Login, got, answer)
		}
	}
}

func TestGiteaNeverGuessesWhoMayPushInAnOrganisation(t *testing.T) {
	t.Parallel()
	o, owner := newOrganisation(t)
	direct, reader := o.collaborator(o.NewAccount(t, "direct"), "write"), o.collaborator(o.NewAccount(t, "reader"), "read")
	developer, joinDevelopers := o.team("write")
	o.expect("while every team pushes", map[forge.User]string{owner: "yes", direct: "yes", developer: "yes", reader: "no"})
	triager, joinTriagers := o.team("read")
	o.expect("beside a team that only reads", map[forge.User]string{owner: "yes", direct: "unknown", developer: "unknown", triager: "unknown", reader: "no"})
	joinDevelopers(o.bot)
	o.expect("as a developer", map[forge.User]string{developer: "yes", direct: "unknown", triager: "unknown"})
	o.collaborator(o.bot, "admin")
	o.expect("as an administrator", map[forge.User]string{owner: "yes", direct: "yes", developer: "yes", triager: "no", reader: "no"})
	o.collaborator(o.bot, "write")
	joinTriagers(o.bot)
	o.expect("in every team", map[forge.User]string{direct: "yes", developer: "yes", triager: "unknown"})
}

func TestGiteaInAnEmptyRepositoryWithSharedLabels(t *testing.T) {
	t.Parallel()
	o, _ := newOrganisation(t)
	ctx, ref := t.Context(), forge.Ref{Repo: o.repo, Number: 1}
	for _, name := range []string{"kind/bug", "kind/idea", "size/large", "size/small"} {
		o.admin(http.MethodPost, "/orgs/"+o.name+"/labels", map[string]any{"name": name, "color": "#ededed", "exclusive": true}, nil)
	}
	labels, err := o.client.Labels(ctx, o.repo)
	if err != nil || len(labels) != 4 {
		t.Fatalf("got %+v, %v", labels, err)
	}
	o.admin(http.MethodPost, "/repos/"+o.repo+"/issues", map[string]any{"title": "An idea", "labels": []int64{labels[1].ID}}, nil)
	rig.Must(t, o.client.AddLabels(ctx, ref, labels))
	if got, err := o.client.Issue(ctx, ref); err != nil || !slices.Equal(got.Labels, []string{"kind/idea", "size/large"}) {
		t.Errorf("got %q, %v", got.Labels, err)
	}
	if _, err := o.client.File(ctx, o.repo, "README.md"); !errors.Is(err, forge.ErrNotFound) {
		t.Errorf("a file: %v", err)
	}
	if got, err := o.client.OpenRequests(ctx, o.repo, time.Time{}); err != nil || len(got) > 0 {
		t.Errorf("requests: %+v, %v", got, err)
	}
	if got, err := o.client.Committers(ctx, o.repo, "README.md", 5); err != nil || len(got) > 0 {
		t.Errorf("committers: %+v, %v", got, err)
	}
}
