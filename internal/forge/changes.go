package forge

import (
	"maps"
	"slices"
	"time"
)

// WalkChanges is [TrackerReader.Issues] for a forge that can list by the time of the last change, oldest first.
//
// Pages by number lose an issue whenever an earlier one changes, and forges limit how deep they go. So each page is the
// first of a new list, which starts where the last one ended. read returns the page at a place in the list that starts
// at since, and the next place. The zero place is the first page, and as the next one means that there is none.
// read gives a request that is in the list the number 0.
func WalkChanges[Place comparable](since time.Time, read func(since time.Time, at Place) ([]Issue, Place, error), each func([]Issue) error) error {
	var (
		first, at Place
		// seen holds what has been read of the second since, and of any later one on the last page.
		seen = map[int64]time.Time{}
		// Within one second the pages must be walked by place, so they are walked again until they hold nothing new.
		unsettled, checking bool
	)
	since = since.Truncate(time.Second)
	for {
		page, next, err := read(since, at)
		if err != nil {
			return err
		}
		var fresh []Issue
		reached := since
		for _, issue := range page {
			second := issue.Updated.Truncate(time.Second)
			if updated, known := seen[issue.ID]; second.Before(since) {
				continue
			} else if !known || !updated.Equal(issue.Updated) {
				seen[issue.ID], fresh = issue.Updated, append(fresh, issue)
				unsettled = unsettled || second.Equal(since) && (checking || at != first)
			}
			reached = second
		}
		if fresh = slices.DeleteFunc(fresh, func(issue Issue) bool { return issue.Number == 0 }); len(fresh) > 0 {
			if err := each(fresh); err != nil {
				return err
			}
		}
		switch {
		case next != first && reached.Equal(since):
			if next == at {
				return errEndlessList
			}
			at = next
		case at != first && (unsettled || !checking):
			at, unsettled, checking = first, false, true
		case at == first && next == first:
			return nil
		default:
			if at != first {
				// Only that second has been checked: what follows it may have moved to a page that was read already.
				reached = since.Add(time.Second)
			}
			since, at, unsettled, checking = reached, first, false, false
			maps.DeleteFunc(seen, func(_ int64, updated time.Time) bool { return updated.Before(since) })
		}
	}
}

// RequestsSince is [TrackerReader.OpenRequests]. read returns a page of the open requests, the last changed first.
func RequestsSince(since time.Time, read func(page int) ([]Request, bool, error)) ([]Request, error) {
	seen := map[int]bool{}
	since = since.Truncate(time.Second)
	return Pages(func(page int) ([]Request, bool, error) {
		requests, more, err := read(page)
		return slices.DeleteFunc(requests, func(request Request) bool {
			repeated, old := seen[request.Number], request.Updated.Before(since)
			seen[request.Number], more = true, more && !old
			return repeated || old
		}), more, err
	})
}
