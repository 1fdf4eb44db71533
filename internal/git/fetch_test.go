package git

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/airlock/airlock/internal/git/gittest"
)

func TestFetchTakesFilesInBatches(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		t.Run(format, func(t *testing.T) {
			f, cache, ctx := newForge(t, "--object-format="+format), newCache(t), t.Context()
			sessions := func(after string, want int32) { equal(t, "fetches for "+after, f.sessions.Swap(0), want) }
			repo := fetched(t, cache, f, nil)
			sessions("the commits", 1)
			equal(t, "ancestor", must(repo.IsAncestor(ctx, strings.Repeat("1", len(f.wanted.HeadSHA)), f.wanted.HeadSHA)), false)
			paths := must(repo.Files(ctx, f.wanted.HeadSHA))
			sessions("history and names", 0)
			f.checkDiff(t, repo)
			sessions("the diff", 1)
			var readers sync.WaitGroup
			for _, path := range paths {
				readers.Go(func() { must(repo.Read(ctx, f.wanted.HeadSHA, path)) })
			}
			readers.Wait()
			sessions("all other files", 1)

			f.push(files{"x": "needle 1\n", "y": "needle 2\n"})
			equal(t, "matches", len(grep(t, fetched(t, cache, f, nil), f.wanted.HeadSHA, "needle", GrepOptions{})), 2)
			sessions("a new commit and a search", 2)
		})
	}
}

func TestFetchFromLesserServers(t *testing.T) {
	t.Run("no filters", func(t *testing.T) {
		f := newForge(t)
		f.Git("config", "uploadpack.allowFilter", "false")
		f.checkDiff(t, fetched(t, newCache(t), f, nil))
	})
	t.Run("filters, but no single files", func(t *testing.T) {
		needsGit(t, 2, 36)
		f := newForge(t)
		f.oldProtocol.Store(true)
		f.checkDiff(t, fetched(t, newCache(t), f, nil))
	})
	t.Run("filters no longer", func(t *testing.T) {
		f, cache := newForge(t), newCache(t)
		f.push(files{"a": numbered("line", 999)})
		fetched(t, cache, f, nil)
		f.Git("config", "uploadpack.allowFilter", "false")
		f.push(files{"a": numbered("line", 998)})
		equal(t, "content", must(fetched(t, cache, f, nil).Read(t.Context(), f.wanted.HeadSHA, "a")), numbered("line", 998))
	})
}

func TestFetchFollowsTheBaseBranch(t *testing.T) {
	f, cache := newForge(t), newCache(t)
	f.Git("checkout", "--quiet", "main")
	tip := f.Commit("later", files{"a": "3\n"})
	repo := fetched(t, cache, f, nil)
	equal(t, "tip", repo.BaseTip, tip)
	equal(t, "behind", must(repo.Behind(t.Context(), f.wanted.HeadSHA, tip)), 1)

	f.Git("branch", "--move", "main", "main/renamed")
	for branch, want := range map[string]string{"main": f.wanted.BaseSHA, "main/renamed": tip, "*": f.wanted.BaseSHA, "a:b\n--all": f.wanted.BaseSHA, "": f.wanted.BaseSHA} {
		f.wanted.BaseBranch = branch
		equal(t, "tip of "+branch, fetched(t, cache, f, nil).BaseTip, want)
	}
	needsGit(t, 2, 38)
	equal(t, "conflicts", must(repo.Conflicts(t.Context(), f.wanted.HeadSHA, tip)), []string{"a"})
}

func TestFetchWhenTheHeadIsNotAtItsRef(t *testing.T) {
	f := newForge(t)
	f.Git("update-ref", f.wanted.HeadRef, f.wanted.BaseSHA)
	f.checkDiff(t, fetched(t, newCache(t), f, nil))
	f.Git("update-ref", "-d", f.wanted.HeadRef)
	f.checkDiff(t, fetched(t, newCache(t), f, nil))

	cache, noHead, noBase := newCache(t), f.wanted, f.wanted
	noHead.HeadSHA, noBase.BaseSHA = unknownID, unknownID
	_, err := cache.Fetch(t.Context(), f.remote, noHead, nil)
	equal(t, fmt.Sprint(err, " is ErrHeadMoved"), errors.Is(err, ErrHeadMoved), true)
	_, err = cache.Fetch(t.Context(), f.remote, noBase, nil)
	refused(t, err, "base commit")
	equal(t, "clones left", must(cache.scan()), nil)
}

func TestFetchPrefersTheUsersClone(t *testing.T) {
	f := newForge(t)
	f.Git("checkout", "--quiet", "-b", "feature")
	for name, tt := range map[string]struct {
		own     *gittest.Repo
		fetches bool
	}{
		"full":      {f.Clone(), false},
		"shallow":   {f.Clone("--depth=1", "--no-single-branch"), true},
		"partial":   {f.Clone("--filter=blob:none"), true},
		"unrelated": {gittest.New(t), true},
	} {
		t.Run(name, func(t *testing.T) {
			staysUntouched(t, tt.own.Folder)
			repo := fetched(t, newCache(t), f, must(OpenLocal(t.Context(), tt.own.Folder)))
			f.checkDiff(t, repo)
			equal(t, "tip", repo.BaseTip, f.wanted.BaseSHA)
			equal(t, "fetched", f.sessions.Swap(0) > 0, tt.fetches)
		})
	}
}

func TestOwnPartialCloneOverHTTP(t *testing.T) {
	f := newForge(t)
	f.Git("checkout", "--quiet", "-b", "feature")
	clone := f.Clone("--filter=blob:none")
	clone.Git("remote", "set-url", "origin", strings.Replace(f.remote.URL, "//", "//bot:"+token+"@", 1))
	staysUntouched(t, clone.Folder)
	_, repo := open(t, clone.Folder)
	f.checkDiff(t, repo)
	equal(t, "fetches", f.sessions.Load(), 1)
}

// Locks are held per open file, so goroutines meet them just as processes do.
func TestParallelFetches(t *testing.T) {
	f, cache := newForge(t), newCache(t)
	cache.MaxSize = 0 // each one that ends tries to remove the clone
	var reviews sync.WaitGroup
	for range 6 {
		reviews.Go(func() {
			for range 2 {
				repo := must(cache.Fetch(t.Context(), f.remote, f.wanted, nil))
				f.checkDiff(t, repo)
				equal(t, "error", repo.Close(), nil)
			}
		})
	}
	reviews.Wait()
	equal(t, "clones left", must(cache.scan()), nil)
}

func TestFetchAfterOneThatWasKilled(t *testing.T) {
	f, cache := newForge(t), newCache(t)
	check(t, fetched(t, cache, f, nil).Close())
	check(t, os.WriteFile(filepath.Join(must(cache.List())[0].gitDir, localName(f.wanted.HeadRef)+".lock"), nil, 0o600))
	f.push(nil)
	f.checkDiff(t, fetched(t, cache, f, nil))
}

func TestADamagedCloneIsFetchedAfresh(t *testing.T) {
	f, cache := newForge(t), newCache(t)
	use := func() {
		repo := fetched(t, cache, f, nil)
		f.checkDiff(t, repo)
		check(t, repo.Close())
	}
	use()
	gitDir := must(cache.List())[0].gitDir
	for pattern, size := range map[string]int64{"objects/pack/*.pack": 50, "objects/pack/*.idx": 1100, "refs/fetched/*": 0} {
		paths := must(filepath.Glob(filepath.Join(gitDir, pattern)))
		check(t, errors.Join(os.Chmod(paths[0], 0o600), os.Truncate(paths[0], size)))
		use()
	}
	check(t, os.WriteFile(filepath.Join(gitDir, "packed-refs"), []byte("garbage\n"), 0o600))
	use()
	must(inRepository(gitDir).line(t.Context(), "pack-refs", "--all"))
	f.sessions.Store(0)
	use()
	equal(t, "fetches into a sound clone", f.sessions.Load(), 1)
}

func TestEviction(t *testing.T) {
	cache := newCache(t)
	urls := func(clones []Clone, err error) (urls []string) {
		for _, clone := range must(clones, err) {
			urls = append(urls, clone.URL)
		}
		return urls
	}
	equal(t, "removed from no folder", urls(cache.Clean(true)), nil)
	busy, old, reused, newest := newForge(t), newForge(t), newForge(t), newForge(t)
	inUse := fetched(t, cache, busy, nil)
	for _, f := range []*forge{reused, old, reused} {
		check(t, fetched(t, cache, f, nil).Close())
	}
	equal(t, "removed below the limit", urls(cache.Clean(false)), nil)
	cache.MaxSize = must(cache.List())[0].Size * 7 / 2
	check(t, fetched(t, cache, newest, nil).Close())
	equal(t, "kept", urls(cache.List()), []string{newest.remote.URL, reused.remote.URL, busy.remote.URL})

	stranger := filepath.Join(cache.Folder, "not-a-clone")
	check(t, os.Mkdir(stranger, 0o700))
	equal(t, "removed", urls(cache.Clean(true)), []string{reused.remote.URL, newest.remote.URL})
	must(os.Stat(stranger))
	busy.checkDiff(t, inUse)
}
