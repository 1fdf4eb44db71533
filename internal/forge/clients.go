package forge

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/airlock/airlock/internal/diff"
	"github.com/airlock/airlock/outbound"
)

// Pages collects a list. read returns one page, counted from 1, and whether another follows.
func Pages[T any](read func(page int) (items []T, more bool, err error)) ([]T, error) {
	const mostPages = 1000
	var all []T
	for page := 1; page <= mostPages; page++ {
		items, more, err := read(page)
		if err != nil {
			return nil, err
		}
		if all = append(all, items...); !more {
			return all, nil
		}
	}
	return nil, errEndlessList
}

var errEndlessList = errors.New("a list on the forge does not end, or has more than 1000 pages\n" +
	"hint: check that no proxy in front of it drops the query of an address")

// FirstItems is [Pages] for the start of a list.
func FirstItems[T any](most int, read func(page int) (items []T, more bool, err error)) ([]T, error) {
	if most <= 0 {
		return nil, nil
	}
	return Pages(func(page int) ([]T, bool, error) {
		items, more, err := read(page)
		items = items[:min(len(items), most)]
		most -= len(items)
		return items, more && most > 0, err
	})
}

// AnyPage reads pages until one holds what is looked for.
func AnyPage(read func(page int) (found, more bool, err error)) (found bool, err error) {
	_, err = Pages(func(page int) (_ []struct{}, more bool, err error) {
		found, more, err = read(page)
		return nil, more && !found, err
	})
	return found && err == nil, err
}

// Each converts every item of a list.
func Each[From, To any](items []From, convert func(From) To) (converted []To) {
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}

// Moment returns a time that an answer may lack, in UTC so that equal ones compare equal.
func Moment(moment *time.Time) time.Time {
	if moment == nil {
		return time.Time{}
	}
	return moment.UTC()
}

// OldestFirst sorts comments as [Reader.Comments] promises, and returns them.
func OldestFirst(comments []Comment) []Comment {
	slices.SortStableFunc(comments, func(a, b Comment) int {
		switch {
		case a.Draft == b.Draft:
			return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.ID, b.ID))
		case a.Draft:
			return 1
		}
		return -1
	})
	return comments
}

// WithPatch gives file the hunks of a forge's patch. A patch that the forge has cut short counts as too large.
func WithPatch(file diff.File, patch string) diff.File {
	hunks, err := diff.ParseHunks(patch)
	if file.Hunks = hunks; err != nil {
		file.Kind = diff.TooLarge
	}
	return file
}

// PlaceEach places comments one by one. It goes on past a refused line, so that one does not cost the others.
func PlaceEach(comments []Inline, place func(Inline) error) error {
	var misplaced error
	for _, comment := range comments {
		if err := place(comment); errors.Is(err, ErrMisplaced) {
			misplaced = err
		} else if err != nil {
			return err
		}
	}
	return misplaced
}

// ExtendDraft returns the summary of a draft with text at its end, keeping what the user wrote there.
func ExtendDraft(summary string, text outbound.Text) string {
	if strings.HasSuffix(strings.TrimSpace(summary), strings.TrimSpace(text.String())) {
		return summary
	}
	if summary == "" {
		return text.String()
	}
	return summary + "\n\n" + text.String()
}

// Misplaced returns [ErrMisplaced] with its hint.
func Misplaced() error {
	return fmt.Errorf("%w\nhint: the request may have changed during the review; review it again", ErrMisplaced)
}

// PendingReview returns [ErrPendingReview] with what follows from it, and its hint.
func PendingReview(consequence string) error {
	return fmt.Errorf("%w, %s\nhint: submit or discard it on the forge, then try again", ErrPendingReview, consequence)
}

// ErrNotEditable keeps [Writer.EditComment] from replacing a comment of another kind that has the same ID.
var ErrNotEditable = errors.New("a draft, a review or a comment on a line cannot be replaced")
