package reviewer

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/airlock/airlock/internal/action"
	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/locate"
	"github.com/airlock/airlock/internal/git"
	"github.com/airlock/airlock/internal/llm"
	"github.com/airlock/airlock/internal/review"
	"github.com/airlock/airlock/internal/review/publish"
	"github.com/airlock/airlock/internal/secret"
)

// A remote is a request on a forge.
type remote struct {
	target   locate.Target
	token    secret.Value
	thread   *action.Thread
	isHosted bool
}

// targetOf takes the CI job's request if none is named.
func (r *Reviewer) targetOf(ctx context.Context, named string) (locate.Target, bool, error) {
	if named == "" {
		return r.finder.FromCI()
	}
	target, err := r.finder.Parse(ctx, named)
	return target, err == nil, err
}

func (r *Reviewer) connect(ctx context.Context, target locate.Target, needsToken bool) (*remote, error) {
	token, err := r.finder.Token(ctx, target.Forge)
	if err != nil {
		return nil, err
	}
	if token.Value.IsZero() && needsToken {
		return nil, fmt.Errorf("publishing needs a token, and %w", r.NoToken(target))
	}
	r.step("reading " + target.String())
	client, self, err := logIn(ctx, target, token)
	if err != nil {
		return nil, err
	}
	thread, err := action.Open(ctx, client, target.Ref(), self)
	if token.Value.IsZero() && (errors.Is(err, forge.ErrNotFound) || errors.Is(err, forge.ErrUnauthorized) || errors.Is(err, forge.ErrForbidden)) {
		return nil, fmt.Errorf("%s does not exist or is private, and %w", target, r.NoToken(target))
	}
	return &remote{target: target, token: token.Value, thread: thread}, err
}

// NoToken says that the forge of a target has no token, and how to give it one.
func (r *Reviewer) NoToken(target locate.Target) error {
	return fmt.Errorf("there is no token for %s\nhint: %s", target.Forge.URL, r.finder.HowToLogIn(target.Forge))
}

// logIn returns a zero user for a zero token.
func logIn(ctx context.Context, target locate.Target, token locate.Token) (client forge.Client, self forge.User, err error) {
	if client, err = locate.Connect(forge.Instance{Forge: target.Forge, Token: token.Value}); err != nil || token.Value.IsZero() {
		return client, self, err
	}
	if self, err = client.Self(ctx); err != nil {
		err = fmt.Errorf("the token from %s: %w", token.Source, err)
	}
	return client, self, err
}

func sourceAt(target locate.Target) source {
	return source{subject: target.URL(), scope: target.URL(), projects: []string{target.Name()}}
}

func (r *Reviewer) remoteSource(ctx context.Context, target locate.Target, asked Request) (source, error) {
	from := sourceAt(target)
	remote, err := r.connect(ctx, target, asked.Publish != None)
	if err != nil {
		return from, err
	}
	request := remote.thread.Request
	switch isCI := asked.Target == ""; {
	case isCI && request.Draft:
		from.skip = "The request is a draft."
		return from, nil
	case isCI && !request.Open:
		from.skip = "The request is closed."
		return from, nil
	}
	err = r.fetch(ctx, remote, r.clone, &from)
	from.rulesTip = from.baseTip
	return from, err
}

// fetch fills in a request's change. own, which may be nil, is used if it has the commits.
func (r *Reviewer) fetch(ctx context.Context, remote *remote, own *git.Local, from *source) (err error) {
	target, request := remote.target, remote.thread.Request
	from.remote, from.Title, from.Description = remote, request.Title, request.Description
	from.Head, from.LastCommit, from.baseName = request.HeadSHA, request.HeadSHA, request.BaseBranch
	for _, comment := range publish.ByPeople(remote.thread) {
		if !comment.Draft && comment.Body != "" { // a draft is private, and the model's words are not
			from.Discussion = append(from.Discussion, review.Remark{Author: comment.Author.Login, Body: comment.Body, Place: review.Place{Path: comment.Path, Line: comment.Line}})
		}
	}

	r.step("fetching " + target.Name())
	wanted := git.Wanted{HeadRef: request.HeadRef, HeadSHA: request.HeadSHA, BaseBranch: request.BaseBranch, BaseSHA: request.BaseSHA}
	if from.Repo, err = Clones(r.Config.Review, r.Paths).Fetch(ctx, GitRemote(target, remote.token), wanted, own); err != nil {
		return err
	}
	// Once a request is merged, the base branch holds its instructions too.
	if from.baseTip = from.Repo.BaseTip; !request.Open {
		from.baseTip = request.BaseSHA
	}
	from.Base, err = from.Repo.MergeBase(ctx, request.BaseSHA, request.HeadSHA)
	return err
}

// Clones returns the cache that reviews fetch into.
func Clones(settings config.Review, paths config.Paths) git.Cache {
	return git.Cache{Folder: filepath.Join(paths.Cache, "clones"), MaxSize: int64(settings.CacheSize)}
}

// GiteaDrafts is what a user must know before they draft there.
const GiteaDrafts = "Gitea shows a draft's comments to everyone who can read the request, though it notifies nobody"

// Mode says how a review is published.
type Mode uint8

// A Draft waits for the token's user to submit it.
const (
	None Mode = iota
	Draft
	Immediate
)

// Publish posts a finished review, which another job may have made. Such a job
// may be hijacked, so the target is the caller's or the CI job's, and the review must be of it.
func (r *Reviewer) Publish(ctx context.Context, result *review.Result, named string, mode Mode) error {
	target, found, err := r.targetOf(ctx, named)
	switch {
	case err != nil:
		return err
	case !found:
		return errors.New("there is no request to publish on\nhint: name it with --to")
	case result.Head == "":
		r.step("there is nothing to publish")
		return nil
	}
	remote, err := r.connect(ctx, target, true)
	if err != nil {
		return err
	}
	if result.Subject != target.URL() && result.Subject != remote.thread.Request.URL {
		return fmt.Errorf("this review is not of %s\nhint: run `airlock review %s`", target, target.URL())
	}
	return r.publish(ctx, remote, result, mode)
}

func (r *Reviewer) publish(ctx context.Context, remote *remote, result *review.Result, mode Mode) error {
	defer r.Stage.Start(review.Publishing)(llm.Spending{})
	filter, err := r.filterFor(remote)
	if err != nil {
		return err
	}
	r.step("publishing")
	// A review takes minutes, in which people push and other jobs post.
	if err := remote.thread.Refresh(ctx); err != nil {
		return fmt.Errorf("not published: %w", err)
	}
	publisher := publish.Publisher{
		Thread: remote.thread, Filter: filter, FileURL: remote.target.FileURL, Draft: mode == Draft,
		Template: r.handlingOf(remote.target.Name()).CommentTemplate,
	}
	done, err := publisher.Publish(ctx, result)
	if done.Comments > 0 || done.Summary {
		r.warn(r.update(context.WithoutCancel(ctx), result))
	}
	// Many who may comment may not set a status, and a missing one is not a green one.
	if done.Summary && errors.Is(err, forge.ErrForbidden) {
		r.warn(fmt.Errorf("no status was set: %w", err))
		err = nil
	}
	switch {
	case err != nil && done.Summary:
		return fmt.Errorf("the comments are published, but the status could not be set: %w", err)
	case err != nil:
		return fmt.Errorf("not published: %w", err)
	case !done.Summary:
		r.step("no comment is posted for a review that has the status " + string(result.Status))
	case mode == Draft:
		if remote.target.Forge.Kind == config.Gitea {
			r.step(GiteaDrafts)
		}
		r.step(fmt.Sprintf("drafted %s and the summary; read and submit them at %s", review.Count(done.Comments, "new comment"), remote.target.URL()))
	default:
		r.step(fmt.Sprintf("published %s and the summary at %s", review.Count(done.Comments, "new comment"), remote.target.URL()))
	}
	return nil
}
