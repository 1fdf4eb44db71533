package index

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/secret"
	"github.com/airlock/airlock/internal/store"
	"github.com/airlock/airlock/internal/text/word"
)

const (
	longestTitle = 1 << 10
	longestBody  = 16 << 10
	// overlap allows for a change that a forge shows later than the time it gives it.
	overlap = 5 * time.Minute
)

// SyncIssues stores what has changed on the forge. After a failure it goes on where it stopped, except that Gitea is read again.
// The forge does not tell of issues that were deleted, moved or hidden from the token: see [Repository.ResyncIssues].
func (r *Repository) SyncIssues(ctx context.Context, reader forge.TrackerReader, path string) error {
	return r.syncIssues(ctx, func(p *pass) error {
		since := p.head.IssuesCursor
		if !since.IsZero() {
			since = since.Add(-overlap)
		}
		return reader.Issues(ctx, path, since, func(page []forge.Issue) error { return p.put(ctx, page, 0) })
	})
}

// ResyncIssues reads all issues again, and removes those that the forge no longer shows.
func (r *Repository) ResyncIssues(ctx context.Context, reader forge.TrackerReader, path string) error {
	return r.syncIssues(ctx, func(p *pass) error {
		stored, err := r.documents.IssueNumbers(ctx)
		if err != nil {
			return err
		}
		listed := make(map[int]bool, len(stored))
		err = reader.Issues(ctx, path, time.Time{}, func(page []forge.Issue) error {
			for _, issue := range page {
				listed[issue.Number] = true
			}
			return p.put(ctx, page, p.head.Revision)
		})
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
		return err
	})
}

// A pass is one listing of a forge's issues. It moves the cursor.
type pass struct {
	to   *Repository
	head store.Head
	// inOrder is true for a forge that lists by the time of the last change, oldest first.
	inOrder       bool
	began, newest time.Time
}

func (r *Repository) syncIssues(ctx context.Context, list func(*pass) error) error {
	return r.shelf().syncingIssues.take(ctx, func() error {
		repository, err := r.library.store.Repository(ctx, store.Everything(), r.id)
		if err != nil {
			return err
		}
		p := &pass{to: r, inOrder: repository.ForgeKind == config.GitHub || repository.ForgeKind == config.GitLab, began: time.Now()}
		if p.head, err = r.documents.Head(ctx); err != nil {
			return err
		}
		if err := list(p); err != nil {
			return err
		}
		if err := p.advance(ctx, true); err != nil {
			return err
		}
		return r.embedIssues(ctx)
	})
}

func (p *pass) put(ctx context.Context, page []forge.Issue, readAfter int64) error {
	for _, issue := range page {
		if issue.Updated.After(p.newest) {
			p.newest = issue.Updated
		}
	}
	if err := p.to.put(ctx, page, readAfter); err != nil || !p.inOrder {
		return err
	}
	return p.advance(ctx, false)
}

func (p *pass) advance(ctx context.Context, ended bool) error {
	// An issue can change after its page was read, so the cursor goes back to before the pass began.
	// Our own clock only keeps an issue that is dated in the future from hiding all others.
	cursor := slices.MinFunc([]time.Time{p.newest.Add(-time.Since(p.began)), p.began}, time.Time.Compare)
	if cursor.Sub(p.head.IssuesCursor) > time.Minute {
		p.head.IssuesCursor = cursor
	} else if !ended || p.head.IssuesSynced {
		return nil
	}
	return p.to.documents.SetIssuesCursor(ctx, p.head.IssuesCursor, ended)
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
		Title: word.Clip(secret.Mask(issue.Title), longestTitle), Body: word.Clip(secret.Mask(issue.Body), longestBody),
	}
}
