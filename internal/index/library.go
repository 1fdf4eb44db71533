// Package index is what triage knows about each repository: its issues, docs, code and owners.
//
// Start with [New] and [Library.Of]. The database is the record. Each process keeps copies in memory, which catch up before
// every query and only point to rows: all text that is returned comes from the database, and from the one repository.
//
// Secrets of a known shape are masked, but the text is still a stranger's, and callers must screen it.
package index

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"runtime/debug"
	"sync"
	"time"

	"github.com/airlock/airlock/internal/llm"
	"github.com/airlock/airlock/internal/store"
)

// A Library holds the indexes of all repositories. It is safe for concurrent use, and several may share a database.
type Library struct {
	store     *store.Store
	snapshots snapshots
	embedder  Embedder

	mu      sync.Mutex
	shelves map[string]*shelf
}

// A shelf is what this process holds of one repository.
type shelf struct {
	// used is guarded by the library's lock.
	used     time.Time
	issues   *replica[*issueSet]
	files    *replica[*fileSet]
	requests *replica[*requestSet]
	people   people
	// Jobs that sync at the same time would ask the forge for the same things.
	syncingIssues, syncingFiles turn
}

// New reads nothing yet. The folder is for this package alone, and embedder may be nil.
func New(s *store.Store, cacheFolder string, embedder Embedder) *Library {
	return &Library{store: s, snapshots: snapshots(cacheFolder), embedder: embedder, shelves: map[string]*shelf{}}
}

func (l *Library) shelf(id string) *shelf {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := l.shelves[id]
	if s == nil {
		documents, model := l.store.Documents(id), ""
		if l.embedder != nil {
			model = l.embedder.String()
		}
		s = &shelf{
			issues:        newReplica(documents, l.snapshots.issues(id), model, func() *issueSet { return newIssueSet(model) }),
			files:         newReplica(documents, l.snapshots.files(id), "", newFileSet),
			requests:      newReplica(documents, "", "", newRequestSet),
			syncingIssues: newTurn(), syncingFiles: newTurn(),
		}
		l.shelves[id] = s
	}
	s.used = time.Now()
	return s
}

// Evict frees the memory of repositories that have been idle that long, and brings the snapshots up to date. Call it every
// minute or so. An error costs only time at the next start.
func (l *Library) Evict(idle time.Duration) error {
	evicted, err := l.evict(idle)
	if evicted {
		debug.FreeOSMemory() // an idle process would not collect for minutes
	}
	return err
}

// Close saves the snapshots. Call it before closing the store.
func (l *Library) Close() error {
	_, err := l.evict(0)
	return err
}

func (l *Library) evict(idle time.Duration) (evicted bool, err error) {
	l.mu.Lock()
	before := maps.Clone(l.shelves)
	maps.DeleteFunc(l.shelves, func(_ string, s *shelf) bool { return time.Since(s.used) >= idle })
	kept := maps.Clone(l.shelves)
	l.mu.Unlock()
	for id, s := range before {
		unsaved := int64(500) // a busy repository is saved too, or a crash would cost the whole build
		if kept[id] == nil {
			evicted, unsaved = true, 1
		}
		err = cmp.Or(err, s.issues.save(unsaved), s.files.save(unsaved))
	}
	return evicted, cmp.Or(err, l.snapshots.sweep(l.store))
}

// Forget drops what this process and its cache hold of a repository. The rows go when the repository's own does.
func (l *Library) Forget(repoID string) error {
	l.mu.Lock()
	delete(l.shelves, repoID)
	l.mu.Unlock()
	return errors.Join(discard(l.snapshots.issues(repoID)), discard(l.snapshots.files(repoID)))
}

// A Repository is one job's access to one index. It is safe for concurrent use.
type Repository struct {
	// MaxCost is the most dollars that this value may spend on embeddings. It is checked before each call.
	MaxCost float64

	library   *Library
	id        string
	documents store.Documents

	embedding sync.Mutex
	spent     llm.Spending
	failure   error
}

// Of returns a new value each time, which may spend two cents. It costs nothing.
func (l *Library) Of(repoID string) *Repository {
	return &Repository{MaxCost: 0.02, library: l, id: repoID, documents: l.store.Documents(repoID)}
}

func (r *Repository) shelf() *shelf { return r.library.shelf(r.id) }

// Status says how much is indexed, and whether a sync has ever ended.
type Status struct {
	Issues       int  `json:"issues"`
	Files        int  `json:"files"`
	IssuesSynced bool `json:"issues_synced"`
	FilesSynced  bool `json:"files_synced"`
}

// Status loads nothing into memory.
func (r *Repository) Status(ctx context.Context) (Status, error) {
	head, err := r.documents.Head(ctx)
	if err != nil {
		return Status{}, err
	}
	issues, files, err := r.documents.Count(ctx)
	return Status{issues, files, head.IssuesSynced, head.FilesSynced}, err
}
