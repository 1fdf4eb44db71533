package bot

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/access"
	"github.com/airlock/airlock/internal/index"
	"github.com/airlock/airlock/internal/store"
	"github.com/airlock/airlock/internal/triage"
)

// A Visit is a command's work in one repository, which need not be served.
type Visit struct {
	bot  *Bot
	site site
}

// Visit looks a repository up. [Options.ForgeOf] must lead to the same forge.
func (b *Bot) Visit(ctx context.Context, from *access.Forge, path string) (*Visit, error) {
	client, err := from.Client(ctx, forge.Repository{Path: path})
	if err != nil {
		return nil, err
	}
	found, err := client.Repository(ctx, path)
	if err != nil {
		return nil, err
	}
	stored, err := b.Store.SaveRepository(ctx, store.NewRepository(from.Forge, found.ID, found.Path, found.Installation))
	if err != nil {
		return nil, err
	}
	s, err := b.connect(ctx, stored)
	return &Visit{b, s}, err
}

// Repository returns what is stored of it.
func (v *Visit) Repository() store.Repository { return v.site.stored }

// Knowledge returns the repository's index.
func (v *Visit) Knowledge() *index.Repository { return v.bot.Index.Of(v.site.stored.ID) }

// SyncIssues indexes the issues that have changed. Vectors may cost as much as a review, and a failure to get them is only logged.
func (v *Visit) SyncIssues(ctx context.Context) error {
	knowledge := v.Knowledge()
	knowledge.MaxCost = v.bot.Config.Review.MaxCost
	err := unlessSwitchedOff(knowledge.SyncIssues(ctx, v.site.client, v.site.Path))
	if _, unembedded := knowledge.Spent(); unembedded != nil {
		v.bot.Log.Warn("issues were not embedded", "error", unembedded)
	}
	return err
}

// SyncRequests indexes the pull requests that have changed.
func (v *Visit) SyncRequests(ctx context.Context) error {
	return unlessSwitchedOff(v.Knowledge().SyncRequests(ctx, v.site.client, v.site.Path, false))
}

// SyncFiles indexes the files that have changed.
func (v *Visit) SyncFiles(ctx context.Context) error {
	return v.bot.syncFiles(ctx, v.site, v.Knowledge())
}

// Newest returns the numbers of the latest issues in the index, the newest first.
func (v *Visit) Newest(ctx context.Context, most int) ([]int, error) {
	numbers, err := v.bot.Store.Documents(v.site.stored.ID).IssueNumbers(ctx)
	slices.SortFunc(numbers, func(a, b int) int { return b - a })
	return numbers[:min(most, len(numbers))], err
}

// Issue returns an issue as it is now. A confidential one is an error.
func (v *Visit) Issue(ctx context.Context, number int) (forge.Issue, error) {
	issue, err := v.bot.readIssue(ctx, v.site, number, true)
	if issue.Confidential {
		return forge.Issue{}, errors.New("the issue is confidential, and airlock leaves those alone")
	}
	return issue, err
}

// Preview triages an issue, and neither stores nor posts the proposals.
func (v *Visit) Preview(ctx context.Context, issue forge.Issue, autonomy config.Autonomy) (triage.Report, error) {
	mandate, err := v.bot.mandate(ctx, v.site, autonomy)
	if err != nil {
		return triage.Report{}, err
	}
	return v.bot.examine(ctx, v.site, issue, mandate, v.bot.Config.Triage.MaxCost, &progress{})
}

// Autonomy returns what the operator and the repository's people have chosen.
func (v *Visit) Autonomy() config.Autonomy {
	return v.bot.Config.MandateFor(v.site.stored.Name(), v.site.stored.Autonomy).Autonomy
}

// Triage does a triage as the server would, with an autonomy for this once, and returns the run's ID.
func (v *Visit) Triage(ctx context.Context, number int, autonomy config.Autonomy, person string) (string, error) {
	run := newRun(store.TriageRun, number, "command at "+time.Now().UTC().Format(time.RFC3339Nano), person, task{Autonomy: autonomy})
	ids, err := v.bot.Store.Record(ctx, store.Entry{Repository: v.site.stored, Run: run})
	if err != nil {
		return "", err
	}
	return ids[0], v.bot.WorkThrough(ctx, ids[0])
}

// WorkThrough does a run and all that follow from it, or waits while a server does. A run that fails is an error.
func (b *Bot) WorkThrough(ctx context.Context, id string) error {
	for {
		next, err := b.Work(ctx, id)
		if err != nil {
			return err
		}
		run, err := b.Store.Run(ctx, store.Everything(), id)
		switch {
		case err != nil:
			return err
		case run.State == store.Failed, run.State == store.Deferred && run.Failures > 0:
			return errors.New(run.Reason + "\nhint: when that is mended, run `airlock runs retry " + id + "`")
		case run.State.IsFinal():
			for _, id := range next {
				if id != "" {
					err = errors.Join(err, b.WorkThrough(ctx, id))
				}
			}
			return err
		}
		// A command that was killed may still hold the lane, and without a server nothing else would free it.
		if err := errors.Join(forge.Pause(ctx, 250*time.Millisecond), b.Store.EndLeases(ctx)); err != nil {
			return err
		}
	}
}
