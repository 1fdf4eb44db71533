// Package gitea is the forge client for Gitea and Forgejo.
//
// Start with [New].
package gitea

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	sdk "code.gitea.io/sdk/gitea"
	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/diff"
	"github.com/airlock/airlock/internal/forge"
)

const access = "the scopes read:user, write:repository and write:issue, whose user may write to the repository to set a status or to triage"

type client struct {
	url  string
	http *http.Client
}

// New returns a client without making a request.
func New(instance forge.Instance) (forge.Client, error) {
	httpClient, err := forge.NewHTTPClient(instance, access)
	if err != nil {
		return nil, err
	}
	return &client{url: instance.URL, http: httpClient}, nil
}

// api makes an SDK client for each call, because the SDK keeps the context in its client.
func (c *client) api(ctx context.Context) *sdk.Client {
	// Only the version probe can fail, and an empty version switches it off.
	api, _ := sdk.NewClient(c.url, sdk.SetGiteaVersion(""), sdk.SetHTTPClient(c.http), sdk.SetContext(ctx))
	return api
}

func (c *client) Self(ctx context.Context) (forge.User, error) {
	user, _, err := c.api(ctx).GetMyUserInfo()
	return userOf(user), err
}

// Request never reports conflicts: Gitea calls a request unmergeable in the same way while it is still checking.
func (c *client) Request(ctx context.Context, ref forge.Ref) (forge.Request, error) {
	owner, name := split(ref.Repo)
	pull, _, err := c.api(ctx).GetPullRequest(owner, name, int64(ref.Number))
	if err != nil {
		return forge.Request{}, err
	}
	if pull.Base == nil || pull.Head == nil {
		return forge.Request{}, errors.New("the forge's answer names no branches\nhint: check the forge's url and kind")
	}
	return requestOf(ref.Repo, pull), nil
}

func requestOf(repo string, pull *sdk.PullRequest) forge.Request {
	ref := forge.Ref{Repo: repo, Number: int(pull.Index)}
	request := forge.Request{
		Ref: ref, URL: pull.HTMLURL, Title: pull.Title, Description: pull.Body, Author: userOf(pull.Poster),
		Open: pull.State == sdk.StateOpen, Merged: pull.HasMerged, Draft: pull.Draft, FromFork: pull.Head.RepoID != pull.Base.RepoID,
		BaseBranch: pull.Base.Ref, HeadBranch: pull.Head.Ref, HeadSHA: pull.Head.Sha, HeadRef: fmt.Sprintf("refs/pull/%d/head", ref.Number),
		BaseSHA: cmp.Or(pull.Base.Sha, pull.MergeBase), Created: forge.Moment(pull.Created), Updated: forge.Moment(pull.Updated),
	}
	// The base's SHA is the branch's tip today, which after a merge holds the change. The merge base stays as it was.
	if !request.Open {
		request.BaseSHA = cmp.Or(pull.MergeBase, pull.Base.Sha)
	}
	return request
}

func (c *client) Patches(ctx context.Context, ref forge.Ref) ([]diff.File, error) {
	owner, name := split(ref.Repo)
	patch, _, err := c.api(ctx).GetPullRequestDiff(owner, name, int64(ref.Number), sdk.PullRequestDiffOptions{})
	if errors.Is(err, forge.ErrTooLarge) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	parsed, _, err := gitdiff.Parse(bytes.NewReader(patch))
	if err != nil {
		// The parser's error would quote the change.
		return nil, errors.New("the forge's diff cannot be read\nhint: try again, in case it was cut short")
	}
	files := make([]diff.File, len(parsed))
	for i, each := range parsed {
		file := diff.File{Path: each.NewName, OldPath: each.NewName, Status: diff.Modified, Kind: diff.Text, Hunks: diff.HunksOf(each)}
		switch {
		case each.IsNew, each.IsCopy:
			file.Status = diff.Added
		case each.IsDelete:
			file.Status, file.Path, file.OldPath = diff.Deleted, each.OldName, each.OldName
		case each.IsRename:
			file.Status, file.OldPath = diff.Renamed, each.OldName
		}
		if each.IsBinary {
			file.Kind = diff.Binary
		}
		files[i] = file
	}
	return files, nil
}

// InheritedTemplate finds none, as Gitea's templates belong to one repository.
func (*client) InheritedTemplate(context.Context, string) (string, error) { return "", nil }

const pageSize = 50

func pageAt(page int) sdk.ListOptions { return sdk.ListOptions{Page: page, PageSize: pageSize} }

// list also reads a list that has a count but no links.
func list[T any](read func(sdk.ListOptions) ([]T, *sdk.Response, error)) ([]T, error) {
	seen := 0
	return forge.Pages(func(page int) ([]T, bool, error) {
		items, response, err := read(pageAt(page))
		seen += len(items)
		return items, err == nil && (response.NextPage != 0 || len(items) > 0 && seen < totalOf(response)), err
	})
}

func totalOf(response *sdk.Response) int {
	total, _ := strconv.Atoi(response.Header.Get("X-Total-Count")) // No count is 0.
	return total
}

func split(repo string) (owner, name string) {
	owner, name, _ = strings.Cut(repo, "/")
	return owner, name
}

func userOf(user *sdk.User) forge.User {
	if user == nil {
		return forge.User{}
	}
	return forge.User{ID: user.ID, Login: user.UserName, Bot: forge.IsBotLogin(config.Gitea, user.UserName)}
}
