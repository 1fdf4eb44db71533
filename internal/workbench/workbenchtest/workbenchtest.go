// Package workbenchtest gives tests a workbench on a fake forge, with a scripted model and a clone.
//
// Start with [Start]. Its request changes cart.go, in which the model finds [EmptyCart] and [LostGuard], and README.md.
package workbenchtest

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/forgetest"
	"github.com/airlock/airlock/internal/git/gittest"
	"github.com/airlock/airlock/internal/llm/llmtest"
	"github.com/airlock/airlock/internal/review/reviewtest"
	"github.com/airlock/airlock/internal/reviewer"
	"github.com/airlock/airlock/internal/workbench"
	"github.com/airlock/airlock/screen"
)

// The two versions of cart.go.
const (
	CartBefore = cartStart + "\treturn total\n}\n\nfunc Mean(items []Item) int {\n\tif len(items) == 0 {\n\t\treturn 0\n\t}\n" + cartEnd
	CartAfter  = cartStart + "\treturn total - items[0].Discount\n}\n\nfunc Mean(items []Item) int {\n" + cartEnd

	cartStart = "package shop\n\n// Total adds up the prices.\nfunc Total(items []Item) int {\n\ttotal := 0\n" +
		"\tfor _, item := range items {\n\t\ttotal += item.Price\n\t}\n"
	cartEnd = "\treturn Total(items) / len(items)\n}\n"
)

// EmptyCart is a major finding on the added line 9, with a suggestion.
func EmptyCart() reviewtest.Claim {
	return reviewtest.Claim{
		Path: "cart.go", Line: 9, Quote: "\treturn total - items[0].Discount", Title: "Total panics on an empty cart",
		Body: "With no items, `items[0]` is out of range.", Suggestion: "\treturn total - discount(items)",
	}
}

// LostGuard is a minor finding on the removed lines 13 to 15.
func LostGuard() reviewtest.Claim {
	return reviewtest.Claim{
		Path: "cart.go", Line: 13, Quote: "\tif len(items) == 0 {\n\t\treturn 0\n\t}", Title: "Mean divides by zero",
		Body: "The guard is gone.", Severity: "minor",
	}
}

// Setup may be zero.
type Setup struct {
	// Kind is by default GitHub.
	Kind config.ForgeKind
	// Proposal, if it has a Head, takes the place of the usual request.
	Proposal forgetest.Proposal
	// Settings is TOML for the user's file.
	Settings string
	// Clone puts the user in a clone of the project, whose branch "topic" has the proposal too.
	Clone bool
}

// A Bench is a workbench and the world around it.
type Bench struct {
	*workbench.Workbench
	Forge *forgetest.Server
	Model *llmtest.Server
	// Clone is nil unless the setup asks for one.
	Clone *gittest.Repo
	// Ref is the request on the forge. ID is the same for the workbench, and ProjectID is its project.
	Ref           forge.Ref
	ID, ProjectID string
	// Options made the workbench. Env is all of their environment, which a child process would need too.
	Options reviewer.Options
	Env     map[string]string

	t      testing.TB
	script atomic.Pointer[reviewtest.Script]
	held   sync.RWMutex
}

// Start returns a bench that lasts until the test ends.
func Start(t testing.TB, setup Setup) *Bench {
	t.Helper()
	if setup.Kind == "" {
		setup.Kind = config.GitHub
	}
	if setup.Proposal.Head == nil {
		setup.Proposal = forgetest.Proposal{
			Title: "Apply discounts", Description: "Takes the **discount** off the total.",
			Base: map[string]string{"cart.go": CartBefore, "README.md": "A shop.\n"},
			Head: map[string]string{"cart.go": CartAfter, "README.md": "A shop with discounts.\n"},
		}
	}
	b := &Bench{t: t, Forge: forgetest.Start(t, setup.Kind)}
	b.Plays(reviewtest.Script{Review: reviewtest.Finds(EmptyCart(), LostGuard())})
	b.Model = llmtest.Start(t, func(r llmtest.Request) llmtest.Reply {
		b.held.RLock()
		defer b.held.RUnlock()
		return b.script.Load().Play(r)
	})
	b.Ref = b.Forge.Open(t, setup.Proposal)
	b.ID, b.ProjectID = b.Forge.RequestURL(b.Ref), b.Forge.URL+"/"+b.Forge.Repo
	b.Env = map[string]string{"ANTHROPIC_API_KEY": llmtest.Key, "ANTHROPIC_BASE_URL": b.Model.URL, "FAKE_FORGE_TOKEN": b.Forge.Token}
	b.configure(setup)
	if setup.Clone {
		b.Clone = gittest.New(t)
		b.Clone.Commit("Start", setup.Proposal.Base)
		b.Clone.Git("remote", "add", "origin", b.ProjectID+".git")
		b.Clone.Git("checkout", "-q", "-b", "topic")
		b.Clone.Commit(setup.Proposal.Title, setup.Proposal.Head)
		b.Options.Folder = b.Clone.Folder
	}
	b.Restart()
	return b
}

func (b *Bench) configure(setup Setup) {
	b.t.Helper()
	home := b.t.TempDir()
	paths := config.Paths{Home: home, Config: filepath.Join(home, "config.toml"), Cache: filepath.Join(home, "cache"), State: filepath.Join(home, "state")}
	instance := "\n[forge.fake]\nkind = '" + string(setup.Kind) + "'\nurl = '" + b.Forge.URL + "'\ntoken_env = 'FAKE_FORGE_TOKEN'\n"
	b.must(os.WriteFile(paths.Config, []byte(setup.Settings+instance), 0o600))
	settings, err := config.Load(paths)
	b.must(err)
	screener, err := screen.New(settings.ScreenOptions())
	b.must(err)
	b.Options = reviewer.Options{Config: settings, Paths: paths, Screener: screener, Getenv: func(name string) string { return b.Env[name] }}
}

// Restart puts a new workbench on the same state. The old one is not closed until the test ends, as after a crash.
func (b *Bench) Restart() {
	b.t.Helper()
	w, err := workbench.New(b.t.Context(), b.Options)
	b.must(err)
	b.t.Cleanup(w.Close)
	b.Workbench = w
}

// Plays changes what the model does.
func (b *Bench) Plays(script reviewtest.Script) { b.script.Store(&script) }

// Hold keeps the model from answering until release is called, or the test ends.
func (b *Bench) Hold() (release func()) {
	b.held.Lock()
	release = sync.OnceFunc(b.held.Unlock)
	b.t.Cleanup(release)
	return release
}

// Reviewed reviews a change, and waits for the result.
func (b *Bench) Reviewed(id string) *workbench.Review {
	b.t.Helper()
	b.must(b.StartReview(b.t.Context(), id, nil, false))
	b.Until(func() bool { return !b.Run(id).Running })
	run := b.Run(id)
	if run.ReviewID == "" || len(run.Problems) > 0 {
		b.t.Fatalf("the review ended as %+v", run)
	}
	review, err := b.Review(b.t.Context(), id, run.ReviewID)
	b.must(err)
	return review
}

// Until waits for something that background work brings about.
func (b *Bench) Until(done func() bool) {
	b.t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatal("it did not happen within a minute")
		}
	}
}

func (b *Bench) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

// FarApart changes one line of a file, far from "the first line" and "the last line".
func FarApart() forgetest.Proposal {
	around := func(line string) map[string]string {
		filler := strings.Repeat("filler\n", 60)
		return map[string]string{"long.txt": "the first line\n" + filler + line + filler + "the last line\n"}
	}
	return forgetest.Proposal{Title: "One line", Author: "typist", Base: around("before\n"), Head: around("after\n")}
}
