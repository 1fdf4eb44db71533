package forgetest

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"sync/atomic"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/diff"
	"github.com/airlock/airlock/internal/fixture"
	"github.com/airlock/airlock/internal/forge"
)

func postsAndEdits(t *Trial) {
	ctx, ref := t.Context(), t.Request.Ref
	var want []forge.Comment
	for i := range 7 {
		client := []forge.Client{t.Client, t.As(t.OtherToken)}[i%2]
		self, err := client.Self(ctx)
		t.Must(err)
		want = append(want, forge.Comment{Author: self, Body: fmt.Sprint("note ", i)})
		t.Must(client.PostComment(ctx, ref, t.Text(want[i].Body)))
	}
	want[2].Body = "edited"
	t.Must(t.Client.EditComment(ctx, ref, t.Find(t.Client, "note 2"), t.Text("edited")))
	if got := t.Seen(t.Client); want[0].Author.ID == want[1].Author.ID || !slices.EqualFunc(got, want, func(got, want forge.Comment) bool {
		return got.Author == want.Author && got.Body == want.Body && got.Editable && !got.Draft && got.Path == "" && got.URL != ""
	}) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func placesComments(t *Trial) {
	t.Must(t.Post(false, "Nothing to place."))
	if seen := t.Seen(t.Client); len(seen) > 0 {
		t.Errorf("a review without comments posted %+v", seen)
	}
	span := t.Inline(diff.Line{Old: 4, New: 5}, "on a range")
	span.First = diff.Line{New: 3}
	deleted, added := t.Inline(diff.Line{Old: 1}, "on a deleted file"), t.Inline(diff.Line{New: 2}, "on a new file")
	deleted.Path, deleted.OldPath, added.Path, added.OldPath = "gone.txt", "gone.txt", "a folder/caf\u00e9.txt", "a folder/caf\u00e9.txt"
	comments := []forge.Inline{
		t.Inline(diff.Line{New: 3}, "on an added line"), t.Inline(diff.Line{Old: 25}, "on a removed line"),
		t.Inline(diff.Line{Old: 23, New: 24}, "on an unchanged line"), span, deleted, added,
	}
	t.Must(t.Post(false, "Reviewed.", comments...))

	want, got := map[string]Posted{}, map[string]Posted{}
	for _, comment := range comments {
		line := comment.Last.On(comment.Side)
		want[comment.Body.String()] = Posted{Path: comment.Path, Line: line, Side: comment.Side}
		if seen := t.Find(t.As(t.OtherToken), comment.Body.String()); seen.Path != comment.Path || seen.Line != line || seen.Editable || seen.Draft {
			t.Errorf("read back as %+v", seen)
		}
	}
	for _, posted := range t.Comments(t.Request.Ref) {
		if posted.Path != "" {
			got[posted.Body] = Posted{Path: posted.Path, Line: posted.Line, Side: posted.Side}
		}
	}
	if !maps.Equal(got, want) {
		t.Errorf("the forge has %+v\nwant %+v", got, want)
	}
	if t.Approved(t.Request.Ref) {
		t.Error("the review approved or rejected the request")
	}
	if err := t.Client.EditComment(t.Context(), t.Request.Ref, t.Find(t.Client, "on a range"), t.Text("x")); !errors.Is(err, forge.ErrNotEditable) {
		t.Errorf("editing a comment on a line: %v", err)
	}
}

func pinsCommit(t *Trial) {
	t.Must(t.Post(false, "Reviewed.", t.Inline(diff.Line{New: 3}, "before the push")))
	t.Push(t.Request.Ref, map[string]string{"moved.txt": "nothing is\nas it\nwas\n"})
	if now := t.Read(t.Request.Ref); now.HeadSHA == t.Request.HeadSHA {
		t.Error("the push did not move the head")
	}
	err := t.Post(false, "Reviewed.", t.Inline(diff.Line{New: 3}, "after the push"))
	if t.Instance.Kind == config.Gitea {
		// Gitea can place a comment only on the newest commit.
		t.Refuses(err, forge.ErrMisplaced)
	} else {
		t.Must(err)
		t.Find(t.Client, "after the push")
	}
	before := t.Find(t.Client, "before the push")
	if t.Instance.Kind != config.GitHub && before.Head != t.Request.HeadSHA {
		t.Errorf("the line of %+v was counted in %s", before, t.Request.HeadSHA)
	}
	for _, posted := range t.Comments(t.Request.Ref) {
		if posted.Commit != t.Request.HeadSHA {
			t.Errorf("%+v is not on %s", posted, t.Request.HeadSHA)
		}
	}
}

func (t *Trial) wantDrafts(texts ...string) {
	t.Helper()
	self, err := t.Client.Self(t.Context())
	t.Must(err)
	for _, text := range texts {
		if draft := t.Find(t.Client, text); !draft.Draft || draft.Editable || draft.Author != self {
			t.Errorf("%+v is not a draft by %+v", draft, self)
		}
		if shown := t.holding(t.As(t.OtherToken), text); len(shown) > 0 {
			t.Errorf("another user's client reads %+v", shown)
		}
	}
}

func keepsDrafts(t *Trial) {
	t.Must(t.Post(true, "first summary", t.Inline(diff.Line{New: 3}, "first finding")))
	t.Must(t.Post(true, "second summary", t.Inline(diff.Line{Old: 25}, "second finding")))
	t.Must(t.Post(true, "", t.Inline(diff.Line{Old: 1, New: 1}, "third finding")))
	t.wantDrafts("first summary", "first finding", "second summary", "second finding", "third finding")
	t.Must(t.Client.PostComment(t.Context(), t.Request.Ref, t.Text("published later")))
	if first := t.Seen(t.Client)[0]; first.Body != "published later" {
		t.Errorf("%+v comes before a published comment", first)
	}
}

func draftsSummary(t *Trial) {
	t.Must(t.Post(true, "only a summary"))
	t.wantDrafts("only a summary")
}

func sparesDraft(t *Trial) {
	t.Must(t.Post(true, "", t.Inline(diff.Line{New: 3}, "private thought")))
	err := t.Post(false, "Reviewed.", t.Inline(diff.Line{Old: 25}, "finding"))
	if t.Instance.Kind == config.GitLab {
		t.Must(err)
		t.Find(t.As(t.OtherToken), "finding")
	} else {
		t.Refuses(err, forge.ErrPendingReview)
	}
	t.wantDrafts("private thought")

	review := forge.Review{Body: t.Text("Reviewed."), Comments: []forge.Inline{t.Inline(diff.Line{Old: 25}, "not held up")}}
	t.Must(t.As(t.OtherToken).PostReview(t.Context(), t.Request, review))
	t.Find(t.Client, "not held up")
}

func setsStatus(t *Trial) {
	for _, state := range []forge.State{forge.Failure, forge.Failure, forge.Success, forge.Error} {
		t.Must(t.Client.SetStatus(t.Context(), t.Request, forge.Status{State: state, Description: t.Text("Is " + string(state))}))
		want := Status{t.Request.HeadSHA, forge.StatusName, string(state), "Is " + string(state)}
		if t.Instance.Kind == config.GitLab && state != forge.Success {
			want.State = "failed"
		}
		if got := t.Statuses(t.Request.HeadSHA); len(got) == 0 || got[len(got)-1] != want {
			t.Errorf("got %+v, want %+v last", got, want)
		}
	}
}

// neverPostsTwice goes through a gateway, under a sub-path, that loses answers or is busy.
func neverPostsTwice(t *Trial) {
	direct, err := url.Parse(t.Instance.URL)
	t.Must(err)
	var nextWrite atomic.Int64
	proxy := httputil.NewSingleHostReverseProxy(direct)
	gateway := fixture.Serve(t, http.StripPrefix("/code", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var status int64
		if r.Method != http.MethodGet {
			status = nextWrite.Swap(0)
		}
		switch status {
		case 0:
			proxy.ServeHTTP(w, r)
			return
		case http.StatusBadGateway:
			proxy.ServeHTTP(fixture.Discard{}, r)
		}
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(int(status))
	})))
	t.Instance.URL = gateway + "/code"
	t.Client = t.As(t.Instance.Token.Expose())
	ctx, ref := t.Context(), t.Request.Ref

	nextWrite.Store(http.StatusBadGateway)
	t.Refuses(t.Client.PostComment(ctx, ref, t.Text("lost note")), forge.ErrUncertain)
	nextWrite.Store(http.StatusBadGateway)
	t.Refuses(t.Post(false, "Reviewed.", t.Inline(diff.Line{New: 3}, "lost finding")), forge.ErrUncertain)
	nextWrite.Store(http.StatusTooManyRequests)
	t.Must(t.Client.PostComment(ctx, ref, t.Text("late note")))
	nextWrite.Store(http.StatusBadGateway)
	t.Must(t.Client.SetStatus(ctx, t.Request, forge.Status{State: forge.Success}))
	lost := t.Find(t.Client, "lost note")
	nextWrite.Store(http.StatusBadGateway)
	t.Must(t.Client.EditComment(ctx, ref, lost, t.Text("edited note")))
	for _, text := range []string{"edited note", "lost finding", "late note"} {
		t.Find(t.Client, text)
	}
}
