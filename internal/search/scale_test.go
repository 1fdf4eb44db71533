package search_test

import (
	"testing"

	"github.com/airlock/airlock/internal/search"
	"github.com/airlock/airlock/internal/search/searchtest"
)

func TestOldOriginalIsFoundAmongThousands(t *testing.T) {
	tracker, x := searchtest.NewTracker(1), search.New()
	var originals []search.Document
	for i := range 8000 {
		d := tracker.Next()
		if x.Put(d); i < 50 {
			originals = append(originals, d)
		}
	}
	for _, original := range originals {
		// Half the body, then more common words than a query has time for.
		repeat := tracker.Next()
		repeat.Title = original.Title
		repeat.Body = original.Body[:len(original.Body)/2] + "\n" + tracker.Text(4000)
		if got := x.Duplicates(repeat, 1); len(got) != 1 || got[0].ID != original.ID {
			t.Errorf("the repeat of %d got %v", original.ID, got)
		}
	}
}
