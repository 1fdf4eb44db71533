//go:build unix

package main

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/airlock/airlock/internal/store"
)

// A load sends one server the forge's issues, each once.
type load struct {
	forge *fakeForge
	to    *server
	sent  atomic.Int64
}

func (l *load) send() error {
	return l.forge.deliver(l.to, int(l.sent.Add(1)), webhookSecret, http.StatusAccepted)
}

// steadily counts each wait from when its delivery was due, so that a stall cannot hide by holding up the sender.
func (l *load) steadily(perSecond, seconds int) ([]time.Duration, error) {
	waits, started := make([]time.Duration, perSecond*seconds), time.Now()
	var senders errgroup.Group
	for i := range waits {
		due := started.Add(time.Duration(i) * time.Second / time.Duration(perSecond))
		time.Sleep(time.Until(due))
		senders.Go(func() error {
			defer func() { waits[i] = time.Since(due) }()
			return l.send()
		})
	}
	return waits, senders.Wait()
}

// flatOut keeps that many calls going, and returns how many ended in a second.
func flatOut(senders int, length time.Duration, call func() error) (perSecond float64, _ error) {
	var group errgroup.Group
	var count atomic.Int64
	started := time.Now()
	for range senders {
		group.Go(func() (err error) {
			for ; err == nil && time.Since(started) < length; count.Add(1) {
				err = call()
			}
			return err
		})
	}
	err := group.Wait()
	return float64(count.Load()) / time.Since(started).Seconds(), err
}

func percentile(times []time.Duration, share float64) (milliseconds float64) {
	return slices.Sorted(slices.Values(times))[int(share*float64(len(times)-1))].Seconds() * 1e3
}

// acknowledgements leaves the limits at their defaults. The workers still read and index each issue before they defer its triage.
func (b *bench) acknowledgements(f *fakeForge) error {
	printHeader("Durable acknowledgements", "At 1,000/s: median ms", "p99 ms", "Most a second", "At 200/s in a flood: p99 ms", "Refused a second", "Runs worked on meanwhile")
	bare, err := startServer(b.command("bare", filepath.Join(b.scratch, "deliveries")))
	if err != nil {
		return err
	}
	row, err := (&load{forge: f, to: bare}).measure(false)
	if bare.kill(); err != nil {
		return err
	}
	fmt.Printf("| Append and fsync, nothing else | %s | |\n", row)
	if err := b.acknowledge(f, "SQLite", ""); err != nil || os.Getenv("DATABASE_URL") == "" {
		return err
	}
	return b.acknowledge(f, "PostgreSQL", os.Getenv("DATABASE_URL"))
}

func (b *bench) acknowledge(f *fakeForge, name, postgres string) error {
	home, err := b.newHome(f, postgres, 0, "")
	if err != nil {
		return err
	}
	defer home.close()
	s, err := home.start()
	if err != nil {
		return err
	}
	defer s.kill()
	l := &load{forge: f, to: s}
	// The first run loads the index.
	if err := cmp.Or(f.push(s), l.send()); err != nil {
		return err
	} else if _, err := s.await("run done"); err != nil {
		return err
	}
	row, err := l.measure(true)
	if s.kill(); err != nil {
		return err
	}
	runs, err := home.store.Runs(context.Background(), store.Everything(), store.RunFilter{Kind: store.TriageRun, Most: 2 * int(l.sent.Load())})
	recorded, begun := map[int]bool{}, 0
	for _, run := range runs {
		if run.Number >= 1 && run.Number <= int(l.sent.Load()) {
			recorded[run.Number] = true
		}
		begun += min(run.Attempt, 1)
	}
	if sent := int(l.sent.Load()); len(recorded) != sent || len(runs) != sent {
		return cmp.Or(err, fmt.Errorf("%d deliveries were acknowledged, and after kill -9 the ledger has %d runs for %d of them", sent, len(runs), len(recorded)))
	}
	fmt.Printf("| `airlock serve`, %s | %s | %d of %d |\n", name, row, begun, len(runs))
	return nil
}

func (l *load) measure(checksSignatures bool) (row string, _ error) {
	steady, err := l.steadily(1000, 5)
	if err != nil {
		return "", err
	}
	flooded := "|"
	if checksSignatures {
		// A wrong signature costs more than none, because the body must be read.
		var flood errgroup.Group
		var refused float64
		flood.Go(func() (err error) {
			refused, err = flatOut(16, 3*time.Second, func() error { return l.forge.deliver(l.to, 8, "FAKE-wrong-secret", http.StatusUnauthorized) })
			return err
		})
		signed, err := l.steadily(200, 3)
		if err := cmp.Or(flood.Wait(), err); err != nil {
			return "", err
		}
		flooded = fmt.Sprintf("%.1f | %.0f", percentile(signed, 0.99), refused)
	}
	most, err := flatOut(64, 3*time.Second, l.send)
	return fmt.Sprintf("%.1f | %.1f | %.0f | %s", percentile(steady, 0.5), percentile(steady, 0.99), most, flooded), err
}
