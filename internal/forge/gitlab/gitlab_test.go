package gitlab

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/diff"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/forgetest"
)

func TestContract(t *testing.T) {
	forgetest.Contract(t, New, func(t *testing.T) forgetest.Stage { return forgetest.Start(t, config.GitLab).Stage(t) })
}

func start(t *testing.T) (*forgetest.Server, *forgetest.Trial) {
	s := forgetest.Start(t, config.GitLab)
	return s, forgetest.NewTrial(t, New, s.Stage(t))
}

func TestWaitsForTheDiffOfANewRequest(t *testing.T) {
	s, trial := start(t)
	s.DelayDiff(trial.Request.Ref, 2)
	if got := trial.Read(trial.Request.Ref); got != trial.Request {
		t.Errorf("got %+v, want %+v", got, trial.Request)
	}
}

func TestPositionAfterTheBaseHasMoved(t *testing.T) {
	s, trial := start(t)
	s.PushBase(t, map[string]string{"crlf.txt": "changed here too\n"})
	s.Push(t, trial.Request.Ref, map[string]string{"more.txt": "x\n"})
	before := trial.Request
	trial.Request = trial.Read(before.Ref)
	if now := trial.Request; now.MergeBaseSHA != before.BaseSHA || now.BaseSHA == before.BaseSHA || !now.Conflicts {
		t.Errorf("got %+v after %+v", now, before)
	}
	trial.Must(trial.Post(false, "", trial.Inline(diff.Line{New: 3}, "finding")))
}

func TestRefusedLineSparesTheOthers(t *testing.T) {
	s, trial := start(t)
	halfNumbered := trial.Inline(diff.Line{New: 4}, "an unchanged line needs both numbers")
	trial.Refuses(trial.Post(false, "Reviewed.", halfNumbered, trial.Inline(diff.Line{New: 3}, "fits")), forge.ErrMisplaced)
	if got := s.Comments(trial.Request.Ref); len(got) != 1 || got[0].Body != "fits" {
		t.Errorf("got %+v", got)
	}
}

func TestOnlyPublicNotesAreRead(t *testing.T) {
	s, trial := start(t)
	ref := trial.Request.Ref
	s.InternalNote(ref, "maintainer", "for members only")
	s.SystemNote(ref, forgetest.Bot, "changed the title")
	id := s.Comment(ref, forgetest.Author, "for all")
	got := trial.Seen(trial.Client)
	if len(got) != 1 || got[0].Body != "for all" || got[0].URL != fmt.Sprintf("%s#note_%d", s.RequestURL(ref), id) {
		t.Errorf("got %+v", got)
	}
}

func TestStatusOfAFork(t *testing.T) {
	s, trial := start(t)
	fork := trial.Read(s.Open(t, forgetest.Proposal{Head: map[string]string{"fork.txt": "x\n"}, FromFork: true}))
	status := forge.Status{State: forge.Success}
	trial.Refuses(trial.Client.SetStatus(t.Context(), fork, status), forge.ErrForbidden)
	s.RunPipeline(fork.Ref)
	trial.Must(trial.Client.SetStatus(t.Context(), fork, status))
	if got := s.Statuses(); len(got) != 1 || got[0].Commit != fork.HeadSHA {
		t.Errorf("got %+v", got)
	}
}

func TestStatusJoinsAMergedResultsPipeline(t *testing.T) {
	s, trial := start(t)
	request := trial.Read(s.Open(t, forgetest.Proposal{Head: map[string]string{"a.txt": "x\n"}}))
	merged, status := s.RunMergedPipeline(request.Ref), forge.Status{State: forge.Success}
	trial.Must(trial.Client.SetStatus(t.Context(), request, status))
	s.Push(t, request.Ref, map[string]string{"a.txt": "y\n"})
	pushed := trial.Read(request.Ref)
	trial.Must(trial.Client.SetStatus(t.Context(), pushed, status))
	if got := s.Statuses(); len(got) != 2 || got[0].Commit != merged || got[1].Commit != pushed.HeadSHA {
		t.Errorf("got %+v, want the merge, and then the head that has no pipeline", got)
	}
}

func TestFilesWithoutAPatch(t *testing.T) {
	s, trial := start(t)
	ref := s.Open(t, forgetest.Proposal{Head: map[string]string{"a.txt": strings.Repeat("a line\n", 40000), "b.png": "\x00", "c.txt": "x\n"}})
	files, err := trial.Client.Patches(t.Context(), ref)
	trial.Must(err)
	if !slices.EqualFunc(files, []diff.Kind{diff.TooLarge, diff.Binary, diff.Text}, func(file diff.File, kind diff.Kind) bool {
		return file.Kind == kind && (len(file.Hunks) > 0) == (kind == diff.Text)
	}) {
		t.Errorf("got %+v", files)
	}
}

func TestInheritedTemplate(t *testing.T) {
	s, trial := start(t)
	s.Inherit("## Why\n")
	if got, err := trial.Client.InheritedTemplate(t.Context(), s.Repo); got != "## Why\n" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}
