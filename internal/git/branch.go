package git

import (
	"context"
	"errors"
	"slices"
	"strings"
)

// ErrNoBranch is returned when the server lacks a branch, as an empty repository does.
var ErrNoBranch = errors.New("the repository has no such branch\nhint: push a commit to it")

// Tip returns the commit that a branch is at, without fetching it.
func (r Remote) Tip(ctx context.Context, branch string) (string, error) {
	ref := "refs/heads/" + branch
	if !isRef(ref) {
		return "", ErrNoBranch
	}
	listing, err := r.listHeads(ctx, ref)
	if err != nil {
		return "", err
	}
	// The pattern also matches the end of a longer name.
	for line := range strings.SplitSeq(listing, "\n") {
		if id, name, _ := strings.Cut(line, "\t"); name == ref {
			return id, checkIDs(id)
		}
	}
	return "", ErrNoBranch
}

// FetchBranch returns a Repo that holds tip, which [Remote.Tip] gave for the branch. It shares its clone with [Cache.Fetch].
func (c Cache) FetchBranch(ctx context.Context, remote Remote, branch, tip string) (*Repo, error) {
	return c.Fetch(ctx, remote, Wanted{HeadSHA: tip, BaseBranch: branch, BaseSHA: tip}, nil)
}

// A Blob is a regular file in a commit. Its ID changes only with its content.
type Blob struct{ Path, ID string }

// Blobs lists a commit's files by path, without symbolic links and submodules. It fetches no content.
func (r *Repo) Blobs(ctx context.Context, rev string) ([]Blob, error) {
	entries, err := r.tree(ctx, rev)
	blobs := make([]Blob, 0, len(entries))
	for _, e := range entries {
		if e.isBlob() && e.mode != symlinkMode {
			blobs = append(blobs, Blob{e.path, e.id})
		}
	}
	return blobs, err
}

// ReadBlobs fetches those that the clone lacks in one batch, and passes each in turn to read.
// One that is over limit bytes, or over 4 MiB, is passed as empty.
func (r *Repo) ReadBlobs(ctx context.Context, blobs []Blob, limit int64, read func(blob Blob, content string) error) error {
	ids := make([]string, len(blobs))
	for i, blob := range blobs {
		ids[i] = blob.ID
	}
	if err := checkIDs(ids...); err != nil {
		return err
	}
	sizes, err := r.sizes(ctx, ids)
	if err != nil {
		return err
	}
	isLarge := func(id string) bool { return sizes[id] > min(limit, maxBlobSize) }
	return r.withBlobs(ctx, slices.DeleteFunc(ids, isLarge), func(next func() (string, error)) (err error) {
		for _, blob := range blobs {
			content := ""
			if !isLarge(blob.ID) {
				if content, err = next(); err != nil {
					return err
				}
			}
			if err := read(blob, content); err != nil {
				return err
			}
		}
		return nil
	})
}
