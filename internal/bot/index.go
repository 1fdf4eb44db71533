package bot

import (
	"context"
	"errors"
	"fmt"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/index"
	"github.com/airlock/airlock/internal/reviewer"
)

// index brings one issue up to date or, without a number, the whole repository.
func (a *attempt) index(ctx context.Context, s site) error {
	keeps, err := a.keepsIndex(ctx, s)
	switch {
	case err != nil:
		return err
	case a.run.Number != 0:
		if _, err = a.readIssue(ctx, s, a.run.Number, keeps); errors.Is(err, forge.ErrNotFound) {
			return done("The issue is gone.")
		}
		return err
	case !keeps:
		return skipped("Triage is off in this repository.")
	}
	if _, isBusy := a.indexing.LoadOrStore(s.stored.ID, true); !isBusy {
		defer a.indexing.Delete(s.stored.ID)
	}
	knowledge := a.Index.Of(s.stored.ID)
	if knowledge.MaxCost = 0; a.Config.Triage.Embeddings != "" {
		// Past a cap the vectors wait for a later pass, and the rest goes on.
		knowledge.MaxCost, _ = a.reserve(ctx, nil, "")
	}
	finish := a.progress.start("indexing")
	if a.task.Thorough {
		err = unlessSwitchedOff(knowledge.ResyncIssues(ctx, s.client, s.Path))
	} else {
		err = unlessSwitchedOff(knowledge.SyncIssues(ctx, s.client, s.Path))
	}
	err = errors.Join(err, a.syncFiles(ctx, s, knowledge), unlessSwitchedOff(knowledge.SyncRequests(ctx, s.client, s.Path, a.task.Thorough)))
	spent, unembedded := knowledge.Spent()
	finish(spent)
	a.warn(unembedded)
	return err
}

func (b *Bot) syncFiles(ctx context.Context, s site, knowledge *index.Repository) error {
	token, err := s.forge.GitToken(ctx, s.Repository)
	if err == nil {
		err = knowledge.SyncFiles(ctx, reviewer.Clones(b.Config.Review, b.Paths), reviewer.GitRemote(s.target(0), token), s.DefaultBranch, s.forge.Kind)
	}
	if err != nil {
		return fmt.Errorf("the files were not indexed: %w", err)
	}
	return nil
}

// keepsIndex is false where triage is off, or where a broken file may mean to say so.
func (b *Bot) keepsIndex(ctx context.Context, s site) (bool, error) {
	mandate, err := b.mandate(ctx, s, 0)
	if _, isBroken := errors.AsType[ending](err); isBroken {
		return false, nil
	}
	return mandate.Autonomy > config.NoTriage, err
}

// readIssue returns an issue as it is now, and keeps the index and the inbox in step with that.
func (b *Bot) readIssue(ctx context.Context, s site, number int, keeps bool) (forge.Issue, error) {
	issue, err := s.client.Issue(ctx, s.ref(number))
	if errors.Is(err, forge.ErrNotFound) {
		if err := b.forget(ctx, s.stored.ID, number, "An issue that it rests on is gone."); err != nil {
			return issue, err
		}
	}
	if err != nil {
		return issue, err
	}
	return issue, b.note(ctx, s.stored.ID, issue, keeps)
}

// note erases what has become confidential even where nothing new is kept.
func (b *Bot) note(ctx context.Context, repositoryID string, issue forge.Issue, keeps bool) (err error) {
	if issue.Confidential {
		err = b.forget(ctx, repositoryID, issue.Number, "An issue that it rests on has become confidential.")
	} else if !issue.Open {
		err = errors.Join(b.Store.DropPending(ctx, repositoryID, issue.Number, "The issue has been closed."),
			b.Store.GiveUpTurn(ctx, repositoryID, issue.Number, b.Config.Serve.Interval()))
	}
	if err != nil || !keeps && !issue.Confidential {
		return err
	}
	return b.Index.Of(repositoryID).PutIssue(ctx, issue)
}

// forget looks through the ledger only for an issue that the index still has, since nothing else can have been quoted.
func (b *Bot) forget(ctx context.Context, repositoryID string, number int, reason string) error {
	indexed, err := b.Store.Documents(repositoryID).Issues(ctx, []int{number})
	if issue, isKnown := indexed[number]; err != nil || !isKnown || issue.Removed {
		return err
	}
	if err := errors.Join(b.Store.ForgetIssue(ctx, repositoryID, number, reason), b.Store.GiveUpTurn(ctx, repositoryID, number, b.Config.Serve.Interval())); err != nil {
		return err
	}
	return b.Index.Of(repositoryID).RemoveIssue(ctx, number)
}
