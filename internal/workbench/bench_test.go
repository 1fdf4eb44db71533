package workbench_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/diff"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/forgetest"
	"github.com/airlock/airlock/internal/review"
	"github.com/airlock/airlock/internal/workbench"
	"github.com/airlock/airlock/internal/workbench/workbenchtest"
)

type (
	files = map[string]string
	setup = workbenchtest.Setup
)

// A person uses a bench, and ends the test at any error that it does not expect.
type person struct {
	*workbenchtest.Bench
	t   *testing.T
	ctx context.Context
}

func start(t *testing.T, s setup) person {
	t.Helper()
	t.Parallel()
	return person{workbenchtest.Start(t, s), t, t.Context()}
}

func onEachForge(t *testing.T, test func(person)) {
	t.Parallel()
	for _, kind := range []config.ForgeKind{config.GitHub, config.GitLab} {
		t.Run(string(kind), func(t *testing.T) {
			test(start(t, setup{Kind: kind}))
		})
	}
}

func (p person) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

// got is for a call that is not expected to fail.
func got[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func errorOf[T any](_ T, err error) error { return err }

func (p person) refuses(err, want error) {
	p.t.Helper()
	if !errors.Is(err, want) || strings.Count(err.Error(), "\nhint: ") != 1 {
		p.t.Errorf("got the error %v, want %q with one hint", err, want)
	}
}

func equal[T any](p person, got, want T) {
	p.t.Helper()
	if !reflect.DeepEqual(got, want) {
		p.t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func (p person) holds(text string, want bool, parts ...string) {
	p.t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) != want {
			p.t.Errorf("holds %q: want %v, in:\n%s", part, want, text)
		}
	}
}

// twoFindings reviews the request, and returns the IDs of the major finding and of the minor one.
func (p person) twoFindings() (major, minor string) {
	p.t.Helper()
	findings := p.Reviewed(p.ID).Findings
	if len(findings) != 2 {
		p.t.Fatalf("got the findings %+v", findings)
	}
	return findings[0].ID, findings[1].ID
}

// wantDecisions checks the latest review. Each is a decision, and then any of "edited" and "published".
func (p person) wantDecisions(want ...string) {
	p.t.Helper()
	equal(p, forge.Each(got(p.Review(p.ctx, p.ID, "")).Findings, func(f workbench.Finding) string {
		return string(f.Decision) + map[bool]string{true: " edited"}[f.Original != nil] + map[bool]string{true: " published"}[f.Published]
	}), want)
}

func (p person) decide(findingID string, decision workbench.Decision) {
	p.t.Helper()
	p.must(p.Decide(p.ctx, p.ID, findingID, decision))
}

func (p person) comment(at review.Place, body string) string {
	return got(p.AddComment(p.ctx, p.ID, at, body)).ID
}

func (p person) push(changes files) {
	p.Forge.Push(p.t, p.Ref, changes)
	got(p.Refresh(p.ctx, p.ID))
}

func (p person) publish(mode workbench.Mode) *workbench.Preview {
	p.t.Helper()
	preview := got(p.Preview(p.ctx, p.ID, mode))
	p.must(errorOf(p.Publish(p.ctx, p.ID, mode, preview.Digest)))
	return preview
}

func (p person) posted() []string {
	return forge.Each(p.Forge.Comments(p.Ref), func(c forgetest.Posted) string { return c.Body })
}

func kinds(preview *workbench.Preview) []workbench.PostKind {
	posts := slices.DeleteFunc(slices.Clone(preview.Posts), func(post workbench.Post) bool { return post.Kind == workbench.Introduction })
	return forge.Each(posts, func(post workbench.Post) workbench.PostKind { return post.Kind })
}

func line(n int) review.Place {
	return review.Place{Path: "cart.go", Side: diff.New, Line: n, EndLine: n}
}

func BenchmarkOpen20000Lines(b *testing.B) {
	head := files{}
	for file := range 200 {
		var text strings.Builder
		for i := range 100 {
			fmt.Fprintf(&text, "var value%d_%d = compute(%d, \"some words\")\n", file, i, i)
		}
		head[fmt.Sprintf("pkg%d/file%d.go", file%10, file)] = text.String()
	}
	bench := workbenchtest.Start(b, setup{Clone: true, Proposal: forgetest.Proposal{Title: "Add much", Base: files{"a": "a\n"}, Head: head}})
	for name, id := range map[string]string{"branch": "branch:topic", "request": bench.ID} {
		got(bench.Open(b.Context(), id))
		b.Run(name+"/read", func(b *testing.B) {
			for b.Loop() {
				got(bench.Refresh(b.Context(), id))
			}
		})
		b.Run(name+"/next page", func(b *testing.B) {
			for b.Loop() {
				got(bench.Open(b.Context(), id))
				got(bench.Viewed(b.Context(), id))
				got(bench.Comments(b.Context(), id))
				got(bench.Review(b.Context(), id, ""))
			}
		})
	}
}
