// Package reviewer carries a review from a target to a stored and published result.
//
// Start with [Open], and [Reviewer.Review] or [Reviewer.Answer]. It finds the change, the rules and
// the models for package review, and keeps what comes out. Commands and
// screens call it, and hold no rules of their own.
package reviewer

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/forge/locate"
	"github.com/airlock/airlock/internal/git"
	"github.com/airlock/airlock/internal/llm"
	"github.com/airlock/airlock/internal/llm/catalog"
	"github.com/airlock/airlock/internal/review"
	"github.com/airlock/airlock/internal/secret"
	"github.com/airlock/airlock/internal/store"
	"github.com/airlock/airlock/screen"
)

// Options say whose reviews these are.
type Options struct {
	// Config is the user's own, without a project's file: the checkout may be a stranger's.
	Config config.Config
	Paths  config.Paths
	// Folder is where the user is. If it is empty, no checkout is looked at.
	Folder   string
	Screener *screen.Screener
	Getenv   func(string) string
	// Store, if set, is used in place of the state folder's, and stays open.
	Store *store.Store
	// Secrets are kept out of comments and from MCP servers, beside the tokens and keys that the reviewer knows.
	Secrets []secret.Value
	// Step names slow work that is about to start, and Warn a fault that the review goes on without. Any may be nil.
	Step     func(what string)
	Warn     func(error)
	Progress func(review.Progress)
	Stage    review.Meter
}

// A Reviewer does one job at a time.
type Reviewer struct {
	Options
	finder *locate.Finder
	models *catalog.Catalog
	// clone is nil outside a checkout, and noClone then says why.
	clone   *git.Local
	noClone error
	// store opens the database on first use, and then sets opened.
	store  func() (*store.Store, error)
	opened *store.Store
}

// Open looks at the folder that the user is in.
func Open(ctx context.Context, options Options) *Reviewer {
	if options.Getenv == nil {
		options.Getenv = os.Getenv
	}
	r := &Reviewer{
		Options: options, models: catalog.New(options.Config.Services, options.Getenv),
		finder: &locate.Finder{Forges: options.Config.Forges, Getenv: options.Getenv, State: options.Paths.State},
	}
	r.store = sync.OnceValues(func() (_ *store.Store, err error) {
		if options.Store != nil {
			return options.Store, nil
		}
		r.opened, err = store.Open(context.WithoutCancel(ctx), options.Paths.State)
		return r.opened, err
	})
	if options.Folder == "" {
		r.noClone = git.ErrNoRepository
	} else if r.clone, r.noClone = git.OpenLocal(ctx, options.Folder); r.noClone == nil {
		remotes, err := r.clone.Remotes(ctx)
		r.warn(err)
		for _, remote := range remotes {
			r.finder.Remotes = append(r.finder.Remotes, locate.Remote(remote))
		}
	}
	return r
}

// Close releases the store that it opened.
func (r *Reviewer) Close() {
	if r.opened != nil {
		r.warn(r.opened.Close())
	}
}

func (r *Reviewer) step(what string) {
	if r.Step != nil {
		r.Step(what)
	}
}

func (r *Reviewer) warn(err error) {
	if err != nil && r.Warn != nil {
		r.Warn(err)
	}
}

// Request is what a user asks for.
type Request struct {
	// Target is empty for the CI job's request or, outside one, the local branch.
	Target string
	Local  Local
	// Hosted, if set, takes the place of both.
	Hosted *Hosted
	// Key, if set, is the same for each attempt at one piece of work, which is then paid for and posted once.
	Key  string
	Full bool
	// Model, MaxCost and Guidance come before every setting.
	Model    string
	MaxCost  float64
	Guidance config.Guidance
	Publish  Mode
}

// A source is where a change comes from.
type source struct {
	review.Change
	// subject and scope are as in [store.Review]. projects are the names that a [project] section can match.
	subject, scope string
	projects       []string
	// baseTip is where the base branch is, and rulesTip the commit whose instructions count. Both are empty if there is none.
	baseTip, baseName, rulesTip string
	// skip says why there is nothing to do.
	skip string
	// remote is nil for local work, which has a branch unless HEAD is detached.
	remote *remote
	branch string
}

func (r *Reviewer) release(from *source) {
	if from.Repo != nil {
		r.warn(from.Repo.Close())
	}
}

func newResult() *review.Result {
	return &review.Result{Version: review.FormatVersion, ID: strings.ToLower(rand.Text()[:idLength]), Time: time.Now().UTC()}
}

// Review always returns a result. What went wrong is among its problems, and its Causes.
// The error is for a result that could not be published, or is [ErrMoved].
func (r *Reviewer) Review(ctx context.Context, request Request) (*review.Result, error) {
	result := newResult()
	var opening sync.WaitGroup
	opening.Go(func() { _, _ = r.store() }) // it waits for the disk while git works; its next caller gets the error
	defer opening.Wait()
	from, err := r.sourceOf(ctx, request)
	defer r.release(&from)
	result.Subject, result.Head = from.subject, from.Head
	if errors.Is(err, ErrMoved) {
		result.Status, result.Notes = review.Skipped, []string{"The request has moved on."}
		return result, err
	} else if err == nil && from.skip != "" {
		result.Status, result.Notes = review.Skipped, []string{from.skip}
		return result, nil
	}
	finalID := idFor(request.Key, from.subject, from.Base, from.Head)
	if err == nil && request.Key != "" {
		// A later review's summary must not be replaced by this one's.
		if earlier := r.finished(ctx, finalID); earlier != nil && r.isLast(ctx, earlier) {
			defer func() { earlier.Spending = llm.Spending{} }() // the summary says what it cost, and this attempt is free
			return earlier, r.deliver(ctx, request.Publish, &from, earlier)
		} else if earlier != nil {
			finalID = result.ID
		}
	}
	var transcripts transcripts
	if err == nil {
		err = r.withJob(ctx, request, &from, transcripts.add, func(job review.Job) error {
			result.MaxComments, result.FailOn, result.Notes = job.Rules.MaxComments, job.Rules.FailOn, r.mergeWarnings(ctx, &from)
			return review.Run(ctx, job, result)
		})
	}
	if err != nil && errors.Is(ctx.Err(), context.Canceled) { // git gives the signal as its cause
		err = errors.Join(err, context.Canceled)
	}
	if conclude(result, err); request.Key != "" && isFinal(result) {
		result.ID = finalID
	}
	if result.Model != "" {
		r.warn(r.save(context.WithoutCancel(ctx), from.scope, result, transcripts.all))
	}
	return result, r.deliver(ctx, request.Publish, &from, result)
}

// conclude records the error that ended the work, if one did.
func conclude(result *review.Result, err error) {
	if err != nil {
		result.Status, result.Memory = review.Failed, review.Memory{}
		if errors.Is(err, context.Canceled) {
			result.Problems, result.Causes = []string{"interrupted before the end"}, append(result.Causes, err) // the rest follow from it
		} else if !slices.ContainsFunc(result.Causes, func(cause error) bool { return errors.Is(cause, err) }) {
			result.Problems, result.Causes = append(result.Problems, err.Error()), append(result.Causes, err)
		}
	}
	for i, problem := range result.Problems {
		result.Problems[i] = secret.Mask(problem)
	}
}

func (r *Reviewer) deliver(ctx context.Context, mode Mode, from *source, result *review.Result) error {
	switch {
	case mode == None || from.remote == nil || ctx.Err() != nil && result.Status == review.Failed:
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("not published: %w", ctx.Err())
	}
	return r.publish(ctx, from.remote, result, mode)
}

func (r *Reviewer) sourceOf(ctx context.Context, request Request) (source, error) {
	defer r.Stage.Start(review.Fetching)(llm.Spending{})
	if request.Hosted != nil {
		return r.hostedSource(ctx, request.Hosted)
	}
	if request.Target != "" && request.Local != (Local{}) {
		return source{}, errors.New("--base, --staged and --uncommitted are for local work\nhint: leave them out, or leave out the target")
	}
	if request.Local == (Local{}) {
		if target, found, err := r.targetOf(ctx, request.Target); err != nil {
			return source{}, err
		} else if found {
			return r.remoteSource(ctx, target, request)
		}
	}
	if request.Publish != None {
		return source{}, errors.New("local work has no request to publish on\nhint: name one, as in `airlock review 12 --publish draft`")
	}
	return r.localSource(ctx, request.Local)
}
