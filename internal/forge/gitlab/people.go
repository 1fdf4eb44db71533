package gitlab

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"

	sdk "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/forge"
)

// userOf tells a bot by its login, because GitLab says no more of an author.
func userOf(id int64, login string) forge.User {
	return forge.User{ID: id, Login: login, Bot: forge.IsBotLogin(config.GitLab, login)}
}

// idOf returns 0 if no account has the login.
func (c *client) idOf(ctx context.Context, login string) (int64, error) {
	users, _, err := c.api.Users.ListUsers(&sdk.ListUsersOptions{Username: &login}, sdk.WithContext(ctx))
	for _, user := range users {
		if strings.EqualFold(user.Username, login) {
			return user.ID, nil
		}
	}
	return 0, err
}

func (c *client) identify(ctx context.Context, user forge.User) (int64, error) {
	if user.ID != 0 {
		return user.ID, nil
	}
	return c.idOf(ctx, user.Login)
}

func (c *client) CanWrite(ctx context.Context, repo string, user forge.User) (bool, error) {
	id, err := c.identify(ctx, user)
	if id == 0 {
		return false, err
	}
	member, _, err := c.api.ProjectMembers.GetInheritedProjectMember(repo, id, sdk.WithContext(ctx))
	if errors.Is(err, forge.ErrNotFound) && !forge.Refused(err, http.StatusNotFound, "project not found") {
		return false, nil
	}
	return err == nil && member.State == "active" && member.AccessLevel >= sdk.DeveloperPermissions, err
}

func (c *client) HasContributed(ctx context.Context, repo string, user forge.User) (bool, error) {
	id, err := c.identify(ctx, user)
	if id == 0 {
		return false, err
	}
	options := &sdk.ListProjectMergeRequestsOptions{ListOptions: sdk.ListOptions{PerPage: 1}, State: new("merged"), AuthorID: &id}
	merges, _, err := c.api.MergeRequests.ListProjectMergeRequests(repo, options, sdk.WithContext(ctx))
	return slices.ContainsFunc(merges, func(merge *sdk.BasicMergeRequest) bool { return requestOf(repo, merge).Author.ID == id }), err
}

func (c *client) Committers(ctx context.Context, repo, path string, most int) ([]forge.User, error) {
	commits, err := forge.FirstItems(most, func(page int) ([]*sdk.Commit, bool, error) {
		options := &sdk.ListCommitsOptions{ListOptions: sdk.ListOptions{Page: int64(page), PerPage: int64(min(most, pageSize))}, Path: &path}
		commits, response, err := c.api.Commits.ListCommits(repo, options, sdk.WithContext(ctx))
		return commits, err == nil && response.NextPage != 0, err
	})
	if err != nil || c.anonymous {
		return nil, err
	}
	var authors []forge.User
	owners := map[string]forge.User{}
	for _, commit := range commits {
		address := strings.ToLower(commit.AuthorEmail)
		if _, asked := owners[address]; !asked {
			if owners[address], err = c.ownerOf(ctx, address); err != nil {
				return nil, err
			}
		}
		if owners[address].ID != 0 {
			authors = append(authors, owners[address])
		}
	}
	return authors, nil
}

// ownerOf returns the account whose public or private commit address this is, or zero. GitLab's commits name no account,
// and its search also matches display names, which anyone can choose.
func (c *client) ownerOf(ctx context.Context, address string) (forge.User, error) {
	const mostCandidates = 5
	if local, host, _ := strings.Cut(address, "@"); host == "users.noreply."+strings.ToLower(c.api.BaseURL().Hostname()) {
		digits, _, _ := strings.Cut(local, "-")
		id, _ := strconv.ParseInt(digits, 10, 64) // No account has the ID 0.
		return c.userIf(ctx, id, func(*sdk.User) bool { return true })
	} else if local == "" || host == "" {
		return forge.User{}, nil
	}
	options := &sdk.ListUsersOptions{ListOptions: sdk.ListOptions{PerPage: mostCandidates}, Search: &address}
	candidates, _, err := c.api.Users.ListUsers(options, sdk.WithContext(ctx))
	for _, candidate := range candidates {
		user, err := c.userIf(ctx, candidate.ID, func(user *sdk.User) bool {
			return strings.EqualFold(user.PublicEmail, address) || strings.EqualFold(user.Email, address)
		})
		if err != nil || user.ID != 0 {
			return user, err
		}
	}
	return forge.User{}, err
}

// userIf returns zero unless the account exists and matches.
func (c *client) userIf(ctx context.Context, id int64, matches func(*sdk.User) bool) (forge.User, error) {
	switch user, _, err := c.api.Users.GetUser(id, nil, sdk.WithContext(ctx)); {
	case errors.Is(err, forge.ErrNotFound):
		return forge.User{}, nil
	case err != nil || !matches(user):
		return forge.User{}, err
	default:
		found := userOf(user.ID, user.Username)
		found.Bot = found.Bot || user.Bot
		return found, nil
	}
}
