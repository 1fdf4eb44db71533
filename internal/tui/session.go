package tui

import (
	"context"
	"errors"
	"strings"

	"github.com/airlock/airlock/internal/review"
	"github.com/airlock/airlock/internal/workbench"
)

// A snapshot is all that the workbench holds about a change. The screen shows nothing that has not been stored.
type snapshot struct {
	change   *workbench.Change
	viewed   map[string]bool
	comments []workbench.Comment
	saved    map[string]string
	// review is nil if there is none.
	review  *workbench.Review
	history []*review.Result
	chat    []workbench.Exchange
	gate    workbench.Gate
}

func read(ctx context.Context, bench *workbench.Workbench, id, reviewID string) (s snapshot, err error) {
	if s.change, err = bench.Open(ctx, id); err != nil {
		return s, err
	}
	id = s.change.ID
	var errs [7]error
	s.viewed, errs[0] = bench.Viewed(ctx, id)
	s.comments, errs[1] = bench.Comments(ctx, id)
	s.saved, errs[2] = bench.SavedTexts(ctx, id)
	s.review, errs[3] = bench.Review(ctx, id, reviewID)
	s.history, errs[4] = bench.Reviews(ctx, id)
	s.chat, errs[5] = bench.Chat(ctx, id)
	if !s.change.Local {
		s.gate, errs[6] = bench.Gate(ctx, id)
	}
	return s, errors.Join(errs[:]...)
}

// store makes a change to what is stored, shows the result, and calls then, which may be nil, if all went well.
// Keys wait meanwhile.
func (c *changePage) store(work func(ctx context.Context, id string) error, then func()) {
	a, id, reviewID := c.app, c.change.ID, c.reviewID
	var fresh snapshot
	a.holds++
	a.write(func(ctx context.Context) (err error) {
		if err = work(ctx, id); err == nil {
			fresh, err = read(ctx, a.bench, id, reviewID)
		}
		return err
	}, func(err error) {
		a.holds--
		if err != nil {
			a.typed = nil // they were meant for another state of things
			a.fail(err)
			return
		}
		c.apply(fresh)
		if then != nil {
			then()
		}
	})
}

func (c *changePage) reload(then func()) {
	c.store(func(context.Context, string) error { return nil }, then)
}

func (c *changePage) refresh() {
	id, head := c.change.ID, c.change.Head
	fetch(c.app, "Refreshing", func(ctx context.Context) (*workbench.Change, error) { return c.app.bench.Refresh(ctx, id) },
		func(change *workbench.Change, err error) {
			if err != nil {
				c.app.fail(err)
				return
			}
			c.reload(func() {
				if c.app.say("Up to date."); change.Head != head {
					c.app.say(c.movedFrom(head) + " Press r to review what is new.")
				}
			})
		})
}

func (c *changePage) movedFrom(head string) string {
	return "It has moved from " + review.Short(head) + " to " + review.Short(c.change.Head) + "."
}

func (c *changePage) awaitsAnswer() bool { return len(c.chat) > 0 && c.chat[len(c.chat)-1].Pending }

// poll follows the work that the workbench does in the background.
func (c *changePage) poll() {
	a, id := c.app, c.change.ID
	if c.run.Running {
		if c.run = a.bench.Run(id); !c.run.Running {
			c.reviewID = ""
			head := c.change.Head
			c.reload(func() { c.announce(head) })
		}
	}
	if c.awaitsAnswer() && !c.answer.pending {
		load(a, &c.answer, "", func(ctx context.Context) ([]workbench.Exchange, error) { return a.bench.Chat(ctx, id) },
			func(chat []workbench.Exchange) {
				if c.answer.err != nil {
					a.fail(c.answer.err)
				} else if len(chat) > 0 && !chat[len(chat)-1].Pending {
					c.reload(nil)
				}
			})
	}
}

// announce says how a review ended, and shows its findings to someone who is only waiting for them.
// A review is of the newest commit, which may not be the head that was shown.
func (c *changePage) announce(head string) {
	switch {
	case c.run.Cancelled:
		c.app.say("The review of " + c.change.Name + " was stopped.")
	case len(c.run.Problems) > 0:
		c.app.fail(errors.New(strings.Join(c.run.Problems, "\n")))
	case c.change.Head != head:
		c.app.say("Reviewed " + c.change.Name + ": " + c.run.Headline + ". " + c.movedFrom(head))
	default:
		c.app.say("Reviewed " + c.change.Name + ": " + c.run.Headline + ".")
	}
	if c.tab == findingsTab {
		c.findings.toFirstUndecided()
	}
}
