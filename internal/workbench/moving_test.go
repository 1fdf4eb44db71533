package workbench_test

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/diff"
	"github.com/airlock/airlock/internal/forge/forgetest"
	"github.com/airlock/airlock/internal/review"
	"github.com/airlock/airlock/internal/workbench"
	"github.com/airlock/airlock/internal/workbench/workbenchtest"
)

// through has the workbench reach the forge by a proxy, which shows see each answer.
func (p person) through(see func(*http.Response) error) {
	proxy := httputil.NewSingleHostReverseProxy(got(url.Parse(p.Forge.URL)))
	proxy.ModifyResponse = see
	server := httptest.NewServer(proxy)
	p.t.Cleanup(server.Close)
	forges := maps.Clone(p.Options.Config.Forges)
	fake := forges["fake"]
	fake.URL = server.URL
	forges["fake"], p.Options.Config.Forges, p.ID = fake, forges, strings.Replace(p.ID, p.Forge.URL, server.URL, 1)
	p.Restart()
}

func TestNothingIsApprovedOrPostedOnceTheBaseBranchIsAnother(t *testing.T) {
	p := start(t, setup{})
	var isRetargeted atomic.Bool
	p.through(func(answer *http.Response) error {
		body, err := io.ReadAll(answer.Body)
		if isRetargeted.Load() {
			body = bytes.ReplaceAll(body, []byte(`"ref":"main"`), []byte(`"ref":"release"`))
		}
		answer.Body = io.NopCloser(bytes.NewReader(body))
		answer.Header.Set("Content-Length", strconv.Itoa(len(body)))
		return err
	})
	p.comment(line(9), "Why?")
	preview := got(p.Preview(p.ctx, p.ID, workbench.Immediate))
	isRetargeted.Store(true)
	p.refuses(p.Approve(p.ctx, p.ID, got(p.Open(p.ctx, p.ID)).Head, ""), workbench.ErrMoved)
	p.refuses(errorOf(p.Publish(p.ctx, p.ID, workbench.Immediate, preview.Digest)), workbench.ErrMoved)
	equal(p, len(p.Forge.Writes()), 0)
}

func TestClosingWaitsForAPublication(t *testing.T) {
	p := start(t, setup{})
	closed := make(chan struct{})
	p.through(func(answer *http.Response) error {
		if strings.HasSuffix(answer.Request.URL.Path, "/reviews") && answer.Request.Method == http.MethodPost {
			go func() { p.Close(); close(closed) }()
			select {
			case <-closed:
				t.Error("the program could have ended with half a review posted")
			case <-time.After(200 * time.Millisecond):
			}
		}
		return nil
	})
	p.comment(line(9), "First")
	p.comment(review.Place{}, "Second")
	p.publish(workbench.Immediate)
	<-closed
}

func TestAReviewThatReadNothingDoesNotOpenTheGate(t *testing.T) {
	p := start(t, setup{Settings: "[review]\nfail_on = 'major'\nexclude = ['*']\n"})
	p.must(p.StartReview(p.ctx, p.ID, nil, false))
	p.Until(func() bool { return !p.Run(p.ID).Running })
	equal(p, got(p.Review(p.ctx, p.ID, "")).Result.Status, review.Skipped)
	p.refuses(p.Approve(p.ctx, p.ID, got(p.Open(p.ctx, p.ID)).Head, ""), workbench.ErrGate)
}

func TestAQuestionIsAboutTheLinesThatWereShown(t *testing.T) {
	p := start(t, setup{})
	got(p.Open(p.ctx, p.ID))
	p.Forge.Push(t, p.Ref, files{"cart.go": "// Shops.\n" + workbenchtest.CartAfter})
	p.refuses(p.Ask(p.ctx, p.ID, line(9), "Can this panic?"), workbench.ErrMoved)
	p.must(p.Ask(p.ctx, p.ID, review.Place{Path: "README.md", Side: diff.New, Line: 1, EndLine: 1}, "Is this true?"))
}

func TestACommentFollowsOnlyCodeThatIsInOnePlace(t *testing.T) {
	p := start(t, setup{Proposal: forgetest.Proposal{Title: "Add", Base: files{"old": "x\ny\n"}, Head: files{"old": "y\n", "new": "a\nb\nc\nd\n"}}})
	p.comment(review.Place{Path: "new", Line: 1}, "Twice, and still at its line")
	p.comment(review.Place{Path: "new", Line: 2}, "Twice, elsewhere")
	p.comment(review.Place{Path: "new", Line: 3, EndLine: 4}, "Once")
	p.comment(review.Place{Path: "old", Side: diff.Old, Line: 1}, "No longer removed")
	p.push(files{"old": "x\nz\n", "new": "a\na\nb\nb\nc\nc\nd\n"})
	var places []string
	for _, c := range got(p.Comments(p.ctx, p.ID)) {
		places = append(places, fmt.Sprint(c.Place.Location(), " ", c.Outdated))
	}
	equal(p, places, []string{"new:1 false", "new:2 true", "new:6-7 false", "old:1 true"})
}

func BenchmarkCommentsAfterAPush(b *testing.B) {
	var text strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&text, "var v%d = %d\n", i, i)
	}
	bench := workbenchtest.Start(b, setup{Proposal: forgetest.Proposal{Title: "Add much", Head: files{"big.go": text.String()}}})
	got(bench.AddComment(b.Context(), bench.ID, review.Place{Path: "big.go", Line: 100, EndLine: 600}, "All of this"))
	bench.Forge.Push(b, bench.Ref, files{"big.go": "package big\n" + text.String()})
	got(bench.Refresh(b.Context(), bench.ID))
	for b.Loop() {
		got(bench.Comments(b.Context(), bench.ID))
	}
}

func TestAForgesCommentOnAnOlderCommitIsNotShownBesideOtherCode(t *testing.T) {
	p := start(t, setup{Kind: config.GitLab})
	p.comment(line(9), "Why?")
	got(p.Publish(p.ctx, p.ID, workbench.Immediate, got(p.Preview(p.ctx, p.ID, workbench.Immediate)).Digest))
	placeOnForge := func() review.Place {
		discussion := got(p.Refresh(p.ctx, p.ID)).Discussion
		return discussion[slices.IndexFunc(discussion, func(r workbench.Remark) bool { return r.Place.Path != "" })].Place
	}
	equal(p, placeOnForge().Line, 9)
	p.push(files{line(9).Path: strings.Repeat("// other\n", 20)})
	equal(p, placeOnForge(), review.Place{Path: line(9).Path})
}
