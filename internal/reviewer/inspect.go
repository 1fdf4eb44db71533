package reviewer

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/airlock/airlock/internal/action"
	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/diff"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/locate"
	"github.com/airlock/airlock/internal/git"
	"github.com/airlock/airlock/internal/review"
	"github.com/airlock/airlock/outbound"
)

// Inspection is a change as a review of it would find it.
type Inspection struct {
	// Subject and Scope are those under which its reviews are stored.
	Subject, Scope string
	Base, Head     string
	// BaseName is a branch, and so is Branch, which only local work has.
	BaseName, Branch string
	Files            []diff.File
	// Versions has, for each file whose lines cannot be shown, a name that changes when its content does.
	Versions map[string]string
	Warnings []string
	// Rules is nil if they cannot be read, and NoRules then says why.
	Rules    *review.Rules
	NoRules  error
	Handling config.Handling
	// Thread and Filter are nil for local work.
	Target locate.Target
	Thread *action.Thread
	Filter *outbound.Filter
}

// Inspect reads a change, and asks no model. Unlike a job, it may run beside other work.
func (r *Reviewer) Inspect(ctx context.Context, request Request) (*Inspection, error) {
	from, err := r.sourceOf(ctx, request)
	defer r.release(&from)
	if err != nil {
		return nil, err
	}
	in := &Inspection{Subject: from.subject, Scope: from.scope, Base: from.Base, Head: from.Head, BaseName: from.baseName, Branch: from.branch}
	if in.Handling = r.handlingOf(from.projects...); from.remote != nil {
		in.Target, in.Thread = from.remote.target, from.remote.thread
		if in.Filter, err = r.filterFor(from.remote); err != nil {
			return nil, err
		}
	}
	var work sync.WaitGroup
	work.Go(func() { in.Warnings = r.mergeWarnings(ctx, &from) })
	work.Go(func() { in.Rules, in.NoRules = r.rulesFor(ctx, &from, r.Config.ProjectFor(from.projects...).Guidance) })
	if in.Files, err = from.Repo.Diff(ctx, from.Base, from.Head); err == nil {
		in.Versions, err = versionsOf(ctx, &from, in.Files)
	}
	work.Wait()
	return in, cmp.Or(err, ctx.Err())
}

func versionsOf(ctx context.Context, from *source, files []diff.File) (map[string]string, error) {
	versions := map[string]string{}
	for _, file := range files {
		if file.Kind != diff.Text && file.Kind != diff.Symlink && file.Status != diff.Deleted {
			versions[file.Path] = from.Head // a submodule has no blob
		}
	}
	if len(versions) == 0 {
		return versions, nil
	}
	blobs, err := from.Repo.Blobs(ctx, from.Head)
	for _, blob := range slices.DeleteFunc(blobs, func(blob git.Blob) bool { return versions[blob.Path] == "" }) {
		versions[blob.Path] = blob.ID
	}
	return versions, err
}

// Finder returns what finds targets and tokens for this user and clone.
func (r *Reviewer) Finder() *locate.Finder { return r.finder }

// Clone returns the checkout that the user is in, or nil.
func (r *Reviewer) Clone() *git.Local { return r.clone }

// LogIn connects to the forge of a target. Without a token the user is zero.
func (r *Reviewer) LogIn(ctx context.Context, target locate.Target) (forge.Client, forge.User, error) {
	token, err := r.finder.Token(ctx, target.Forge)
	if err != nil {
		return nil, forge.User{}, err
	}
	return logIn(ctx, target, token)
}

// Content returns a file of a change, or [forge.Moved] if head is no longer the change's.
func (r *Reviewer) Content(ctx context.Context, request Request, head, path string) (string, error) {
	from, err := r.sourceOf(ctx, request)
	defer r.release(&from)
	if err != nil {
		return "", err
	} else if from.Head != head {
		return "", forge.Moved()
	}
	return from.Repo.Read(ctx, head, path)
}
