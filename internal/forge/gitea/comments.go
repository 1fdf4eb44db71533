package gitea

import (
	"cmp"
	"context"
	"slices"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/airlock/airlock/internal/forge"
)

func (c *client) IssueComments(ctx context.Context, ref forge.Ref) ([]forge.Comment, error) {
	owner, name := split(ref.Repo)
	// Gitea sends these all at once whatever the page, so only a link can mean more.
	notes, err := forge.Pages(func(page int) ([]*sdk.Comment, bool, error) {
		options := sdk.ListIssueCommentOptions{ListOptions: pageAt(page)}
		notes, response, err := c.api(ctx).ListIssueComments(owner, name, int64(ref.Number), options)
		return notes, err == nil && response.NextPage != 0, err
	})
	return forge.OldestFirst(forge.Each(notes, func(note *sdk.Comment) forge.Comment {
		return forge.Comment{ID: note.ID, Author: userOf(note.Poster), Body: note.Body, URL: note.HTMLURL, Created: note.Created, Editable: true}
	})), err
}

func (c *client) Comments(ctx context.Context, ref forge.Ref) ([]forge.Comment, error) {
	comments, err := c.IssueComments(ctx, ref)
	if err != nil {
		return nil, err
	}
	reviews, err := c.reviews(ctx, ref)
	if err != nil {
		return nil, err
	}
	for _, review := range reviews {
		if review.Body != "" {
			comments = append(comments, forge.Comment{
				ID: review.ID, Author: userOf(review.Reviewer), Body: review.Body, URL: review.HTMLURL, Created: review.Submitted, Draft: isDraft(review),
			})
		}
		onLines, err := c.lineComments(ctx, ref, review)
		if err != nil {
			return nil, err
		}
		comments = append(comments, onLines...)
	}
	return forge.OldestFirst(comments), nil
}

func (c *client) lineComments(ctx context.Context, ref forge.Ref, review *sdk.PullReview) ([]forge.Comment, error) {
	if review.CodeCommentsCount == 0 {
		return nil, nil
	}
	owner, name := split(ref.Repo)
	listed, _, err := c.api(ctx).ListPullReviewComments(owner, name, int64(ref.Number), review.ID)
	if err != nil {
		return nil, err
	}
	// A review's comments on one line are a thread, and only the first of them names its resolver.
	type thread struct {
		path          string
		line, oldLine uint64
	}
	resolvers := map[thread]forge.User{}
	for _, each := range listed {
		if each.Resolver != nil {
			resolvers[thread{each.Path, each.LineNum, each.OldLineNum}] = userOf(each.Resolver)
		}
	}
	comments := make([]forge.Comment, len(listed))
	for i, each := range listed {
		comments[i] = forge.Comment{
			ID: each.ID, Author: userOf(each.Reviewer), Body: each.Body, URL: each.HTMLURL, Created: each.Created, Draft: isDraft(review),
			Path: each.Path, Line: int(cmp.Or(each.LineNum, each.OldLineNum)), OnOldSide: each.LineNum == 0 && each.OldLineNum != 0,
			Head: review.CommitID, ResolvedBy: resolvers[thread{each.Path, each.LineNum, each.OldLineNum}],
		}
	}
	return comments, nil
}

// reviews returns the published reviews and the user's own draft.
func (c *client) reviews(ctx context.Context, ref forge.Ref) ([]*sdk.PullReview, error) {
	owner, name := split(ref.Repo)
	seen := 0
	reviews, err := forge.Pages(func(page int) ([]*sdk.PullReview, bool, error) {
		options := sdk.ListPullReviewsOptions{ListOptions: pageAt(page)}
		reviews, response, err := c.api(ctx).ListPullReviews(owner, name, int64(ref.Number), options)
		if err != nil {
			return nil, false, err
		}
		// This list has a count but no links. Other people's drafts are counted and then left out, so any page may be short.
		total := totalOf(response)
		seen += len(reviews)
		return reviews, response.NextPage != 0 || seen < total && (len(reviews) > 0 || page*pageSize < total), nil
	})
	if !slices.ContainsFunc(reviews, isDraft) {
		return reviews, err
	}
	// An administrator is shown everyone's drafts.
	self, err := c.Self(ctx)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(reviews, func(review *sdk.PullReview) bool { return isDraft(review) && userOf(review.Reviewer).ID != self.ID }), nil
}

func isDraft(review *sdk.PullReview) bool { return review.State == sdk.ReviewStatePending }
