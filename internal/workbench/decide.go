package workbench

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/diff"
	"github.com/airlock/airlock/internal/review"
	"github.com/airlock/airlock/internal/review/publish"
	"github.com/airlock/airlock/internal/store"
)

// alterFinding gives change a finding that can still be changed, in the model's words.
func (w *Workbench) alterFinding(ctx context.Context, id, findingID string, change func(context.Context, *record, review.Finding) error) error {
	return w.alter(ctx, id, func(ctx context.Context, _ *bench, v *view) error {
		r, err := w.recordOf(ctx, v)
		if err != nil {
			return err
		}
		f, exists := r.reported(findingID)
		switch {
		case !exists:
			return noSuch("finding")
		case r.dismissed[findingID]:
			return refusal{ErrPublished, "the request says that this finding is dismissed", "write a comment of your own instead"}
		case r.posted[findingID]:
			return refusal{ErrPublished, "the finding has been published", "edit it on the forge; to dismiss it, resolve its thread there or run `airlock reviews dismiss " + f.ID + "`"}
		}
		return change(ctx, r, f)
	})
}

// Decide accepts or rejects a finding, or takes that back.
func (w *Workbench) Decide(ctx context.Context, id, findingID string, decision Decision) error {
	if !slices.Contains([]Decision{Undecided, Accepted, Rejected}, decision) {
		return refusal{ErrInvalid, "there is no such decision", "use accepted, rejected or undecided"}
	}
	return w.alterFinding(ctx, id, findingID, func(ctx context.Context, r *record, f review.Finding) error {
		if decision == Rejected {
			return w.store.Dismiss(ctx, r.Scope, f.ID, review.Encode(f.Brief()))
		}
		said := r.verdicts[f.ID]
		said.Accepted = decision == Accepted
		return w.settle(ctx, r, f.ID, said)
	})
}

// settle stores a verdict, and takes back a rejection. That comes last, so a crash leaves the finding as it was.
func (w *Workbench) settle(ctx context.Context, r *record, findingID string, said verdict) error {
	if r.rejected[findingID] && w.Run(r.change.ID).Running {
		return refusal{ErrBusy, "the review that is running has been told to leave this finding out", "take the rejection back once it has ended"}
	}
	if err := verdicts.save(ctx, w, r.Subject, findingID, said); err != nil || !r.rejected[findingID] {
		return err
	}
	// A review since the rejection has it among its dismissals, and would hand it on to the next.
	if r.latest != nil && slices.ContainsFunc(r.latest.Dismissed, hasID(findingID)) {
		r.latest.Reopen(findingID, slices.DeleteFunc(r.rejectedBefore(r.latest), func(f review.Finding) bool { return f.ID != findingID })...)
		if err := w.store.SaveReview(ctx, store.Review{ID: r.latest.ID, Result: review.Encode(r.latest)}, nil); err != nil {
			return err
		}
	}
	return w.store.Undismiss(ctx, r.Scope, findingID)
}

// AcceptAll accepts the undecided findings of the latest review.
func (w *Workbench) AcceptAll(ctx context.Context, id string) error {
	return w.alter(ctx, id, func(ctx context.Context, _ *bench, v *view) error {
		r, err := w.recordOf(ctx, v)
		if err != nil || r.latest == nil {
			return err
		}
		accepted := map[string]verdict{}
		for _, f := range r.findingsOf(r.latest) {
			if said := r.verdicts[f.ID]; f.Decision == Undecided {
				said.Accepted = true
				accepted[f.ID] = said
			}
		}
		return verdicts.saveAll(ctx, w, v.Subject, accepted)
	})
}

// Edit rewords a finding, and accepts it.
func (w *Workbench) Edit(ctx context.Context, id, findingID string, wording Wording) error {
	wording = Wording{strings.Join(strings.Fields(typed(wording.Title)), " "), typed(wording.Body), strings.Trim(typed(wording.Suggestion), "\n")}
	if strings.TrimSpace(wording.Suggestion) == "" {
		wording.Suggestion = ""
	}
	switch {
	case wording.Title == "":
		return refusal{ErrInvalid, "the title is empty", "say in a line what is wrong"}
	case len(wording.Title) > publish.LongestTitle || max(len(wording.Body), len(wording.Suggestion)) > publish.LongestText:
		return refusal{ErrInvalid, "the finding is too long", fmt.Sprintf("keep the title within %d bytes, and the text and the suggestion within %d each", publish.LongestTitle, publish.LongestText)}
	}
	return w.alterFinding(ctx, id, findingID, func(ctx context.Context, r *record, f review.Finding) error {
		if wording.Suggestion != "" && f.Side != diff.New {
			return refusal{ErrInvalid, "a suggestion can replace only lines that the file now has", "put the code in the text"}
		}
		said := verdict{Accepted: true}
		if wording != (Wording{f.Title, f.Body, f.Suggestion}) {
			said.Wording, said.Quote = &wording, f.Quote
		}
		return w.settle(ctx, r, f.ID, said)
	})
}

// Revert goes back to the model's words, and keeps the decision.
func (w *Workbench) Revert(ctx context.Context, id, findingID string) error {
	return w.alterFinding(ctx, id, findingID, func(ctx context.Context, r *record, f review.Finding) error {
		return verdicts.save(ctx, w, r.Subject, f.ID, verdict{Accepted: r.isAccepted(f)})
	})
}
