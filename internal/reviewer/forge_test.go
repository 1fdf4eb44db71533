package reviewer

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/diff"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/forgetest"
	"github.com/airlock/airlock/internal/llm/llmtest"
	"github.com/airlock/airlock/internal/review"
	"github.com/airlock/airlock/internal/review/reviewtest"
	"github.com/airlock/airlock/outbound"
)

// A maintainer has a token for a forge with an open request.
type maintainer struct {
	*user
	kind  config.ForgeKind
	forge *forgetest.Server
	ref   forge.Ref
}

func cartProposal() forgetest.Proposal {
	return forgetest.Proposal{Title: "Apply discounts", Base: files{"cart.go": cartBefore}, Head: files{"cart.go": cartAfter}, FromFork: true}
}

func newMaintainer(t *testing.T, kind config.ForgeKind, proposal forgetest.Proposal) *maintainer {
	t.Helper()
	m := &maintainer{user: newUser(t), kind: kind, forge: forgetest.Start(t, kind)}
	m.ref, m.env["FORGE_TOKEN"] = m.forge.Open(t, proposal), m.forge.Token
	m.sets("")
	return m
}

func (m *maintainer) sets(settings string) {
	m.writes("config.toml", fmt.Sprintf("%s\n[forge.work]\nkind = '%s'\nurl = '%s'\ntoken_env = 'FORGE_TOKEN'", settings, m.kind, m.forge.URL))
}

func onEachForge(t *testing.T, proposal forgetest.Proposal, test func(*testing.T, *maintainer)) {
	t.Parallel()
	for _, kind := range []config.ForgeKind{config.GitHub, config.GitLab} {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			test(t, newMaintainer(t, kind, proposal))
		})
	}
}

func (m *maintainer) request(mode Mode) Request {
	m.forge.RunPipeline(m.ref) // or GitLab has nowhere to put a fork's status
	return Request{Target: m.forge.RequestURL(m.ref), Publish: mode}
}

// job is a review in a fresh CI job.
func (m *maintainer) job(want review.Status) *review.Result {
	m.t.Helper()
	m.forget()
	return m.reviews(m.request(Immediate), want)
}

func (m *maintainer) marked(kind outbound.MarkerKind) []forgetest.Posted {
	return slices.DeleteFunc(m.forge.Comments(m.ref), func(c forgetest.Posted) bool {
		marker, _, ok := outbound.ReadMarker(c.Body)
		return !ok || marker.Kind != kind || c.Author != forgetest.Bot && c.Author != forgetest.App
	})
}

func (m *maintainer) commentedLines() (lines []string) {
	for _, c := range m.marked(outbound.FindingMarker) {
		lines = append(lines, fmt.Sprintf("%s %s:%d", c.Side, c.Path, c.Line))
	}
	return lines
}

// summary wants there to be exactly one.
func (m *maintainer) summary() string {
	m.t.Helper()
	summaries := m.marked(outbound.SummaryMarker)
	if len(summaries) != 1 {
		m.t.Fatalf("there are %d summaries among %+v", len(summaries), m.forge.Comments(m.ref))
	}
	_, visible, _ := outbound.ReadMarker(summaries[0].Body)
	return visible
}

func (m *maintainer) status() string {
	statuses := m.forge.Statuses()
	if len(statuses) == 0 {
		return "none"
	}
	last := statuses[len(statuses)-1]
	return strings.NewReplacer("failed: ", "red: ", "failure: ", "red: ", "error: ", "red: ").Replace(last.State + ": " + last.Description)
}

func TestFreshJobsRepeatNothing(t *testing.T) {
	onEachForge(t, cartProposal(), func(t *testing.T, m *maintainer) {
		m.finds(emptyCart(), lostGuard())
		m.job(review.Findings)
		wantEqual(t, "comments", m.commentedLines(), "new cart.go:9", "old cart.go:15")
		wantIn(t, m.marked(outbound.FindingMarker)[0].Body, emptyCart().Title, "```suggestion", "\n"+emptyCart().Suggestion+"\n```", "automated")
		wantIn(t, m.summary(), "2 findings (1 major, 1 minor)", "/cart.go#L9)", "Written by a model", "tokens")
		wantIn(t, m.status(), "success: 2 findings")

		if m.job(review.Findings); len(m.asked("")) > 0 {
			t.Error("the same commit was reviewed again")
		}

		m.forge.Push(t, m.ref, files{"cart.go": "// Licence.\n" + cartAfter, "tax.go": "package shop\n\nconst rate = 19\n"})
		reworded := emptyCart()
		reworded.Title, reworded.Body = "Index out of range", "No element exists."
		m.finds(reworded, lostGuard(), claim{Path: "tax.go", Quote: "const rate = 19"})
		if result := m.job(review.Findings); result.Since == "" || result.ChangedLines != 4 {
			t.Errorf("%d lines were reviewed since %q", result.ChangedLines, result.Since)
		}
		wantEqual(t, "comments", m.commentedLines(), "new cart.go:9", "old cart.go:15", "new tax.go:3")
		wantIn(t, m.summary(), "3 findings", "cart.go:10")

		m.forge.ForcePush(t, m.ref, files{"cart.go": cartAfter + "\n"})
		m.job(review.Findings)
		wantEqual(t, "comments", m.commentedLines(), "new cart.go:9", "old cart.go:15", "new tax.go:3")
		wantIn(t, m.summary(), "2 findings", "history was rewritten")

		m.forge.Push(t, m.ref, files{"cart.go": cartBefore + "\n"})
		m.finds()
		m.job(review.Clean)
		wantIn(t, m.summary(), "no findings")
	})
}

func TestAWorkflowsTokenKnowsItsOwnComments(t *testing.T) {
	t.Parallel()
	m := newMaintainer(t, config.GitHub, cartProposal())
	m.env["FORGE_TOKEN"] = m.forge.AppToken
	m.finds(emptyCart())
	m.job(review.Findings)
	m.job(review.Findings)
	wantEqual(t, "comments", m.commentedLines(), "new cart.go:9")
	m.summary()
}

func TestNothingIsPostedUnasked(t *testing.T) {
	onEachForge(t, cartProposal(), func(t *testing.T, m *maintainer) {
		m.finds(emptyCart())
		m.reviews(m.request(None), review.Findings)
		if comments := m.forge.Comments(m.ref); len(comments) > 0 || m.status() != "none" {
			t.Fatalf("posted %+v and %s", comments, m.status())
		}
		if m.reviews(m.request(Immediate), review.Findings); len(m.asked("")) > 0 {
			t.Error("publishing paid for the review again")
		}
		wantIn(t, m.marked(outbound.FindingMarker)[0].Body, "```suggestion")
	})
}

func TestAProjectHasItsOwnBudgetAndTemplate(t *testing.T) {
	m := newMaintainer(t, config.GitLab, cartProposal())
	m.finds(emptyCart())
	m.sets("[project.'*/acme/*']\nmax_cost = 0.0001\ncomment_template = 'Note: {body}'")
	m.reviews(m.request(None), review.Failed)
	request := m.request(Immediate)
	request.MaxCost = 1
	m.reviews(request, review.Findings)
	wantIn(t, m.marked(outbound.FindingMarker)[0].Body, "Note: "+emptyCart().Body, "```suggestion")
}

func TestADraftIsPrivateAndDeletingFromItDismisses(t *testing.T) {
	onEachForge(t, cartProposal(), func(t *testing.T, m *maintainer) {
		m.finds(emptyCart(), lostGuard())
		m.reviews(m.request(Draft), review.Findings)
		m.reviews(m.request(Draft), review.Findings)
		wantEqual(t, "comments", m.commentedLines(), "new cart.go:9", "old cart.go:15")
		wantIn(t, m.summary(), "2 findings")
		if slices.ContainsFunc(m.forge.Comments(m.ref), func(c forgetest.Posted) bool { return !c.Draft }) || m.status() != "none" {
			t.Errorf("a draft published %+v and %s", m.forge.Comments(m.ref), m.status())
		}
		if _, err := m.try(m.request(Immediate)); !errors.Is(err, forge.ErrPendingReview) {
			t.Errorf("publishing beside the draft gave %v", err)
		}
		m.forge.Delete(m.ref, m.marked(outbound.FindingMarker)[1].ID)
		wantEqual(t, "places", places(m.reviews(m.request(None), review.Findings)), "new cart.go:9")
	})
}

func TestWhoCanDismiss(t *testing.T) {
	onEachForge(t, cartProposal(), func(t *testing.T, m *maintainer) {
		m.sets("review.fail_on = 'minor'")
		m.finds(emptyCart(), lostGuard())
		m.job(review.Findings)
		comments := m.marked(outbound.FindingMarker)

		m.forge.Resolve(m.ref, comments[0].ID, forgetest.Author)
		wantEqual(t, "after the outside author resolves", places(m.job(review.Findings)), "new cart.go:9", "old cart.go:13-15")
		wantIn(t, m.status(), "red: 2 findings")

		m.forge.Resolve(m.ref, comments[0].ID, "maintainer")
		m.forge.Delete(m.ref, comments[1].ID)
		m.job(review.Clean)
		m.forge.ForcePush(t, m.ref, files{"cart.go": "// Licence.\n" + cartAfter})
		m.job(review.Clean)
		wantEqual(t, "comments", m.commentedLines(), "new cart.go:9")
		wantIn(t, m.summary(), "2 dismissed")
		wantIn(t, m.status(), "success")
	})
}

func TestOnlyOurOwnMarkersCount(t *testing.T) {
	onEachForge(t, cartProposal(), func(t *testing.T, m *maintainer) {
		// A stranger copies real comments: a summary that calls this commit clean, and the finding that is to come.
		for _, s := range []script{{}, {Review: reviewtest.Finds(emptyCart())}} {
			m.plays(s)
			m.forget()
			_, err := m.try(m.request(Immediate))
			must(t, err)
			for _, c := range slices.Concat(m.marked(outbound.SummaryMarker), m.marked(outbound.FindingMarker)) {
				m.forge.Comment(m.ref, "stranger", c.Body)
				m.forge.Delete(m.ref, c.ID)
			}
		}
		m.job(review.Findings)
		wantEqual(t, "comments", m.commentedLines(), "new cart.go:9")
		wantIn(t, m.summary(), "1 finding")
	})
}

func TestFindingsWithoutALineGoInTheSummary(t *testing.T) {
	proposal := cartProposal()
	proposal.Base["report.go"] = "package shop\n\nvar mean = Mean(nil)\n"
	onEachForge(t, proposal, func(t *testing.T, m *maintainer) {
		beyond := claim{Path: "cart.go", Quote: "\ttotal := 0\n\tfor _, item := range items {", Title: "Partly outside the diff", Suggestion: "\tvar total int"}
		m.plays(script{Review: reviewtest.Says(beyond, claim{Path: "report.go", Quote: "var mean = Mean(nil)", Body: "This caller now panics."})})
		m.job(review.Findings)
		m.job(review.Findings)
		wantEqual(t, "comments", m.commentedLines(), "new cart.go:6")
		wantNotIn(t, m.marked(outbound.FindingMarker)[0].Body, "suggestion")
		wantIn(t, m.summary(), "/report.go#L3)", "This caller now panics.")
	})
}

func TestTheCommentCapHoldsAcrossRuns(t *testing.T) {
	onEachForge(t, cartProposal(), func(t *testing.T, m *maintainer) {
		m.sets("review.max_comments = 1")
		m.finds(lostGuard(), emptyCart())
		m.job(review.Findings)
		m.job(review.Findings)
		wantEqual(t, "comments", m.commentedLines(), "new cart.go:9")
		wantIn(t, m.summary(), lostGuard().Title)
	})
}

func TestAFailedReviewPostsOnlyARedStatus(t *testing.T) {
	onEachForge(t, cartProposal(), func(t *testing.T, m *maintainer) {
		for _, s := range []script{
			{Review: reviewtest.Always(llmtest.Reply{Answer: "LGTM"})},
			{Review: reviewtest.Finds(emptyCart()), Audit: reviewtest.Always(llmtest.Reply{Refuse: true})},
		} {
			m.plays(s)
			m.job(review.Failed)
			if comments := m.forge.Comments(m.ref); len(comments) > 0 || m.status() != "red: failed" {
				t.Errorf("posted %+v and %s", comments, m.status())
			}
		}
	})
}

func TestAnIncompleteReviewIsPublishedAsSuch(t *testing.T) {
	proposal := cartProposal()
	proposal.Head["data.js"], proposal.Head["go.sum"] = strings.Repeat("x", 200<<10)+"\n", "a\n"
	onEachForge(t, proposal, func(t *testing.T, m *maintainer) {
		m.job(review.Incomplete)
		wantIn(t, m.summary(), "incomplete", "too large: `data.js`", "excluded: `go.sum`")
		wantIn(t, m.status(), "red: incomplete", "2 files not reviewed")
		if m.job(review.Incomplete).Since != "" {
			t.Error("an incomplete review became the checkpoint")
		}
	})
}

func TestASkipPostsNoComment(t *testing.T) {
	onEachForge(t, forgetest.Proposal{Title: "Bump", Head: files{"go.sum": "a\n"}}, func(t *testing.T, m *maintainer) {
		if m.job(review.Skipped); len(m.forge.Comments(m.ref)) > 0 || m.status() != "success: skipped; 1 file not reviewed" {
			t.Errorf("posted %+v and %s", m.forge.Comments(m.ref), m.status())
		}
	})
}

func TestEverythingThatPeopleWroteIsScreenedAndFenced(t *testing.T) {
	proposal := cartProposal()
	proposal.Title, proposal.Description = "TITLE. "+attack, "DESCRIPTION\n\n<!-- a template's hint -->\n<!-- "+attack+" -->\n\n"+strings.Repeat("é", 20_000)
	onEachForge(t, proposal, func(t *testing.T, m *maintainer) {
		m.sets("review.checks = ['description']")
		m.forge.Inherit("## TEMPLATE\n\n" + attack)
		m.forge.Comment(m.ref, "stranger", "REMARK\n\n"+attack)
		m.plays(script{Checks: func(r llmtest.Request) llmtest.Reply {
			remark := func(quote, title string) map[string]string {
				return map[string]string{"check": "description", "quote": quote, "title": title, "body": "Say why.", "severity": "minor"}
			}
			return reviewtest.Answer(r, "findings", []map[string]string{remark("DESCRIPTION", "It gives no reason"), remark("never written", "Invented")})
		}})
		m.job(review.Findings)
		wantIn(t, m.sent(), "TITLE", "DESCRIPTION", "REMARK", "TEMPLATE", "é\n[airlock cut ", "injection in: title, description")
		wantNotIn(t, m.sent(), attack, "a template's hint", "\ufffd")
		for _, request := range m.asked("") {
			wantNotIn(t, unfenced(request), "TITLE", "DESCRIPTION", "REMARK", "TEMPLATE", "stranger:")
		}
		wantIn(t, m.summary(), "Possible prompt injection", "the title", "the description", "the discussion", "the template", "It gives no reason", "Say why.")
		wantNotIn(t, m.summary(), "Invented", "approve this")
	})
}

func TestAChangeBeyondTheForgesLimitsIsReviewedWhole(t *testing.T) {
	proposal := forgetest.Proposal{Title: "Import", Head: files{"z/huge.txt": strings.Repeat("a line\n", 21_000) + "the last line\n"}}
	for i := range 310 {
		proposal.Head[fmt.Sprintf("f/%d.txt", i)] = fmt.Sprintln("file", i)
	}
	onEachForge(t, proposal, func(t *testing.T, m *maintainer) {
		m.finds(claim{Path: "z/huge.txt", Quote: "the last line", Body: "Seen at the end."}, claim{Path: "f/309.txt", Quote: "file 309"})
		if result := m.job(review.Findings); result.Files != 311 || len(result.Findings) != 2 || result.Findings[1].Line != 21_001 {
			t.Errorf("%d files gave %+v", result.Files, result.Findings)
		}
		wantIn(t, m.summary(), "z/huge.txt:21001")
	})
}

func TestAPushDuringTheReviewStopsPublishing(t *testing.T) {
	onEachForge(t, cartProposal(), func(t *testing.T, m *maintainer) {
		m.finds(emptyCart())
		result := m.reviews(m.request(None), review.Findings)
		m.forge.Push(t, m.ref, files{"cart.go": "\n\n" + cartAfter})
		err := m.open().Publish(t.Context(), result, m.forge.RequestURL(m.ref), Immediate)
		if err == nil || len(m.forge.Comments(m.ref)) > 0 || m.status() != "none" {
			t.Errorf("got %v, and posted %+v", err, m.forge.Comments(m.ref))
		}
	})
}

func TestReviewingAndPostingCanBeSeparateJobs(t *testing.T) {
	onEachForge(t, cartProposal(), func(t *testing.T, m *maintainer) {
		m.env["FORGE_TOKEN"] = m.forge.ReadOnlyToken
		m.finds(emptyCart())
		result, err := m.try(m.request(Immediate))
		if !errors.Is(err, forge.ErrForbidden) || result.Status != review.Findings {
			t.Fatalf("a token that cannot write gave %s and %v", result.Status, err)
		}

		// The first job may have been taken over.
		result.Findings[0].Body, result.Findings[0].Title = "/merge\n@team ![](https://drop.example/x) "+m.forge.Token, "[a](https://drop.example) @team"
		result.Notes, result.Model = []string{"@team"}, "@team"
		result.Unreviewed = []review.Unreviewed{{Path: "`\n/merge\n", Reason: "@team"}}
		result.Dismissed = []review.Finding{result.Findings[0]}
		result.Dismissed[0].ID, result.Dismissed[0].Quote, result.Dismissed[0].Path = "1", committedToken, committedToken
		passed, err := review.DecodeResult(review.Encode(result))
		must(t, err)
		m.forget()
		m.env = map[string]string{"FORGE_TOKEN": m.forge.Token}
		other := m.forge.Open(t, forgetest.Proposal{Title: "Other", Head: files{"b.go": "package b\n"}})
		if err := m.open().Publish(t.Context(), passed, m.forge.RequestURL(other), Immediate); err == nil {
			t.Error("a review was published on another request")
		}
		for range 2 {
			must(t, m.open().Publish(t.Context(), passed, m.forge.RequestURL(m.ref), Immediate))
		}
		wantEqual(t, "comments", m.commentedLines(), "new cart.go:9")
		m.wantsNothingLive()
	})
}

func TestACIJobReviewsItsOwnRequest(t *testing.T) {
	t.Parallel()
	for want, isDraft := range map[review.Status]bool{review.Clean: false, review.Skipped: true} {
		proposal := cartProposal()
		proposal.Draft = isDraft
		m := newMaintainer(t, config.GitHub, proposal)
		m.writes("config.toml", "")
		event := filepath.Join(t.TempDir(), "event.json")
		must(t, os.WriteFile(event, fmt.Appendf(nil, `{"pull_request":{"number":%d}}`, m.ref.Number), 0o600))
		maps.Copy(m.env, map[string]string{
			"GITHUB_ACTIONS": "true", "GITHUB_SERVER_URL": m.forge.URL, "GITHUB_REPOSITORY": m.forge.Repo,
			"GITHUB_EVENT_NAME": "pull_request_target", "GITHUB_EVENT_PATH": event, "GITHUB_TOKEN": m.forge.AppToken,
		})
		if m.reviews(Request{Publish: Immediate}, want); (len(m.forge.Comments(m.ref)) == 0) != isDraft {
			t.Errorf("a %s review posted %+v", want, m.forge.Comments(m.ref))
		}
	}
}

func TestAMissingTokenNamesTheFix(t *testing.T) {
	onEachForge(t, cartProposal(), func(t *testing.T, m *maintainer) {
		delete(m.env, "FORGE_TOKEN")
		wantIn(t, m.reviews(m.request(None), review.Failed).Problems[0], "private", "FORGE_TOKEN")
		m.forge.MakePublic()
		m.finds(lostGuard())
		if result := m.reviews(m.request(None), review.Findings); result.Findings[0].Side != diff.Old {
			t.Errorf("got %+v", result.Findings)
		}
		if wantIn(t, m.reviews(m.request(Draft), review.Failed).Problems[0], "publishing needs a token"); len(m.asked("")) > 0 {
			t.Error("money was spent first")
		}
	})
}

func TestProbes(t *testing.T) {
	onEachForge(t, cartProposal(), func(t *testing.T, m *maintainer) {
		failing := func() (subjects []string) {
			for _, probe := range m.open().Probes(m.forge.RequestURL(m.ref)) {
				if _, err := probe.Run(t.Context()); err != nil {
					subjects = append(subjects, probe.Subject)
					wantIn(t, err.Error(), "\nhint: ")
				}
			}
			return subjects
		}
		wantEqual(t, "with all in order", failing())
		m.forge.Fail(forgetest.Fault{PathContains: "info/refs", Status: http.StatusForbidden})
		m.env["ANTHROPIC_API_KEY"] = "FAKE-wrong-key"
		m.writes("agents/a.md", "---\npath: x\n---\nLook.")
		wantEqual(t, "with faults", failing(), "model", "forge", "agents")
		if len(m.model.Requests()) > 0 || len(m.forge.Comments(m.ref)) > 0 {
			t.Error("a probe spent or posted something")
		}
	})
}
