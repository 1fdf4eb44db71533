package index

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/search/searchtest"
	"github.com/airlock/airlock/internal/store"
	"github.com/airlock/airlock/internal/store/storetest"
)

// BenchmarkLargeRepository has 100,000 issues, 2,000 files of 8 KiB and 500 rules of ownership.
func BenchmarkLargeRepository(b *testing.B) {
	ctx, r, made := b.Context(), open(b, storetest.SQLite(b)), searchtest.NewTracker(1)
	next := func(count int) (issues []forge.Issue) {
		for range count {
			d := made.Next()
			issues = append(issues, forge.Issue{Ref: forge.Ref{Number: int(d.ID)}, Title: d.Title, Body: d.Body, Labels: d.Labels, Created: d.Created, Updated: d.Created})
		}
		return issues
	}
	for range 1000 {
		check(b, r.put(ctx, next(100), 0))
	}
	var code []store.IndexedFile
	var owners strings.Builder
	for i := range 2000 {
		code = append(code, store.IndexedFile{Path: fmt.Sprintf("src/part%d/file%d.go", i/4, i), Blob: "1", Content: made.Text(8 << 10)})
		if i%4 == 0 {
			fmt.Fprintf(&owners, "/src/part%d/ @owner%d\n", i/4, i%7)
		}
	}
	check(b, r.documents.BeginFiles(ctx, "", "1"))
	check(b, r.documents.PutFiles(ctx, "1", code))
	check(b, r.documents.FinishFiles(ctx, "1", store.CodeOwners{ForgeKind: "github", Content: owners.String()}))
	asked := next(200)
	triage := func(r *Repository, i int) {
		issue := asked[i%len(asked)]
		issue.Body += "\nat " + code[i%len(code)].Path + ":40"
		must(r.Similar(ctx, issue, 5))
		must(r.Labels(ctx, issue))
		var paths []string
		for _, passage := range must(r.Files(ctx, issue, 5)) {
			paths = append(paths, passage.Path)
		}
		if len(must(r.Owners(ctx, paths))) == 0 {
			b.Fatal("the file that the issue names has no owner")
		}
	}

	b.Run("first build", func(b *testing.B) {
		for b.Loop() {
			check(b, r.library.Forget(r.id))
			triage(r, 0)
		}
	})
	triage(r, 0)
	b.Run("triage", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			triage(r, i)
		}
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		b.ReportMetric(float64(memory.HeapAlloc)/1e6, "MB-held")
	})
	b.Run("write of 25 issues", func(b *testing.B) {
		for b.Loop() {
			check(b, r.put(ctx, next(25), 0))
		}
	})
	triage(r, 0)
	check(b, r.library.Close())
	b.Run("start from snapshots", func(b *testing.B) {
		for b.Loop() {
			triage(restarted(r, r.library.store), 0)
		}
	})
}
