package index

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/airlock/airlock/internal/store"
	"github.com/airlock/airlock/internal/store/storetest"
)

// saved lists the kinds of snapshot in the cache.
func saved(t *testing.T, r *Repository) (suffixes []string) {
	for _, entry := range must(os.ReadDir(string(r.library.snapshots))) {
		if mode := must(entry.Info()).Mode(); mode.Perm() != 0o600 && runtime.GOOS != "windows" {
			t.Errorf("%s has the mode %s", entry.Name(), mode)
		}
		suffixes = append(suffixes, filepath.Ext(entry.Name()))
	}
	return suffixes
}

// restarted has the same cache, and nothing in memory.
func restarted(r *Repository, s *store.Store) *Repository {
	return New(s, string(r.library.snapshots), r.library.embedder).Of(r.id)
}

func TestReplicasThatWriteAndReadAtOnceAgree(t *testing.T) {
	each(t, func(t *testing.T, r *Repository) {
		const issues, versions = 5, 12
		replicas := []*Repository{r, open(t, r.library.store)}
		var group sync.WaitGroup
		for version := range versions {
			replica := replicas[version%2]
			group.Go(func() {
				for number := 1; number <= issues; number++ {
					title := map[bool]string{true: "newest", false: "older"}[version == versions-1]
					if err := replica.PutIssue(t.Context(), edited(issue(number, "", ""), 10+version, title)); err != nil {
						t.Error(err)
					}
					found(t, replica, title)
				}
			})
		}
		group.Wait()
		for _, replica := range replicas {
			equal(t, "newest", found(t, replica, "newest"), "#1 #2 #3 #4 #5")
			equal(t, "older", found(t, replica, "older"), "")
		}
	})
}

func TestAStartUsesTheSnapshotAndCatchesUp(t *testing.T) {
	each(t, func(t *testing.T, r *Repository) {
		h := newHost(t, "github")
		h.push(r, files{"a.md": "apple", "b.md": "apple"})
		put(t, r, issue(1, "apple", ""), issue(2, "apple", ""))
		equal(t, "before", found(t, r, "apple"), "#1 #2 a.md:1 b.md:1")
		check(t, r.library.Evict(time.Hour))
		equal(t, "repositories in memory while in use", len(r.library.shelves), 1)
		check(t, r.library.Evict(0))
		equal(t, "and once idle", len(r.library.shelves), 0)

		at := revision(t, r)
		put(t, r, edited(issue(2, "", ""), 5, "banana"), issue(3, "apple", ""))
		h.push(r, files{"b.md": "", "c.md": "apple"})
		r = restarted(r, r.library.store)
		equal(t, "after", found(t, r, "apple"), "#1 #3 a.md:1 c.md:1")
		equal(t, "revisions of the snapshots used", []int64{r.shelf().issues.saved, r.shelf().files.saved}, []int64{at, at})

		check(t, r.library.Forget(r.id))
		equal(t, "snapshots once forgotten", saved(t, r), nil)
	})
}

func TestASnapshotOfAnotherHistoryIsNotUsed(t *testing.T) {
	for _, later := range []int{0, 1, 3} {
		t.Run(fmt.Sprint(later, " changes after the restore"), func(t *testing.T) {
			state, backup := t.TempDir(), t.TempDir()
			connect := func(folder string) *store.Store {
				s := must(store.Open(t.Context(), folder))
				t.Cleanup(func() { _ = s.Close() })
				return s
			}
			r := open(t, connect(state))
			put(t, r, issue(1, "apple", ""))
			check(t, r.library.store.Close())
			check(t, os.CopyFS(backup, os.DirFS(state)))
			r = restarted(r, connect(state))
			put(t, r, edited(issue(1, "", ""), 2, "banana"))
			equal(t, "before", found(t, r, "banana"), "#1")
			check(t, r.library.Close())

			r = restarted(r, connect(backup))
			for i := range later {
				put(t, r, issue(10+i, "cherry", ""))
			}
			equal(t, "what the backup has", found(t, r, "apple"), "#1")
			equal(t, "what it lacks", found(t, r, "banana"), "")
		})
	}
}

func TestAnotherRepositorysOrADamagedSnapshotIsNotUsed(t *testing.T) {
	s := storetest.SQLite(t)
	r := open(t, s)
	other := r.library.Of(storetest.Repository(t, s, "rival/app").ID)
	put(t, r, issue(1, "apple", ""))
	put(t, other, issue(1, "banana", ""))
	equal(t, "before", found(t, r, "apple")+found(t, other, "banana"), "#1#1")
	check(t, r.library.Close())
	path := r.library.snapshots.issues(r.id)
	own := must(os.ReadFile(path))
	altered := []byte(strings.Replace(string(own), `"Sketches":{}`, `"Sketches":null`, 1))
	for _, content := range [][]byte{must(os.ReadFile(r.library.snapshots.issues(other.id))), own[:len(own)-1], own[:len(own)/2], nil, altered} {
		check(t, os.WriteFile(path, content, 0o600))
		again := restarted(r, s)
		equal(t, "found", found(t, again, "apple"), "#1")
		equal(t, "the revision taken from the snapshot", again.shelf().issues.saved, 0)
	}

	check(t, restarted(r, storetest.SQLite(t)).library.Close())
	equal(t, "snapshots of repositories that the database lacks", saved(t, r), nil)
}
