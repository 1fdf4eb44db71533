// Package github is the forge client for github.com, GHE.com and GitHub Enterprise Server.
//
// Start with [New].
package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	sdk "github.com/google/go-github/v93/github"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/diff"
	"github.com/airlock/airlock/internal/forge"
)

const access = "the repo scope, or with read access to contents and write access to pull requests, commit statuses and, to triage, issues" +
	" (a workflow that a fork starts can only read)"

const pageSize = 100

type client struct {
	api        *sdk.Client
	graphQLURL string
	anonymous  bool
}

// New returns a client without making a request.
func New(instance forge.Instance) (forge.Client, error) {
	rest, graphQL, err := Endpoints(instance.URL)
	if err != nil {
		return nil, err
	}
	httpClient, err := forge.NewHTTPClient(instance, access)
	if err != nil {
		return nil, err
	}
	api, err := sdk.NewClient(sdk.WithHTTPClient(httpClient), sdk.WithURLs(&rest, nil), sdk.WithDisableRateLimitCheck())
	if err != nil {
		return nil, err
	}
	return &client{api: api, graphQLURL: graphQL, anonymous: instance.Anonymous()}, nil
}

// Endpoints returns the addresses of an instance's APIs.
func Endpoints(webRoot string) (rest, graphQL string, err error) {
	web, err := url.Parse(webRoot)
	if err != nil {
		return "", "", fmt.Errorf("%w\nhint: give the forge a url such as https://github.com", err)
	}
	if host := strings.TrimPrefix(strings.ToLower(web.Hostname()), "www."); host == "github.com" || strings.HasSuffix(host, ".ghe.com") {
		return "https://api." + host + "/", "https://api." + host + "/graphql", nil
	}
	return web.JoinPath("api/v3/").String(), web.JoinPath("api/graphql").String(), nil
}

func (c *client) Self(ctx context.Context) (forge.User, error) {
	user, _, err := c.api.Users.Get(ctx, "")
	if !errors.Is(err, forge.ErrForbidden) {
		return userOf(user), err
	}
	// The token of an App or a workflow may not ask for /user. Its viewer is the bot account that it writes as.
	var data struct {
		Viewer account `json:"viewer"`
	}
	err = c.graphQL(forge.Repeatable(ctx), viewerQuery, struct{}{}, &data)
	return data.Viewer.user(), err
}

func (c *client) Request(ctx context.Context, ref forge.Ref) (forge.Request, error) {
	owner, name := split(ref.Repo)
	pull, _, err := c.api.PullRequests.Get(ctx, owner, name, ref.Number)
	if err != nil {
		return forge.Request{}, err
	}
	return requestOf(ref.Repo, pull), nil
}

func requestOf(repo string, pull *sdk.PullRequest) forge.Request {
	ref, base, head := forge.Ref{Repo: repo, Number: pull.GetNumber()}, pull.GetBase(), pull.GetHead()
	return forge.Request{
		Ref: ref, URL: pull.GetHTMLURL(), Title: pull.GetTitle(), Description: pull.GetBody(), Author: userOf(pull.GetUser()),
		Open: pull.GetState() == "open", Merged: pull.GetMerged() || pull.MergedAt != nil, Draft: pull.GetDraft(),
		FromFork:   head.GetRepo().GetID() != base.GetRepo().GetID(),
		BaseBranch: base.GetRef(), HeadBranch: head.GetRef(), BaseSHA: base.GetSHA(), HeadSHA: head.GetSHA(),
		HeadRef: fmt.Sprintf("refs/pull/%d/head", ref.Number), Conflicts: pull.GetMergeableState() == "dirty",
		Created: pull.GetCreatedAt().UTC(), Updated: pull.GetUpdatedAt().UTC(),
	}
}

// Patches reads the list of files, because the whole diff is refused beyond 300 files or 20,000 lines.
func (c *client) Patches(ctx context.Context, ref forge.Ref) ([]diff.File, error) {
	owner, name := split(ref.Repo)
	listed, err := list(func(page sdk.ListOptions) ([]*sdk.CommitFile, *sdk.Response, error) {
		return c.api.PullRequests.ListFiles(ctx, owner, name, ref.Number, &page)
	})
	if err != nil {
		return nil, err
	}
	files := make([]diff.File, len(listed))
	for i, each := range listed {
		file := diff.File{Path: each.GetFilename(), OldPath: each.GetFilename(), Status: diff.Modified, Kind: diff.Text}
		switch each.GetStatus() {
		case "added", "copied":
			file.Status = diff.Added
		case "removed":
			file.Status = diff.Deleted
		case "renamed":
			file.Status, file.OldPath = diff.Renamed, cmp.Or(each.GetPreviousFilename(), file.Path)
		}
		if each.GetPatch() == "" && each.GetChanges() > 0 {
			file.Kind = diff.TooLarge
		}
		files[i] = forge.WithPatch(file, each.GetPatch())
	}
	return files, nil
}

func list[T any](read func(sdk.ListOptions) ([]T, *sdk.Response, error)) ([]T, error) {
	return forge.Pages(func(page int) ([]T, bool, error) {
		items, response, err := read(sdk.ListOptions{Page: page, PerPage: pageSize})
		return items, err == nil && response.NextPage != 0, err
	})
}

func split(repo string) (owner, name string) {
	owner, name, _ = strings.Cut(repo, "/")
	return url.PathEscape(owner), url.PathEscape(name)
}

func userOf(user *sdk.User) forge.User {
	return forge.User{ID: user.GetID(), Login: user.GetLogin(), Bot: user.GetType() == "Bot" || forge.IsBotLogin(config.GitHub, user.GetLogin())}
}
