// Package action is the only code that writes to a forge.
//
// Start with [Open] for a request, or [Tracker.Apply] for an issue. Each write is one of a few
// typed actions, and its text has passed package outbound. None merges, and only a person reaches [Approve].
// A write whose outcome is unknown is looked for before it is tried again, so nothing is posted twice.
package action

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/outbound"
)

const mostAttempts, usualPause = 3, 3 * time.Second

// Own is a comment that airlock wrote with this token.
type Own struct {
	forge.Comment
	Marker outbound.Marker
}

// A Thread is the discussion of one request, as one user sees and adds to it.
type Thread struct {
	Request forge.Request
	// Self is zero without a token.
	Self forge.User
	Own  []Own
	// Others is every other comment. A marker in one of them means nothing.
	Others []forge.Comment
	// Pause is how long a forge is given to finish a write that it did not answer.
	Pause time.Duration

	client forge.Client
}

// Open reads a request and its discussion.
func Open(ctx context.Context, client forge.Client, ref forge.Ref, self forge.User) (*Thread, error) {
	t := &Thread{Self: self, Pause: usualPause, client: client}
	t.Request.Ref = ref
	return t, t.Refresh(ctx)
}

// Refresh reads them again.
func (t *Thread) Refresh(ctx context.Context) error {
	request, err := t.client.Request(ctx, t.Request.Ref)
	if err != nil {
		return err
	}
	t.Request = request
	return t.readComments(ctx)
}

func (t *Thread) readComments(ctx context.Context) error {
	comments, err := t.client.Comments(ctx, t.Request.Ref)
	if err != nil {
		return err
	}
	t.Own, t.Others = splitOwn(comments, t.Self)
	return nil
}

func splitOwn(comments []forge.Comment, self forge.User) (own []Own, others []forge.Comment) {
	for _, comment := range comments {
		if marker, _, ok := outbound.ReadMarker(comment.Body); ok && self.ID != 0 && comment.Author.ID == self.ID {
			own = append(own, Own{comment, marker})
		} else {
			others = append(others, comment)
		}
	}
	return own, others
}

// Reader returns the forge, for reading only.
func (t *Thread) Reader() forge.Reader { return struct{ forge.Reader }{t.client} }

// has reports whether a marked text has been posted.
func (t *Thread) has(text outbound.Text) bool {
	marker, _, ok := outbound.ReadMarker(text.String())
	return ok && slices.ContainsFunc(t.Own, func(own Own) bool {
		return own.Marker.Kind == marker.Kind && bytes.Equal(own.Marker.Data, marker.Data)
	})
}

func (t *Thread) untilCertain(ctx context.Context, write func() error) error {
	return untilCertain(ctx, t.Pause, t.readComments, write)
}

// untilCertain repeats write while its outcome is unknown. Write must leave out what look has found.
func untilCertain(ctx context.Context, pause time.Duration, look func(context.Context) error, write func() error) error {
	for attempt := 1; ; attempt++ {
		err := write()
		if !errors.Is(err, forge.ErrUncertain) || attempt > mostAttempts {
			return err
		}
		if err := forge.Pause(ctx, time.Duration(attempt)*pause); err != nil {
			return err
		}
		if unread := look(ctx); unread != nil {
			return errors.Join(err, unread)
		}
	}
}

// Place posts comments on lines, each with a marker of its own. Afterwards Own has all but those whose line the forge refused.
func (t *Thread) Place(ctx context.Context, review forge.Review) error {
	if len(review.Comments) == 0 {
		return nil
	}
	post := func(comments []forge.Inline) error {
		return t.untilCertain(ctx, func() error {
			rest := review
			rest.Comments = slices.DeleteFunc(slices.Clone(comments), func(c forge.Inline) bool { return t.has(c.Body) })
			if len(rest.Comments) == 0 {
				return nil
			}
			return t.client.PostReview(ctx, t.Request, rest)
		})
	}
	err := post(review.Comments)
	if errors.Is(err, forge.ErrMisplaced) {
		// One bad line fails them all, and the forge does not say which.
		err = t.readComments(ctx)
		for i := 0; i < len(review.Comments) && err == nil && len(review.Comments) > 1; i++ {
			if err = post(review.Comments[i : i+1]); errors.Is(err, forge.ErrMisplaced) {
				err = nil
			}
		}
	}
	if err != nil {
		return err
	}
	return t.readComments(ctx)
}

// Summary returns the one comment that [Thread.Summarize] keeps.
func (t *Thread) Summary() (Own, bool) {
	i := slices.IndexFunc(t.Own, func(own Own) bool { return own.Marker.Kind == outbound.SummaryMarker && own.Editable })
	if i < 0 {
		return Own{}, false
	}
	return t.Own[i], true
}

// Summarize edits the summary in place, or posts the first.
func (t *Thread) Summarize(ctx context.Context, text outbound.Text) error {
	return t.untilCertain(ctx, func() error {
		summary, exists := t.Summary()
		switch {
		case !exists:
			return t.client.PostComment(ctx, t.Request.Ref, text)
		case summary.Body == text.String():
			return nil
		}
		return t.client.EditComment(ctx, t.Request.Ref, summary.Comment, text)
	})
}

// DraftSummary adds a summary to the user's draft review, unless one with the same marker has been written.
func (t *Thread) DraftSummary(ctx context.Context, text outbound.Text) error {
	return t.Remark(ctx, text, true)
}

// ShowStatus shows a result beside the head commit.
func (t *Thread) ShowStatus(ctx context.Context, status forge.Status) error {
	return t.client.SetStatus(ctx, t.Request, status)
}
