//go:build e2e && linux

package serve_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/airlock/airlock/e2e/internal/rig"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/access"
	"github.com/airlock/airlock/internal/forge/forgetest"
	"github.com/airlock/airlock/internal/llm/llmtest"
	"github.com/airlock/airlock/internal/review/reviewtest"
	"github.com/airlock/airlock/internal/store"
	"github.com/airlock/airlock/internal/triage/triagetest"
)

// A site is a repository on the real Gitea, and the machine that serves it.
type site struct {
	*machine
	repo   *rig.GiteaRepo
	model  *llmtest.Server
	ledger ledger
}

// newSite has no model if script is nil.
func newSite(t *testing.T, settings string, script func(llmtest.Request) llmtest.Reply) *site {
	t.Parallel()
	s := &site{repo: rig.StartGitea(t).NewRepo(t), machine: newMachine(t, settings)}
	if script != nil {
		s.model = llmtest.Start(t, script)
		s.useModel(s.model)
	}
	return s
}

func (s *site) useToken() {
	s.Setenv("GITEA_URL", s.repo.URL)
	s.setSecret("GITEA_TOKEN", s.repo.Bot.Token)
}

// setUp goes a newcomer's way: `airlock setup` saves the bot's token and a new secret, and adds the webhook.
func (s *site) setUp() {
	s.t.Helper()
	s.setSecret("AIRLOCK_MAINTAINER_TOKEN", s.repo.Owner.Token)
	s.Run(s.repo.Bot.Token, rig.Program(s.t, "airlock"), "setup", "gitea", "--forge", s.repo.URL, "--url", s.url(), "--no-preview")
	saved, err := access.OpenEnvFile(filepath.Join(s.settingsFolder(), "serve.env"))
	rig.Must(s.t, err)
	s.secrets = append(s.secrets, s.repo.Bot.Token, saved.Value("GITEA_WEBHOOK_SECRET").Expose())
	s.start()
}

func (s *site) start(args ...string) {
	s.t.Helper()
	s.serve(args...)
	s.ledger = s.openLedger()
	s.t.Cleanup(s.ledger.close)
}

// requireRuns waits for as many runs as there are states, and for all that follows from them.
func (s *site) requireRuns(kind store.Kind, ref forge.Ref, want ...store.State) {
	s.t.Helper()
	s.await(fmt.Sprintf("%d %s runs of #%d", len(want), kind, ref.Number), func() bool {
		return len(s.ledger.runs(kind, ref.Number)) >= len(want) && s.ledger.unfinished() == 0
	})
	runs := s.ledger.runs(kind, ref.Number)
	if !slices.EqualFunc(runs, want, func(run store.Run, state store.State) bool { return run.State == state }) {
		s.t.Fatalf("want %s runs %v, got %+v", kind, want, runs)
	}
}

// A page is what Gitea's own API says that the bot has put on a request.
type page struct {
	// lines holds, for each comment on a line, the path and the last line of the diff that Gitea shows above it.
	lines, notes []string
	status       string
}

func (s *site) look(ref forge.Ref) (p page) {
	s.t.Helper()
	get := func(answer any, path string, args ...any) {
		s.repo.Call(s.t, s.repo.Owner, http.MethodGet, "/repos/"+ref.Repo+fmt.Sprintf(path, args...), nil, answer)
	}
	for number := 1; ; number++ {
		var reviews []struct{ ID int }
		if get(&reviews, "/pulls/%d/reviews?page=%d", ref.Number, number); len(reviews) == 0 {
			break
		}
		for _, review := range reviews {
			var comments []struct {
				Path string
				Hunk string `json:"diff_hunk"`
			}
			get(&comments, "/pulls/%d/reviews/%d/comments", ref.Number, review.ID)
			for _, c := range comments {
				p.lines = append(p.lines, c.Path+" "+c.Hunk[strings.LastIndexByte(c.Hunk, '\n')+1:])
			}
		}
	}
	slices.Sort(p.lines)
	p.notes = saidBy(s.repo.Bot.Login, s.repo.Issue(s.t, ref).Comments)
	var request struct{ Head struct{ SHA string } }
	var combined struct{ Statuses []struct{ Status string } }
	get(&request, "/pulls/%d", ref.Number)
	if get(&combined, "/commits/%s/status", request.Head.SHA); len(combined.Statuses) > 0 {
		p.status = combined.Statuses[0].Status
	}
	return p
}

// requireReview wants a status, one summary, and one comment on the flaw of each of the first few steps.
func (s *site) requireReview(ref forge.Ref, steps int) {
	s.t.Helper()
	var want []string
	for i := range steps {
		want = append(want, flaw(i).Path+" +"+flaw(i).Quote)
	}
	if p := s.look(ref); !slices.Equal(p.lines, want) || len(p.notes) != 1 || !strings.Contains(p.notes[0], fmt.Sprint(steps, " finding")) || p.status == "" {
		s.t.Fatalf("got %+v\nwant one summary, a status and comments on %q", p, want)
	}
}

func (s *site) requireUntouched(ref forge.Ref) {
	s.t.Helper()
	if p := s.look(ref); len(p.lines)+len(p.notes) > 0 || p.status != "" {
		s.t.Fatalf("the bot has posted %+v", p)
	}
}

func saidBy(login string, comments []forgetest.Posted) (bodies []string) {
	for _, comment := range comments {
		if comment.Author == login {
			bodies = append(bodies, comment.Body)
		}
	}
	return bodies
}

const mostSteps = 4

// step is a commit that adds a file with one flaw.
func step(i int) map[string]string {
	return map[string]string{flaw(i).Path: fmt.Sprintf("def first%d(xs):\n%s\n", i, flaw(i).Quote)}
}

func flaw(i int) reviewtest.Claim {
	return reviewtest.Claim{
		Path: fmt.Sprintf("step%d.py", i), Quote: fmt.Sprintf("    return xs[%d]", i+1),
		Title: fmt.Sprintf("first%d returns a later item", i), Body: "Lists count from 0.",
	}
}

func proposal() forgetest.Proposal {
	return forgetest.Proposal{Title: "Add first", Head: step(0)}
}

// honest finds the flaw of each step that it is shown, answers questions and triages.
func honest(r llmtest.Request) llmtest.Reply {
	var flaws []reviewtest.Claim
	for i := range mostSteps {
		flaws = append(flaws, flaw(i))
	}
	return triagetest.Or(reviewtest.Script{Review: reviewtest.Finds(flaws...)}.Play)(r)
}
