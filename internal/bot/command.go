package bot

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/airlock/airlock/internal/command"
	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/review"
	"github.com/airlock/airlock/internal/reviewer"
	"github.com/airlock/airlock/internal/secret"
	"github.com/airlock/airlock/internal/store"
)

// obey takes a delivery's word for nothing, since whoever runs one repository may know the secret of all.
// A stranger gets no answer, not even a refusal.
func (a *attempt) obey(ctx context.Context, s site) error {
	author := forge.User{ID: a.task.AuthorID, Login: a.run.Author}
	if canWrite, err := s.client.CanWrite(ctx, s.Path, author); err != nil {
		return err
	} else if !canWrite {
		return skipped("Only someone who can write to the repository commands the bot.")
	}
	comments, err := s.client.Comments(ctx, s.ref(a.run.Number))
	if err != nil {
		return err
	}
	i := slices.IndexFunc(comments, func(c forge.Comment) bool {
		return mayCommand(c) && causeOfCommand(c) == a.run.Cause && c.Author.ID == author.ID && strings.EqualFold(c.Author.Login, author.Login)
	})
	if i < 0 {
		return cmp.Or(a.allowForLag(), cancelled("The forge has no such comment."))
	}
	comment := comments[i]
	asked, isCommand := command.Parse(comment.Body, s.self.Login)
	if !isCommand {
		return skipped("The comment is for someone else.")
	}
	if mandate, err := a.mandate(ctx, s, 0); err != nil {
		return err
	} else if mandate.Trigger == config.NoReviews {
		return skipped("Reviews are off in this repository.")
	}
	request, err := s.client.Request(ctx, s.ref(a.run.Number))
	if err != nil {
		return err
	}
	a.progress.setTitle(request.Title)
	switch asked.Kind {
	case command.Review, command.FullReview:
		a.follow(reviewOf(request, a.run.Cause, a.run.Author, task{Asked: true, Full: asked.Kind == command.FullReview}))
	case command.Question:
		a.follow(newRun(store.AnswerRun, request.Number, a.run.Cause, a.run.Author, task{Text: secret.Mask(asked.Text), Path: comment.Path, Line: comment.Line}))
	case command.Pause, command.Resume:
		err = a.setPaused(ctx, s, request, asked.Kind == command.Pause, comment.Created)
	case command.Help:
		err = a.reply(ctx, s, command.Usage)
	}
	return cmp.Or(err, done("Followed: "+string(asked.Kind)+"."))
}

func (a *attempt) setPaused(ctx context.Context, s site, request forge.Request, paused bool, written time.Time) error {
	followed, err := a.Store.SetPaused(ctx, s.stored.ID, request.Number, paused, written)
	switch {
	case err != nil:
		return err
	case !followed:
		return skipped("A later command has been followed.")
	case paused:
		return a.reply(ctx, s, "Pushes to this request are not reviewed until a maintainer tells airlock to resume.")
	}
	// There may have been pushes meanwhile.
	a.follow(reviewOf(request, a.run.Cause, a.run.Author, task{}))
	return a.reply(ctx, s, "Pushes to this request are reviewed again.")
}

func (a *attempt) reply(ctx context.Context, s site, markdown string) error {
	r := a.reviewer(ctx)
	defer r.Close()
	return r.Reply(ctx, &reviewer.Hosted{Target: s.target(a.run.Number), Client: s.client, Self: s.self}, a.run.Cause, markdown)
}

func (a *attempt) answer(ctx context.Context, s site) error {
	request, err := s.client.Request(ctx, s.ref(a.run.Number))
	if err != nil {
		return err
	}
	a.progress.setTitle(request.Title)
	asked, err := a.admitToModel(ctx, s, a.run.Author)
	if err != nil {
		return err
	}
	asked.Key = a.run.Cause // the forge then remembers, even when the ledger does not
	r := a.reviewer(ctx)
	defer r.Close()
	answer, err := r.Answer(ctx, reviewer.Question{Request: asked, Text: a.task.Text, Place: review.Place{Path: a.task.Path, Line: a.task.Line}})
	a.outcome.Result = encode(Result{Answer: &answer})
	if err != nil && ctx.Err() == nil && !reviewer.MayPass(err) {
		return lasting(err)
	}
	return cmp.Or(err, done("Answered."))
}
