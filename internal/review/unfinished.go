package review

import (
	"fmt"
	"slices"

	"github.com/airlock/airlock/internal/diff"
)

// Unfinished is what an incomplete review has left for the next one of the same commit.
type Unfinished struct {
	Checkpoint
	// Left holds a hash of the path of each file that was not read in full.
	Left []string `json:"left"`
}

// unfinished returns the memory of the incomplete review that got furthest with exactly this work, or nil.
func (r *run) unfinished(now Checkpoint) (furthest *Memory) {
	for i, memory := range r.History.Memories {
		if memory.Unfinished.Checkpoint == now && (furthest == nil || len(memory.Unfinished.Left) < len(furthest.Unfinished.Left)) {
			furthest = &r.History.Memories[i]
		}
	}
	return furthest
}

// takeUp keeps, of the whole change, the files that were left.
func (r *run) takeUp(was Unfinished) {
	left := slices.Sorted(slices.Values(was.Left))
	r.fresh = map[string]*diff.File{}
	for path, file := range r.changed {
		if _, isLeft := slices.BinarySearch(left, hash(path)); isLeft {
			r.fresh[path] = file
		}
	}
	r.result.Notes = append(r.result.Notes, fmt.Sprintf("This continues an incomplete review of the same commit, which had left %s.", Count(len(r.fresh), "file")))
}

func (r *run) whatIsLeft(now Checkpoint) Unfinished {
	var left []string
	for _, file := range r.result.Unreviewed {
		if !file.Reason.isDeliberate() {
			left = append(left, hash(file.Path))
		}
	}
	slices.Sort(left)
	return Unfinished{now, slices.Compact(left)}
}
