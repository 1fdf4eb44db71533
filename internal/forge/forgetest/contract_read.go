package forgetest

import (
	"fmt"
	"maps"
	"strings"

	"github.com/airlock/airlock/internal/diff"
	"github.com/airlock/airlock/internal/forge"
)

func describesRequest(t *Trial) {
	r := t.Request
	if r.Title != "Tidy up" || r.Description != "Because \u00e9." || r.Author.ID == 0 || r.Author.Login == "" || !r.Open || r.Draft || r.FromFork ||
		r.Conflicts || r.BaseBranch != "main" || r.HeadBranch != "change-1" || !strings.HasPrefix(r.URL, t.Instance.URL+"/"+r.Repo+"/") ||
		len(r.HeadSHA) != 40 || len(r.BaseSHA) != 40 || r.BaseSHA == r.HeadSHA {
		t.Errorf("got %+v", r)
	}
	fork := t.Read(t.Open(Proposal{Title: "From a fork", Head: map[string]string{"fork.txt": "x\n"}, FromFork: true, Draft: true}))
	if !fork.FromFork || !fork.Draft || fork.Conflicts {
		t.Errorf("a draft from a fork: got %+v", fork)
	}

	// What the client says must be there for git, even when only a fork has the branch.
	clone := NewRepository(t)
	remote := strings.Replace(t.Instance.URL, "://", "://token:"+t.ReadOnlyToken+"@", 1) + "/" + r.Repo + ".git"
	clone.Git(t, "fetch", "--quiet", "--filter=blob:none", remote, fork.HeadRef)
	if got, want := clone.Git(t, "rev-parse", "FETCH_HEAD", "FETCH_HEAD^"), fork.HeadSHA+"\n"+fork.BaseSHA; got != want {
		t.Errorf("git has the head and its parent as\n%s\nwant\n%s", got, want)
	}
}

func keepsBaseAfterMerge(t *Trial) {
	t.Merge(t.Request.Ref)
	if merged := t.Read(t.Request.Ref); merged.Open || merged.BaseSHA != t.Request.BaseSHA || merged.HeadSHA != t.Request.HeadSHA {
		t.Errorf("after the merge: got %+v, before it %+v", merged, t.Request)
	}
}

func readsPatches(t *Trial) {
	t.PushBase(map[string]string{"unrelated.txt": "not part of the request\n"})
	files, err := t.Client.Patches(t.Context(), t.Request.Ref)
	t.Must(err)
	got := map[string]string{}
	for _, file := range files {
		got[file.Path] += fmt.Sprintf("%s %s, %d hunks", file.Status, file.OldPath, len(file.Hunks))
		for _, hunk := range file.Hunks {
			for _, line := range hunk.Lines {
				if line.Changed() {
					got[file.Path] += fmt.Sprintf(" %d/%d:%s", line.Old, line.New, line.Text)
				}
			}
		}
	}
	want := map[string]string{
		"moved.txt":              "renamed old.txt, 2 hunks 0/3:added 25/0:line 25",
		"gone.txt":               "deleted gone.txt, 1 hunks 1/0:gone",
		"crlf.txt":               "modified crlf.txt, 1 hunks 2/0:b\r 0/2:c",
		"a folder/caf\u00e9.txt": "added a folder/caf\u00e9.txt, 1 hunks 0/1:one 0/2:two",
		"logo.png":               "added logo.png, 0 hunks",
	}
	if !maps.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func readsAnonymously(t *Trial) {
	t.Must(t.Post(false, "Reviewed.", t.Inline(diff.Line{New: 3}, "finding")))
	nobody, ref := t.As(""), t.Request.Ref
	_, err := nobody.Request(t.Context(), ref)
	t.Refuses(err, forge.ErrNotFound)

	t.MakePublic()
	if request, err := nobody.Request(t.Context(), ref); err != nil || request != t.Read(ref) {
		t.Errorf("got %+v, %v", request, err)
	}
	if files, err := nobody.Patches(t.Context(), ref); err != nil || len(files) != 5 {
		t.Errorf("got %d files, %v", len(files), err)
	}
	if template, err := nobody.InheritedTemplate(t.Context(), ref.Repo); err != nil || template != "" {
		t.Errorf("got template %q, %v", template, err)
	}
	_, err = nobody.Comments(t.Context(), ref)
	t.Must(err)
	_, err = nobody.Self(t.Context())
	t.Refuses(err, forge.ErrUnauthorized)
	t.Refuses(nobody.PostComment(t.Context(), ref, t.Text("hello")), forge.ErrUnauthorized)
}

func namesErrors(t *Trial) {
	ctx, ref := t.Context(), t.Request.Ref
	_, err := t.Client.Request(ctx, forge.Ref{Repo: ref.Repo, Number: 99})
	t.Refuses(err, forge.ErrNotFound)
	_, err = t.Client.Patches(ctx, forge.Ref{Repo: ref.Repo + "-other", Number: 1})
	t.Refuses(err, forge.ErrNotFound)

	const wrong = "FAKE0000000000000000000000000000000000ff"
	_, err = t.As(wrong).Comments(ctx, ref)
	if t.Refuses(err, forge.ErrUnauthorized); strings.Contains(fmt.Sprint(err), wrong) {
		t.Errorf("the error shows the token: %v", err)
	}

	reader := t.As(t.ReadOnlyToken)
	t.Refuses(reader.PostComment(ctx, ref, t.Text("hello")), forge.ErrForbidden)
	t.Refuses(reader.SetStatus(ctx, t.Request, forge.Status{State: forge.Success}), forge.ErrForbidden)
	review := forge.Review{Body: t.Text("Reviewed."), Comments: []forge.Inline{t.Inline(diff.Line{New: 3}, "finding")}}
	t.Refuses(reader.PostReview(ctx, t.Request, review), forge.ErrForbidden)
	if seen := t.Seen(reader); len(seen) > 0 {
		t.Errorf("a token that only reads has written %+v", seen)
	}
}

func namesResolver(t *Trial) {
	for i, line := range []diff.Line{{Old: 1, New: 1}, {Old: 2, New: 2}, {New: 3}, {Old: 3, New: 4}, {Old: 4, New: 5}} {
		t.Must(t.Post(false, "Reviewed.", t.Inline(line, fmt.Sprint("finding ", i))))
	}
	login := t.Resolve(t.Request.Ref, t.Find(t.Client, "finding 4").ID)
	if by := t.Find(t.Client, "finding 4").ResolvedBy; by.Login != login || by.ID == 0 {
		t.Errorf("resolved by %+v, want %s", by, login)
	}
	if by := t.Find(t.Client, "finding 0").ResolvedBy; by != (forge.User{}) {
		t.Errorf("an open thread is resolved by %+v", by)
	}
}
