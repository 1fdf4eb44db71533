//go:build e2e && linux

package serve_test

import (
	"fmt"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/action"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/forgetest"
	"github.com/airlock/airlock/internal/store"
	"github.com/airlock/airlock/outbound"
)

// judge compares what happened with the ledger, and with what the forge holds.
func (s *storm) judge(l ledger) {
	acknowledged := 0
	for _, e := range s.events {
		if e.acknowledged.Load() {
			acknowledged++
			if len(l.runsOf(e)) == 0 {
				s.t.Errorf("%s of #%d (%s) was acknowledged, and has no run", e.Kind, e.Number, e.cause)
			}
		}
	}
	for _, i := range s.issues {
		s.judgeIssue(l, i)
	}
	for _, r := range s.requests {
		s.judgeRequest(l, r)
	}
	s.t.Logf("%d deliveries, %d acknowledged; %d events, %d acknowledged; %d issues, %d requests; %d kills",
		deliveries, s.acknowledged.Load(), len(s.events), acknowledged, len(s.issues), len(s.requests), s.kills)
	if s.acknowledged.Load() < deliveries/2 {
		s.t.Error("most deliveries failed, which leaves little to check")
	}
	s.judgeRuns(l)
	s.requireEveryFaultFired()
}

func (l ledger) runsOf(e *event) []store.Run {
	return slices.DeleteFunc(l.runs(e.kind, e.Number), func(run store.Run) bool { return !slices.Contains(strings.Fields(run.Cause), e.cause) })
}

// judgeRuns allows no dead letter, because every fault passes.
func (s *storm) judgeRuns(l ledger) {
	counts := map[string]int{}
	interrupted, repeated, local := 0, 0, 0
	for _, kind := range store.Kinds() {
		for _, run := range l.runs(kind, 0) {
			counts[fmt.Sprint(kind, " ", run.State)]++
			interrupted, repeated = interrupted+min(run.Interruptions, 1), repeated+min(run.Failures, 1)
			if lackedModel(run) {
				local++
			}
			if run.State == store.Failed || !run.State.IsFinal() {
				s.t.Errorf("%s of #%d is %s: %s", kind, run.Number, run.State, run.Reason)
			}
		}
	}
	s.t.Logf("runs: %v; %d interrupted by a kill, %d repeated after a fault, %d triaged without the model", counts, interrupted, repeated, local)
	if interrupted == 0 || repeated == 0 {
		s.t.Error("the kills or the faults spared every run")
	}
}

// lackedModel reports whether a triage went on alone, which it may once the model has failed it in three attempts.
func lackedModel(run store.Run) bool {
	return run.Kind == store.TriageRun && strings.Contains(run.Reason, "Incomplete: classifying") && run.Failures >= 2
}

func (s *storm) requireEveryFaultFired() {
	fired := s.saboteur.counts()
	s.t.Logf("faults: %v", fired)
	for place, faults := range map[string][]fault{"read": readFaults(), "write": writeFaults(), "git": gitFaults(), "model": modelFaults()} {
		for _, f := range faults {
			if fired[f.at(place)] == 0 {
				s.t.Errorf("this never happened: %s", f.at(place))
			}
		}
	}
}

func (s *storm) judgeIssue(l ledger, i issue) {
	filed, runs := s.forge.Issue(forge.Ref{Repo: s.forge.Repo, Number: i.Number}), l.runsOf(i.event)
	said := saidBy(forgetest.Bot, filed.Comments)
	if filed.Closed || len(said) > 1 || len(runs) > 1 {
		s.t.Errorf("#%d was closed, or has %d runs and the comments %q", i.Number, len(runs), said)
	}
	if len(runs) == 0 {
		return // its delivery was lost before it was acknowledged
	}
	want := "Could you add the following?"
	if i.original != 0 {
		want = action.LinkHeading(i.original)
	} else if lackedModel(runs[0]) {
		return // there is nothing to say of a new issue then
	}
	if !slices.Equal(filed.Labels, []string{"bug"}) || len(said) == 0 || !strings.HasPrefix(said[0], want) {
		s.t.Errorf("#%d has the labels %q and the comments %q, want bug and %q; its run is %+v", i.Number, filed.Labels, said, want, runs[0])
	}
}

func (s *storm) judgeRequest(l ledger, r *request) {
	posted := map[outbound.MarkerKind]int{}
	onFile, markers := map[string]int{}, map[string]bool{}
	for _, comment := range s.forge.Comments(r.Ref) {
		if comment.Author != forgetest.Bot {
			continue
		}
		marker, _, isMarked := outbound.ReadMarker(comment.Body)
		key := fmt.Sprint(marker)
		if !isMarked { // a review's own text, which names its commit
			key = comment.Body
		}
		if onFile[comment.Path]++; markers[key] || comment.Path != "" && onFile[comment.Path] > 1 {
			s.t.Errorf("#%d got this twice: %+v", r.Number, comment)
		}
		markers[key] = true
		posted[marker.Kind]++
	}

	answers := 0
	for _, question := range r.questions {
		answers += len(l.runsOf(question))
	}
	if posted[outbound.AnswerMarker] != answers || posted[outbound.SummaryMarker] > 1 {
		s.t.Errorf("#%d has %d summaries, and %d answers to %d questions", r.Number, posted[outbound.SummaryMarker], posted[outbound.AnswerMarker], answers)
	}

	// An earlier push may have been superseded, but the last one's review covers it.
	last := r.pushes[len(r.pushes)-1]
	runs := l.runsOf(last)
	if len(runs) == 0 {
		return
	}
	hasStatus := slices.ContainsFunc(s.forge.Statuses(), func(status forgetest.Status) bool { return status.Commit == last.Head })
	if runs[0].State != store.Done || posted[outbound.FindingMarker] != len(r.pushes) || posted[outbound.SummaryMarker] != 1 || !hasStatus {
		s.t.Errorf("#%d has %d flaws; it got %v, %d summaries, status %t; its reviews are %+v",
			r.Number, len(r.pushes), onFile, posted[outbound.SummaryMarker], hasStatus, l.runs(store.ReviewRun, r.Number))
	}
}
