package triage_test

import (
	"context"
	"testing"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/forge"
)

// remembered is a forge that answers at once.
type remembered struct {
	forge.TrackerReader
	labels []forge.Label
	issues map[forge.Ref]forge.Issue
}

func (r remembered) Labels(context.Context, string) ([]forge.Label, error) { return r.labels, nil }

func (r remembered) Issue(_ context.Context, ref forge.Ref) (forge.Issue, error) {
	return r.issues[ref], nil
}

// BenchmarkRun leaves out the index, the forge and the model: six issues of 2 KB, five passages and 50 labels.
func BenchmarkRun(b *testing.B) {
	w := newWorld(b, config.GitHub)
	w.crowd(32, 37)
	reader := remembered{labels: w.Server.Labels(), issues: map[forge.Ref]forge.Issue{}}
	for _, match := range w.matches {
		issue, err := w.job.Reader.Issue(b.Context(), forge.Ref{Repo: w.Repo, Number: match.Number})
		w.must(err)
		reader.issues[issue.Ref] = issue
	}
	w.job.Reader, w.job.Model = reader, nil
	for b.Loop() {
		w.run()
	}
}
