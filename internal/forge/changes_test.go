package forge

import (
	"errors"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/airlock/airlock/internal/proptest"
)

// changeList is a forge's list of issues, with the last change last.
type changeList struct {
	issues          []Issue
	size            int
	reads, furthest int
}

func (l *changeList) read(since time.Time, page int) ([]Issue, int, error) {
	l.reads, l.furthest = l.reads+1, max(l.furthest, page)
	from, _ := slices.BinarySearchFunc(l.issues, since, func(issue Issue, since time.Time) int { return issue.Updated.Compare(since) })
	rest := l.issues[min(from+page*l.size, len(l.issues)):]
	if len(rest) <= l.size {
		return slices.Clone(rest), 0, nil
	}
	return slices.Clone(rest[:l.size]), page + 1, nil
}

func changedAt(id int, after time.Duration) Issue {
	return Issue{Ref: Ref{Number: id}, ID: int64(id), Updated: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC).Add(after)}
}

func TestWalkLosesNothingThatChanges(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		list := &changeList{size: rapid.IntRange(1, 5).Draw(t, "size")}
		var clock time.Duration
		for id := range rapid.IntRange(1, 40).Draw(t, "issues") {
			clock += rapid.SampledFrom([]time.Duration{0, 0, 0, 300 * time.Millisecond, time.Second}).Draw(t, "gap")
			list.issues = append(list.issues, changedAt(id+1, clock))
			if rapid.IntRange(0, 3).Draw(t, "request") == 0 {
				list.issues[id].Number = 0
			}
		}
		since := rapid.SampledFrom(list.issues).Draw(t, "since").Updated
		disturbAt, passed := rapid.IntRange(1, 12).Draw(t, "read"), map[int64]Issue{}
		err := WalkChanges(since, func(since time.Time, page int) ([]Issue, int, error) {
			for n := rapid.IntRange(1, 3).Draw(t, "changes"); n > 0 && list.reads == disturbAt && len(list.issues) > 0; n-- {
				i := rapid.IntRange(0, len(list.issues)-1).Draw(t, "changed")
				issue := list.issues[i]
				if list.issues = slices.Delete(list.issues, i, i+1); rapid.Bool().Draw(t, "kept") {
					clock += time.Second
					issue.Updated = changedAt(0, clock).Updated
					list.issues = append(list.issues, issue)
				}
			}
			return list.read(since, page)
		}, func(page []Issue) error {
			for _, issue := range page {
				if issue.Number == 0 || passed[issue.ID].Updated.Equal(issue.Updated) {
					t.Fatalf("%+v is a request, or was passed twice unchanged", issue)
				}
				passed[issue.ID] = issue
			}
			return nil
		})
		for _, issue := range list.issues {
			if err != nil || issue.Number != 0 && !issue.Updated.Before(since) && !passed[issue.ID].Updated.Equal(issue.Updated) {
				t.Fatalf("%+v was last passed as %+v (%v)", issue, passed[issue.ID], err)
			}
		}
	})
}

func TestWalkFindsWhatMovesBehindItsLastPage(t *testing.T) {
	list, last := &changeList{size: 1, issues: []Issue{changedAt(1, 0), changedAt(2, 0), changedAt(3, 0)}}, Issue{}
	err := WalkChanges(list.issues[0].Updated, func(since time.Time, page int) ([]Issue, int, error) {
		if list.reads == 5 {
			list.issues = []Issue{changedAt(2, time.Second)}
		}
		return list.read(since, page)
	}, func(page []Issue) error {
		last = page[0]
		return nil
	})
	if err != nil || last.ID != 2 {
		t.Errorf("the last issue passed was %+v (%v)", last, err)
	}
}

func TestWalkOfAHugeListStaysOnFirstPages(t *testing.T) {
	const issues = 150_000
	list, passed := &changeList{size: 100}, 0
	for id := range issues {
		list.issues = append(list.issues, changedAt(id+1, time.Duration(id/3)*time.Second))
	}
	err := WalkChanges(time.Time{}, list.read, func(page []Issue) error {
		passed += len(page)
		return nil
	})
	if err != nil || passed != issues || list.furthest != 0 || list.reads > issues/95 {
		t.Errorf("passed %d in %d reads, as far as page %d: %v", passed, list.reads, list.furthest, err)
	}
}

func TestWalkEndsIfTheQueryIsDropped(t *testing.T) {
	err := WalkChanges(time.Time{}, func(time.Time, int) ([]Issue, int, error) { return []Issue{changedAt(1, 0)}, 2, nil }, func([]Issue) error { return nil })
	if !errors.Is(err, errEndlessList) {
		t.Errorf("got %v", err)
	}
}

func TestRequestsAreReadOnlyBackToSince(t *testing.T) {
	at := func(number int) Request {
		return Request{Ref: Ref{Number: number}, Updated: time.Unix(int64(number), 0)}
	}
	pages := [][]Request{{at(9), at(8)}, {at(8), at(7)}, {at(6), at(5)}}
	got, err := RequestsSince(time.Unix(6, 5), func(page int) ([]Request, bool, error) { return pages[page-1], true, nil })
	if want := []Request{at(9), at(8), at(7), at(6)}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}
