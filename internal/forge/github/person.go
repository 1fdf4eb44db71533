package github

import (
	"context"
	"net/http"

	sdk "github.com/google/go-github/v93/github"

	"github.com/airlock/airlock/internal/forge"
)

func (c *client) RepositoryPage(ctx context.Context, _ string, page int) ([]forge.Repository, bool, error) {
	options := &sdk.RepositoryListByAuthenticatedUserOptions{Sort: "pushed", ListOptions: sdk.ListOptions{Page: page, PerPage: pageSize}}
	repos, response, err := c.api.Repositories.ListByAuthenticatedUser(ctx, options)
	return forge.Each(repos, repositoryOf), err == nil && response.NextPage != 0, err
}

func (c *client) RequestPage(ctx context.Context, repo string, query forge.Query, page int) ([]forge.Request, bool, error) {
	owner, name := split(repo)
	pulls, response, err := c.api.PullRequests.List(ctx, owner, name, &sdk.PullRequestListOptions{
		State: query.OpenOrClosed(), Base: query.BaseBranch, Sort: "updated", Direction: "desc", ListOptions: sdk.ListOptions{Page: page, PerPage: pageSize},
	})
	return forge.Each(pulls, func(pull *sdk.PullRequest) forge.Request { return requestOf(repo, pull) }), err == nil && response.NextPage != 0, err
}

// SubmitApproval looks at the head first, because GitHub takes an approval of any commit of the request.
func (c *client) SubmitApproval(ctx context.Context, request forge.Request) error {
	if err := forge.CheckHead(ctx, c, request); err != nil {
		return err
	}
	owner, name := split(request.Repo)
	approval := &sdk.PullRequestReviewRequest{CommitID: &request.HeadSHA, Event: new("APPROVE")}
	_, _, err := c.api.PullRequests.CreateReview(ctx, owner, name, request.Number, approval)
	switch {
	case forge.Refused(err, http.StatusUnprocessableEntity, "pending review"):
		return forge.PendingReview("and GitHub allows no approval beside it")
	case forge.Refused(err, http.StatusUnprocessableEntity, "your own"):
		return forge.OwnRequest()
	}
	return err
}
