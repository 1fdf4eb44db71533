package review

import (
	"cmp"
	"context"
	"slices"

	"github.com/airlock/airlock/internal/diff"
)

// mostDismissed bounds what a summary comment has to carry.
const mostDismissed = 200

// History is what is known of the earlier reviews of a change, from any number of places.
type History struct {
	Memories []Memory
	// Commented are the findings that have a comment on the forge, open or not.
	Commented []Finding
}

// resume picks the newest checkpoint that this review can start from. In doubt it reviews everything, and says why.
func (r *run) resume(ctx context.Context, now Checkpoint) (from Checkpoint, whyNot string, _ error) {
	for _, memory := range r.History.Memories {
		was := memory.Checkpoint
		switch {
		case was == Checkpoint{} || r.LastCommit != r.Head:
		case was.Settings != now.Settings:
			whyNot = "the model, agents or instructions have changed"
		case was.Base != now.Base:
			whyNot = "the change has a new base"
		default:
			holds, err := r.Repo.IsAncestor(ctx, was.Head, now.Head)
			if err != nil {
				return from, "", err
			} else if !holds {
				whyNot = "its history was rewritten"
				continue
			}
			if from.Head != "" {
				if holds, err = r.Repo.IsAncestor(ctx, from.Head, was.Head); err != nil {
					return from, "", err
				}
			}
			if holds {
				from = was
			}
		}
	}
	return from, whyNot, nil
}

// recall finds the earlier findings in the present code. An open one whose lines have changed is outdated.
func (r *run) recall(ctx context.Context, isOpen func(*Memory, Finding) bool) error {
	var open, dismissed []Finding
	for i, memory := range r.History.Memories {
		dismissed = append(dismissed, memory.Dismissed...)
		for _, f := range memory.Findings {
			if isOpen(&r.History.Memories[i], f) {
				open = append(open, f)
			}
		}
	}
	taken := map[string]bool{}
	isTaken := func(f Finding) bool {
		was := taken[f.ID]
		taken[f.ID] = true
		return was
	}
	dismissed = slices.DeleteFunc(dismissed, isTaken)
	open = slices.DeleteFunc(open, func(f Finding) bool { return f.Path == "" || isTaken(f) }) // the checks run again
	commented := slices.DeleteFunc(slices.Clone(r.History.Commented), isTaken)
	r.takenIDs = taken

	for _, list := range [...][]Finding{open, dismissed, commented} {
		for i := range list {
			if err := r.relocate(ctx, &list[i]); err != nil {
				return err
			}
		}
	}
	r.earlier.Dismissed, r.commented = dismissed[max(0, len(dismissed)-mostDismissed):], commented
	for _, f := range open {
		if f.gone {
			r.result.Dropped.Outdated++
		} else if f.Severity >= r.Rules.MinSeverity {
			r.earlier.Findings = append(r.earlier.Findings, f)
		}
	}
	return nil
}

// relocate moves a finding to where its code is now, or marks it as gone.
func (r *run) relocate(ctx context.Context, f *Finding) error {
	if f.Path == "" {
		return nil
	}
	name := r.pathOf(cmp.Or(r.renamedSince[f.Path], f.Path))
	in, err := r.sourceOf(ctx, name)
	if err != nil {
		return err
	}
	lines, found := in.relocate(f.Place, func(line diff.Line) bool {
		if r.result.Since == "" || r.fresh[name] == nil {
			return false
		}
		since, isShown := r.fresh[name].Range(diff.New, line.New, line.New)
		return isShown && since[0].Changed()
	})
	if f.gone = !found; f.gone {
		f.Quote = "" // so that a dismissed finding has one only while its code is there
		return nil
	}
	if quote := r.shownCode(lines); quote != f.Quote {
		f.Quote, f.Suggestion = quote, "" // it was written for other indentation
	}
	f.Place = lines.place(name)
	return nil
}

// unheard leaves out the new findings that are open already or were dismissed.
func (r *run) unheard(findings []Finding) []Finding {
	return slices.DeleteFunc(findings, func(f Finding) bool {
		isRepeated := func(earlier Finding) bool { return f.ID == "" && f.repeats(&earlier) }
		if i := slices.IndexFunc(r.earlier.Findings, isRepeated); i >= 0 {
			r.earlier.Findings[i].foundAgain = true
			return true
		}
		return slices.ContainsFunc(r.earlier.Dismissed, isRepeated)
	})
}

// identify gives each new finding its ID: that of the comment which already makes its point, if there is one.
func (r *run) identify(findings []Finding) {
	for i := range findings {
		f := &findings[i]
		if f.foundAgain = false; f.ID != "" {
			continue
		}
		if j := slices.IndexFunc(r.commented, func(earlier Finding) bool { return f.repeats(&earlier) }); j >= 0 {
			f.ID, r.commented = r.commented[j].ID, slices.Delete(r.commented, j, j+1)
		} else {
			f.ID = f.newID(r.takenIDs)
		}
	}
}

// narrow keeps, of the whole change, what is new since a checkpoint.
func (r *run) narrow(ctx context.Context, since string) (err error) {
	var files []diff.File
	if since != r.Head {
		if files, err = r.Repo.Diff(ctx, since, r.Head); err != nil {
			return err
		}
	}
	r.fresh, r.renamedSince = map[string]*diff.File{}, map[string]string{}
	for i := range files {
		file := &files[i]
		// Under its old name it may have been excluded, or read by other agents.
		if file.Status == diff.Renamed {
			r.renamedSince[file.OldPath], file = file.Path, cmp.Or(r.changed[file.Path], file)
		}
		r.fresh[file.Path] = file
	}
	return nil
}
