package store_test

import (
	"slices"
	"testing"

	"github.com/airlock/airlock/internal/store"
)

func TestRecordingTogetherIsLikeRecordingInTurn(t *testing.T) {
	entry := func(l ledger, number int, redelivered bool) store.Entry {
		return store.Entry{Repository: l.repository, Run: store.Run{Kind: store.TriageRun, Number: number, Cause: "opened\xff"}, Redelivered: redelivered}
	}
	eachLedger(t, map[string]func(ledger){
		"order": func(l ledger) {
			var entries []store.Entry
			for number := range 100 {
				entries = append(entries, entry(l, number, false))
			}
			ids, err := l.Record(l.ctx, entries...)
			l.must(err)
			l.want(slices.IsSorted(ids), true)
			for number, id := range ids {
				l.want(l.run(id).Number, number)
			}
		},
		"repeats": func(l ledger) {
			ids, err := l.Record(l.ctx, store.Entry{Repository: l.repository}, entry(l, 1, false), entry(l, 1, false), entry(l, 2, false))
			l.must(err)
			l.want([]any{ids[0], l.run(ids[1]).Number, ids[2], l.run(ids[3]).Number}, []any{"", 1, "", 2})
		},
		"redeliveries": func(l ledger) {
			var failed []string
			for number := range 3 {
				run := l.start(store.TriageRun, number, "opened\xff")
				l.settle(run, store.Outcome{State: store.Failed})
				failed = append(failed, run.ID)
			}
			ids, err := l.Record(l.ctx, entry(l, 0, false), entry(l, 1, true), entry(l, 2, false))
			l.must(err)
			l.want(ids, []string{"", failed[1], ""})
		},
	})
}
