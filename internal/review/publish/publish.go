// Package publish posts a review on a forge, and reads earlier ones back from there.
//
// Start with [Publisher.Publish] and [HistoryOf]. All that the next review
// needs travels in the markers of our own comments, so a fresh CI job repeats nothing.
package publish

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/airlock/airlock/internal/action"
	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/diff"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/review"
	"github.com/airlock/airlock/internal/text/word"
	"github.com/airlock/airlock/outbound"
)

// ErrMoved means that a request's head is no longer the commit in question.
var ErrMoved = forge.ErrMoved

// A Publisher posts on one request.
type Publisher struct {
	Thread *action.Thread
	Filter *outbound.Filter
	// FileURL returns a permalink.
	FileURL func(commit, path string, line int) string
	// Draft leaves everything for the token's user to read and submit, and sets no status.
	Draft bool
	// Template, if set, lays out the comments on lines.
	Template config.Template

	// curation is nil unless a person has chosen what is posted.
	curation *Curation
}

// Outcome says what was posted.
type Outcome struct {
	Comments        int
	Summary, Status bool
}

// Publish posts what the request does not have yet, and marks the findings of result that are on their lines.
func (p *Publisher) Publish(ctx context.Context, result *review.Result) (done Outcome, err error) {
	if head := p.Thread.Request.HeadSHA; head != result.Head {
		return done, fmt.Errorf("%w to %s, and this review is of %s\nhint: review it again", ErrMoved, review.Short(head), review.Short(result.Head))
	}
	// A failure or a skip is no news for the people on the request, but an old summary must not outlive its findings.
	if _, exists := p.Thread.Summary(); result.Status != review.Failed && (result.Status != review.Skipped || exists) {
		if err := p.comment(ctx, result, &done); err != nil {
			return done, err
		}
	}
	if p.Draft {
		return done, nil
	}
	err = p.Thread.ShowStatus(ctx, p.status(result))
	done.Status = err == nil
	return done, err
}

func (p *Publisher) comment(ctx context.Context, result *review.Result, done *Outcome) error {
	if err := p.checkNoDraft(); err != nil {
		return err
	}
	p.refilter(result)
	// Someone may have dismissed a finding while the review ran, or the reviewing job may have been unable to see it.
	dismissed := dismissedIDs(HistoryOf(p.Thread, &result.Memory))
	result.Dismiss(func(f review.Finding) bool { return dismissed[f.ID] })
	comments, overCap, err := p.inlineComments(ctx, result)
	if err != nil {
		return err
	}
	before := len(commentsByID(p.Thread))
	introduction, _ := p.Filter.Clean("airlock reviewed " + review.Short(result.Head) + ".")
	if err := p.Thread.Place(ctx, forge.Review{Draft: p.Draft, Body: introduction, Comments: comments}); err != nil {
		return err
	}
	posted := commentsByID(p.Thread)
	done.Comments = len(posted) - before
	for i := range result.Findings {
		if _, ok := posted[result.Findings[i].ID]; ok {
			result.Findings[i].PostedBy = p.Thread.Self.ID
		}
	}
	err = p.summarize(ctx, p.summary(result, overCap))
	done.Summary = err == nil
	return err
}

func (p *Publisher) checkNoDraft() error {
	if !p.Draft && slices.ContainsFunc(p.Thread.Own, func(own action.Own) bool { return own.Draft }) {
		return forge.PendingReview("which holds airlock's draft")
	}
	return nil
}

func (p *Publisher) summarize(ctx context.Context, summary outbound.Text) error {
	if p.Draft {
		return p.Thread.DraftSummary(ctx, summary)
	}
	return p.Thread.Summarize(ctx, summary)
}

// The most bytes of a finding that are posted: of its title, and of its body or its suggestion.
const (
	LongestTitle = 400
	LongestText  = 8000
)

const mostComments = 100

// refilter does not trust the job that made the result. What is not shown still travels in markers.
func (p *Publisher) refilter(result *review.Result) {
	for _, findings := range [...][]review.Finding{result.Findings, result.Dismissed} {
		for i := range findings {
			f := &findings[i]
			body, _ := p.Filter.Clean(f.Body)
			body, _ = p.Filter.Clean(word.Clip(body.String(), LongestText))
			f.Title, f.Body = word.Clip(p.Filter.Plain(f.Title).String(), LongestTitle), body.String()
			if len(f.Suggestion) > LongestText {
				f.Suggestion = ""
			}
			if _, changes := p.Filter.Clean(outbound.Code(f.Path)); slices.ContainsFunc(changes, func(c outbound.Change) bool { return c.Kind == outbound.Secret }) {
				f.Place = review.Place{}
			}
		}
	}
	for i, f := range result.Dismissed {
		result.Dismissed[i] = f.Brief()
	}
}

// inlineComments counts the comments that are already there towards the cap, or each run would post some more.
func (p *Publisher) inlineComments(ctx context.Context, result *review.Result) (comments []forge.Inline, overCap map[string]bool, _ error) {
	posted, overCap := commentsByID(p.Thread), map[string]bool{}
	isNew := func(f review.Finding) bool { _, ok := posted[f.ID]; return !ok && f.Path != "" }
	if !slices.ContainsFunc(result.Findings, isNew) {
		return nil, nil, nil
	}
	patches, err := p.patches(ctx)
	if err != nil {
		return nil, nil, err
	}
	room := min(result.MaxComments, mostComments)
	for _, f := range result.Findings {
		if !isNew(f) {
			room -= min(len(f.Path), 1)
			continue
		}
		comment, isWhole, fits := place(f.Place, patches)
		if overCap[f.ID] = fits && room <= 0; fits && room > 0 {
			comment.Body = p.inlineBody(f, isWhole)
			comments, room = append(comments, comment), room-1
		}
	}
	return comments, overCap, nil
}

func (p *Publisher) patches(ctx context.Context) ([]diff.File, error) {
	patches, err := p.Thread.Reader().Patches(ctx, p.Thread.Request.Ref)
	if errors.Is(err, forge.ErrNotFound) {
		return nil, nil
	}
	return patches, err
}

// place fits a finding to the forge's own diff. If that lacks some of its lines, one that it has will do.
func place(at review.Place, patches []diff.File) (comment forge.Inline, isWhole, fits bool) {
	i := slices.IndexFunc(patches, func(file diff.File) bool { return file.Path == at.Path })
	if i < 0 {
		return comment, false, false
	}
	lines, isWhole := patches[i].Range(at.Side, at.Line, at.EndLine)
	fits = isWhole
	for line := at.EndLine; line >= at.Line && !fits; line-- {
		lines, fits = patches[i].Range(at.Side, line, line)
	}
	if !fits || at.Side == diff.Old && slices.ContainsFunc(lines, func(line diff.Line) bool { return !line.Changed() }) {
		return comment, false, false
	}
	return forge.Inline{Path: at.Path, OldPath: patches[i].OldPath, Side: at.Side, First: lines[0], Last: lines[len(lines)-1]}, isWhole, true
}

func (p *Publisher) status(result *review.Result) forge.Status {
	state := forge.Success
	switch {
	case result.Status == review.Incomplete || result.Status == review.Failed:
		state = forge.Error
	case result.FailOn != 0 && result.Reaches(result.FailOn):
		state = forge.Failure
	}
	description := result.Headline()
	if n := len(result.Unreviewed); n > 0 && result.Status != review.Failed {
		description += "; " + review.Count(n, "file") + " not reviewed"
	}
	return forge.Status{State: state, Description: p.Filter.Plain(description)}
}
