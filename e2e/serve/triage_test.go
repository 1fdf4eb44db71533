//go:build e2e && linux

package serve_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/airlock/airlock/e2e/internal/rig"
	"github.com/airlock/airlock/internal/action"
	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/forgetest"
	"github.com/airlock/airlock/internal/store"
)

const fullAuto = "[triage]\nautonomy = 'full_auto'\n"

func upload() forgetest.Report {
	return forgetest.Report{Title: "Uploading a large archive times out", Body: "Uploading an archive above two gigabytes times out in the chunker after a minute."}
}

func unrelated() forgetest.Report {
	return forgetest.Report{Title: "Offer a dark theme", Body: "White pages dazzle at night."}
}

func labelled(report forgetest.Report) forgetest.Report {
	report.Labels = []string{"bug"}
	return report
}

// requireLinked wants an issue that is open, labelled, and linked once.
func (s *site) requireLinked(ref, original forge.Ref) {
	s.t.Helper()
	filed := s.repo.Issue(s.t, ref)
	said := saidBy(s.repo.Bot.Login, filed.Comments)
	if filed.Closed || !slices.Equal(filed.Labels, []string{"bug"}) || len(said) != 1 || !strings.HasPrefix(said[0], action.LinkHeading(original.Number)) {
		s.t.Fatalf("want it open, labelled and linked to #%d: %+v", original.Number, filed)
	}
}

// waiting returns the ID of the one action in the inbox.
func (s *site) waiting(want config.ActionType) string {
	s.t.Helper()
	var inbox struct{ Items []store.Action }
	rig.Must(s.t, json.Unmarshal([]byte(s.airlock(1, "inbox", "--format", "json").Stdout), &inbox, json.MatchCaseInsensitiveNames(true)))
	if len(inbox.Items) != 1 || inbox.Items[0].Type != want {
		s.t.Fatalf("want one %s in the inbox, got %+v", want, inbox.Items)
	}
	return inbox.Items[0].ID
}

func TestADuplicateIsLabelledLinkedAndClosedOnlyAfterApproval(t *testing.T) {
	s := newSite(t, fullAuto, honest)
	original := s.repo.OpenIssue(t, upload())
	s.repo.OpenIssue(t, unrelated())
	s.repo.AddLabel(t, "bug", "")
	s.setUp()
	ref := s.repo.OpenIssue(t, upload())
	s.requireRuns(store.TriageRun, ref, store.Done)
	s.requireLinked(ref, original)

	id := s.waiting(config.CloseDuplicate)
	s.airlock(0, "inbox", "approve", id)
	if again := s.airlock(2, "inbox", "approve", id); !strings.Contains(again.Stderr, "no longer waiting") {
		t.Errorf("the second approval: %+v", again)
	}
	s.requireRuns(store.ApplyRun, ref, store.Done, store.Done)
	filed := s.repo.Issue(t, ref)
	if said := saidBy(s.repo.Bot.Login, filed.Comments); !filed.Closed || len(said) != 2 || !strings.Contains(said[1], "approved by a person") {
		t.Errorf("want it closed, with one more comment: %+v", filed)
	}
	if filed := s.repo.Issue(t, original); filed.Closed || len(filed.Comments)+len(filed.Labels) > 0 {
		t.Errorf("the original is %+v", filed)
	}
	s.airlock(0, "inbox")
}

func TestADuplicateIsFoundWithNoModel(t *testing.T) {
	s := newSite(t, "", nil)
	original := s.repo.OpenIssue(t, upload())
	s.repo.OpenIssue(t, unrelated())
	s.setUp()
	ref := s.repo.OpenIssue(t, upload())
	s.requireRuns(store.TriageRun, ref, store.Done)

	pending, err := s.ledger.Actions(t.Context(), store.Everything(), store.ActionFilter{State: store.Pending, Most: allRows})
	rig.Must(t, err)
	link := slices.IndexFunc(pending, func(a store.Action) bool { return a.Type == config.LinkDuplicate })
	if filed := s.repo.Issue(t, ref); link < 0 || len(filed.Comments) > 0 {
		t.Fatalf("by default the link must wait: %+v\nthe issue is %+v", pending, filed)
	}
	s.airlock(0, "inbox", "approve", pending[link].ID)
	if said := saidBy(s.repo.Bot.Login, s.repo.Issue(t, ref).Comments); len(said) != 1 || !strings.HasPrefix(said[0], action.LinkHeading(original.Number)) {
		t.Errorf("the bot said %q", said)
	}
}

func TestTheCommandsNeedNoServer(t *testing.T) {
	s := newSite(t, "", honest)
	s.repo.PushBase(t, map[string]string{"chunker.py": "def split_archive(archive):\n    return archive.chunks()\n"})
	original, other := s.repo.OpenIssue(t, labelled(upload())), s.repo.OpenIssue(t, unrelated())
	ref := s.repo.OpenIssue(t, upload())
	s.useToken()
	requirePrinted := func(outcome rig.Outcome, wanted ...string) {
		t.Helper()
		for _, want := range wanted {
			if !strings.Contains(outcome.Stdout, want) {
				t.Errorf("want %q in %+v", want, outcome)
			}
		}
	}

	requirePrinted(s.airlock(1, "duplicates", s.repo.IssueURL(ref)), "#1 ", upload().Title)
	s.airlock(0, "duplicates", s.repo.IssueURL(other))
	requirePrinted(s.airlock(0, "search", "--repo", s.repo.URL+"/"+s.repo.Repo, "archive", "chunker"), "#1 (open)", "chunker.py:1")
	requirePrinted(s.airlock(1, "triage", s.repo.IssueURL(ref)), "#1", "bug")
	if filed := s.repo.Issue(t, ref); len(filed.Comments)+len(filed.Labels)+len(filed.Assignees) > 0 {
		t.Errorf("the preview posted: %+v", filed)
	}
	s.airlock(0, "inbox")

	for range 2 {
		s.airlock(1, "triage", s.repo.IssueURL(ref), "--apply")
		s.requireLinked(ref, original)
	}
	s.airlock(0, "inbox", "approve", s.waiting(config.CloseDuplicate))
	if !s.repo.Issue(t, ref).Closed {
		t.Error("the approval did not close it")
	}
}
