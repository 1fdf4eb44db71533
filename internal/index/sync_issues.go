package index

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/llm"
	"github.com/airlock/airlock/internal/secret"
	"github.com/airlock/airlock/internal/store"
)

const (
	longestTitle = 1 << 10
	longestBody  = 16 << 10
	// overlap allows for a change that a forge shows later than the time it gives it.
	overlap = 5 * time.Minute
)

// SyncIssues stores what has changed on the forge since the last pass that ended. What a failed pass has stored stays.
// The forge does not tell of issues that were deleted, moved or hidden from the token: see [Repository.ResyncIssues].
func (r *Repository) SyncIssues(ctx context.Context, reader forge.TrackerReader, path string) error {
	return r.syncIssues(ctx, func(head store.Head) (newest time.Time, err error) {
		var since time.Time
		if head.IssuesSynced {
			since = head.IssuesCursor.Add(-overlap)
		}
		newest, _, err = r.pull(ctx, reader, path, since, 0)
		return newest, err
	})
}

// ResyncIssues reads all issues again, and removes those that the forge no longer shows.
func (r *Repository) ResyncIssues(ctx context.Context, reader forge.TrackerReader, path string) error {
	return r.syncIssues(ctx, func(head store.Head) (time.Time, error) {
		stored, err := r.documents.IssueNumbers(ctx)
		if err != nil {
			return time.Time{}, err
		}
		newest, listed, err := r.pull(ctx, reader, path, time.Time{}, head.Revision)
		stored = slices.DeleteFunc(stored, func(number int) bool { return listed[number] })
		for i := 0; i < len(stored) && err == nil; i++ {
			// Pages shift while they are read, so a listing can miss an issue.
			var issue forge.Issue
			if issue, err = reader.Issue(ctx, forge.Ref{Repo: path, Number: stored[i]}); err == nil {
				err = r.PutIssue(ctx, issue)
			} else if errors.Is(err, forge.ErrNotFound) {
				err = r.RemoveIssue(ctx, stored[i])
			}
		}
		return newest, err
	})
}

func (r *Repository) syncIssues(ctx context.Context, pass func(store.Head) (newest time.Time, err error)) error {
	return r.shelf().syncingIssues.take(ctx, func() error {
		head, err := r.documents.Head(ctx)
		if err != nil {
			return err
		}
		began := time.Now()
		newest, err := pass(head)
		if err != nil {
			return err
		}
		// An issue can change after its page was read, so the cursor goes back to before the pass began.
		// Our own clock only keeps an issue that is dated in the future from hiding all others.
		cursor := slices.MinFunc([]time.Time{newest.Add(-time.Since(began)), began}, time.Time.Compare)
		if !head.IssuesSynced || cursor.Sub(head.IssuesCursor) > time.Minute {
			if err := r.documents.SetIssuesCursor(ctx, cursor); err != nil {
				return err
			}
		}
		return r.embedIssues(ctx)
	})
}

func (r *Repository) pull(ctx context.Context, reader forge.TrackerReader, path string, since time.Time, readAfter int64) (newest time.Time, listed map[int]bool, err error) {
	// With no issue seen, the cursor is still a time that every forge takes.
	newest, listed = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC), map[int]bool{}
	err = reader.Issues(ctx, path, since, func(page []forge.Issue) error {
		for _, issue := range page {
			if listed[issue.Number] = true; issue.Updated.After(newest) {
				newest = issue.Updated
			}
		}
		return r.put(ctx, page, readAfter)
	})
	return newest, listed, err
}

// PutIssue stores an issue of this repository, unless a newer version is there. A confidential one is removed instead.
func (r *Repository) PutIssue(ctx context.Context, issue forge.Issue) error {
	return r.put(ctx, []forge.Issue{issue}, 0)
}

func (r *Repository) put(ctx context.Context, issues []forge.Issue, readAfter int64) error {
	var public, confidential []store.IndexedIssue
	for _, issue := range issues {
		if issue.Confidential {
			confidential = append(confidential, store.IndexedIssue{Number: issue.Number, Updated: issue.Updated})
		} else {
			public = append(public, indexed(issue))
		}
	}
	if err := r.remove(ctx, confidential); err != nil {
		return err
	}
	return r.documents.PutIssues(ctx, public, readAfter)
}

// RemoveIssue erases an issue. Only a version from later than now, or [Repository.ResyncIssues], brings it back.
func (r *Repository) RemoveIssue(ctx context.Context, number int) error {
	return r.remove(ctx, []store.IndexedIssue{{Number: number, Updated: time.Now()}})
}

func (r *Repository) remove(ctx context.Context, issues []store.IndexedIssue) error {
	erased, err := r.documents.RemoveIssues(ctx, issues)
	if erased {
		err = errors.Join(err, discard(r.library.snapshots.issues(r.id)))
	}
	return err
}

// indexed masks before it cuts, since half a secret has no shape.
func indexed(issue forge.Issue) store.IndexedIssue {
	labels := slices.DeleteFunc(slices.Sorted(slices.Values(issue.Labels)), func(label string) bool { return label == "" || strings.Contains(label, "\n") })
	return store.IndexedIssue{
		Number: issue.Number, Created: issue.Created.Truncate(time.Microsecond), Updated: issue.Updated, Open: issue.Open, Labels: labels,
		Title: llm.Cut(secret.Mask(issue.Title), longestTitle), Body: llm.Cut(secret.Mask(issue.Body), longestBody),
	}
}
