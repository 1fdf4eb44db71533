package workbench

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"sync"
	"time"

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
// It returns [ErrBusy] while the last one is pending.
func (w *Workbench) Ask(ctx context.Context, id string, at review.Place, question string) error {
	if question = typed(question); (review.Question{Text: question}).Check() != nil {
		return fmt.Errorf("%w: %w", ErrInvalid, review.ErrQuestion)
	}
	b, v, err := w.open(ctx, id)
	if err != nil {
		return err
	} else if at.Path != "" && v.file(at.Path) == nil {
		return noSuch("file")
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
	name, exchange := rand.Text(), Exchange{Asked: time.Now().UTC(), Place: at, Question: question}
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
