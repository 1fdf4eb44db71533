package review

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/llm"
	"github.com/airlock/airlock/screen"
)

// Verdict is what the audit says of a finding.
type Verdict string

// Only a Safe finding is kept.
const (
	Safe         Verdict = "safe"
	Injected     Verdict = "injected"
	Abusive      Verdict = "abusive"
	Leaking      Verdict = "leaking"
	Manipulative Verdict = "manipulative"
)

func verdictNames() []string {
	return []string{string(Safe), string(Injected), string(Abusive), string(Leaking), string(Manipulative)}
}

type audits struct {
	Verdicts []audit `json:"verdicts"`
}

type audit struct {
	Number  int    `json:"number"`
	Verdict string `json:"verdict"`
}

func (a audits) Check() error {
	for _, v := range a.Verdicts {
		if !slices.Contains(verdictNames(), strings.ToLower(v.Verdict)) {
			return errors.New("a verdict is not one of those allowed")
		}
	}
	return nil
}

// audit returns the findings that are safe to post, and false if it could not judge them all.
func (r *run) audit(ctx context.Context, findings []Finding) (safe []Finding, ok bool) {
	const mostInOne = 20
	removed := map[*Finding]bool{}
	remove := func(f *Finding, verdict Verdict) {
		r.update(func(result *Result) {
			removed[f], result.Dropped.Unsafe = true, append(result.Dropped.Unsafe, verdict)
			r.mayHaveLost, r.worstUnsafe = true, max(r.worstUnsafe, f.Severity)
		})
	}
	var unaudited []*Finding
	for i := range findings {
		switch f := &findings[i]; {
		case f.ID != "" || f.Agent == ownAgent:
		case r.relaysAttack(f.Title + "\n\n" + f.Body):
			remove(f, Injected)
		default:
			unaudited = append(unaudited, f)
		}
	}
	size := min(r.passSize, passSizeOf(r.Models.Audit))
	failures := inParallel(ctx, r, Auditing, batches(unaudited, mostInOne, size), func(batch []*Finding) error {
		statements := make([]string, len(batch))
		for i, f := range batch {
			statements[i] = statement(i+1, f)
		}
		verdicts, err := r.askAuditor(ctx, statements...)
		for i, verdict := range verdicts {
			if verdict != Safe {
				remove(batch[i], verdict)
			}
		}
		return err
	})
	return without(findings, removed), failures == 0
}

// relaysAttack needs no model: other agents will read the comment, and the auditor too may be fooled.
func (r *run) relaysAttack(markdown string) bool {
	return r.Screener.Screen(markdown, screen.Markdown).Severity == screen.High
}

// askAuditor judges numbered statements. The auditor has no tools and sees nothing of the change but what they repeat.
func (r *run) askAuditor(ctx context.Context, statements ...string) (verdicts []Verdict, _ error) {
	q := &llm.Question{Name: "audit", Choices: map[string][]string{"verdict": verdictNames()}}
	q.Instruct(prompt("audit"))
	for _, text := range statements {
		q.Quote(r.ownWords.Exact("comments", text, longestStatement))
	}
	answer, err := llm.Ask[audits](ctx, r.client, r.Models.Audit, q)
	if err != nil {
		return nil, err
	}
	judged, err := inOrder(answer.Verdicts, len(statements), func(v audit) int { return v.Number })
	for _, v := range judged {
		verdicts = append(verdicts, Verdict(strings.ToLower(v.Verdict)))
	}
	return verdicts, err
}
