package reviewer

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/forgetest"
	"github.com/airlock/airlock/internal/forge/locate"
	"github.com/airlock/airlock/internal/llm"
	"github.com/airlock/airlock/internal/llm/llmtest"
	"github.com/airlock/airlock/internal/review"
	"github.com/airlock/airlock/internal/review/reviewtest"
	"github.com/airlock/airlock/internal/secret"
	"github.com/airlock/airlock/internal/store"
	"github.com/airlock/airlock/outbound"
)

// hosted is a server's request. The server has no checkout, and no token that could be looked up.
func (m *maintainer) hosted(key string) Request {
	m.t.Helper()
	m.folder = ""
	delete(m.env, "FORGE_TOKEN")
	m.forge.RunPipeline(m.ref)
	instance := m.forge.Instance()
	client, err := locate.Connect(instance)
	must(m.t, err)
	self, err := client.Self(m.t.Context())
	must(m.t, err)
	request, err := client.Request(m.t.Context(), m.ref)
	must(m.t, err)
	return Request{Key: key, Publish: Immediate, Hosted: &Hosted{
		Target: locate.Target{Forge: instance.Forge, Repo: m.ref.Repo, Number: m.ref.Number},
		Client: client, Self: self, GitToken: instance.Token, DefaultBranch: "main", Head: request.HeadSHA,
	}}
}

func (m *maintainer) wantsNothingPosted() {
	m.t.Helper()
	if comments := m.forge.Comments(m.ref); len(comments) > 0 || m.status() != "none" {
		m.t.Errorf("posted %+v and %s", comments, m.status())
	}
}

func TestAServerReviewsADraftWithItsOwnStoreAndSecrets(t *testing.T) {
	proposal := cartProposal()
	proposal.Draft = true
	onEachForge(t, proposal, func(t *testing.T, m *maintainer) {
		const webhookSecret = "plain FAKE words"
		leak := emptyCart()
		leak.Body = "It is " + webhookSecret + " and " + m.forge.Token
		m.finds(leak)
		shared, err := store.Open(t.Context(), t.TempDir())
		must(t, err)
		defer func() { must(t, shared.Close()) }()
		request := m.hosted("run")
		options := m.open().Options
		options.Store, options.Secrets = shared, []secret.Value{secret.NewValue(webhookSecret)}
		r := Open(t.Context(), options)
		_, err = r.Review(t.Context(), request)
		must(t, err)
		r.Close()

		wantEqual(t, "comments", m.commentedLines(), "new cart.go:9")
		wantNotIn(t, m.marked(outbound.FindingMarker)[0].Body, webhookSecret, m.forge.Token)
		if rows, err := shared.RecentReviews(t.Context(), 9); len(rows) != 1 {
			t.Errorf("the store has %d reviews: %v", len(rows), err)
		}
		if _, err := os.Stat(m.paths.State); err == nil {
			t.Error("the state folder was used")
		}
	})
}

func TestWithoutAFolderTheWorkingDirectoryIsNotReviewed(t *testing.T) {
	u, clone := withCart(t)
	t.Chdir(clone.Folder)
	u.folder = ""
	wantIn(t, u.reviews(Request{}, review.Failed).Problems[0], "not in a git checkout")
}

func TestAServerTakesRulesFromTheDefaultBranch(t *testing.T) {
	proposal := cartProposal()
	proposal.Base[".airlock/review.md"], proposal.Base[".airlock.toml"] = "AUTHOR'S RULES", "review.exclude = ['*.go']"
	onEachForge(t, proposal, func(t *testing.T, m *maintainer) {
		m.forge.Repository.Commit(t, "refs/heads/trunk", "refs/heads/trunk", "Start", files{".airlock/review.md": "OWNER'S RULES"})
		request := m.hosted("")
		request.Hosted.DefaultBranch = "trunk"
		m.reviews(request, review.Clean)
		wantIn(t, m.sent(), "OWNER'S RULES", "=== cart.go")
		wantNotIn(t, m.sent(), "AUTHOR'S RULES")

		request.Hosted.DefaultBranch = ""
		if result := m.reviews(request, review.Failed); len(m.asked("")) > 0 || MayPass(nil, result.Causes...) {
			t.Errorf("without a default branch: %q", result.Problems)
		}
	})
}

func TestARepositoryCannotExceedTheOperator(t *testing.T) {
	t.Parallel()
	const greedy = "[review]\nmax_comments = 50\nmin_severity = 'info'\nfail_on = 'never'\nchecks = ['commits']\nagents = ['all']\ninclude = ['*.sql', 'vendor/']"
	for name, tt := range map[string]struct {
		operator, repository, want string
	}{
		"it asks for more":                 {"[review]\nmax_comments = 3\nfail_on = 'major'\nagents = ['bug', 'house']", greedy, "3 major [bug house] [new cart.go:9 old cart.go:13-15]"},
		"a project's section is the limit": {"[project.'**']\nmax_comments = 20\nmin_severity = 'major'\nagents = ['bug']", greedy, "20 never [bug] [new cart.go:9]"},
		"it asks for less": {
			"[project.'**']\nmax_comments = 20\nfail_on = 'critical'\nagents = ['all']", "[review]\nmax_comments = 2\nmin_severity = 'major'\nfail_on = 'minor'\nagents = ['bug']",
			"2 minor [bug] [new cart.go:9]",
		},
		"it names only other agents":      {"review.agents = ['bug']", "review.agents = ['style']", "10  [bug] [new cart.go:9 old cart.go:13-15]"},
		"the operator leaves agents open": {"", "", "10  [bug house local security] [new cart.go:9 old cart.go:13-15]"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			proposal := cartProposal()
			proposal.Base[".airlock.toml"], proposal.Base[".airlock/agents/house.md"], proposal.Base[".airlock/agents/local.md"] = tt.repository+"\n", "REPLACED", "Look."
			proposal.Head["dump.sql"], proposal.Head["vendor/a.go"] = "PRIVATE\n", "VENDORED\n"
			m := newMaintainer(t, config.GitHub, proposal)
			m.sets(tt.operator + "\n[project.'**/*']\nexclude = ['*.sql']")
			m.writes("agents/house.md", "The operator's.")
			m.finds(emptyCart(), lostGuard(), claim{Path: "cart.go", Quote: "func Mean(items []Item) int {", Severity: "info"})
			result := m.reviews(m.hosted(""), review.Findings)
			if got := fmt.Sprint(result.MaxComments, " ", result.FailOn, " ", result.Agents, " ", places(result)); got != tt.want || len(m.asked("checks")) > 0 {
				t.Errorf("got %q and %d checks, want %q", got, len(m.asked("checks")), tt.want)
			}
			wantNotIn(t, m.sent(), "REPLACED", "PRIVATE", "VENDORED")
		})
	}
}

func TestNothingIsSpentOnARequestThatHasMovedOn(t *testing.T) {
	onEachForge(t, cartProposal(), func(t *testing.T, m *maintainer) {
		request := m.hosted("run")
		m.forge.Push(t, m.ref, files{"tax.go": "package shop\n"})
		if result, err := m.try(request); !errors.Is(err, ErrMoved) || MayPass(err) || result.Status != review.Skipped || len(m.asked("")) > 0 {
			t.Errorf("got %s and %v after %d calls", result.Status, err, len(m.asked("")))
		}

		request = m.hosted("next")
		r := m.open()
		r.Stage = func(stage review.Stage) func(llm.Spending) {
			if stage == review.Reviewing {
				m.forge.Push(t, m.ref, files{"tax.go": "package tax\n"})
			}
			return func(llm.Spending) {}
		}
		if _, err := r.Review(t.Context(), request); !errors.Is(err, ErrMoved) {
			t.Errorf("a push during the review gave %v", err)
		}
		m.wantsNothingPosted()
	})
}

func TestWhichFailuresAreWorthARetry(t *testing.T) {
	t.Parallel()
	overloaded := reviewtest.Always(llmtest.Reply{Status: 529})
	fails := func(fault forgetest.Fault) func(*maintainer) { return func(m *maintainer) { m.forge.Fail(fault) } }
	plays := func(s script) func(*maintainer) { return func(m *maintainer) { m.plays(s) } }
	for name, tt := range map[string]struct {
		mishap  func(*maintainer)
		status  review.Status
		mayPass bool
	}{
		"model overloaded":    {plays(script{Review: overloaded}), review.Failed, true},
		"verifier overloaded": {plays(script{Review: reviewtest.Finds(emptyCart()), Verify: overloaded}), review.Incomplete, true},
		"auditor overloaded":  {plays(script{Review: reviewtest.Finds(emptyCart()), Audit: overloaded}), review.Failed, true},
		"model's server down": {func(m *maintainer) {
			server := httptest.NewServer(nil)
			server.Close()
			m.env["ANTHROPIC_BASE_URL"] = server.URL
		}, review.Failed, true},
		"forge down": {fails(forgetest.Fault{PathContains: "/pulls/", Status: http.StatusBadGateway}), review.Failed, true},
		"git down":   {fails(forgetest.Fault{PathContains: "info/refs", Status: http.StatusBadGateway}), review.Failed, true},

		"request gone":  {fails(forgetest.Fault{PathContains: "/pulls/", Status: http.StatusNotFound}), review.Failed, false},
		"no model":      {func(m *maintainer) { clear(m.env) }, review.Failed, false},
		"wrong key":     {func(m *maintainer) { m.env["ANTHROPIC_API_KEY"] = "FAKE-wrong-key" }, review.Failed, false},
		"budget":        {func(m *maintainer) { m.sets("review.max_cost = 0.0001") }, review.Failed, false},
		"bad settings":  {func(m *maintainer) { m.forge.PushBase(m.t, files{".airlock.toml": "review.max_cost = 99"}) }, review.Failed, false},
		"unknown agent": {func(m *maintainer) { m.forge.PushBase(m.t, files{".airlock.toml": "review.agents = ['x']"}) }, review.Failed, false},
		"hijacked":      {plays(script{Review: reviewtest.Always(llmtest.Reply{Answer: "LGTM"})}), review.Failed, false},
		"worst finding unsafe": {
			plays(script{Review: reviewtest.Finds(emptyCart()), Audit: reviewtest.Audits(func(string) string { return "abusive" })}), review.Incomplete, false,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newMaintainer(t, config.GitHub, cartProposal())
			request := m.hosted("run")
			tt.mishap(m)
			if result, err := m.try(request); result.Status != tt.status || MayPass(err, result.Causes...) != tt.mayPass {
				t.Errorf("got %s, %v and %q", result.Status, err, result.Problems)
			}
		})
	}
}

func TestARetryNeitherPaysNorPostsTwice(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]forgetest.Fault{
		"no comment arrives":           {PathContains: "/reviews"},
		"the comments arrive":          {PathContains: "/reviews", AfterEffect: true},
		"the summary does not":         {PathContains: "/issues/"},
		"the summary arrives":          {PathContains: "/issues/", AfterEffect: true},
		"everything but the status is": {PathContains: "/statuses/"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newMaintainer(t, config.GitHub, cartProposal())
			// Neither the checks nor a full review are spared by a checkpoint.
			m.sets("review.checks = ['commits']")
			m.finds(emptyCart(), lostGuard())
			request := m.hosted("run")
			fault.Method, fault.Status, fault.Times, request.Full = http.MethodPost, http.StatusBadRequest, 1, true
			m.forge.Fail(fault)
			first, err := m.try(request)
			if err == nil || errors.Is(err, forge.ErrUncertain) {
				t.Fatalf("the first attempt gave %v", err)
			}
			for range 2 {
				if again := m.reviews(request, review.Findings); len(m.asked("")) > 0 || again.Spending.Calls > 0 {
					t.Errorf("the retry made %d calls, and reports %+v", len(m.asked("")), again.Spending)
				}
			}
			wantEqual(t, "comments", m.commentedLines(), "new cart.go:9", "old cart.go:15")
			wantIn(t, m.summary(), "Reviewed 5 changed lines", review.Cost(first.Spending))
			wantIn(t, m.status(), "success")

			request.Key = "another run"
			if m.reviews(request, review.Findings); len(m.asked("review")) == 0 {
				t.Error("a second full review was not done")
			}
		})
	}
}

func TestARetryDoesOnlyWhatAnOverloadedModelLeft(t *testing.T) {
	onEachForge(t, cartProposal(), func(t *testing.T, m *maintainer) {
		m.plays(script{Review: reviewtest.Finds(emptyCart()), Verify: reviewtest.Always(llmtest.Reply{Status: 529})})
		request := m.hosted("run")
		m.reviews(request, review.Incomplete)
		m.finds(emptyCart())
		if result := m.reviews(request, review.Findings); result.Findings[0].Unverified || len(m.asked("")) != 1 {
			t.Errorf("%d calls gave %+v", len(m.asked("")), result.Findings)
		}
		wantEqual(t, "comments", m.commentedLines(), "new cart.go:9")
		wantNotIn(t, m.summary(), "incomplete,")
	})
}

func TestACancelledReviewPostsNothingAndSaysWhatItSpent(t *testing.T) {
	t.Parallel()
	for _, last := range []review.Stage{review.Reviewing, review.Auditing} {
		m := newMaintainer(t, config.GitHub, cartProposal())
		m.finds(emptyCart())
		request := m.hosted("run")
		ctx, cancel := context.WithCancel(t.Context())
		r := m.open()
		r.Stage = func(stage review.Stage) func(llm.Spending) {
			return func(llm.Spending) {
				if stage == last {
					cancel()
				}
			}
		}
		result, err := r.Review(ctx, request)
		if cancel(); result.Spending.Cost == 0 || !errors.Is(errors.Join(append(result.Causes, err)...), context.Canceled) {
			t.Errorf("after %s: spent %+v, with %v and %v", last, result.Spending, err, result.Causes)
		}
		m.wantsNothingPosted()
	}
}

func TestEachStageReportsItsOwnSpending(t *testing.T) {
	t.Parallel()
	m := newMaintainer(t, config.GitHub, cartProposal())
	m.finds(emptyCart())
	request := m.hosted("run")
	var stages []string
	cost, tokens := 0.0, 0
	r := m.open()
	r.Stage = func(stage review.Stage) func(llm.Spending) {
		return func(spent llm.Spending) {
			stages, cost, tokens = append(stages, fmt.Sprint(stage, " ", spent.Calls)), cost+spent.Cost, tokens+spent.Sent()+spent.Output
		}
	}
	result, err := r.Review(t.Context(), request)
	must(t, err)
	wantEqual(t, "stages", stages, "fetching 0", "reviewing 1", "verifying 1", "auditing 1", "publishing 0")
	if all := result.Spending; math.Abs(cost-all.Cost) > 1e-9 || tokens != all.Sent()+all.Output {
		t.Errorf("the stages add up to $%f and %d tokens, of %+v", cost, tokens, all)
	}
}

func TestFreshJobsFinishAReviewThatRanOutOfBudget(t *testing.T) {
	proposal := forgetest.Proposal{Title: "Import", Head: files{}}
	var claims []claim
	for i := range 12 {
		name := fmt.Sprintf("f%02d.txt", i)
		proposal.Head[name] = strings.Repeat("an ordinary line of "+name+"\n", 100) + "the fault\n"
		if i%11 == 0 {
			claims = append(claims, claim{Path: name, Quote: "the fault"})
		}
	}
	onEachForge(t, proposal, func(t *testing.T, m *maintainer) {
		m.sets("[review]\npass_size = '4KiB'\nmax_tokens = 30000\nparallel = 1\nagents = ['bug', 'docs', 'security', 'style']")
		m.finds(claims...)
		reviewed := m.job(review.Incomplete).Files
		for result, runs := new(review.Result), 0; result.Status != review.Findings; runs++ {
			var err error
			m.forget()
			result, err = m.try(m.request(Immediate))
			if must(t, err); runs == 12 || result.Files == 0 {
				t.Fatalf("run %d reviewed %d files: %q", runs, result.Files, result.Problems)
			}
			reviewed += result.Files
			wantNotIn(t, m.sent(), "line of f00.txt")
		}
		if m.job(review.Findings); reviewed != 12 || len(m.asked("")) > 0 {
			t.Errorf("%d files were reviewed, and then came %d more calls", reviewed, len(m.asked("")))
		}
		wantEqual(t, "comments", m.commentedLines(), "new f00.txt:101", "new f11.txt:101")
		wantIn(t, m.summary(), "2 findings")
	})
}

func TestWhatIsLeftCountsOnlyForTheSameCommitAndSettings(t *testing.T) {
	t.Parallel()
	u, clone := onBranch(t, files{"cart.go": cartBefore}, files{"cart.go": cartAfter, "data.js": strings.Repeat("x", 200<<10) + "\n"})
	readsCart := func(request Request) bool {
		u.reviews(request, review.Incomplete)
		return strings.Contains(u.sent(), "=== cart.go")
	}
	got := []bool{readsCart(Request{}), readsCart(Request{}), readsCart(Request{Full: true})}
	clone.Commit("More", files{"tax.go": "package shop\n"})
	got = append(got, readsCart(Request{}), readsCart(Request{Guidance: config.Guidance{Instructions: "Look closer."}}))
	wantEqual(t, "runs that read cart.go", got, true, false, true, true, true)
}
