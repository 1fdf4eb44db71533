package demo

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/airlock/airlock/internal/llm/llmtest"
	"github.com/airlock/airlock/internal/review/reviewtest"
	"github.com/airlock/airlock/internal/triage/triagetest"
)

// thinking is long enough to see a run's progress.
const thinking = 1500 * time.Millisecond

// A model answers from the story. It knows an issue or a request by its title.
type model struct {
	story story
	// isWatched is set once the history has been played.
	isWatched atomic.Bool
	closing   <-chan struct{}
}

func (m *model) reply(r llmtest.Request) llmtest.Reply {
	if m.isWatched.Load() {
		select {
		case <-time.After(thinking):
		case <-m.closing:
		}
	}
	if own, _, isTriage := strings.Cut(r.Message, "The labels on offer:"); isTriage {
		return m.triage(own, r.Message).Reply(r)
	}
	var findings []reviewtest.Claim
	for _, request := range m.story.Requests {
		if request.OutOfCredit && request.isIn(r.Message) && !m.isWatched.Load() {
			return llmtest.Reply{Status: http.StatusPaymentRequired}
		}
		findings = append(findings, request.Findings...)
	}
	severityOf := func(title string) (verdict, severity string) {
		if i := slices.IndexFunc(findings, func(c reviewtest.Claim) bool { return strings.Contains(title, c.Title) }); i >= 0 {
			severity = findings[i].Severity
		}
		return "confirmed", cmp.Or(severity, "minor")
	}
	shown := slices.DeleteFunc(slices.Clone(findings), func(c reviewtest.Claim) bool { return !strings.Contains(r.Message, c.Quote) })
	return reviewtest.Script{Review: reviewtest.Says(shown...), Verify: reviewtest.Verifies(severityOf), Answer: reviewtest.Replies(chatAnswer)}.Play(r)
}

func (t topic) isIn(message string) bool { return strings.Contains(message, "\n"+t.Title+"\n") }

// triage answers a message, of which own is the part about the new issue.
func (m *model) triage(own, message string) triagetest.Answer {
	i := slices.IndexFunc(m.story.Issues, func(each issue) bool { return each.isIn(own) })
	if i < 0 {
		return triagetest.Answer{Kind: "question", Severity: "none"} // with no confidence
	}
	known := m.story.Issues[i]
	answer := known.Model
	answer.Severity, answer.Confidence, answer.Files = cmp.Or(answer.Severity, "none"), 94-8*len(answer.Missing), []int{1}
	for _, older := range regexp.MustCompile(`\nOlder issue (\d+).*\n.*\n(.*)`).FindAllStringSubmatch(message, -1) {
		if number, _ := strconv.Atoi(older[1]); older[2] == known.Original {
			answer.Matches = []triagetest.Match{{Number: number, Relation: "duplicate", Quote: known.Title, OlderQuote: known.Original}}
		}
	}
	return answer
}
