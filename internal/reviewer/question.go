package reviewer

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/airlock/airlock/internal/llm"
	"github.com/airlock/airlock/internal/review"
	"github.com/airlock/airlock/internal/review/publish"
	"github.com/airlock/airlock/outbound"
)

// Question is about the change that its Request names. If that says to publish, the answer is posted once for its Key.
type Question struct {
	Request
	Text string
	// Place, if it has a path, is the code that is meant.
	Place review.Place
	// Earlier is the conversation so far, oldest first. By default it is the answers that are on the request.
	Earlier []Exchange
}

// Exchange is an earlier question and its answer.
type Exchange = review.Exchange

// Answer is what became of a question.
type Answer struct {
	// Text is Markdown that has passed the outbound filter and the audit. It is empty if an earlier attempt posted it.
	Text       string          `json:"text"`
	Model      string          `json:"model"`
	Detections []llm.Detection `json:"detections"`
	Spending   llm.Spending    `json:"spending"`
}

// Answer asks a model, under the rules and limits of a review. An Answer that comes with an error still says what was spent.
// In place of an answer that no retry would bring, it posts a line of its own.
func (r *Reviewer) Answer(ctx context.Context, q Question) (Answer, error) {
	if q.Publish == Draft {
		return Answer{}, errors.New("an answer cannot be a draft\nhint: publish it at once, or not at all")
	}
	from, err := r.sourceOf(ctx, q.Request)
	defer r.release(&from)
	result := newResult()
	key, posts := cmp.Or(q.Key, result.ID), q.Publish != None && from.remote != nil
	if posts && from.remote.thread.HasReplied(key) {
		return Answer{}, nil
	} else if err == nil && from.skip != "" {
		return Answer{}, errors.New(from.skip)
	}
	var spent llm.Spending
	if earlier := r.earlierAnswer(ctx, q, &from); err == nil && earlier != nil {
		result = earlier
	} else if err == nil {
		err = r.ask(ctx, q, &from, result)
		spent = result.Spending
	}
	answer := Answer{Text: result.Answer, Model: result.Model, Detections: result.Detections, Spending: spent}
	if !posts || MayPass(err) {
		return answer, err
	}
	unposted := r.reply(ctx, from.remote, key, func(filter *outbound.Filter) outbound.Text {
		return publish.Answer(filter, q.Text, result, excuse(err))
	})
	if err != nil {
		r.warn(unposted) // a retry for its sake would pay again
		return answer, err
	}
	return answer, unposted
}

// answerID leaves out the commit: an answer that has been paid for is posted even after a push.
func answerID(key string, from *source) string { return idFor(key, from.subject, "question") }

func (r *Reviewer) earlierAnswer(ctx context.Context, q Question, from *source) *review.Result {
	if q.Key == "" {
		return nil
	}
	return r.finished(ctx, answerID(q.Key, from))
}

// ask stores what has a key, under a subject that no review continues from.
func (r *Reviewer) ask(ctx context.Context, q Question, from *source, result *review.Result) error {
	if q.Earlier == nil && from.remote != nil {
		q.Earlier = publish.Answers(from.remote.thread)
	}
	var transcripts transcripts
	err := r.withJob(ctx, q.Request, from, transcripts.add, func(job review.Job) error {
		return review.Ask(ctx, job, review.Question{Text: q.Text, Place: q.Place, Earlier: q.Earlier}, result)
	})
	if q.Key == "" || result.Model == "" {
		return err
	}
	result.Subject, result.Status, result.Notes = from.subject+" (question)", review.Skipped, []string{"This was a question, so nothing was reviewed."}
	if conclude(result, err); err == nil {
		result.ID = answerID(q.Key, from)
	}
	r.warn(r.save(context.WithoutCancel(ctx), from.scope, result, transcripts.all))
	return err
}

// excuse is what strangers may know of a failure.
func excuse(err error) string {
	switch {
	case errors.Is(err, review.ErrQuestion):
		return "it is empty or too long"
	case errors.Is(err, llm.ErrBudget):
		return "it would cost more than the limit for one run"
	case errors.Is(err, review.ErrUnsafe), errors.Is(err, llm.ErrLeak):
		return "the model's answer was not safe to post"
	}
	return "whoever runs this bot can see why"
}

// Reply posts the caller's own Markdown on a request, once for each key.
func (r *Reviewer) Reply(ctx context.Context, hosted *Hosted, key, markdown string) error {
	remote, err := hosted.open(ctx)
	if err != nil {
		return err
	}
	return r.reply(ctx, remote, key, func(filter *outbound.Filter) outbound.Text {
		text, _ := filter.Clean(markdown)
		return text
	})
}

func (r *Reviewer) reply(ctx context.Context, remote *remote, key string, write func(*outbound.Filter) outbound.Text) error {
	defer r.Stage.Start(review.Publishing)(llm.Spending{})
	filter, err := r.filterFor(remote)
	if err == nil {
		err = remote.thread.Refresh(ctx) // another attempt may have posted meanwhile
	}
	if err == nil {
		err = remote.thread.Reply(ctx, key, write(filter))
	}
	if err != nil {
		return fmt.Errorf("not published: %w", err)
	}
	return nil
}
