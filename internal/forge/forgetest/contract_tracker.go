package forgetest

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/airlock/airlock/internal/fixture"
	"github.com/airlock/airlock/internal/forge"
)

// TrackerStage adds what [TrackerContract] does and sees without a client.
type TrackerStage struct {
	Stage
	// Writer may push. Reader may only read, and opens every request and issue. Outsider has only an account.
	Writer, Reader, Outsider forge.User

	OpenIssue   func(Report) forge.Ref
	Retitle     func(forge.Ref, string)
	DeleteIssue func(forge.Ref)
	Issue       func(forge.Ref) Filed
	AddLabel    func(name, description string) forge.Label
	PushBaseAs  func(login string, files map[string]string)
	// GrantBot says whether the user of the stage's token may push, or only read.
	GrantBot func(write bool)
}

// TrackerStage returns the server as a stage for [TrackerContract].
func (s *Server) TrackerStage(t fixture.Owner) TrackerStage {
	s.Grant("maintainer", true)
	s.Grant(Author, false)
	return TrackerStage{
		Stage: s.Stage(t), Writer: s.User("maintainer"), Reader: s.User(Author), Outsider: s.User("outsider"),
		OpenIssue: s.OpenIssue, DeleteIssue: s.DeleteIssue, Issue: s.Issue, AddLabel: s.AddLabel,
		Retitle:    func(ref forge.Ref, title string) { s.EditIssue(ref, func(r *Report) { r.Title = title }) },
		PushBaseAs: func(login string, files map[string]string) { s.PushBaseAs(t, login, files) },
		GrantBot:   func(write bool) { s.Grant(Bot, write) },
	}
}

// TrackerContract tests what [forge.Tracker] promises on every forge.
// Its tests take turns on one repository, because a real forge is slow to make one.
func TrackerContract[Test Parent[Test]](t Test, connect Connect, stage TrackerStage) {
	trial := *NewTrial(t, connect, stage.Stage)
	for _, test := range []struct {
		name string
		run  func(*trackerTrial)
	}{
		{"repositories are described", describesRepositories},
		{"files come from the default branch", readsFiles},
		{"committers are accounts", namesCommitters},
		{"only those who may push can write", tellsWriters},
		{"an issue is described", describesIssue},
		{"a request is no issue", refusesRequests},
		{"no issue is lost while paging", losesNoIssue},
		{"issues and requests are listed by their last change", listsChanges},
		{"comments on an issue are paged and ordered", commentsOnIssues},
		{"labels are added, and never created or replaced", addsLabels},
		{"assignees are added or refused", assigns},
		{"a duplicate is closed once", closesDuplicates},
		{"a change that is ignored is an error", noticesDroppedChanges},
		{"only a merged request is a contribution", findsContributions},
	} {
		t.Run(test.name, func(t Test) {
			trial.T = t
			test.run(&trackerTrial{&trial, stage, trial.Request.Repo})
		})
	}
}

type trackerTrial struct {
	*Trial
	on   TrackerStage
	repo string
}

func describesRepositories(t *trackerTrial) {
	repo, err := t.Client.Repository(t.Context(), t.repo)
	if err != nil || repo.ID == 0 || repo.Path != t.repo || repo.DefaultBranch != "main" {
		t.Errorf("got %+v, %v", repo, err)
	}
	if all, err := t.Client.Repositories(t.Context()); err != nil || !slices.Equal(all, []forge.Repository{repo}) {
		t.Errorf("got %+v, %v", all, err)
	}
	_, err = t.Client.Repository(t.Context(), t.repo+"-other")
	t.Refuses(err, forge.ErrNotFound)
}

func readsFiles(t *trackerTrial) {
	const odd = "a folder/caf\u00e9 #1?.html"
	files := map[string]string{odd: "<html>\r\n\x00\xff", "largest": strings.Repeat("x", forge.LargestFile), "too large": strings.Repeat("x", forge.LargestFile+1)}
	t.PushBase(files)
	for _, path := range []string{odd, "largest"} {
		if got, err := t.Client.File(t.Context(), t.repo, path); err != nil || got != files[path] {
			t.Errorf("%s: got %.40q, %v", path, got, err)
		}
	}
	_, err := t.Client.File(t.Context(), t.repo, "too large")
	t.Refuses(err, forge.ErrLargeFile)
	// Only the request's head has moved.txt.
	for _, path := range []string{"moved.txt", "a folder", "", "../labels", "a folder/../largest"} {
		_, err := t.Client.File(t.Context(), t.repo, path)
		t.Refuses(err, forge.ErrNotFound)
	}
}

func namesCommitters(t *trackerTrial) {
	const path = "src/a b.go"
	for i, login := range []string{t.on.Reader.Login, t.on.Writer.Login, nobody, t.on.Writer.Login} {
		files := map[string]string{path: strings.Repeat("a line\n", i+1)}
		if login == nobody {
			t.PushBase(files)
		} else {
			t.on.PushBaseAs(login, files)
		}
	}
	all := []forge.User{t.on.Writer, t.on.Writer, t.on.Reader}
	for most, want := range map[int][]forge.User{30: all, 3: all[:2], 0: nil} {
		if got, err := t.Client.Committers(t.Context(), t.repo, path, most); err != nil || !slices.Equal(got, want) {
			t.Errorf("of %d commits: got %+v, %v, want %+v", most, got, err, want)
		}
	}
	if got, err := t.Client.Committers(t.Context(), t.repo, "missing.go", 30); err != nil || len(got) > 0 {
		t.Errorf("of a missing file: got %+v, %v", got, err)
	}
}

func tellsWriters(t *trackerTrial) {
	for user, want := range map[forge.User]bool{
		t.on.Writer: true, {Login: t.on.Writer.Login}: true, t.on.Reader: false, t.on.Outsider: false, {Login: "no-such-user"}: false,
		// The login has passed to another account.
		{ID: t.on.Outsider.ID, Login: t.on.Writer.Login}: false,
	} {
		if got, err := t.Client.CanWrite(t.Context(), t.repo, user); err != nil || got != want {
			t.Errorf("CanWrite(%+v) = %v, %v", user, got, err)
		}
	}
	if got, err := t.Client.CanWrite(t.Context(), t.repo+"-other", t.on.Writer); got || !errors.Is(err, forge.ErrNotFound) {
		t.Errorf("in a missing repository: got %v, %v", got, err)
	}
}

func listsChanges(t *trackerTrial) {
	changed, unchanged := t.on.OpenIssue(Report{Title: "To change"}), t.on.OpenIssue(Report{Title: "To leave"})
	later := t.Open(Proposal{Title: "Later", Head: map[string]string{"later.txt": "x\n"}, Draft: true})
	// Forges record whole seconds.
	since := time.Now().Truncate(time.Second).Add(time.Second)
	time.Sleep(time.Until(since))
	t.on.Retitle(changed, "Changed")
	t.Push(t.Request.Ref, map[string]string{"more.txt": "x\n"})
	// Gitea dates a push a moment after it has taken it.
	for t.Read(t.Request.Ref).Updated.Before(since) && time.Since(since) < time.Minute {
		time.Sleep(100 * time.Millisecond)
	}

	if got := t.listed(t.issue(changed).Updated, nil); len(got) != 1 || got[changed].Title != "Changed" {
		t.Errorf("got %+v, want %v without %v", got, changed, unchanged)
	}
	for since, want := range map[time.Time][]forge.Ref{{}: {t.Request.Ref, later}, since: {t.Request.Ref}} {
		got, err := t.Client.OpenRequests(t.Context(), t.repo, since)
		if err != nil || !slices.EqualFunc(got, want, func(got forge.Request, ref forge.Ref) bool {
			want := t.Read(ref)
			got.BaseSHA, got.MergeBaseSHA = want.BaseSHA, want.MergeBaseSHA
			return got == want && time.Since(got.Created).Abs() < time.Hour && !got.Updated.Before(got.Created)
		}) {
			t.Errorf("since %v: got %+v, %v, want %v", since, got, err, want)
		}
	}
}

func findsContributions(t *trackerTrial) {
	t.on.OpenIssue(Report{Title: "A closed issue is no contribution", Closed: true})
	ref := t.Open(Proposal{Title: "To merge", Head: map[string]string{"merged.txt": "x\n"}})
	for _, merged := range []bool{false, true} {
		if merged {
			t.Merge(ref)
		}
		for user, want := range map[forge.User]bool{t.on.Reader: merged, t.on.Writer: false, {Login: "no-such-user"}: false} {
			if got, err := t.Client.HasContributed(t.Context(), t.repo, user); err != nil || got != want {
				t.Errorf("merged %v: HasContributed(%+v) = %v, %v", merged, user, got, err)
			}
		}
		open, err := t.Client.OpenRequests(t.Context(), t.repo, time.Time{})
		if err != nil || slices.ContainsFunc(open, func(r forge.Request) bool { return r.Ref == ref }) == merged {
			t.Errorf("merged %v: the open requests are %+v, %v", merged, open, err)
		}
	}
}
