package llm

import (
	"errors"
	"strings"
	"testing"
)

func TestRoomIsWhatTheBudgetAndTheContextLeave(t *testing.T) {
	for name, tt := range map[string]struct {
		cost            float64
		tokens, context int
		want            error
	}{
		"money": {0.02, 1e6, 100_000, ErrBudget}, "tokens": {1, 5000, 100_000, ErrBudget}, "context": {1, 1e6, 4096, ErrTooLong},
	} {
		for _, excess := range []int{0, 30} {
			model := modelOf("small", func(setup Setup, _ Input) (Reply, error) {
				if setup.MaxOutput > 1500 {
					t.Errorf("%s: the reply may have %d tokens", name, setup.MaxOutput)
				}
				return saying(setup, "yes"), nil
			})
			model.Context = tt.context
			client, q := newClient(), &Question{MaxOutput: 1500}
			client.Budget = NewBudget(tt.cost, tt.tokens)
			q.Instruct("Answer.")
			q.Say(literal(strings.Repeat("a", Room[note](client, model, q)+excess)))
			if _, err := Ask[note](t.Context(), client, model, q); excess == 0 && err != nil || excess > 0 && !errors.Is(err, tt.want) {
				t.Errorf("%s, %d bytes over: %v", name, excess, err)
			}
		}
	}
}
