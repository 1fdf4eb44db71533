package github

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/diff"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/forgetest"
)

func TestContract(t *testing.T) {
	forgetest.Contract(t, New, func(t *testing.T) forgetest.Stage { return forgetest.Start(t, config.GitHub).Stage(t) })
}

func start(t *testing.T) (*forgetest.Server, *forgetest.Trial) {
	s := forgetest.Start(t, config.GitHub)
	return s, forgetest.NewTrial(t, New, s.Stage(t))
}

func TestEndpoints(t *testing.T) {
	for _, tt := range []struct{ web, rest, graphQL string }{
		{"https://github.com", "https://api.github.com/", "https://api.github.com/graphql"},
		{"https://www.GitHub.com/", "https://api.github.com/", "https://api.github.com/graphql"},
		{"https://acme.ghe.com", "https://api.acme.ghe.com/", "https://api.acme.ghe.com/graphql"},
		{"https://git.example:8443/code", "https://git.example:8443/code/api/v3/", "https://git.example:8443/code/api/graphql"},
		{"https://github.com.example", "https://github.com.example/api/v3/", "https://github.com.example/api/graphql"},
		{"https://notghe.com", "https://notghe.com/api/v3/", "https://notghe.com/api/graphql"},
	} {
		if rest, graphQL, err := Endpoints(tt.web); rest != tt.rest || graphQL != tt.graphQL || err != nil {
			t.Errorf("Endpoints(%q) = %q, %q, %v", tt.web, rest, graphQL, err)
		}
	}
}

func TestOneBadAnchorRefusesTheReview(t *testing.T) {
	s, trial := start(t)
	overHunks, elsewhere := trial.Inline(diff.Line{Old: 23, New: 24}, "over two hunks"), trial.Inline(diff.Line{New: 1}, "in no file")
	overHunks.First, elsewhere.Path = diff.Line{New: 3}, "missing.txt"
	for _, bad := range []forge.Inline{trial.Inline(diff.Line{Old: 14, New: 15}, "between hunks"), overHunks, elsewhere} {
		trial.Refuses(trial.Post(false, "Reviewed.", trial.Inline(diff.Line{New: 3}, "fits"), bad), forge.ErrMisplaced)
	}
	if got := s.Comments(trial.Request.Ref); len(got) > 0 {
		t.Errorf("posted %+v", got)
	}
}

func TestTooLongIsNotMisplaced(t *testing.T) {
	_, trial := start(t)
	err := trial.Post(false, "Reviewed.", trial.Inline(diff.Line{New: 3}, strings.Repeat("word ", 14000)))
	if !forge.Refused(err, http.StatusUnprocessableEntity, "too long") {
		t.Errorf("got %v", err)
	}
}

func TestRangesAndRefusedLinesInADraft(t *testing.T) {
	s, trial := start(t)
	span := trial.Inline(diff.Line{Old: 4, New: 5}, "span")
	span.First = diff.Line{New: 3}
	trial.Must(trial.Post(true, "summary", span))
	trial.Refuses(trial.Post(true, "summary", trial.Inline(diff.Line{New: 99}, "outside"), span), forge.ErrMisplaced)
	got := s.Comments(trial.Request.Ref)
	if len(got) != 3 || slices.ContainsFunc(got[1:], func(p forgetest.Posted) bool { return p.StartLine != 3 || p.Line != 5 || !p.Draft }) {
		t.Errorf("got %+v, want a summary and two drafts on lines 3 to 5", got)
	}
}

func TestDraftsThatCannotBeExtended(t *testing.T) {
	s, trial := start(t)
	trial.Must(trial.Post(true, "", trial.Inline(diff.Line{New: 3}, "begun by hand")))
	trial.Refuses(trial.Post(true, "summary", trial.Inline(diff.Line{Old: 25}, "added")), forge.ErrPendingReview)
	s.Push(t, trial.Request.Ref, map[string]string{"more.txt": "x\n"})
	trial.Request = trial.Read(trial.Request.Ref)
	trial.Refuses(trial.Post(true, "", trial.Inline(diff.Line{New: 3}, "on the new head")), forge.ErrPendingReview)
	if got := s.Comments(trial.Request.Ref); len(got) != 2 || got[1].Body != "added" {
		t.Errorf("got %+v", got)
	}
}

func TestLostAnswersFromGraphQL(t *testing.T) {
	s, trial := start(t)
	s.Fail(forgetest.Fault{PathContains: "graphql", Status: http.StatusBadGateway, Times: 1})
	if self, err := trial.As(s.AppToken).Self(t.Context()); err != nil || self.Login != forgetest.App {
		t.Errorf("a query was not repeated: %+v, %v", self, err)
	}
	trial.Must(trial.Post(true, "summary"))
	s.Fail(forgetest.Fault{PathContains: "graphql", Times: 1, AfterEffect: true})
	trial.Refuses(trial.Post(true, "", trial.Inline(diff.Line{New: 3}, "once")), forge.ErrUncertain)
	trial.Find(trial.Client, "once")
}

func TestRepliesShareTheirThreadsResolver(t *testing.T) {
	s, trial := start(t)
	trial.Must(trial.Post(false, "Reviewed.", trial.Inline(diff.Line{New: 3}, "finding")))
	first := trial.Find(trial.Client, "finding").ID
	s.Reply(trial.Request.Ref, first, forgetest.Author, "reply")
	s.Resolve(trial.Request.Ref, first, "maintainer")
	if reply := trial.Find(trial.Client, "reply"); reply.ResolvedBy.Login != "maintainer" || reply.Author.Login != forgetest.Author {
		t.Errorf("got %+v", reply)
	}
	if body := trial.Find(trial.Client, "Reviewed."); body.Editable {
		t.Errorf("a review's body is editable: %+v", body)
	}
}

func TestHugeChange(t *testing.T) {
	s, trial := start(t)
	files := map[string]string{"a-large.txt": strings.Repeat("a line\n", 40000)}
	for i := range 3100 {
		files[fmt.Sprintf("f%04d.txt", i)] = fmt.Sprintln(i)
	}
	got, err := trial.Client.Patches(t.Context(), s.Open(t, forgetest.Proposal{Head: files}))
	if err != nil || len(got) != 3000 {
		t.Fatalf("got %d files, %v", len(got), err)
	}
	if got[0].Kind != diff.TooLarge || got[0].Hunks != nil || len(got[2999].Hunks) != 1 {
		t.Errorf("got %+v first and %+v last", got[0], got[2999])
	}
}

func TestConflicts(t *testing.T) {
	s, trial := start(t)
	s.PushBase(t, map[string]string{"crlf.txt": "changed here too\n"})
	if !trial.Read(trial.Request.Ref).Conflicts {
		t.Error("no conflict is reported")
	}
}

func TestInheritedTemplate(t *testing.T) {
	s, trial := start(t)
	s.Inherit("## Why\n")
	if got, err := trial.Client.InheritedTemplate(t.Context(), s.Repo); got != "## Why\n" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}
