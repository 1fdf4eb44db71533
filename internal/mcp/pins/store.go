package pins

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/airlock/airlock/internal/atomicfile"
	"github.com/airlock/airlock/internal/flow"
	"github.com/airlock/airlock/internal/shell"
	"github.com/airlock/airlock/internal/statefile"
	"github.com/airlock/airlock/screen"
)

const (
	formatVersion = 1
	maxSize       = 32 << 20
)

// ErrNotSaved is wrapped by the error for a record that is right but could not be written.
var ErrNotSaved = errors.New("the pins could not be saved")

// Store is one server's file. Any number of processes can share it.
type Store struct{ state, id, server string }

func folder(state string) string { return filepath.Join(state, "mcp-pins") }

// Open returns the store of a server, by its name or its [Store.Handle], without touching the disk.
func Open(state, server string) Store {
	if screen.IsID(server) {
		return Store{state, server, server}
	}
	return Store{state, screen.HashID(server), server}
}

// All returns the stores that exist.
func All(state string) ([]Store, error) {
	entries, err := os.ReadDir(folder(state))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var stores []Store
	for _, entry := range entries {
		if id, ok := strings.CutSuffix(entry.Name(), ".json"); ok && screen.IsID(id) {
			stores = append(stores, Open(state, id))
		}
	}
	return stores, err
}

// Path returns the file, which need not exist.
func (s Store) Path() string { return filepath.Join(folder(s.state), s.id+".json") }

// Handle names the server in a command, and is safe to show a model: a repository may have chosen the name.
func (s Store) Handle() string {
	if flow.IsPlainName(s.server) && !strings.HasPrefix(s.server, "-") {
		return shell.Quote(s.server)
	}
	return s.id
}

// Load returns the record, which is empty for a server that has not been used.
func (s Store) Load() (*Record, error) {
	record := &Record{Server: s.server, Listed: map[Kind][]string{}, Pins: map[Kind]map[string]Pin{}}
	data, err := os.ReadFile(s.Path())
	if errors.Is(err, fs.ErrNotExist) {
		return record, nil
	} else if err != nil {
		return nil, fmt.Errorf("%w\nhint: see `airlock doctor`", err)
	}
	// The decoder's own message could quote a definition.
	err = json.Unmarshal(data, record)
	switch {
	case record.Version > formatVersion:
		return nil, fmt.Errorf("the pins of %s were written by a newer airlock\nhint: upgrade this one", s.Handle())
	case err != nil || record.Version == 0 || record.Listed == nil || record.Pins == nil:
		return nil, fmt.Errorf("the pins of %s are damaged\nhint: to pin the server afresh, run `airlock mcp pins forget %[1]s`", s.Handle())
	}
	return record, nil
}

// Observe records a listing, and returns the changes that began to wait with it.
func (s Store) Observe(listing Listing) (record *Record, changes []Change, err error) {
	observe := func(r *Record) (modified bool) {
		record = r
		changes, modified = r.observe(listing)
		return modified
	}
	// Nearly every listing is the same as the last, and needs no lock.
	if record, err = s.Load(); err == nil && observe(record) {
		err = s.update(observe)
	}
	return record, changes, err
}

// Resume is like [Store.Observe], but goes on from a record that came with [ErrNotSaved], and tries again to save it.
func (s Store) Resume(unsaved *Record, listing Listing) ([]Change, error) {
	changes, _ := unsaved.observe(listing)
	return changes, s.update(func(r *Record) bool {
		*r = *unsaved
		return true
	})
}

// Accept accepts these very versions, whatever the server has offered since.
func (s Store) Accept(changes []Change) error {
	return s.update(func(r *Record) bool {
		for _, change := range changes {
			pin := r.Pins[change.New.Kind][change.New.Name]
			pin.accept(change.New)
			r.set(change.New, pin)
		}
		return true
	})
}

// Forget removes the record, so that the next use is a first use.
func (s Store) Forget() error {
	return statefile.Locked(s.Path(), func() error { return os.Remove(s.Path()) })
}

func (s Store) update(change func(*Record) (modified bool)) error {
	var refusal error
	err := statefile.Locked(s.Path(), func() error {
		var record *Record
		if record, refusal = s.Load(); refusal != nil || !change(record) {
			return refusal
		}
		if record.Version == 0 {
			record.Version, record.Since = formatVersion, time.Now().UTC().Truncate(time.Second)
		}
		// Neither failure may count as a mere write error: a server could provoke it to stay unpinned.
		data, err := json.Marshal(record, json.Deterministic(true))
		if err != nil || len(data) > maxSize {
			refusal = fmt.Errorf("the definitions of %s are too large to pin\nhint: see `airlock mcp pins diff %[1]s`, or start the proxy with --no-pins", s.Handle())
			return refusal
		}
		return atomicfile.Write(s.Path(), append(data, '\n'), statefile.FileMode)
	})
	if err != nil && refusal == nil {
		return fmt.Errorf("%w: %w\nhint: see `airlock doctor`", ErrNotSaved, err)
	}
	return err
}
