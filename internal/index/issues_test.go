package index

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/search"
	"github.com/airlock/airlock/internal/store/storetest"
)

func TestAnIssueIsFoundOnArrivalByPartOfAQuery(t *testing.T) {
	each(t, func(t *testing.T, r *Repository) {
		equal(t, "before", found(t, r, "upload"), "")
		put(t, r, issue(1, "Upload hangs", "Hello.\n\n  The   upload of an archive\tnever ends.\nBye."), issue(2, "Dark theme", "Please add one."))
		hits := must(r.Search(t.Context(), "archive upload zeppelin", 5))
		if len(hits) != 1 || hits[0].Score <= 0 {
			t.Fatalf("got %+v", hits)
		}
		equal(t, "hit", hits[0], Hit{Kind: Issue, Number: 1, Title: "Upload hangs", Excerpt: "The upload of an archive never ends.", Open: true, Score: hits[0].Score})
		equal(t, "with no room", must(r.Search(t.Context(), "upload", -1)), []Hit{})
		equal(t, "status", must(r.Status(t.Context())), Status{Issues: 2})
	})
}

func TestSimilarReturnsOnlyEarlierIssues(t *testing.T) {
	each(t, func(t *testing.T, r *Repository) {
		const title, body = "Upload hangs", "The upload of an archive never ends."
		first := issue(1, title, body, "bug", "area/upload")
		first.Open = false
		put(t, r, first, issue(2, "Dark theme", "Please."), issue(3, title, body), issue(4, title, body))
		matches := must(r.Similar(t.Context(), issue(3, title, body), 5))
		if len(matches) != 1 || matches[0].Score < search.Likely {
			t.Fatalf("got %+v", matches)
		}
		equal(t, "match", matches[0], Match{Number: 1, Title: title, Body: body, Labels: []string{"area/upload", "bug"}, Created: hour(1), Score: matches[0].Score})
	})
}

func TestLabelsAreLearnedFromOtherIssuesOnly(t *testing.T) {
	r := open(t, storetest.SQLite(t))
	own := issue(9, "Printer jams", "The printer jams on thick paper.", "mine")
	put(t, r, own)
	equal(t, "from its own", must(r.Labels(t.Context(), own)), nil)
	for number := 1; number < 8; number++ {
		put(t, r, issue(number, own.Title, own.Body, "printing"))
	}
	if guesses := must(r.Labels(t.Context(), own)); len(guesses) != 1 || guesses[0].Label != "printing" {
		t.Errorf("got %+v", guesses)
	}
}

func TestAnOlderVersionNeverOverwritesANewer(t *testing.T) {
	each(t, func(t *testing.T, r *Repository) {
		first := issue(1, "apple", "")
		put(t, r, first, edited(first, 3, "apple"), edited(first, 2, "banana"))
		equal(t, "the older", found(t, r, "banana"), "")
		put(t, r, edited(first, 3, "cherry"))
		equal(t, "an edit within the same second", found(t, r, "cherry"), "#1")
		equal(t, "what it replaced", found(t, r, "apple"), "")
	})
}

func TestWhatIsStoredIsMaskedCutAndValid(t *testing.T) {
	each(t, func(t *testing.T, r *Repository) {
		long := strings.Repeat("é", longestBody/2-6) + " " + fakeToken()
		odd := issue(1, "Login \x00fails \xff with "+fakeToken(), long, "a\x00", "two\nlines")
		put(t, r, odd)
		stored := must(r.documents.Issues(t.Context(), []int{1}))[1]
		equal(t, "title", stored.Title, "Login \ufffdfails \ufffd with [secret:github-token]")
		equal(t, "end of the body", strings.TrimLeft(stored.Body, "é"), " [secret:git")
		before := revision(t, r)
		put(t, r, odd)
		equal(t, "revision after the same again", revision(t, r), before)
	})
}

func TestAConfidentialIssueLeavesNothingBehind(t *testing.T) {
	each(t, func(t *testing.T, r *Repository) {
		public := issue(1, "Overflow in the parser", "A long header does it.", "security")
		other := open(t, r.library.store)
		put(t, r, public)
		for _, replica := range []*Repository{r, other} {
			equal(t, "while public", found(t, replica, "overflow"), "#1")
			check(t, replica.library.Close())
			equal(t, "snapshots", len(saved(t, replica)), 2)
		}
		hidden, born := edited(public, 2, public.Title), issue(2, "Overflow again", "")
		hidden.Confidential, born.Confidential = true, true
		put(t, r, hidden, born)
		equal(t, "snapshots of the process that was told", saved(t, r), []string{filesSuffix})
		check(t, other.library.Evict(time.Hour))
		equal(t, "snapshots of another", saved(t, other), []string{filesSuffix})

		put(t, r, public, edited(public, 2, public.Title))
		for _, replica := range []*Repository{r, other} {
			equal(t, "search", found(t, replica, "overflow"), "")
			equal(t, "similar", similar(t, replica, issue(5, public.Title, public.Body), 5), nil)
		}
		for _, row := range must(r.documents.ChangedIssues(t.Context(), 0, revision(t, r))) {
			equal(t, "row", fmt.Sprint(row.Removed, row.Title+row.Body, row.Labels), "true[]")
		}
		put(t, r, edited(public, 3, public.Title))
		equal(t, "once public again", found(t, other, "overflow"), "#1")
	})
}

func TestRepositoriesAreKeptApart(t *testing.T) {
	each(t, func(t *testing.T, r *Repository) {
		other := r.library.Of(storetest.Repository(t, r.library.store, "rival/app").ID)
		for number := 1; number < 8; number++ {
			put(t, other, issue(number, "Merger plans", "We buy the zeppelin works.", "plans"))
		}
		h := newHost(t, "github")
		h.push(other, files{"zeppelin.md": "We buy the zeppelin works.", "CODEOWNERS": "* @rival"})
		put(t, r, issue(1, "Dark theme", "Please."))
		asked := issue(9, "Merger plans", "We buy the zeppelin works, says zeppelin.md.")
		answers := func(r *Repository) [5]bool {
			return [...]bool{
				found(t, r, "zeppelin") != "", similar(t, r, asked, 5) != nil, must(r.Labels(t.Context(), asked)) != nil,
				must(r.Files(t.Context(), asked, 5)) != nil, len(must(r.Owners(t.Context(), []string{"zeppelin.md"}))) > 0,
			}
		}
		equal(t, "its own", answers(other), [...]bool{true, true, true, true, true})
		equal(t, "another's", answers(r), [5]bool{})
		check(t, r.RemoveIssue(t.Context(), 1))
		equal(t, "issues after another removed its own", must(other.Status(t.Context())).Issues, 7)
	})
}

func TestSyncAsksOnlyForWhatChanged(t *testing.T) {
	each(t, func(t *testing.T, r *Repository) {
		f := newTracker()
		check(t, r.SyncIssues(t.Context(), f, repoPath))
		equal(t, "status with no issues", must(r.Status(t.Context())), Status{IssuesSynced: true})
		f = newTracker(issue(1, "apple", ""), issue(2, "banana", ""))
		check(t, r.SyncIssues(t.Context(), f, repoPath))
		before := revision(t, r)
		check(t, r.SyncIssues(t.Context(), f, repoPath))
		if !f.since.After(hour(1)) || f.since.After(hour(2).Add(-overlap)) {
			t.Errorf("asked for changes since %s", f.since)
		}
		check(t, r.ResyncIssues(t.Context(), f, repoPath))
		equal(t, "revision when nothing changed", revision(t, r), before)

		late := issue(3, "cherry", "")
		late.Updated = hour(2).Add(-time.Minute)
		f.issues[1], f.issues[3] = edited(f.issues[1], 4, "damson"), late
		check(t, r.SyncIssues(t.Context(), f, repoPath))
		equal(t, "an edit, and one that the forge showed late", found(t, r, "damson cherry"), "#1 #3")
	})
}

func TestAnIssueFromTheFutureHidesNoOther(t *testing.T) {
	r, f := open(t, storetest.SQLite(t)), newTracker(edited(issue(1, "", ""), 1_000_000, "apple"))
	check(t, r.SyncIssues(t.Context(), f, repoPath))
	f.issues[2] = forge.Issue{Ref: forge.Ref{Number: 2}, Title: "banana", Updated: time.Now()}
	check(t, r.SyncIssues(t.Context(), f, repoPath))
	equal(t, "found", found(t, r, "banana"), "#2")
}

func TestAFailedSyncKeepsItsWorkAndSkipsNothing(t *testing.T) {
	r, f := open(t, storetest.SQLite(t)), newTracker(edited(issue(1, "", ""), 9, "apple"), issue(2, "banana", ""))
	f.onPage = func(number int) (bool, error) { return true, map[int]error{2: forge.ErrForbidden}[number] }
	if err := r.SyncIssues(t.Context(), f, repoPath); !errors.Is(err, forge.ErrForbidden) {
		t.Fatalf("got %v", err)
	}
	equal(t, "status", must(r.Status(t.Context())), Status{Issues: 1})
	f.onPage = nil
	check(t, r.SyncIssues(t.Context(), f, repoPath))
	equal(t, "status after another try", must(r.Status(t.Context())), Status{Issues: 2, IssuesSynced: true})
}

func TestResyncDropsOnlyWhatIsGone(t *testing.T) {
	each(t, func(t *testing.T, r *Repository) {
		f := newTracker(issue(1, "fruit", ""), issue(2, "fruit", ""), issue(3, "fruit", ""), issue(4, "fruit", ""))
		check(t, r.SyncIssues(t.Context(), f, repoPath))
		check(t, r.RemoveIssue(t.Context(), 3))
		delete(f.issues, 1)
		f.onPage = func(int) (bool, error) { return false, forge.ErrUnauthorized }
		if err := r.ResyncIssues(t.Context(), f, repoPath); err == nil || found(t, r, "fruit") != "#1 #2 #4" {
			t.Errorf("a failed pass left %q: %v", found(t, r, "fruit"), err)
		}
		// The listing misses 2, shows that 3 is there after all, and was read before 4 was removed.
		f.onPage = func(number int) (bool, error) {
			if number == 4 {
				return true, r.RemoveIssue(t.Context(), 4)
			}
			return number != 2, nil
		}
		check(t, r.ResyncIssues(t.Context(), f, repoPath))
		equal(t, "found", found(t, r, "fruit"), "#2 #3")
	})
}
