package git

import (
	"errors"
	"strings"
	"testing"
)

func TestBranchIsReadInOneBatch(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		t.Run(format, func(t *testing.T) {
			f := newForge(t, "--object-format="+format)
			f.Git("branch", "a/refs/heads/main")
			f.Git("checkout", "--quiet", "main")
			f.Commit("more", files{"copy": "b\n", "big": strings.Repeat("x", 101)})
			f.Git("update-index", "--add", "--cacheinfo", symlinkMode+","+blob(f.Repo, "a")+",link")
			f.Git("commit", "--quiet", "--message=link")

			tip := must(f.remote.Tip(t.Context(), "main"))
			equal(t, "tip", tip, f.Git("rev-parse", "HEAD"))
			repo := must(newCache(t).FetchBranch(t.Context(), f.remote, "main", tip))
			defer func() { check(t, repo.Close()) }()
			blobs, read, before := must(repo.Blobs(t.Context(), tip)), files{}, f.sessions.Load()
			check(t, repo.ReadBlobs(t.Context(), blobs, 100, func(blob Blob, content string) error { read[blob.Path] = content; return nil }))
			equal(t, "files", read, files{"a": "1\n", "b": "b\n", "big": "", "copy": "b\n", "d/c": "c\n"})
			equal(t, "fetches", f.sessions.Load()-before, 1)
		})
	}
}

func TestTipOfAMissingBranch(t *testing.T) {
	f := newForge(t)
	for _, branch := range []string{"other", "", "m*", "--upload-pack=x"} {
		if _, err := f.remote.Tip(t.Context(), branch); !errors.Is(err, ErrNoBranch) {
			t.Errorf("%q: got %v", branch, err)
		}
	}
	f.remote.Username = "stranger"
	_, err := f.remote.Tip(t.Context(), "main")
	refused(t, err, "refused access")
}
