package server

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
)

var errUnreadable = errors.New("the body cannot be read")

// bodies reads what anyone may have sent. A large body waits on disk until all of it has come, and when the room is full the
// one that has taken longest goes. So senders who are slow or many hold nothing that another delivery needs.
type bodies struct {
	room int64
	// verifying bounds how many large bodies are in memory.
	verifying chan struct{}

	mu sync.Mutex
	// spools are the oldest first.
	spools []*spool
	used   int64
}

func newBodies() *bodies { return &bodies{room: 256 << 20, verifying: make(chan struct{}, 2)} }

func (b *bodies) with(body io.Reader, use func([]byte) error) error {
	const mostInMemory = 64 << 10
	body = sent{body}
	start, err := io.ReadAll(io.LimitReader(body, mostInMemory))
	if err != nil {
		return err
	} else if len(start) < mostInMemory {
		return use(start)
	}
	s, err := b.newSpool()
	if err != nil {
		return err
	}
	defer b.release(s)
	rest, err := io.Copy(s, body)
	if err == nil {
		b.verifying <- struct{}{}
		defer func() { <-b.verifying }()
		start = append(start, make([]byte, rest)...)
		_, err = s.file.ReadAt(start[mostInMemory:], 0)
	}
	if errors.Is(err, os.ErrClosed) {
		return fmt.Errorf("%w: it came too slowly", errUnreadable)
	} else if err != nil {
		return err
	}
	return use(start)
}

type spool struct {
	*bodies
	file *os.File
	size int64
	// isRemoved is true where an open file can be, so that a crash leaves nothing behind.
	isRemoved bool
}

func (b *bodies) newSpool() (*spool, error) {
	file, err := os.CreateTemp("", "airlock-delivery")
	if err != nil {
		return nil, err
	}
	s := &spool{bodies: b, file: file, isRemoved: os.Remove(file.Name()) == nil}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.spools = append(b.spools, s)
	return s, nil
}

func (s *spool) Write(p []byte) (int, error) {
	s.mu.Lock()
	if slices.Contains(s.spools, s) {
		s.size, s.used = s.size+int64(len(p)), s.used+int64(len(p))
	}
	for s.used > s.room {
		s.drop(s.spools[0])
	}
	s.mu.Unlock()
	return s.file.Write(p)
}

func (b *bodies) release(s *spool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.drop(s)
}

// drop needs the lock, and may be repeated.
func (b *bodies) drop(s *spool) {
	b.spools = slices.DeleteFunc(b.spools, func(other *spool) bool { return other == s })
	b.used, s.size = b.used-s.size, 0
	if _ = s.file.Close(); !s.isRemoved {
		s.isRemoved = os.Remove(s.file.Name()) == nil
	}
}

// sent tells the sender's faults from the disk's.
type sent struct{ io.Reader }

func (s sent) Read(p []byte) (int, error) {
	n, err := s.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("%w: %w", errUnreadable, err)
	}
	return n, err
}
