package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/internal/bot"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/access"
	"github.com/airlock/airlock/internal/forge/locate"
	"github.com/airlock/airlock/internal/git"
)

// lookAround lets a bare number or an empty name mean the repository of the clone that the user is in.
func (b *bots) lookAround(ctx context.Context, p place) {
	if clone, err := git.OpenLocal(ctx, p.folder); err == nil {
		remotes, _ := clone.Remotes(ctx) // without them the user is asked to name the repository
		for _, remote := range remotes {
			b.finder.Remotes = append(b.finder.Remotes, locate.Remote(remote))
		}
	}
}

// visitIssue opens the issue that is named, or that of the CI job.
func (b *bots) visitIssue(cmd *cobra.Command, p place, args []string) (_ *bot.Visit, issue forge.Issue, err error) {
	var target locate.Target
	if b.lookAround(cmd.Context(), p); len(args) > 0 {
		target, err = b.finder.ParseIssue(cmd.Context(), args[0])
	} else if inCI, found, unread := b.finder.IssueFromCI(); found || unread != nil {
		target, err = inCI, unread
	} else {
		err = usageError(cmd, "name an issue by its URL, as OWNER/REPO#12, or by its number")
	}
	if err != nil {
		return nil, issue, err
	}
	visit, err := b.visit(cmd, target)
	if err == nil {
		if issue, err = visit.Issue(cmd.Context(), target.Number); errors.Is(err, forge.ErrNotFound) {
			err = fmt.Errorf("%s has no issue %d\nhint: check the number; for a pull request use `airlock review`", target.Repo, target.Number)
		}
	}
	return visit, issue, err
}

func (b *bots) visit(cmd *cobra.Command, target locate.Target) (*bot.Visit, error) {
	from, err := b.personal(cmd.Context(), target.Forge)
	if err != nil {
		return nil, err
	}
	return b.visitAs(cmd, from, target.Repo)
}

// revisitAsServer is for writing in a served repository. The bot knows its comments by their author, so another account would repeat them.
func (b *bots) revisitAsServer(cmd *cobra.Command, visit *bot.Visit) (*bot.Visit, error) {
	repository := visit.Repository()
	from := b.forges.At(repository.ForgeURL)
	if from == nil || !from.CanConnect() {
		return nil, errors.New("a server looks after this repository, and its credentials are not here\nhint: run this with the server's variables, or leave out --apply")
	}
	return b.visitAs(cmd, from, repository.Path)
}

func (b *bots) visitAs(cmd *cobra.Command, from *access.Forge, path string) (*bot.Visit, error) {
	b.actAs(from)
	visit, err := b.Visit(cmd.Context(), from, path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return visit, nil
}

// refreshIndex goes on without the files if they cannot be had, and then reports false.
func refreshIndex(cmd *cobra.Command, visit *bot.Visit, withFiles bool) (isWhole bool, _ error) {
	if status, err := visit.Knowledge().Status(cmd.Context()); err == nil && !status.IssuesSynced {
		fmt.Fprintln(cmd.ErrOrStderr(), "indexing the repository; later runs read only what has changed")
	}
	if err := visit.SyncIssues(cmd.Context()); err != nil || !withFiles {
		return true, err
	}
	err := visit.SyncFiles(cmd.Context())
	if err != nil && cmd.Context().Err() == nil {
		printProblem(cmd.ErrOrStderr(), err)
	}
	return err == nil, cmd.Context().Err()
}
