//go:build e2e && linux

package rig

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/forgetest"
)

// GiteaRepo is a private repository with the same helpers as a [forgetest.Server].
type GiteaRepo struct {
	*Gitea
	// Repo is OWNER/NAME.
	Repo string
	// Bot may write. Author opens every request, and may only read.
	Owner, Bot, Author GiteaUser

	local forgetest.Repository
	// sources holds the repository of each request's branch.
	sources    map[int]string
	lastNumber int
	labels     []forge.Label
}

// NewRepo creates a repository and its users.
func (g *Gitea) NewRepo(t *testing.T) *GiteaRepo {
	t.Helper()
	r := &GiteaRepo{Gitea: g, Owner: g.NewUser(t, "owner"), Bot: g.NewUser(t, "bot"), Author: g.NewUser(t, "author"), local: forgetest.NewRepository(t)}
	r.Repo, r.sources = r.Owner.Login+"/widgets", map[int]string{}
	g.Call(t, g.Admin, http.MethodPost, "/admin/users/"+r.Owner.Login+"/repos", map[string]any{"name": "widgets", "private": true, "default_branch": "main"}, nil)
	r.Grant(t, r.Bot.Login, true)
	r.Grant(t, r.Author.Login, false)
	return r
}

// Open makes the commits of a proposal and a pull request for them. Earlier issues must have been opened through r.
func (r *GiteaRepo) Open(t *testing.T, proposal forgetest.Proposal) forge.Ref {
	t.Helper()
	if len(proposal.Base) > 0 || len(r.sources) == 0 {
		r.PushBase(t, proposal.Base)
	}
	source := r.Repo
	r.lastNumber++
	ref := forge.Ref{Repo: r.Repo, Number: r.lastNumber}
	head := branchOf(ref)
	if proposal.FromFork {
		source, head = r.Author.Login+"/widgets", r.Author.Login+":"+head
		if status, _ := r.try(t, r.Author, http.MethodGet, "/repos/"+source, nil); status == http.StatusNotFound {
			r.Call(t, r.Author, http.MethodPost, "/repos/"+r.Repo+"/forks", struct{}{}, nil)
		}
	}
	r.sources[ref.Number] = source
	r.push(t, source, branchOf(ref), "main", cmp.Or(proposal.Message, proposal.Title), proposal.Head)
	title := cmp.Or(proposal.Title, "Change")
	if proposal.Draft {
		title = "WIP: " + title
	}
	r.Call(t, r.Author, http.MethodPost, "/repos/"+r.Repo+"/pulls", map[string]string{"base": "main", "head": head, "title": title, "body": proposal.Description}, nil)
	return ref
}

// RequestURL returns the address of a request's web page.
func (r *GiteaRepo) RequestURL(ref forge.Ref) string {
	return fmt.Sprintf("%s/%s/pulls/%d", r.URL, ref.Repo, ref.Number)
}

// Push adds a commit to a request, and waits until the request has it.
func (r *GiteaRepo) Push(t *testing.T, ref forge.Ref, files map[string]string) {
	t.Helper()
	r.update(t, ref, branchOf(ref), files)
}

// ForcePush replaces a request's commits with one on today's main.
func (r *GiteaRepo) ForcePush(t *testing.T, ref forge.Ref, files map[string]string) {
	t.Helper()
	r.update(t, ref, "main", files)
}

// PushBase adds a commit to main.
func (r *GiteaRepo) PushBase(t *testing.T, files map[string]string) {
	t.Helper()
	r.push(t, r.Repo, "main", "main", "Change main", files)
}

// PushBaseAs is [GiteaRepo.PushBase] with an author.
func (r *GiteaRepo) PushBaseAs(t *testing.T, login string, files map[string]string) {
	t.Helper()
	r.send(t, r.Repo, "main", r.local.CommitAs(t, login, forgetest.MainRef, forgetest.MainRef, "Change main", files))
}

// Merge merges a request, once Gitea has checked it. Later commits to main must not be made through r.
func (r *GiteaRepo) Merge(t *testing.T, ref forge.Ref) {
	t.Helper()
	Eventually(t, "the merge", func() bool {
		status, _ := r.try(t, r.Owner, http.MethodPost, fmt.Sprintf("/repos/%s/pulls/%d/merge", r.Repo, ref.Number), map[string]string{"do": "merge"})
		return status == http.StatusOK
	})
}

// Comment adds a comment by any user, and returns its ID.
func (r *GiteaRepo) Comment(t *testing.T, ref forge.Ref, as GiteaUser, body string) int64 {
	t.Helper()
	var comment struct{ ID int64 }
	r.Call(t, as, http.MethodPost, fmt.Sprintf("/repos/%s/issues/%d/comments", r.Repo, ref.Number), map[string]string{"body": body}, &comment)
	return comment.ID
}

func branchOf(ref forge.Ref) string { return fmt.Sprintf("change-%d", ref.Number) }

func (r *GiteaRepo) update(t *testing.T, ref forge.Ref, parent string, files map[string]string) {
	t.Helper()
	sha := r.push(t, r.sources[ref.Number], branchOf(ref), parent, "Change more", files)
	Eventually(t, "the request to have the push", func() bool {
		return strings.HasPrefix(r.local.Git(t, "ls-remote", r.remote(r.Repo), fmt.Sprintf("refs/pull/%d/head", ref.Number)), sha)
	})
}

func (r *GiteaRepo) push(t *testing.T, repo, branch, parent, message string, files map[string]string) (sha string) {
	t.Helper()
	sha = r.local.Commit(t, "refs/heads/"+branch, "refs/heads/"+parent, message, files)
	r.send(t, repo, branch, sha)
	return sha
}

func (r *GiteaRepo) send(t *testing.T, repo, branch, sha string) {
	t.Helper()
	r.local.Git(t, "push", "--quiet", "--force", r.remote(repo), branch)
	Eventually(t, "Gitea to take in the push", func() bool {
		_, known := r.try(t, r.Admin, http.MethodGet, "/repos/"+repo+"/branches/"+branch, nil)
		_, state := r.try(t, r.Admin, http.MethodGet, "/repos/"+repo, nil)
		return bytes.Contains(known, []byte(sha)) && bytes.Contains(state, []byte(`"empty":false`))
	})
}

func (r *GiteaRepo) remote(repo string) string {
	return strings.Replace(r.Direct, "://", "://"+r.Admin.Login+":"+r.Admin.Token+"@", 1) + "/" + repo + ".git"
}
