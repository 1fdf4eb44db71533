package bot

import (
	"context"
	"errors"
	"fmt"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/index"
	"github.com/airlock/airlock/internal/reviewer"
	"github.com/airlock/airlock/internal/store"
)

// index brings one issue up to date or, without a number, the whole repository.
func (a *attempt) index(ctx context.Context, s site) error {
	if a.run.Number != 0 {
		_, err := a.readIssue(ctx, s, a.run.Number)
		if errors.Is(err, forge.ErrNotFound) {
			return done("The issue is gone.")
		}
		return err
	}
	if a.Config.MandateFor(s.stored.Name(), s.stored.Autonomy).Autonomy == config.NoTriage {
		return skipped("Triage is off in this repository.")
	}
	if _, isBusy := a.indexing.LoadOrStore(s.stored.ID, true); !isBusy {
		defer a.indexing.Delete(s.stored.ID)
	}
	knowledge := a.Index.Of(s.stored.ID)
	if knowledge.MaxCost = 0; a.Config.Triage.Embeddings != "" {
		// Past a cap the vectors wait for a later pass, and the rest goes on.
		knowledge.MaxCost, _ = a.reserve(ctx, nil, "", a.Config.Review.MaxCost)
	}
	finish := a.progress.start("indexing")
	var err error
	if a.task.Thorough {
		err = unlessSwitchedOff(knowledge.ResyncIssues(ctx, s.client, s.Path))
	} else {
		err = unlessSwitchedOff(knowledge.SyncIssues(ctx, s.client, s.Path))
	}
	err = errors.Join(err, a.syncFiles(ctx, s, knowledge))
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

// readIssue returns an issue as it is now, and keeps the index and the inbox in step with that.
func (b *Bot) readIssue(ctx context.Context, s site, number int) (forge.Issue, error) {
	issue, err := s.client.Issue(ctx, s.ref(number))
	if errors.Is(err, forge.ErrNotFound) {
		if err := errors.Join(b.Index.Of(s.stored.ID).RemoveIssue(ctx, number), b.Store.DropPending(ctx, s.stored.ID, number, "The issue is gone.")); err != nil {
			return issue, err
		}
	}
	if err != nil {
		return issue, err
	}
	return issue, b.note(ctx, s.stored, issue)
}

func (b *Bot) note(ctx context.Context, repository store.Repository, issue forge.Issue) error {
	err := b.Index.Of(repository.ID).PutIssue(ctx, issue)
	switch {
	case err != nil:
		return err
	case issue.Confidential:
		return b.Store.DropPending(ctx, repository.ID, issue.Number, "The issue has become confidential.")
	case !issue.Open:
		return b.Store.DropPending(ctx, repository.ID, issue.Number, "The issue has been closed.")
	}
	return nil
}
