package workbench

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/review"
	"github.com/airlock/airlock/internal/store"
)

// A shelf is one kind of draft in the store, whose contents are the JSON of a T.
type shelf[T any] string

const (
	comments     shelf[storedComment] = "comment"
	verdicts     shelf[verdict]       = "finding"
	questions    shelf[Exchange]      = "question"
	chosenAgents shelf[[]string]      = "agents"
	texts        shelf[string]        = "text"
	// viewedFiles holds fingerprints, by the digest of the path. approvals holds heads.
	viewedFiles shelf[string] = "viewed"
	approvals   shelf[string] = "approval"
	// recentProjects has no subject.
	recentProjects shelf[Project] = "project"
)

// load returns the values by name, and the names with the last saved last.
func (s shelf[T]) load(ctx context.Context, w *Workbench, subject string) (values map[string]T, names []string, _ error) {
	drafts, err := w.store.Drafts(ctx, subject, string(s))
	values = make(map[string]T, len(drafts))
	for _, draft := range drafts {
		var value T
		if json.Unmarshal([]byte(draft.Content), &value) != nil {
			return nil, nil, fmt.Errorf("a stored %s cannot be read\nhint: use the newest airlock that has used this state folder", s)
		}
		values[draft.Name], names = value, append(names, draft.Name)
	}
	return values, names, err
}

func (s shelf[T]) save(ctx context.Context, w *Workbench, subject, name string, value T) error {
	return s.saveAll(ctx, w, subject, map[string]T{name: value})
}

func (s shelf[T]) saveAll(ctx context.Context, w *Workbench, subject string, values map[string]T) error {
	var drafts []store.Draft
	for name, value := range values {
		drafts = append(drafts, store.Draft{Name: name, Content: review.Encode(value)})
	}
	return s.write(ctx, w, subject, drafts)
}

func (s shelf[T]) remove(ctx context.Context, w *Workbench, subject string, names ...string) error {
	return s.write(ctx, w, subject, forge.Each(names, func(name string) store.Draft { return store.Draft{Name: name} }))
}

// write goes on when the person leaves the page or quits: what they have decided counts.
func (s shelf[T]) write(ctx context.Context, w *Workbench, subject string, drafts []store.Draft) error {
	return w.store.SaveDrafts(context.WithoutCancel(ctx), subject, string(s), drafts...)
}

func digest[T any](value T) string {
	sum := sha256.Sum256([]byte(review.Encode(value)))
	return hex.EncodeToString(sum[:16])
}
