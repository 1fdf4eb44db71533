package workbench

import (
	"context"
	"fmt"
	"slices"

	"github.com/airlock/airlock/internal/action"
	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/review"
	"github.com/airlock/airlock/internal/review/publish"
)

// Gate says, without asking the forge, whether the request may be approved.
func (w *Workbench) Gate(ctx context.Context, id string) (Gate, error) {
	r, err := w.openRecord(ctx, id)
	if err != nil {
		return Gate{}, err
	}
	heads, _, err := approvals.load(ctx, w, r.Subject)
	gate := r.gate()
	gate.Approved = heads[""] == r.Head
	return gate, err
}

// gate takes its threshold from the base branch and the user, never from the change.
func (r *record) gate() Gate {
	switch {
	case r.change.Local:
		return Gate{Reason: "Local work has no request to approve.", Blocked: true}
	case r.change.State != Open:
		return Gate{Reason: "The request is " + string(r.change.State) + ".", Blocked: true}
	case r.Handling.ApprovalGate == config.GateOff:
		return Gate{}
	case r.NoRules != nil:
		return Gate{Reason: "The settings for this change cannot be read, so its findings cannot be judged."}
	case r.Rules.FailOn == 0 || r.Rules.FailOn == config.Never:
		return Gate{}
	}
	severe := map[string]bool{}
	for _, f := range r.standing() {
		if f.Severity >= r.Rules.FailOn && !r.rejected[f.ID] && !r.dismissed[f.ID] {
			severe[f.ID] = true
		}
	}
	switch {
	case len(severe) > 0:
		reason := fmt.Sprintf("It has %s at or above %s, which is review.fail_on.", review.Count(len(severe), "open finding"), r.Rules.FailOn)
		return Gate{Reason: reason, Blocked: r.Handling.ApprovalGate != config.GateWarns}
	case r.latest == nil || !r.isOfHead(r.latest):
		return Gate{Reason: "This commit has not been reviewed here."}
	case r.latest.Status == review.Incomplete:
		return Gate{Reason: "The review of this commit is incomplete."}
	case r.latest.Status == review.Skipped:
		return Gate{Reason: "The review of this commit read none of its files."}
	}
	return Gate{}
}

// standing returns the findings of the latest review here, and of the user's summaries on the forge that it has not overtaken.
func (r *record) standing() (findings []review.Finding) {
	if r.latest != nil {
		findings = r.latest.Findings
	}
	for _, memory := range publish.HistoryOf(r.Thread).Memories {
		if r.latest == nil || !r.isOfHead(r.latest) || memory.Checkpoint.Head == r.Head {
			findings = slices.Concat(findings, memory.Findings)
		}
	}
	return findings
}

// Approve approves head, which is the Head that the person was shown, or returns [ErrMoved] or [ErrGate].
// despite passes a gate that only warns, if it is the Reason that the gate still gives.
func (w *Workbench) Approve(ctx context.Context, id, head, despite string) error {
	return w.alter(ctx, id, func(lasting context.Context, _ *bench, shown *view) error {
		v, err := w.withThread(ctx, shown)
		if err != nil {
			return err
		} else if head != v.Head {
			return forge.Moved()
		}
		r, err := w.recordOf(ctx, v)
		if err != nil {
			return err
		}
		switch gate := r.gate(); {
		case v.change.State != Open:
			return refusal{ErrGate, "not approved. " + gate.Reason, "only an open request can be approved"}
		case gate.Blocked:
			return refusal{ErrGate, "not approved. " + gate.Reason, `have them fixed and review again, reject them, or set review.approval_gate to "warn"`}
		case gate.Reason != "" && despite == "":
			return refusal{ErrGate, "not approved. " + gate.Reason, "see to that, or approve anyway"}
		case gate.Reason != "" && despite != gate.Reason:
			return refusal{ErrGate, "not approved, because the warning is no longer the one you saw. " + gate.Reason, "refresh, and read the new warning"}
		}
		if err := action.Approve(lasting, v.Thread); err != nil {
			return err
		}
		w.warn(approvals.save(lasting, w, v.Subject, "", head))
		return nil
	})
}
