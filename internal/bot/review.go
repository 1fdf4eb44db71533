package bot

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/llm"
	"github.com/airlock/airlock/internal/review"
	"github.com/airlock/airlock/internal/reviewer"
	"github.com/airlock/airlock/internal/store"
)

func (a *attempt) review(ctx context.Context, s site) error {
	request, err := s.client.Request(ctx, s.ref(a.run.Number))
	if err != nil {
		return err
	}
	a.progress.setTitle(request.Title)
	if !request.Open {
		return a.closed(ctx, s)
	}
	if err := a.isOutdated(request); err != nil {
		return err
	}
	if err := a.isWanted(ctx, s, request); err != nil {
		return err
	}
	if err := a.Store.Outdate(ctx, a.run, pushCause, pushCause+request.HeadSHA); err != nil {
		return err
	}
	asked, err := a.admitToModel(ctx, s, cmp.Or(a.run.Author, request.Author.Login))
	if err != nil {
		return err
	}
	asked.Hosted.Head, asked.Full = request.HeadSHA, a.task.Full

	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer every(ctx, time.Second, a.watchFor(s, request.HeadSHA, stop))()
	r := a.reviewer(ctx)
	defer r.Close()
	result, err := r.Review(ctx, asked)
	a.outcome.Result = encode(Result{Review: result})
	problems := errors.Join(err, errors.Join(result.Causes...))
	switch {
	case errors.Is(err, reviewer.ErrMoved), problems != nil && errors.Is(context.Cause(ctx), reviewer.ErrMoved):
		return a.superseded()
	case problems != nil && errors.Is(context.Cause(ctx), errClosed):
		return a.closed(context.WithoutCancel(ctx), s)
	case ctx.Err() != nil && problems != nil:
		return context.Cause(ctx)
	case reviewer.MayPass(err, result.Causes...):
		return problems
	case err != nil || result.Status == review.Failed:
		return lasting(cmp.Or(problems, errors.New(strings.Join(result.Problems, "\n"))))
	}
	return done(result.Headline())
}

var errClosed = errors.New("the request is closed")

// closed lets a catch-up find the same commit again, should the request be reopened.
func (a *attempt) closed(ctx context.Context, s site) error {
	return cmp.Or(a.Store.SetSeen(ctx, s.stored.ID, a.run.Number, "closed"), cancelled("The request is closed."))
}

// isOutdated goes by the forge and not by the order of deliveries, which may be any.
func (a *attempt) isOutdated(request forge.Request) error {
	if request.HeadSHA == a.task.Head || a.task.Carried {
		return nil
	}
	if err := a.allowForLag(); err != nil {
		return err
	}
	return a.superseded()
}

// superseded hands a maintainer's wish on to the newer commit, whose own event may lead to no review.
func (a *attempt) superseded() error {
	if a.task.Asked {
		a.follow(newRun(store.ReviewRun, a.run.Number, "carried on from "+a.run.ID, a.run.Author, task{Asked: true, Carried: true, Full: a.task.Full}))
	}
	return cancelled("A newer push has taken its place.")
}

// watchFor ends a review whose request was closed or has moved on. Publishing is left to finish.
// It asks the forge ever more rarely, and sooner when another review waits behind this one.
func (a *attempt) watchFor(s site, head string, stop context.CancelCauseFunc) func(context.Context) bool {
	const longestPause = 30 * time.Second
	var hurried time.Time
	looked, pause := time.Now(), 2*time.Second
	return func(ctx context.Context) bool {
		if awaited, _ := a.Store.IsAwaited(ctx, a.run); awaited && time.Since(hurried) > Lease/4 {
			hurried = time.Now()
		} else if time.Since(looked) < pause {
			return true
		}
		looked, pause = time.Now(), min(2*pause, longestPause)
		switch request, err := s.client.Request(ctx, s.ref(a.run.Number)); {
		case err != nil || a.progress.hasReached(string(review.Publishing)):
		case !request.Open:
			stop(errClosed)
		case request.HeadSHA != head:
			stop(reviewer.ErrMoved)
		}
		return true
	}
}

// isWanted ends a review that the repository has not asked for. A skip posts nothing.
func (a *attempt) isWanted(ctx context.Context, s site, request forge.Request) error {
	mandate, err := a.mandate(ctx, s, 0)
	if err != nil {
		return err
	}
	remembered, err := a.Store.Request(ctx, s.stored.ID, request.Number)
	switch {
	case err != nil:
		return err
	case mandate.Trigger == config.NoReviews:
		return skipped("Reviews are off in this repository.")
	case a.task.Carried:
		return isKnown(ctx, s, request.Author)
	case a.task.Asked:
		return nil
	case mandate.Trigger == config.OnRequest:
		return skipped("This repository is reviewed only when a maintainer comments `/airlock review`.")
	case request.Draft && strings.HasPrefix(a.run.Cause, pushCause):
		return cancelled("The request has become a draft.") // unlike a skip, this lets the commit come again when it is ready
	case request.Draft:
		return skipped("The request is a draft.")
	case request.Author.Bot:
		return skipped("The author is a bot.")
	case remembered.Paused:
		return skipped("Reviews of this request are paused.")
	case !a.Config.Serve.AllowsUser(s.forge.URL, request.Author.Login):
		return skipped("The author is not among serve.allow_users.")
	}
	return isKnown(ctx, s, request.Author)
}

func isKnown(ctx context.Context, s site, author forge.User) error {
	known, err := s.client.CanWrite(ctx, s.Path, author)
	if err == nil && !known {
		known, err = s.client.HasContributed(ctx, s.Path, author)
	}
	if err == nil && !known {
		return skipped("A first contribution is reviewed when a maintainer comments `/airlock review`.")
	}
	return err
}

// admitToModel returns what to ask the reviewer, once the limits allow it.
func (a *attempt) admitToModel(ctx context.Context, s site, author string) (asked reviewer.Request, _ error) {
	if !a.models.catalog.IsIntended() && a.Config.ProjectFor(s.stored.Name()).Model == "" {
		return asked, lasting(errors.New("no model is set up\nhint: set ANTHROPIC_API_KEY, or see docs/models.md; then retry the run"))
	}
	budget, err := a.admit(ctx, author)
	if err != nil {
		return asked, err
	}
	// A budget of zero would stand for the whole of the setting.
	const nothing = 1e-9
	token, err := s.forge.GitToken(ctx, s.Repository)
	hosted := &reviewer.Hosted{Target: s.target(a.run.Number), Client: s.client, Self: s.self, GitToken: token, DefaultBranch: s.DefaultBranch}
	return reviewer.Request{Hosted: hosted, Key: a.run.ID, MaxCost: max(budget, nothing), Publish: reviewer.Immediate}, err
}

func (a *attempt) reviewer(ctx context.Context) *reviewer.Reviewer {
	return reviewer.Open(ctx, reviewer.Options{
		Config: a.Config, Paths: a.Paths, Screener: a.Screener, Getenv: a.Getenv, Store: a.Store, Secrets: a.Secrets,
		Warn:  a.warn,
		Stage: func(stage review.Stage) func(llm.Spending) { return a.progress.start(string(stage)) },
	})
}

// reviewOf is the run that reviews a request as it is now.
func reviewOf(request forge.Request, cause, author string, t task) store.Run {
	t.Head = request.HeadSHA
	return newRun(store.ReviewRun, request.Number, cause, author, t)
}
