package workbench

import (
	"context"
	"fmt"
	"slices"

	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/review"
)

// A verdict is what is stored about a finding. A rejection is a dismissal instead, which `airlock review` reads too.
type verdict struct {
	Accepted bool     `json:"accepted"`
	Wording  *Wording `json:"wording,omitzero"`
	// Quote is the code that an edited suggestion replaces.
	Quote string `json:"quote,omitempty"`
}

// A record is all that is stored about a change's reviews.
type record struct {
	*view
	// results are the newest first. latest is the newest that did not fail, or nil.
	results  []*review.Result
	latest   *review.Result
	verdicts map[string]verdict
	rejected map[string]bool
}

func (w *Workbench) recordOf(ctx context.Context, v *view) (*record, error) {
	r := &record{view: v, rejected: map[string]bool{}}
	rows, err := w.store.ReviewsOf(ctx, v.Subject)
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		result, err := review.DecodeResult(row.Result)
		if err != nil {
			return nil, fmt.Errorf("review %s: %w", row.ID, err)
		}
		if r.results = append(r.results, result); r.latest == nil && row.Usable {
			r.latest = result
		}
	}
	ids, err := w.store.DismissedIDs(ctx, v.Scope)
	if err != nil {
		return nil, err
	}
	for _, id := range ids {
		r.rejected[id] = true
	}
	r.verdicts, _, err = verdicts.load(ctx, w, v.Subject)
	return r, err
}

func hasID(id string) func(review.Finding) bool {
	return func(f review.Finding) bool { return f.ID == id }
}

// reported returns a finding as the newest review that had it open did.
func (r *record) reported(id string) (review.Finding, bool) {
	for _, result := range r.results {
		if i := slices.IndexFunc(result.Findings, hasID(id)); i >= 0 {
			return result.Findings[i], true
		}
	}
	return review.Finding{}, false
}

// rejectedBefore returns in full the findings that a review left out because they had been rejected here, if their code is still there.
func (r *record) rejectedBefore(result *review.Result) (findings []review.Finding) {
	for _, brief := range result.Dismissed {
		if !r.rejected[brief.ID] || brief.Quote == "" && brief.Path != "" {
			continue
		}
		if f, ok := r.reported(brief.ID); ok {
			if f.Place = brief.Place; f.Quote != brief.Quote {
				f.Quote, f.Suggestion = brief.Quote, "" // it was written for other indentation
			}
			findings = append(findings, f)
		}
	}
	return findings
}

func (r *record) findingsOf(result *review.Result) []Finding {
	findings := slices.Concat(result.Findings, r.rejectedBefore(result))
	slices.SortStableFunc(findings, review.WorstFirst)
	return forge.Each(findings, r.decided)
}

// isAccepted lets auto_accept speak only until the person has, and not for a finding that was not verified.
func (r *record) isAccepted(f review.Finding) bool {
	if said, ok := r.verdicts[f.ID]; ok {
		return said.Accepted
	}
	isVerified := r.NoRules == nil && r.Rules.Verify && f.Path != "" && !f.Unverified
	return r.Handling.AutoAccept != 0 && f.Severity >= r.Handling.AutoAccept && isVerified
}

func (r *record) decided(reported review.Finding) Finding {
	f, said := Finding{Finding: reported, Decision: Undecided}, r.verdicts[reported.ID]
	switch f.Published = r.posted[f.ID] || r.dismissed[f.ID]; {
	case r.rejected[f.ID] || r.dismissed[f.ID]:
		f.Decision = Rejected
	case r.isAccepted(reported) || f.Published:
		f.Decision = Accepted
	}
	if edited := said.Wording; edited != nil {
		f.Original = &Wording{f.Title, f.Body, f.Suggestion}
		if f.Title, f.Body, f.Suggestion = edited.Title, edited.Body, edited.Suggestion; said.Quote != f.Quote {
			f.Suggestion = ""
		}
	}
	return f
}

func (w *Workbench) openRecord(ctx context.Context, id string) (*record, error) {
	_, v, err := w.open(ctx, id)
	if err != nil {
		return nil, err
	}
	return w.recordOf(ctx, v)
}

// Reviews returns a change's stored reviews, the newest first, also those of `airlock review`.
func (w *Workbench) Reviews(ctx context.Context, id string) ([]*review.Result, error) {
	r, err := w.openRecord(ctx, id)
	if err != nil {
		return nil, err
	}
	return r.results, nil
}

// Review returns one of them with its decisions. An empty reviewID means the latest that did not fail, and gives nil if there is none.
func (w *Workbench) Review(ctx context.Context, id, reviewID string) (*Review, error) {
	r, err := w.openRecord(ctx, id)
	if err != nil || reviewID == "" && r.latest == nil {
		return nil, err
	}
	result := r.latest
	if reviewID != "" {
		i := slices.IndexFunc(r.results, func(result *review.Result) bool { return result.ID == reviewID })
		if i < 0 {
			return nil, noSuch("review")
		}
		result = r.results[i]
	}
	return &Review{Result: result, Findings: r.findingsOf(result), Latest: result == r.latest, Outdated: !r.isOfHead(result)}, nil
}

func (v *view) isOfHead(result *review.Result) bool {
	return result.Head == v.Head && result.Base == v.Base
}
