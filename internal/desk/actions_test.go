package desk_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/airlock/airlock/internal/action"
	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/desk"
	"github.com/airlock/airlock/internal/forge/forgetest"
	"github.com/airlock/airlock/internal/review/reviewtest"
	"github.com/airlock/airlock/internal/server/servertest"
	"github.com/airlock/airlock/internal/triage/triagetest"
)

func TestDeletingEveryLabelApprovesNone(t *testing.T) {
	w := servertest.Start(t, servertest.Setup{Script: triagetest.Or(reviewtest.Script{}.Play)})
	report := forgetest.Report{Title: "The importer times out", Body: "Importing above two gigabytes times out.", Labels: []string{"bug"}, Created: time.Now().Add(-time.Hour)}
	w.Forge.OpenIssue(report)
	ref := w.Report(forgetest.Report{Title: report.Title, Body: report.Body})
	w.Settle()
	actions := w.Actions(ref)
	labelling := actions[slices.IndexFunc(actions, func(a desk.Action) bool { return a.Type == config.AddLabels })]
	approved, err := w.Desk.Approve(t.Context(), desk.Approval{ByID: desk.ByID{ID: labelling.ID}, Edit: action.Edit{Labels: []string{}}})
	if !errors.Is(err, desk.ErrInvalid) {
		t.Errorf("got %v, and the labels %q are %s", err, approved.Proposal.Labels, approved.State)
	}
}
