package reviewer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/filekind"
	"github.com/airlock/airlock/internal/git"
	"github.com/airlock/airlock/internal/review"
)

// Local chooses work in the user's clone. The zero value is the commits of the branch.
type Local struct {
	// Base is a branch or commit. Without one, staged or uncommitted work is compared with the last commit.
	Base                string
	Staged, Uncommitted bool
	// Branch takes the place of the current one, for commits only. "HEAD" is the current one, also inside CI.
	Branch string
}

func (r *Reviewer) localSource(ctx context.Context, what Local) (from source, err error) {
	if r.noClone != nil {
		return from, r.noClone
	}
	branch, err := r.clone.Branch(ctx)
	if err != nil {
		return from, err
	}
	tip := "HEAD"
	if what.Branch != "" && what.Branch != tip {
		branch, tip = what.Branch, "refs/heads/"+what.Branch
	}
	from.branch = branch
	from.scope, from.subject, from.projects = r.clone.Root, r.clone.Root+" "+cmp.Or(branch, "(detached)"), []string{r.clone.Root}
	if target, ok := r.finder.FromRemotes(); ok {
		from.projects = append(from.projects, target.Name())
	}
	if from.Repo, err = r.clone.Repo(ctx); err != nil {
		return from, err
	}
	isCommitted := !what.Staged && !what.Uncommitted
	head, err := r.clone.Resolve(ctx, tip)
	if errors.Is(err, git.ErrNoRevision) && !isCommitted && what.Base == "" {
		head, err = from.Repo.EmptyTree(ctx)
	} else if errors.Is(err, git.ErrNoRevision) && tip == "HEAD" {
		err = errors.New("this branch has no commit yet\nhint: use --staged or --uncommitted, without --base")
	}
	if err != nil {
		return from, err
	}

	// Instructions come from the base even for uncommitted work: the branch may be a stranger's.
	needsBase := isCommitted || what.Base != ""
	if from.baseName = what.Base; from.baseName == "" {
		from.baseName, err = r.clone.DefaultBase(ctx)
	}
	if err == nil {
		from.baseTip, err = r.clone.Resolve(ctx, from.baseName)
		from.rulesTip = from.baseTip
	}
	if from.Base, from.Head = head, head; needsBase && err == nil {
		from.Base, err = from.Repo.MergeBase(ctx, from.baseTip, head)
		from.LastCommit = head
	}
	switch {
	case needsBase && err != nil:
		return from, err
	case !isCommitted:
		return from, r.snapshot(ctx, what, &from)
	case from.Base == head:
		from.skip = fmt.Sprintf("This branch has no commit that %s lacks. Use --staged or --uncommitted for work that is not committed, or --base for another base.", from.baseName)
	}
	return from, nil
}

func (r *Reviewer) snapshot(ctx context.Context, what Local, from *source) error {
	staged, err := r.clone.Snapshot(ctx, from.Repo, git.Staged)
	if from.Head = staged; what.Staged || err != nil {
		from.subject += " (staged)"
		return err
	}
	from.subject += " (uncommitted)"
	tracked, err := from.Repo.Files(ctx, staged)
	if err != nil {
		return err
	}
	// Nobody has chosen to share an untracked file, so one that is named like a store of keys stays here.
	from.Private = func(file string) bool {
		_, isTracked := slices.BinarySearch(tracked, file)
		_, mayBeDecrypted := slices.BinarySearch(from.Repo.Unfiltered, file)
		return mayBeDecrypted || !isTracked && filekind.HoldsKeys(file)
	}
	from.Head, err = r.clone.Snapshot(ctx, from.Repo, git.Uncommitted)
	return err
}

// mergeWarnings says whether the change still fits its base. A review is worth having without them.
func (r *Reviewer) mergeWarnings(ctx context.Context, from *source) (warnings []string) {
	if from.LastCommit == "" || from.baseTip == from.Base {
		return nil
	}
	behind, err := from.Repo.Behind(ctx, from.LastCommit, from.baseTip)
	if r.warn(err); behind == 0 || from.remote != nil && !from.remote.thread.Request.Open {
		return nil
	}
	warnings = []string{fmt.Sprintf("The branch is %s behind %s.", review.Count(behind, "commit"), from.baseName)}
	conflicts, err := from.Repo.Conflicts(ctx, from.LastCommit, from.baseTip)
	const mostNamed = 3
	switch r.warn(err); {
	case len(conflicts) > mostNamed:
		return append(warnings, fmt.Sprintf("It has conflicts in %d files, so it needs a rebase or a merge.", len(conflicts)))
	case len(conflicts) > 0:
		return append(warnings, fmt.Sprintf("It has conflicts in %s, so it needs a rebase or a merge.", strings.Join(conflicts, ", ")))
	case from.remote != nil && from.remote.thread.Request.Conflicts:
		return append(warnings, "It has conflicts, so it needs a rebase or a merge.")
	}
	return warnings
}
