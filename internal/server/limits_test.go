package server_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/forgetest"
	"github.com/airlock/airlock/internal/forge/webhook"
	"github.com/airlock/airlock/internal/llm/llmtest"
	"github.com/airlock/airlock/internal/server/servertest"
	"github.com/airlock/airlock/internal/store"
)

func reportBy(w *servertest.World, authors ...string) {
	for i, author := range authors {
		w.Report(forgetest.Report{Title: fmt.Sprintf("Problem %d of %s", i, author), Author: author})
		w.Settle()
	}
}

const ok, waits = store.Done, store.Deferred

func TestThrottledWorkIsDeferredInOrder(t *testing.T) {
	t.Parallel()
	w := servertest.Start(t, servertest.Setup{Settings: "[serve]\nbypass_users = ['Friend']"})
	reportBy(w, "a", "a", "a", "a", "a", "a", "a", "friend")
	runs := requireRuns(t, w, store.TriageRun, ok, ok, ok, ok, ok, waits, waits, ok)
	if gap := runs[6].Due.Sub(runs[5].Due); gap != time.Minute || !strings.Contains(runs[5].Reason, "60 runs an hour") {
		t.Errorf("they are %s apart, because %q", gap, runs[5].Reason)
	}
	endWaits(w)
	w.Settle()
	requireRuns(t, w, store.TriageRun, ok, ok, ok, ok, ok, ok, ok, ok)
}

func TestOnlyRealRunsCountTowardsTheDay(t *testing.T) {
	t.Parallel()
	w := servertest.Start(t, servertest.Setup{Settings: "[serve]\nruns_per_day = 2\nbypass_users = ['friend']"})
	reportBy(w, "renovate[bot]", "a")
	for range 3 {
		w.Deliver(webhook.Event{Kind: webhook.IssueChanged, Number: 2})
		w.Deliver(opened(w, 2))
	}
	reportBy(w, "b", "friend")
	requireRuns(t, w, store.TriageRun, store.Skipped, ok, ok, waits)
}

func TestMoneyCaps(t *testing.T) {
	for key, want := range map[string][]store.State{
		"max_cost_per_author": {ok, waits, ok, ok, ok},
		"max_cost_per_day":    {ok, waits, waits, waits, waits},
		"max_cost_per_month":  {ok, waits, waits, waits, waits},
	} {
		t.Run(key, func(t *testing.T) {
			t.Parallel()
			// A run sets aside its whole two cents, so a second fits only if the first was free.
			w := servertest.Start(t, servertest.Setup{Script: honest, Settings: fmt.Sprintf("[serve]\nbypass_users = ['friend']\n%s = 0.02", key)})
			reportBy(w, "a", "a", "b", "friend", "friend")
			requireRuns(t, w, store.TriageRun, want...)
			if calls := len(w.Model.Requests()); calls != strings.Count(fmt.Sprint(want), string(ok)) {
				t.Errorf("the model was called %d times", calls)
			}
		})
	}
}

func TestWhatIsNotSpentIsGivenBack(t *testing.T) {
	t.Parallel()
	w := servertest.Start(t, servertest.Setup{Script: honest, Settings: "[serve]\nmax_cost_per_day = 0.039"})
	reportBy(w, "a", "b", "c")
	requireRuns(t, w, store.TriageRun, ok, ok, ok)
}

func TestTheCapOfOneTriageLeavesTheLocalResult(t *testing.T) {
	t.Parallel()
	for _, setting := range []string{"max_cost = 0.00001", "model = 'None'"} {
		w := servertest.Start(t, servertest.Setup{Script: honest, Settings: "[triage]\n" + setting, Before: withHistory})
		if got := fates(w, w.Report(upload())); !strings.Contains(got, "link_duplicate") || len(w.Model.Requests()) > 0 {
			t.Errorf("with %s: %q after %d calls", setting, got, len(w.Model.Requests()))
		}
	}
}

func TestTriageUsesTheModelThatIsNamed(t *testing.T) {
	t.Parallel()
	w := servertest.Start(t, servertest.Setup{Script: honest, Settings: "[triage]\nmodel = 'claude-sonnet-5-5'\nmax_cost = 1"})
	if reportBy(w, "a"); len(w.Model.Requests()) != 1 || w.Model.Requests()[0].Model != "claude-sonnet-5-5" {
		t.Errorf("asked %+v", w.Model.Requests())
	}
}

func TestAForgesRateLimitIsNoFailure(t *testing.T) {
	t.Parallel()
	w := servertest.Start(t, servertest.Setup{})
	w.Forge.Fail(forgetest.Fault{PathContains: "/issues/1", Status: http.StatusTooManyRequests, RetryAfter: time.Hour})
	reportBy(w, "a")
	if run := requireRuns(t, w, store.TriageRun, waits)[0]; run.Failures > 0 || time.Until(run.Due) < 50*time.Minute {
		t.Errorf("got %+v", run)
	}
}

func TestAFloodOfIssuesDoesNotHoldUpReviews(t *testing.T) {
	t.Parallel()
	w := servertest.Start(t, servertest.Setup{Script: honest, Settings: "[serve]\nburst = 1"})
	reportBy(w, "a", "a", "a", "a", "a")
	propose(t, w, change(servertest.Maintainer))
	w.Settle()
	if run := requireRuns(t, w, store.ReviewRun, waits)[0]; time.Until(run.Due) > time.Minute {
		t.Errorf("the review waits until %s", run.Due)
	}

	for number := 2; number <= 5; number++ {
		w.Forge.CloseIssue(forge.Ref{Repo: w.Forge.Repo, Number: number})
		w.Deliver(webhook.Event{Kind: webhook.IssueChanged, Number: number})
	}
	w.Settle()
	reportBy(w, "b")
	if run := requireRuns(t, w, store.TriageRun, ok, store.Skipped, store.Skipped, store.Skipped, store.Skipped, waits)[5]; time.Until(run.Due) > 2*time.Minute {
		t.Errorf("closed issues still hold their turns, until %s", run.Due)
	}
}

func TestARunThatIsStillCappedLeavesTheForgeAlone(t *testing.T) {
	t.Parallel()
	w := servertest.Start(t, servertest.Setup{Settings: "[serve]\nruns_per_day = 1"})
	reportBy(w, "a", "b")
	w.Forge.Fail(forgetest.Fault{Status: http.StatusUnauthorized})
	endWaits(w)
	w.Settle()
	if run := requireRuns(t, w, store.TriageRun, ok, waits)[1]; run.Failures > 0 || run.Attempt != 2 {
		t.Errorf("got %+v", run)
	}
}

func TestTriageGoesOnWithoutAModelThatStaysDown(t *testing.T) {
	t.Parallel()
	down := func(llmtest.Request) llmtest.Reply { return llmtest.Reply{Status: http.StatusServiceUnavailable} }
	w := servertest.Start(t, servertest.Setup{Script: down, Before: withHistory})
	ref := w.Report(upload())
	const retries = 2
	for failures := 1; failures <= retries; failures++ {
		w.Until("it fails again", func() bool {
			runs := w.Runs(store.RunFilter{Kind: store.TriageRun})
			return len(runs) == 1 && runs[0].Failures >= failures
		})
		endWaits(w)
	}
	if got := fates(w, ref); !strings.Contains(got, "link_duplicate=pending") {
		t.Errorf("got %q", got)
	}
	if run := requireRuns(t, w, store.TriageRun, ok)[0]; !strings.Contains(run.Reason, "Incomplete") {
		t.Errorf("the summary is %q", run.Reason)
	}
}
