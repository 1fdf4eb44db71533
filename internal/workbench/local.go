package workbench

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/reviewer"
)

// The IDs of local work.
const stagedID, uncommittedID, branchPrefix = "staged", "uncommitted", "branch:"

func localOf(id string) (_ reviewer.Local, isLocal bool) {
	name, isBranch := strings.CutPrefix(id, branchPrefix)
	if !isBranch {
		return reviewer.Local{Staged: id == stagedID, Uncommitted: id == uncommittedID}, id == stagedID || id == uncommittedID
	}
	var base string
	if before, after, hasBase := strings.Cut(name, ".."); hasBase {
		base, name = before, after
	}
	return reviewer.Local{Base: base, Branch: cmp.Or(name, "HEAD")}, true
}

func localSummary(id, branch, base string) Summary {
	summary := Summary{ID: id, Name: id, HeadBranch: branch}
	switch id {
	case stagedID:
		summary.Title = "Staged work"
	case uncommittedID:
		summary.Title = "Uncommitted work"
	default:
		summary.Name, summary.BaseBranch = cmp.Or(branch, "HEAD"), base
		summary.Title = "Branch " + summary.Name
	}
	return summary
}

// LocalWork returns uncommitted and staged work, and the clone's branches, the current one first. Outside a clone there is none.
func (w *Workbench) LocalWork(ctx context.Context) ([]Summary, error) {
	clone := w.reviewer.Clone()
	if clone == nil {
		return nil, nil
	}
	current, err := clone.Branch(ctx)
	if err != nil {
		return nil, err
	}
	branches, err := clone.Branches(ctx)
	if err != nil {
		return nil, err
	}
	base, _ := clone.DefaultBase(ctx) // opening a branch says what is missing
	work := []Summary{localSummary(uncommittedID, current, ""), localSummary(stagedID, current, "")}
	first := len(work)
	if current == "" {
		work = append(work, localSummary(branchPrefix+"HEAD", "", base))
	}
	for _, branch := range branches {
		summary := localSummary(branchPrefix+branch.Name, branch.Name, base)
		if summary.Title, summary.Updated = branch.Subject, branch.Committed; branch.Name == current {
			work = slices.Insert(work, first, summary)
		} else {
			work = append(work, summary)
		}
	}
	return work, nil
}
