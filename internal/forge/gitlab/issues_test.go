package gitlab

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/forgetest"
)

func TestTrackerContract(t *testing.T) {
	t.Parallel()
	forgetest.TrackerContract(t, New, forgetest.Start(t, config.GitLab).TrackerStage(t))
}

func open(s *forgetest.Server, trial *forgetest.Trial, report forgetest.Report) forge.Issue {
	trial.Helper()
	issue, err := trial.Client.Issue(trial.Context(), s.OpenIssue(report))
	trial.Must(err)
	return issue
}

func TestAnIssueSharesItsNumberWithARequestButNoNotes(t *testing.T) {
	s, trial := start(t)
	ref := s.OpenIssue(forgetest.Report{})
	trial.Must(trial.Client.CommentOnIssue(t.Context(), ref, trial.Text("on the issue")))
	if ref != trial.Request.Ref || len(trial.Seen(trial.Client)) > 0 || len(s.Issue(ref).Comments) != 1 {
		t.Errorf("%v has %+v, and the request %+v", ref, s.Issue(ref).Comments, trial.Seen(trial.Client))
	}
}

func TestWhatIsHiddenIsMarkedOrLeftOut(t *testing.T) {
	s, trial := start(t)
	s.OpenIssue(forgetest.Report{})
	issue := open(s, trial, forgetest.Report{Confidential: true})
	s.InternalNote(issue.Ref, "maintainer", "for members only")
	s.SystemNote(issue.Ref, "maintainer", "changed the title")
	id := s.CommentOnIssue(issue.Ref, forgetest.Author, "for all")
	if got, err := trial.Client.IssueComments(t.Context(), issue.Ref); err != nil || len(got) != 1 || got[0].URL != fmt.Sprintf("%s#note_%d", issue.URL, id) {
		t.Errorf("got %+v, %v", got, err)
	}
	var marks []bool
	trial.Must(trial.Client.Issues(t.Context(), s.Repo, time.Time{}, func(page []forge.Issue) error {
		marks = append(marks, forge.Each(page, func(issue forge.Issue) bool { return issue.Confidential })...)
		return nil
	}))
	if !issue.Confidential || !slices.Equal(marks, []bool{false, true}) {
		t.Errorf("got %+v, and in the list %v", issue, marks)
	}
}

func TestAMovedIssueIsNotFound(t *testing.T) {
	s, trial := start(t)
	original, ref := open(s, trial, forgetest.Report{}), s.OpenIssue(forgetest.Report{})
	s.MoveIssue(ref)
	if trial.RefusesIssue(ref, original, s.AddLabel("bug", ""), forgetest.Bot); len(s.Writes()) > 0 {
		t.Errorf("wrote %+v", s.Writes())
	}
}

func TestTheIssuesStateSaysWhetherTheQuickActionRan(t *testing.T) {
	for _, ran := range []bool{true, false} {
		s, trial := start(t)
		original, ref := open(s, trial, forgetest.Report{}), s.OpenIssue(forgetest.Report{})
		s.Fail(forgetest.Fault{Method: http.MethodPost, Status: http.StatusBadGateway, Times: 1, AfterEffect: ran})
		if err := trial.Client.CloseAsDuplicate(t.Context(), ref, original); (err == nil) != ran || s.Issue(ref).Closed != ran {
			t.Errorf("ran %v: got %v and %+v", ran, err, s.Issue(ref))
		}
		trial.Must(trial.Client.CloseAsDuplicate(t.Context(), ref, original))
		if got := s.QuickActions(); !slices.Equal(got, []string{"/duplicate #1"}) {
			t.Errorf("ran %v: GitLab was told %q", ran, got)
		}
	}
}

func TestAScopedLabelReplacesNone(t *testing.T) {
	s, trial := start(t)
	ref := s.OpenIssue(forgetest.Report{Labels: []string{"severity::high"}})
	trial.Must(trial.Client.AddLabels(t.Context(), ref, []forge.Label{s.AddLabel("severity::low", ""), s.AddLabel("kind::bug", ""), s.AddLabel("kind::idea", "")}))
	if got := s.Issue(ref).Labels; !slices.Equal(got, []string{"severity::high", "kind::bug"}) {
		t.Errorf("got %q", got)
	}
}

func TestACommittersAddressMustMatchExactly(t *testing.T) {
	s, trial := start(t)
	s.User("joann")
	s.PushBaseAs(t, "ann", map[string]string{"a.go": "x\n"})
	if got, err := trial.Client.Committers(t.Context(), s.Repo, "a.go", 5); err != nil || !slices.Equal(got, []forge.User{s.User("ann")}) {
		t.Errorf("got %+v, %v", got, err)
	}
	private := fmt.Sprintf("%d-renamed@users.noreply.", s.User("ann").ID)
	for address, want := range map[string]forge.User{private + "127.0.0.1": s.User("ann"), private + "other.example": {}, "": {}} {
		if got, err := trial.Client.(*client).ownerOf(t.Context(), address); err != nil || got != want {
			t.Errorf("%q belongs to %+v, %v", address, got, err)
		}
	}
}

func TestABotsRequest(t *testing.T) {
	s, trial := start(t)
	ref := s.Open(t, forgetest.Proposal{Author: "project_7_bot_4ffca233", Head: map[string]string{"go.mod": "x\n"}})
	if !trial.Read(ref).Author.Bot || trial.Request.Author.Bot {
		t.Errorf("got %+v and %+v", trial.Read(ref).Author, trial.Request.Author)
	}
}
