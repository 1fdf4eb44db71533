package scan

import (
	"fmt"
	"io"
	"sync"
	"time"
)

const (
	progressDelay    = time.Second
	progressInterval = 100 * time.Millisecond
	eraseLine        = "\r\x1b[K"
)

// progress keeps a running count on the last line of a terminal.
type progress struct {
	out  io.Writer
	unit string

	mu             sync.Mutex
	timer          *time.Timer
	summary        Summary
	shown, stopped bool
}

func startProgress(o *Options, unit string) *progress {
	p := &progress{out: o.Stderr, unit: unit}
	if o.Progress {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.timer = time.AfterFunc(progressDelay, p.draw)
	}
	return p
}

func (p *progress) update(summary Summary) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.summary = summary
}

func (p *progress) draw() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stopped {
		return
	}
	// Until something is done the wait may be for a person, whose typing a count would erase.
	if p.summary != (Summary{}) {
		// A line that wraps cannot be erased, so the other counts wait for the end.
		brief := Summary{Files: p.summary.Files, Flagged: p.summary.Flagged}
		fmt.Fprint(p.out, eraseLine, brief.describe(p.unit), "…")
		p.shown = true
	}
	p.timer.Reset(progressInterval)
}

// aside takes the count off the terminal while write runs.
func (p *progress) aside(write func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.shown {
		fmt.Fprint(p.out, eraseLine)
		p.shown = false
	}
	write()
}

func (p *progress) stop() {
	p.aside(func() {
		p.stopped = true
		if p.timer != nil {
			p.timer.Stop()
		}
	})
}
