package workbench_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/llm/llmtest"
	"github.com/airlock/airlock/internal/review"
	"github.com/airlock/airlock/internal/review/reviewtest"
	"github.com/airlock/airlock/internal/workbench"
	"github.com/airlock/airlock/internal/workbench/workbenchtest"
)

func TestARunCanBeWatchedAndCancelled(t *testing.T) {
	p := start(t, setup{})
	release := p.Hold()
	p.refuses(p.StartReview(p.ctx, p.ID, []string{"nobody"}, false), workbench.ErrInvalid)
	p.must(p.StartReview(p.ctx, p.ID, []string{"Bug"}, false))
	p.refuses(p.StartReview(p.ctx, p.ID, nil, false), workbench.ErrBusy)
	p.Until(func() bool { return p.Run(p.ID).Stage == review.Reviewing })
	p.CancelReview(p.ID)
	p.Until(func() bool { return !p.Run(p.ID).Running })
	if run := p.Run(p.ID); !run.Cancelled || run.Problems != nil || got(p.Review(p.ctx, p.ID, "")) != nil {
		t.Errorf("got %+v", run)
	}

	release()
	p.Restart()
	chosen := slices.DeleteFunc(got(p.Agents(p.ctx, p.ID)), func(agent workbench.Agent) bool { return !agent.Chosen })
	equal(p, forge.Each(chosen, func(agent workbench.Agent) string { return agent.Name }), []string{"bug"})
	p.Forge.Push(t, p.Ref, files{"new.go": "package shop\n"})
	reviewed := p.Reviewed(p.ID)
	equal(p, reviewed.Result.Agents, []string{"bug"})
	if run := p.Run(p.ID); run.Headline != "2 findings (1 major, 1 minor)" || run.Spending.Calls == 0 || reviewed.Outdated {
		t.Errorf("got %+v and %+v", run, reviewed)
	}
}

func TestARunThatFailsSaysWhy(t *testing.T) {
	p := start(t, setup{})
	p.Env["ANTHROPIC_API_KEY"] = "FAKE-wrong"
	p.must(p.StartReview(p.ctx, p.ID, nil, false))
	p.Until(func() bool { return !p.Run(p.ID).Running })
	if run := p.Run(p.ID); run.Headline != "failed" || len(run.Problems) == 0 || run.Cancelled {
		t.Errorf("got %+v", run)
	}
}

func TestDecisions(t *testing.T) {
	p := start(t, setup{})
	major, minor := p.twoFindings()
	p.wantDecisions("undecided", "undecided")
	p.decide(major, workbench.Rejected)
	p.must(p.AcceptAll(p.ctx, p.ID))
	p.Restart()
	p.wantDecisions("rejected", "accepted")
	p.must(p.Edit(p.ctx, p.ID, major, workbench.Wording{Title: "Check the\nlength", Body: "Please."}))
	p.decide(minor, workbench.Undecided)
	p.wantDecisions("accepted edited", "undecided")
	f := got(p.Review(p.ctx, p.ID, "")).Findings[0]
	equal(p, []string{f.Title, f.Suggestion, f.Original.Title}, []string{"Check the length", "", workbenchtest.EmptyCart().Title})
	p.must(p.Revert(p.ctx, p.ID, major))
	p.wantDecisions("accepted", "undecided")

	p.refuses(p.Decide(p.ctx, p.ID, "missing", workbench.Accepted), workbench.ErrNotFound)
	p.refuses(p.Decide(p.ctx, p.ID, major, "maybe"), workbench.ErrInvalid)
	p.refuses(p.Edit(p.ctx, p.ID, major, workbench.Wording{Body: "No title"}), workbench.ErrInvalid)
	p.refuses(p.Edit(p.ctx, p.ID, minor, workbench.Wording{Title: "On removed lines", Suggestion: "x"}), workbench.ErrInvalid)
}

func TestDecisionsCarryOverAndARejectionCanBeTakenBack(t *testing.T) {
	p := start(t, setup{})
	major, minor := p.twoFindings()
	first := p.Run(p.ID).ReviewID
	p.decide(major, workbench.Rejected)
	p.must(p.Edit(p.ctx, p.ID, minor, workbench.Wording{Title: "Keep the guard"}))
	p.push(files{"cart.go": "// Shops.\n" + workbenchtest.CartAfter})
	second := p.Reviewed(p.ID)
	p.wantDecisions("rejected", "accepted edited")
	equal(p, []int{len(second.Result.Findings), second.Findings[0].Line}, []int{1, 10})
	if past := got(p.Review(p.ctx, p.ID, first)); past.Latest || !past.Outdated || past.Findings[0].Decision != workbench.Rejected || past.Findings[0].Line != 9 {
		t.Errorf("the first review is now %+v", past)
	}

	p.decide(major, workbench.Undecided)
	p.Plays(reviewtest.Script{})
	p.push(files{"new.go": "package shop\n"})
	equal(p, p.Reviewed(p.ID).Findings[0].Body, workbenchtest.EmptyCart().Body)
	p.wantDecisions("undecided", "accepted edited")
	equal(p, len(got(p.Reviews(p.ctx, p.ID))), 3)
}

func TestARejectedFindingGoesWithItsCode(t *testing.T) {
	p := start(t, setup{})
	major, minor := p.twoFindings()
	p.decide(major, workbench.Rejected)
	p.Plays(reviewtest.Script{})
	p.push(files{"new.go": "package shop\n"})
	p.twoFindings()
	p.push(files{"cart.go": strings.Replace(workbenchtest.CartAfter, "items[0].Discount", "discount(items)", 1)})
	equal(p, forge.Each(p.Reviewed(p.ID).Findings, func(f workbench.Finding) string { return f.ID }), []string{minor})
}

func TestChat(t *testing.T) {
	p := start(t, setup{})
	answered := func() []workbench.Exchange {
		p.Until(func() bool {
			return !slices.ContainsFunc(got(p.Chat(p.ctx, p.ID)), func(e workbench.Exchange) bool { return e.Pending })
		})
		return got(p.Chat(p.ctx, p.ID))
	}
	p.refuses(p.Ask(p.ctx, p.ID, review.Place{}, " "), workbench.ErrInvalid)
	p.must(p.Ask(p.ctx, p.ID, line(9), "Can this panic?"))
	equal(p, answered()[0].Answer, reviewtest.HonestAnswer)

	release := p.Hold()
	p.must(p.Ask(p.ctx, p.ID, review.Place{}, "Never mind this"))
	p.refuses(p.Ask(p.ctx, p.ID, review.Place{}, "Too soon"), workbench.ErrBusy)
	p.CancelQuestion(p.ID)
	p.holds(answered()[1].Problem, true, "stopped")
	release()

	p.Restart()
	p.must(p.Ask(p.ctx, p.ID, review.Place{}, "And how is it mended?"))
	equal(p, len(answered()), 3)
	requests := p.Model.Requests()
	last := requests[slices.IndexFunc(requests, func(r llmtest.Request) bool { return strings.Contains(r.Message, "how is it mended") })]
	p.holds(last.Message, true, "About cart.go:9: Can this panic?", "is out of range")
	p.holds(last.Message, false, "Never mind")
	equal(p, p.posted(), nil)
}
