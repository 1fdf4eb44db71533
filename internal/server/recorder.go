package server

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/airlock/airlock/internal/store"
)

// A recorder lets the deliveries that arrive together share one commit, and so one wait for the disk.
type recorder struct {
	store    *store.Store
	waiting  chan delivery
	stopping chan struct{}
	// failed is when the last commit failed, or nil if it did not.
	failed atomic.Pointer[time.Time]
}

type delivery struct {
	entries  []store.Entry
	recorded chan error
}

func startRecorder(s *store.Store) *recorder {
	r := &recorder{store: s, waiting: make(chan delivery), stopping: make(chan struct{})}
	go func() {
		for {
			select {
			case first := <-r.waiting:
				r.commit(r.gather(first))
			case <-r.stopping:
				return
			}
		}
	}()
	return r
}

func (r *recorder) stop() { close(r.stopping) }

// record goes on if the forge stops waiting, because it will not send the event again.
func (r *recorder) record(entries []store.Entry) error {
	d := delivery{entries, make(chan error, 1)}
	select {
	case r.waiting <- d:
		return <-d.recorded
	case <-r.stopping:
		return errors.New("the server is stopping")
	}
}

func (r *recorder) gather(first delivery) []delivery {
	const largestBatch = 200
	batch := []delivery{first}
	for len(batch) < largestBatch {
		select {
		case next := <-r.waiting:
			batch = append(batch, next)
		default:
			return batch
		}
	}
	return batch
}

func (r *recorder) commit(batch []delivery) {
	var entries []store.Entry
	for _, d := range batch {
		entries = append(entries, d.entries...)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	_, err := r.store.Record(ctx, entries...)
	if err == nil {
		r.failed.Store(nil)
	} else {
		r.failed.Store(new(time.Now()))
	}
	for _, d := range batch {
		d.recorded <- err
	}
}

// isFailing lapses, because a replica that is not ready may be sent no delivery with which to recover.
func (r *recorder) isFailing() bool {
	failed := r.failed.Load()
	return failed != nil && time.Since(*failed) < time.Minute
}
