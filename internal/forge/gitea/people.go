package gitea

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/airlock/airlock/internal/forge"
)

// CanWrite has no one call to rely on. Only a repository's administrator may ask for another's permission, and the
// answer leaves out teams whose access is set for each unit. Anyone may list the assignees, who are all that can push,
// but in an organisation also the members of teams that cannot.
func (c *client) CanWrite(ctx context.Context, repo string, user forge.User) (bool, error) {
	owner, name := split(repo)
	level, _, err := c.api(ctx).CollaboratorPermission(owner, name, user.Login)
	if err != nil && !isHidden(err) {
		return false, err
	}
	answered := err == nil && level != nil
	if answered && pushes(level.Permission) {
		return user.Is(userOf(level.User)), nil
	}
	if listed, err := c.isAssignee(ctx, repo, user); !listed {
		return false, err
	}
	teams, _, err := c.api(ctx).GetRepoTeams(owner, name)
	if forge.Refused(err, http.StatusMethodNotAllowed, "not owned by an organization") {
		return true, nil
	} else if err != nil {
		return false, err
	}
	return c.pushesAmong(ctx, owner, teams, user, answered)
}

// pushesAmong decides for an assignee in an organisation. onlyByTeam says that no other grant lets them push.
func (c *client) pushesAmong(ctx context.Context, organisation string, teams []*sdk.Team, user forge.User, onlyByTeam bool) (bool, error) {
	mayBeReader, mayBeWriter := len(teams) == 0, false // There is always a team of owners, unless the list is hidden.
	for _, team := range teams {
		members, err := list(func(page sdk.ListOptions) ([]*sdk.User, *sdk.Response, error) {
			return c.api(ctx).ListTeamMembers(team.ID, sdk.ListTeamMembersOptions{ListOptions: page})
		})
		if err != nil && !isHidden(err) {
			return false, err
		}
		isMember, writes := holds(members, user), pushes(sdk.AccessMode(team.UnitsMap["repo.code"]))
		if err != nil && team.Permission == sdk.AccessModeOwner {
			role, _, roleErr := c.api(ctx).GetOrgPermissions(organisation, user.Login)
			if roleErr != nil && !isHidden(roleErr) {
				return false, roleErr
			}
			isMember, err = roleErr == nil && role.IsOwner, roleErr
		}
		switch {
		case isMember && writes:
			return true, nil
		case writes:
			mayBeWriter = mayBeWriter || err != nil
		case isMember || err != nil:
			mayBeReader = true
		}
	}
	if !mayBeReader || onlyByTeam && !mayBeWriter {
		return !mayBeReader, nil
	}
	return false, fmt.Errorf("%w: Gitea does not show whether this member of the organisation may push\n"+
		"hint: make the token's user an administrator of the repository and a member of its teams that push, and give the token read:organization", forge.ErrForbidden)
}

func pushes(mode sdk.AccessMode) bool {
	return mode == sdk.AccessModeWrite || mode == sdk.AccessModeAdmin || mode == sdk.AccessModeOwner
}

// isHidden reports whether err is one of the two ways in which Gitea declines to show something.
func isHidden(err error) bool {
	return errors.Is(err, forge.ErrForbidden) || errors.Is(err, forge.ErrNotFound)
}

func holds(users []*sdk.User, user forge.User) bool {
	return slices.ContainsFunc(users, func(each *sdk.User) bool { return user.Is(userOf(each)) })
}

func (c *client) isAssignee(ctx context.Context, repo string, user forge.User) (bool, error) {
	assignees, _, err := c.api(ctx).GetAssignees(split(repo))
	return err == nil && holds(assignees, user), err
}

func (c *client) HasContributed(ctx context.Context, repo string, user forge.User) (bool, error) {
	owner, name := split(repo)
	return forge.AnyPage(func(page int) (found, more bool, err error) {
		options := sdk.ListIssueOption{ListOptions: pageAt(page), State: sdk.StateClosed, Type: sdk.IssueTypePull, CreatedBy: user.Login}
		pulls, response, err := c.api(ctx).ListRepoIssues(owner, name, options)
		return slices.ContainsFunc(pulls, func(pull *sdk.Issue) bool {
			return user.Is(userOf(pull.Poster)) && pull.PullRequest != nil && pull.PullRequest.HasMerged
		}), err == nil && response.NextPage != 0, c.unlessOnlyMissing(ctx, repo, err)
	})
}

func (c *client) Committers(ctx context.Context, repo, path string, most int) ([]forge.User, error) {
	owner, name := split(repo)
	commits, err := forge.FirstItems(most, func(page int) ([]*sdk.Commit, bool, error) {
		commits, response, err := c.api(ctx).ListRepoCommits(owner, name, sdk.ListCommitOptions{ListOptions: pageAt(page), Path: path})
		return commits, err == nil && response.NextPage != 0, err
	})
	if forge.Refused(err, http.StatusConflict, "empty") {
		return nil, nil
	}
	var authors []forge.User
	for _, commit := range commits {
		if author := userOf(commit.Author); author.ID > 0 {
			authors = append(authors, author)
		}
	}
	return authors, c.unlessOnlyMissing(ctx, repo, err)
}

// unlessOnlyMissing drops the 404 that Gitea gives, in place of an empty list, when a filter names what does not exist.
func (c *client) unlessOnlyMissing(ctx context.Context, repo string, err error) error {
	if errors.Is(err, forge.ErrNotFound) {
		_, err = c.Repository(ctx, repo)
	}
	return err
}
