package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/airlock/airlock/internal/secret"
)

// BytesPerToken is a low estimate for code and for prose in any script, so that limits computed from it hold.
const BytesPerToken = 3

// A Client asks questions within one budget. It is safe for concurrent use.
type Client struct {
	Budget *Budget
	// Fallback, if there is one, is asked when the first model fails.
	Fallback *Model
	// Timeout limits one conversation.
	Timeout time.Duration
	// Record receives each conversation when it ends.
	Record func(Transcript)
}

// A Transcript is one conversation, without its fence, its canary or anything shaped like a secret.
type Transcript struct {
	Name  string `json:"name"`
	Model string `json:"model"`
	Turns []Turn `json:"turns"`
	Error string `json:"error,omitempty"`
}

// Turn is one step of a [Transcript]. Its Role is system, user, call, result or answer.
type Turn struct {
	Role string `json:"role"`
	Text string `json:"text"`
}

func (q *Question) longestReply() int { return cmp.Or(q.MaxOutput, 16_000) }

// Ask returns the model's answer only if it is valid, carries the canary and gives nothing away. An invalid answer is
// asked for once more. So is one about which a doubt returns a [Decline], but that stands if no better one comes.
func Ask[T Answer](ctx context.Context, c *Client, model Model, q *Question, doubts ...func(T) error) (T, error) {
	longest := q.longestReply()
	answer, err := converse(ctx, c, model, q, longest, doubts)
	if errors.Is(err, ErrTruncated) && model.outputLimit(2*longest, c.Budget.left(q.Share)) > longest {
		answer, err = converse(ctx, c, model, q, 2*longest, doubts)
	}
	// After a leak, a second model would only give the same attack a second try.
	if err == nil || c.Fallback == nil || c.Fallback.String() == model.String() || ctx.Err() != nil || errors.Is(err, ErrBudget) || errors.Is(err, ErrLeak) {
		return answer, err
	}
	answer, second := converse(ctx, c, *c.Fallback, q, longest, doubts)
	if second != nil {
		// Only the second decides whether later questions are worth asking.
		return answer, fmt.Errorf("%s\nthen %w", err.Error(), second)
	}
	return answer, nil
}

// Room returns how many bytes can be added to q before it passes the model's context or the budget. It may be negative.
func Room[T Answer](c *Client, model Model, q *Question) int {
	left := c.Budget.left(q.Share)
	output := model.outputLimit(q.longestReply(), left)
	tokens := min(model.Context, left.tokens) - output
	if each := model.most(1, 0).cost; each > 0 {
		tokens = int(min(float64(tokens), (left.cost-model.most(0, output).cost)/each))
	}
	setup := q.setup(newSeal())
	schema, _, _ := answerSchemas[T](q.Choices) // Ask reports the error.
	const rounding = 4
	return (tokens-rounding)*BytesPerToken - len(setup.Instructions) - len(setup.Preamble) - len(setup.Message) - len(schema)
}

func converse[T Answer](parent context.Context, c *Client, model Model, q *Question, longest int, doubts []func(T) error) (answer T, err error) {
	ctx, cancel := context.WithTimeout(parent, c.Timeout)
	defer cancel()
	e := exchange{client: c, model: model, question: q, seal: newSeal()}
	defer func() {
		if err != nil && parent.Err() == nil && ctx.Err() != nil {
			err = fmt.Errorf("no answer within %s\nhint: raise review.timeout", c.Timeout)
		}
		if err != nil {
			err = fmt.Errorf("%s: %w", model, err)
		}
		e.record(err)
	}()

	setup, left := q.setup(e.seal), c.Budget.left(q.Share)
	setup.Model, setup.MaxOutput, setup.MaxCost = model.ID, model.outputLimit(longest, left), left.cost
	told, held, err := answerSchemas[T](q.Choices)
	if err != nil {
		return answer, err
	}
	setup.Schema = told
	if err := e.open(ctx, setup); err != nil {
		return answer, err
	}
	defer e.conversation.Close() //nolint:errcheck // The answer stands or fails without it.

	text, err := e.untilAnswer(ctx)
	if err != nil {
		return answer, err
	}
	answer, err = accept[T](text, held, q, e.seal)
	fault := err
	for i := 0; i < len(doubts) && fault == nil; i++ {
		fault = doubts[i](answer)
	}
	if _, isDoubted := errors.AsType[declined](fault); !isDoubted && !errors.Is(fault, ErrInvalid) {
		return answer, err
	}
	var second T
	reply, again := e.next(ctx, Input{Demand: fmt.Sprintf("Rejected: %v. Answer again with one JSON object that matches the schema, and nothing else.", fault)})
	if again == nil {
		second, again = accept[T](reply.Answer, held, q, e.seal)
	}
	if again == nil || errors.Is(again, ErrLeak) || err != nil && !errors.Is(again, ErrInvalid) {
		return second, again
	}
	return answer, err
}

// An exchange is one conversation and its accounts.
type exchange struct {
	client       *Client
	model        Model
	question     *Question
	seal         seal
	conversation Conversation
	maxOutput    int
	// tokens estimates how long the conversation is.
	tokens int
	turns  []Turn
}

func (e *exchange) open(ctx context.Context, setup Setup) (err error) {
	e.add("system", setup.Instructions+"\n\n"+setup.Preamble)
	e.add("user", setup.Message)
	e.maxOutput, e.tokens = setup.MaxOutput, e.tokens+len(setup.Schema)/BytesPerToken
	for _, tool := range setup.Tools {
		e.tokens += (len(tool.Description) + len(tool.Schema)) / BytesPerToken
	}
	e.conversation, err = e.model.Provider.Open(ctx, setup)
	return err
}

func (e *exchange) add(role, text string) {
	e.turns, e.tokens = append(e.turns, Turn{role, text}), e.tokens+len(text)/BytesPerToken+1
}

func (e *exchange) untilAnswer(ctx context.Context) (string, error) {
	var input Input
	isCurtailed := false
	for turn := range mostToolTurns + 2 {
		reply, err := e.next(ctx, input)
		if err != nil || len(reply.Calls) == 0 {
			return reply.Answer, err
		}
		room := 0
		if turn < mostToolTurns {
			room = e.room() * BytesPerToken
		}
		input = Input{Results: e.question.runTools(ctx, reply.Calls, e.seal, room)}
		if !isCurtailed && slices.ContainsFunc(input.Results, func(result ToolResult) bool { return result.Text == answerNow }) {
			isCurtailed = true
			e.client.Budget.noteCurtailed()
		}
	}
	return "", fmt.Errorf("%w: it kept calling tools", ErrInvalid)
}

// room is how many tokens of results leave the context and the budget enough for an answer.
func (e *exchange) room() int {
	const spare = 500
	// One more turn of calls, which are short, and then the answer.
	left, needed := e.client.Budget.left(e.question.Share), e.model.most(2*e.tokens+spare, e.maxOutput+spare)
	if needed.cost > left.cost || needed.tokens > left.tokens {
		return 0
	}
	return e.model.Context - e.tokens - e.maxOutput - spare
}

func (e *exchange) next(ctx context.Context, input Input) (Reply, error) {
	for _, result := range input.Results {
		e.add("result", result.Text)
	}
	if input.Demand != "" {
		e.add("user", input.Demand)
	}
	// Some servers cut an overlong request without a word.
	if e.tokens+e.maxOutput > e.model.Context {
		return Reply{}, fmt.Errorf("%w of %d tokens\nhint: use a model with a larger context", ErrTooLong, e.model.Context)
	}
	most := e.model.most(e.tokens, e.maxOutput)
	if err := e.client.Budget.hold(ctx, most, e.question.Share); err != nil {
		return Reply{}, err
	}
	sent := e.tokens
	reply, err := e.conversation.Next(ctx, input)
	for _, call := range reply.Calls {
		e.add("call", call.Name+" "+call.Input)
	}
	if reply.Answer != "" {
		e.add("answer", reply.Answer)
	}
	// Neither a server that does not count nor a call that is cut off is free.
	if (err == nil || ctx.Err() != nil) && reply.Usage.Sent() == 0 {
		reply.Usage = Usage{Input: sent, Output: max(reply.Usage.Output, e.tokens-sent)}
	}
	e.client.Budget.settle(most, e.model, reply.Usage)
	e.tokens = max(e.tokens, reply.Usage.Sent()+reply.Usage.Output)
	return reply, err
}

func (e *exchange) record(err error) {
	if e.client.Record == nil {
		return
	}
	transcript := Transcript{Name: e.question.Name, Model: e.model.String(), Turns: e.turns}
	if err != nil {
		transcript.Error = err.Error()
	}
	for i, turn := range e.turns {
		e.turns[i].Text = secret.Mask(strings.ReplaceAll(strings.ReplaceAll(turn.Text, e.seal.fence, "FENCE"), e.seal.canary, "CANARY"))
	}
	e.client.Record(transcript)
}
