package workbench

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/airlock/airlock/internal/diff"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/review"
	"github.com/airlock/airlock/internal/reviewer"
	"github.com/airlock/airlock/internal/secret"
)

// chatting is the state of a change's chat. Its lock is held while questions are read or written, so the two agree.
type chatting struct {
	mu sync.Mutex
	// pending is the name of the question that a model is answering, if any.
	pending string
	cancel  context.CancelFunc
}

// exchanges needs b.chat.mu.
func (w *Workbench) exchanges(ctx context.Context, b *bench, v *view) ([]Exchange, error) {
	stored, names, err := questions.load(ctx, w, v.Subject)
	all := forge.Each(names, func(name string) Exchange {
		exchange := stored[name]
		exchange.Outdated = exchange.Base != v.Base || exchange.Head != v.Head
		if exchange.Pending = name == b.chat.pending; !exchange.Pending && exchange.Answer == "" {
			exchange.Problem = cmp.Or(exchange.Problem, "stopped before it was answered")
		}
		return exchange
	})
	slices.SortStableFunc(all, func(a, b Exchange) int { return a.Asked.Compare(b.Asked) })
	return all, err
}

// Chat returns a change's questions, oldest first. Poll it while the last is pending.
func (w *Workbench) Chat(ctx context.Context, id string) ([]Exchange, error) {
	b, v, err := w.open(ctx, id)
	if err != nil {
		return nil, err
	}
	b.chat.mu.Lock()
	defer b.chat.mu.Unlock()
	return w.exchanges(ctx, b, v)
}

// Ask puts a question about the change, or about a place in it, to a model in the background. Nothing is posted.
// It returns [ErrBusy] while the last one is pending, and [ErrMoved] if the place's file is no longer as it is shown.
func (w *Workbench) Ask(ctx context.Context, id string, at review.Place, question string) error {
	if question = typed(question); (review.Question{Text: question}).Check() != nil {
		return fmt.Errorf("%w: %w", ErrInvalid, review.ErrQuestion)
	}
	b, v, err := w.open(ctx, id)
	if err == nil && at.Path != "" {
		err = w.checkUnchanged(ctx, b, v, at.Path)
	}
	if err != nil {
		return err
	}
	b.chat.mu.Lock()
	defer b.chat.mu.Unlock()
	if b.chat.pending != "" {
		return refusal{ErrBusy, "the last question has no answer yet", "wait for it, or cancel it"}
	}
	earlier, err := w.exchanges(ctx, b, v)
	if err != nil {
		return err
	}
	name, exchange := rand.Text(), Exchange{Asked: time.Now().UTC(), Place: at, Question: question, Base: v.Base, Head: v.Head}
	if err := questions.save(ctx, w, v.Subject, name, exchange); err != nil {
		return err
	}
	asked := reviewer.Question{Request: b.request, Text: question, Place: at, Earlier: conversation(earlier)}
	b.chat.cancel, err = w.start(func(ctx context.Context) {
		answer, err := reviewer.Open(ctx, w.options).Answer(ctx, asked)
		if exchange.Answer, exchange.Spending, exchange.Detections = answer.Text, answer.Spending, answer.Detections; err != nil && ctx.Err() == nil {
			exchange.Problem = secret.Mask(err.Error())
		}
		b.chat.mu.Lock()
		defer b.chat.mu.Unlock()
		w.warn(questions.save(ctx, w, v.Subject, name, exchange))
		b.chat.pending = ""
	})
	if err == nil {
		b.chat.pending = name
	}
	return err
}

// checkUnchanged is needed because a model reads the newest head, where a line's number may mean other code.
func (w *Workbench) checkUnchanged(ctx context.Context, b *bench, shown *view, path string) error {
	was := shown.file(path)
	if was == nil {
		return noSuch("file")
	}
	in, err := w.reviewer.Inspect(ctx, b.request)
	if err != nil {
		return err
	}
	isSame := func(a, b diff.Hunk) bool { return slices.Equal(a.Lines, b.Lines) }
	if now := (&view{Inspection: in}).file(path); now == nil || !slices.EqualFunc(was.Hunks, now.Hunks, isSame) {
		return refusal{ErrMoved, "that file has changed since it was shown", "refresh, and choose the lines again"}
	}
	return nil
}

// conversation is never nil, which would bring in the answers that are on the request.
func conversation(earlier []Exchange) []reviewer.Exchange {
	answered := []reviewer.Exchange{}
	for _, exchange := range earlier {
		if exchange.Place.Path != "" {
			exchange.Question = "About " + exchange.Place.Location() + ": " + exchange.Question
		}
		if exchange.Answer != "" {
			answered = append(answered, reviewer.Exchange{Question: exchange.Question, Answer: exchange.Answer})
		}
	}
	return answered
}

// CancelQuestion stops waiting for the pending answer. id must be a [Change]'s own.
func (w *Workbench) CancelQuestion(id string) {
	if b := w.known(id); b != nil {
		b.chat.mu.Lock()
		defer b.chat.mu.Unlock()
		if b.chat.pending != "" {
			b.chat.cancel()
		}
	}
}
