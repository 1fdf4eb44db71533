package reviewer

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/airlock/airlock/internal/llm/llmtest"
	"github.com/airlock/airlock/internal/review"
	"github.com/airlock/airlock/internal/review/reviewtest"
)

func TestTheLastReviewIsTheNewestAfterTheClockIsSetBack(t *testing.T) {
	u, _ := withCart(t)
	u.finds(emptyCart())
	ahead := u.reviews(Request{}, review.Findings)
	r := u.open()
	defer r.Close()
	ahead.ID, ahead.Time = "fromthefuture", time.Now().Add(time.Hour)
	must(t, r.save(t.Context(), "", ahead, nil))
	last := u.reviews(Request{}, review.Findings)
	newest, err := r.Stored(t.Context(), "")
	must(t, err)
	wantEqual(t, "the newest", []string{newest.ID}, last.ID)
}

func TestAnInterruptionIsTheOnlyProblem(t *testing.T) {
	u, _ := withCart(t)
	ctx, interrupt := context.WithCancelCause(t.Context())
	u.plays(script{Review: func(r llmtest.Request) llmtest.Reply {
		interrupt(errors.New("interrupt signal received"))
		return reviewtest.Finds()(r)
	}})
	r := u.open()
	defer r.Close()
	for _, moment := range []string{"while a model is asked", "while git runs"} {
		result, _ := r.Review(ctx, Request{})
		wantEqual(t, moment, result.Problems, "interrupted before the end")
	}
}

func TestAnAgentsLinesMayEndInAnyWay(t *testing.T) {
	u := newUser(t)
	u.writes("agents/db.md", "---\rdescription: locks\r\n---\rLook for locks.\r")
	all, _, err := u.open().Agents(t.Context())
	must(t, err)
	wantEqual(t, "the second agent", []string{all[1].Name, all[1].Description, all[1].Prompt}, "db", "locks", "Look for locks.")
}

func TestReviewsCanBeKeptForAnyNumberOfDays(t *testing.T) {
	u, _ := withCart(t)
	u.writes("config.toml", "[review]\nkeep_days = 9999999999999\n")
	_, err := u.open().Stored(t.Context(), u.reviews(Request{}, review.Clean).ID)
	must(t, err)
}
