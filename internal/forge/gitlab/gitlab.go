// Package gitlab is the forge client for GitLab.com and self-managed GitLab.
//
// Start with [New].
package gitlab

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	sdk "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/airlock/airlock/internal/diff"
	"github.com/airlock/airlock/internal/forge"
)

const access = "the api scope (read_api only reads), and the Developer role to set a status or to triage; CI_JOB_TOKEN cannot comment"

const pageSize = 100

type client struct {
	api       *sdk.Client
	anonymous bool
}

// New returns a client without making a request.
func New(instance forge.Instance) (forge.Client, error) {
	httpClient, err := forge.NewHTTPClient(instance, access)
	if err != nil {
		return nil, err
	}
	api, err := sdk.NewAuthSourceClient(sdk.Unauthenticated{},
		sdk.WithURLWarningLogger(slog.New(slog.DiscardHandler)), sdk.WithBaseURL(strings.TrimRight(instance.URL, "/")+"/api/v4"),
		sdk.WithHTTPClient(httpClient), sdk.WithoutRetries(), sdk.WithCustomLimiter(noLimiter{}))
	if err != nil {
		return nil, err
	}
	return &client{api: api, anonymous: instance.Anonymous()}, nil
}

// noLimiter leaves rate limits to the HTTP client.
type noLimiter struct{}

func (noLimiter) Wait(context.Context) error { return nil }

func (c *client) Self(ctx context.Context) (forge.User, error) {
	user, _, err := c.api.Users.CurrentUser(sdk.WithContext(ctx))
	if err != nil {
		return forge.User{}, err
	}
	return userOf(user.ID, user.Username), nil
}

func (c *client) Request(ctx context.Context, ref forge.Ref) (forge.Request, error) {
	merge, err := c.preparedRequest(ctx, ref)
	if err != nil {
		return forge.Request{}, err
	}
	request := requestOf(ref.Repo, &merge.BasicMergeRequest)
	request.HeadSHA, request.BaseSHA, request.MergeBaseSHA = merge.DiffRefs.HeadSha, merge.DiffRefs.StartSha, merge.DiffRefs.BaseSha
	return request, nil
}

func requestOf(repo string, merge *sdk.BasicMergeRequest) forge.Request {
	ref := forge.Ref{Repo: repo, Number: int(merge.IID)}
	request := forge.Request{
		Ref: ref, URL: merge.WebURL, Title: merge.Title, Description: merge.Description,
		Open: merge.State == "opened", Merged: merge.State == "merged", Draft: merge.Draft, FromFork: merge.SourceProjectID != merge.TargetProjectID,
		BaseBranch: merge.TargetBranch, HeadBranch: merge.SourceBranch, HeadRef: fmt.Sprintf("refs/merge-requests/%d/head", ref.Number),
		HeadSHA: merge.SHA, Conflicts: merge.HasConflicts, Created: forge.Moment(merge.CreatedAt), Updated: forge.Moment(merge.UpdatedAt),
	}
	if merge.Author != nil {
		request.Author = userOf(merge.Author.ID, merge.Author.Username)
	}
	return request
}

// preparedRequest waits for the diff, which GitLab makes only after it has created the merge request.
func (c *client) preparedRequest(ctx context.Context, ref forge.Ref) (*sdk.MergeRequest, error) {
	const longestPause = 16 * time.Second
	for pause := 250 * time.Millisecond; ; pause *= 2 {
		merge, _, err := c.api.MergeRequests.GetMergeRequest(ref.Repo, int64(ref.Number), nil, sdk.WithContext(ctx))
		if err != nil || merge.DiffRefs.HeadSha != "" {
			return merge, err
		}
		if pause > longestPause {
			return nil, errors.New("GitLab has no diff for this merge request\nhint: check that its source branch exists, and try again in a minute")
		}
		if err := forge.Pause(ctx, pause); err != nil {
			return nil, err
		}
	}
}

func (c *client) Patches(ctx context.Context, ref forge.Ref) ([]diff.File, error) {
	// Some versions answer 500 to a longer page of diffs.
	const diffsOnAPage = 30
	listed, err := list(func(page sdk.ListOptions) ([]*sdk.MergeRequestDiff, *sdk.Response, error) {
		page.PerPage = diffsOnAPage
		return c.api.MergeRequests.ListMergeRequestDiffs(ref.Repo, int64(ref.Number), &sdk.ListMergeRequestDiffsOptions{ListOptions: page}, sdk.WithContext(ctx))
	})
	if err != nil {
		return nil, err
	}
	files := make([]diff.File, len(listed))
	for i, each := range listed {
		file := diff.File{Path: each.NewPath, OldPath: each.OldPath, OldMode: each.AMode, Mode: each.BMode, Status: diff.Modified, Kind: diff.Text}
		switch {
		case each.NewFile:
			file.Status, file.OldMode = diff.Added, ""
		case each.DeletedFile:
			file.Status, file.Mode = diff.Deleted, ""
		case each.RenamedFile:
			file.Status = diff.Renamed
		}
		switch {
		case each.Diff == "" && (each.TooLarge || each.Collapsed):
			file.Kind = diff.TooLarge
		case strings.HasPrefix(each.Diff, "Binary files "):
			file.Kind = diff.Binary
		default:
			file = forge.WithPatch(file, each.Diff)
		}
		files[i] = file
	}
	return files, nil
}

// InheritedTemplate follows GitLab's own order: the description in the project's settings, then a template named Default.
func (c *client) InheritedTemplate(ctx context.Context, repo string) (string, error) {
	const kind = "merge_requests"
	project, _, err := c.api.Projects.GetProject(repo, nil, sdk.WithContext(ctx))
	if err != nil {
		return "", err
	}
	if project.MergeRequestsTemplate != "" {
		return project.MergeRequestsTemplate, nil
	}
	templates, err := list(func(page sdk.ListOptions) ([]*sdk.ProjectTemplate, *sdk.Response, error) {
		return c.api.ProjectTemplates.ListTemplates(repo, kind, &sdk.ListProjectTemplatesOptions{ListOptions: page}, sdk.WithContext(ctx))
	})
	for _, each := range templates {
		if strings.EqualFold(each.Name, "default") {
			template, _, err := c.api.ProjectTemplates.GetProjectTemplate(repo, kind, each.Key, sdk.WithContext(ctx))
			if err != nil {
				return "", err
			}
			return template.Content, nil
		}
	}
	return "", err
}

func list[T any](read func(sdk.ListOptions) ([]T, *sdk.Response, error)) ([]T, error) {
	return forge.Pages(func(page int) ([]T, bool, error) {
		items, response, err := read(sdk.ListOptions{Page: int64(page), PerPage: pageSize})
		return items, err == nil && response.NextPage != 0, err
	})
}
