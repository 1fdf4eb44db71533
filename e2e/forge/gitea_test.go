//go:build e2e && linux

// Package forge_test runs the forge clients' contract on a real Gitea, and checks GitHub's client and fake
// against GitHub's own descriptions of its APIs.
package forge_test

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"testing"

	"github.com/airlock/airlock/e2e/internal/rig"
	"github.com/airlock/airlock/internal/diff"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/forgetest"
	"github.com/airlock/airlock/internal/forge/gitea"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestGiteaContract(t *testing.T) {
	forgetest.Contract(t, gitea.New, func(t *testing.T) forgetest.Stage { return giteaStage(t, rig.StartGitea(t).NewRepo(t)) })
}

func TestGiteaUnderASubPath(t *testing.T) {
	front := httptest.NewUnstartedServer(nil)
	g := rig.StartGiteaAt(t, "http://"+front.Listener.Addr().String()+"/code")
	front.Config.Handler = g.Handler(t)
	front.Start()
	defer front.Close()
	repo := g.NewRepo(t)
	trial := forgetest.NewTrial(t, gitea.New, giteaStage(t, repo))
	trial.Must(trial.Post(false, "", trial.Inline(diff.Line{New: 3}, "finding")))
	trial.Find(trial.Client, "finding")
	if want := front.URL + "/code/" + repo.Repo + "/pulls/1"; trial.Request.URL != want {
		t.Errorf("the request is at %s, want %s", trial.Request.URL, want)
	}
}

func TestGiteaAfterARename(t *testing.T) {
	repo := rig.StartGitea(t).NewRepo(t)
	trial := forgetest.NewTrial(t, gitea.New, giteaStage(t, repo))
	repo.Call(t, repo.Owner, http.MethodPatch, "/repos/"+repo.Repo, map[string]string{"name": "gadgets"}, nil)
	err := trial.Client.PostComment(t.Context(), trial.Request.Ref, trial.Text("hello"))
	if seen := trial.Seen(trial.Client); (err == nil) != (len(seen) == 1) {
		t.Errorf("posting gave error %v, and the forge has %+v", err, seen)
	}
}

// Gitea hides a draft from the lists in its API, but puts one that was made through the API on the request's page.
func TestGiteaShowsADraftToEveryReader(t *testing.T) {
	trial := forgetest.NewTrial(t, gitea.New, giteaStage(t, rig.StartGitea(t).NewRepo(t)))
	trial.MakePublic()
	trial.Must(trial.Post(true, "", trial.Inline(diff.Line{New: 3}, "an unsubmitted finding")))
	response, err := http.Get(trial.Request.URL)
	trial.Must(err)
	page, err := io.ReadAll(response.Body)
	trial.Must(errors.Join(err, response.Body.Close()))
	if !bytes.Contains(page, []byte("an unsubmitted finding")) {
		t.Error("this Gitea hides the draft: say from which version on in the comment on forge.Review and in the manual")
	}
}

func TestGiteaApproval(t *testing.T) {
	repo := rig.StartGitea(t).NewRepo(t)
	trial := forgetest.NewTrial(t, gitea.New, giteaStage(t, repo))
	trial.Must(trial.Client.(forge.Approver).SubmitApproval(t.Context(), trial.Request))
	if got := reviews(t, repo, trial.Request.Ref); len(got) != 1 || got[0].State != "APPROVED" || got[0].Commit != trial.Request.HeadSHA {
		t.Errorf("Gitea has the reviews %+v", got)
	}
}

// giteaStage makes the other user an administrator, whom Gitea shows everyone's drafts.
func giteaStage(t *testing.T, r *rig.GiteaRepo) forgetest.Stage {
	api := "/repos/" + r.Repo
	return forgetest.Stage{
		Instance: r.Instance(r.Bot.Token), ReadOnlyToken: r.Bot.ReadOnlyToken, OtherToken: r.Admin.Token,
		Open:       func(proposal forgetest.Proposal) forge.Ref { return r.Open(t, proposal) },
		Push:       func(ref forge.Ref, files map[string]string) { r.Push(t, ref, files) },
		PushBase:   func(files map[string]string) { r.PushBase(t, files) },
		Merge:      func(ref forge.Ref) { r.Merge(t, ref) },
		MakePublic: func() { r.Call(t, r.Owner, http.MethodPatch, api, map[string]bool{"private": false}, nil) },
		Comments:   func(ref forge.Ref) []forgetest.Posted { return lineComments(t, r, ref) },
		Resolve: func(_ forge.Ref, commentID int64) string {
			resolve(t, r, commentID)
			return r.Owner.Login
		},
		Approved: func(ref forge.Ref) bool {
			return slices.ContainsFunc(reviews(t, r, ref), func(each review) bool { return each.State != "COMMENT" })
		},
		Statuses: func(sha string) (statuses []forgetest.Status) {
			var combined struct {
				Statuses []struct{ Context, Status, Description string }
			}
			r.Call(t, r.Owner, http.MethodGet, api+"/commits/"+sha+"/status", nil, &combined)
			for _, each := range combined.Statuses {
				statuses = append(statuses, forgetest.Status{Commit: sha, Name: each.Context, State: each.Status, Description: each.Description})
			}
			return statuses
		},
	}
}

type review struct {
	ID     int64
	State  string
	Commit string `json:"commit_id"`
}

func reviews(t *testing.T, r *rig.GiteaRepo, ref forge.Ref) (all []review) {
	r.Call(t, r.Bot, http.MethodGet, fmt.Sprintf("/repos/%s/pulls/%d/reviews", r.Repo, ref.Number), nil, &all)
	return all
}

func lineComments(t *testing.T, r *rig.GiteaRepo, ref forge.Ref) (posted []forgetest.Posted) {
	for _, review := range reviews(t, r, ref) {
		var comments []struct {
			Body, Path string
			New        int `json:"position"`
			Old        int `json:"original_position"`
		}
		r.Call(t, r.Bot, http.MethodGet, fmt.Sprintf("/repos/%s/pulls/%d/reviews/%d/comments", r.Repo, ref.Number, review.ID), nil, &comments)
		for _, each := range comments {
			side := diff.New
			if each.New == 0 {
				side = diff.Old
			}
			posted = append(posted, forgetest.Posted{Body: each.Body, Path: each.Path, Line: cmp.Or(each.New, each.Old), Side: side, Commit: review.Commit})
		}
	}
	return posted
}

// resolve presses the button on the web page as the owner, since the API has no such call.
func resolve(t *testing.T, r *rig.GiteaRepo, commentID int64) {
	jar, err := cookiejar.New(nil)
	rig.Must(t, err)
	site, err := url.Parse(r.Direct)
	rig.Must(t, err)
	submit := func(path string, form url.Values) {
		for _, cookie := range jar.Cookies(site) {
			if cookie.Name == "_csrf" {
				form.Set(cookie.Name, cookie.Value)
			}
		}
		response, err := (&http.Client{Jar: jar}).PostForm(r.Direct+path, form)
		rig.Must(t, err)
		rig.Must(t, response.Body.Close())
		if response.StatusCode != http.StatusOK {
			t.Fatalf("POST %s: %s", path, response.Status)
		}
	}
	submit("/user/login", url.Values{"user_name": {r.Owner.Login}, "password": {r.Owner.Password}})
	submit("/"+r.Repo+"/issues/resolve_conversation", url.Values{"origin": {"timeline"}, "action": {"Resolve"}, "comment_id": {strconv.FormatInt(commentID, 10)}})
}
