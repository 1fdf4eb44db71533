package forgetest

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/forge"
)

func (t *trackerTrial) issue(ref forge.Ref) forge.Issue {
	t.Helper()
	issue, err := t.Client.Issue(t.Context(), ref)
	t.Must(err)
	return issue
}

// listed returns the last state in which each issue was passed. meanwhile runs after the first page.
func (t *trackerTrial) listed(since time.Time, meanwhile func(passed []forge.Issue)) map[forge.Ref]forge.Issue {
	t.Helper()
	issues := map[forge.Ref]forge.Issue{}
	t.Must(t.Client.Issues(t.Context(), t.repo, since, func(page []forge.Issue) error {
		if len(issues) == 0 && meanwhile != nil {
			meanwhile(page)
		}
		for _, issue := range page {
			issues[issue.Ref] = issue
		}
		return nil
	}))
	return issues
}

func describesIssue(t *trackerTrial) {
	report := Report{Title: "It crashes", Body: "In a caf\u00e9.", Labels: []string{"crash"}, Assignees: []string{t.on.Writer.Login}}
	ref := t.on.OpenIssue(report)
	got := t.issue(ref)
	want := forge.Issue{
		Ref: ref, ID: t.on.Issue(ref).ID, URL: got.URL, Title: report.Title, Body: report.Body, Author: t.on.Reader, Open: true,
		Labels: report.Labels, Assignees: report.Assignees, Created: got.Created, Updated: got.Updated,
	}
	if !reflect.DeepEqual(got, want) || !strings.HasSuffix(got.URL, fmt.Sprint("/issues/", ref.Number)) ||
		time.Since(got.Created).Abs() > time.Hour || got.Updated.Before(got.Created) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
	if listed := t.listed(time.Time{}, nil)[ref]; !reflect.DeepEqual(listed, got) {
		t.Errorf("listed as %+v", listed)
	}
	if ended := t.issue(t.on.OpenIssue(Report{Title: "Ended", Closed: true, Locked: true})); ended.Open || !ended.Locked {
		t.Errorf("got %+v", ended)
	}
	t.on.DeleteIssue(ref)
	t.refusesAll(ref)
}

// refusesAll requires that no call takes ref for an issue.
func (t *trackerTrial) refusesAll(ref forge.Ref) {
	t.Helper()
	t.RefusesIssue(ref, t.issue(t.on.OpenIssue(Report{Title: "Original"})), t.on.AddLabel("refused", ""), t.on.Writer.Login)
	if got, ok := t.listed(time.Time{}, nil)[ref]; ok {
		t.Errorf("listed %+v", got)
	}
}

// RefusesIssue requires that ref is not found, for reading and for writes that would otherwise succeed.
func (t *Trial) RefusesIssue(ref forge.Ref, original forge.Issue, label forge.Label, assignee string) {
	t.Helper()
	ctx := t.Context()
	_, err := t.Client.Issue(ctx, ref)
	t.Refuses(err, forge.ErrNotFound)
	t.Refuses(t.Client.AddLabels(ctx, ref, []forge.Label{label}), forge.ErrNotFound)
	t.Refuses(t.Client.Assign(ctx, ref, assignee), forge.ErrNotFound)
	t.Refuses(t.Client.CommentOnIssue(ctx, ref, t.Text("hello")), forge.ErrNotFound)
	t.Refuses(t.Client.CloseAsDuplicate(ctx, ref, original), forge.ErrNotFound)
}

func refusesRequests(t *trackerTrial) {
	if t.Instance.Kind == config.GitLab {
		t.Skip("GitLab numbers issues and merge requests apart")
	}
	if t.refusesAll(t.Request.Ref); !t.Read(t.Request.Ref).Open || len(t.Seen(t.Client)) > 0 {
		t.Error("the request was changed")
	}
}

func losesNoIssue(t *trackerTrial) {
	var refs []forge.Ref
	for i := range 10 {
		refs = append(refs, t.on.OpenIssue(Report{Title: fmt.Sprint("Issue ", i), Closed: i == 5}))
	}
	since := t.issue(refs[0]).Updated
	for _, disturb := range []func(passed forge.Ref){
		func(passed forge.Ref) { t.on.Retitle(passed, "Changed after it was passed") },
		func(forge.Ref) { refs = append(refs, t.on.OpenIssue(Report{Title: "Opened meanwhile"})) },
		func(passed forge.Ref) {
			t.on.DeleteIssue(passed)
			refs = slices.DeleteFunc(refs, func(ref forge.Ref) bool { return ref == passed })
		},
	} {
		got := t.listed(since, func(passed []forge.Issue) { disturb(passed[0].Ref) })
		for _, ref := range refs {
			if got[ref].Ref != ref {
				t.Errorf("%v was lost", ref)
			}
		}
	}
	stop := errors.New("stop")
	if err := t.Client.Issues(t.Context(), t.repo, since, func([]forge.Issue) error { return stop }); !errors.Is(err, stop) {
		t.Errorf("got %v, want the caller's error", err)
	}
}

func commentsOnIssues(t *trackerTrial) {
	ref := t.on.OpenIssue(Report{Title: "To discuss"})
	self, err := t.Client.Self(t.Context())
	t.Must(err)
	want := []string{"one", "two", "three", "four"}
	for _, words := range want {
		t.Must(t.Client.CommentOnIssue(t.Context(), ref, t.Text(words)))
	}
	got, err := t.Client.IssueComments(t.Context(), ref)
	if err != nil || len(t.on.Issue(ref).Comments) != len(want) || !slices.EqualFunc(got, want, func(got forge.Comment, want string) bool {
		return got.Body == want && got.Author == self && got.URL != "" && time.Since(got.Created).Abs() < time.Hour
	}) {
		t.Errorf("got %+v, %v", got, err)
	}
	t.Refuses(t.As(t.ReadOnlyToken).CommentOnIssue(t.Context(), ref, t.Text("five")), forge.ErrForbidden)
}

func addsLabels(t *trackerTrial) {
	var labels []forge.Label
	for _, name := range []string{"kept", "needs caf\u00e9", "area/ui", "unused"} {
		labels = append(labels, t.on.AddLabel(name, "Means "+name))
	}
	ref := t.on.OpenIssue(Report{Title: "To label", Labels: []string{"kept"}})
	t.Refuses(t.Client.AddLabels(t.Context(), ref, []forge.Label{labels[3], {ID: labels[3].ID, Name: "invented"}}), forge.ErrNotFound)
	for range 2 {
		t.Must(t.Client.AddLabels(t.Context(), ref, labels[1:3]))
	}
	if got := slices.Sorted(slices.Values(t.on.Issue(ref).Labels)); !slices.Equal(got, []string{"area/ui", "kept", "needs caf\u00e9"}) {
		t.Errorf("the issue has %q", got)
	}
	all, err := t.Client.Labels(t.Context(), t.repo)
	if err != nil || slices.Contains(forge.Names(all), "invented") || slices.ContainsFunc(labels, func(label forge.Label) bool { return !slices.Contains(all, label) }) {
		t.Errorf("the repository has %+v, %v", all, err)
	}
}

func assigns(t *trackerTrial) {
	ctx, ref := t.Context(), t.on.OpenIssue(Report{Title: "To assign"})
	for _, login := range []string{t.on.Outsider.Login, "no-such-user"} {
		t.Refuses(t.Client.Assign(ctx, ref, login), forge.ErrNotAssignable)
	}
	t.Must(t.Client.Assign(ctx, ref, t.on.Writer.Login))
	t.Must(t.Client.Assign(ctx, ref, strings.ToUpper(t.on.Writer.Login)))
	self, err := t.Client.Self(ctx)
	t.Must(err)
	want := []string{self.Login, t.on.Writer.Login}
	if err := t.Client.Assign(ctx, ref, self.Login); t.Instance.Kind == config.GitLab {
		t.Refuses(err, forge.ErrNotAssignable) // The free tier has one assignee.
		want = want[1:]
	} else {
		t.Must(err)
	}
	if got := t.on.Issue(ref).Assignees; !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Errorf("assigned %q, want %q", got, want)
	}
}

func closesDuplicates(t *trackerTrial) {
	original := t.issue(t.on.OpenIssue(Report{Title: "First"}))
	ref := t.on.OpenIssue(Report{Title: "Second", Body: "Kept.", Assignees: []string{t.on.Writer.Login}})
	foreign := original
	foreign.Repo += "-other"
	for _, wrong := range []forge.Issue{t.issue(ref), foreign, {}} {
		if err := t.Client.CloseAsDuplicate(t.Context(), ref, wrong); err == nil || t.on.Issue(ref).Closed {
			t.Errorf("closed as a duplicate of %+v", wrong)
		}
	}
	for range 2 {
		t.Must(t.Client.CloseAsDuplicate(t.Context(), ref, original))
	}
	got := t.on.Issue(ref)
	if !got.Closed || got.Title != "Second" || got.Body != "Kept." || len(got.Assignees) != 1 || len(got.Comments) > 0 || t.on.Issue(original.Ref).Closed ||
		t.Instance.Kind != config.Gitea && got.DuplicateOf != original.Number {
		t.Errorf("got %+v", got)
	}
}

func noticesDroppedChanges(t *trackerTrial) {
	ctx, original, ref := t.Context(), t.issue(t.on.OpenIssue(Report{Title: "First"})), t.on.OpenIssue(Report{Title: "Second"})
	label := t.on.AddLabel("dropped", "")
	t.on.GrantBot(false)
	defer t.on.GrantBot(true)
	t.Refuses(t.Client.AddLabels(ctx, ref, []forge.Label{label}), forge.ErrForbidden)
	t.Refuses(t.Client.CloseAsDuplicate(ctx, ref, original), forge.ErrForbidden)
	if err := t.Client.Assign(ctx, ref, t.on.Writer.Login); !errors.Is(err, forge.ErrForbidden) {
		t.Refuses(err, forge.ErrNotAssignable)
	}
	if repos, err := t.Client.Repositories(ctx); err != nil || len(repos) > 0 {
		t.Errorf("a user who may only read has %+v, %v", repos, err)
	}
}
