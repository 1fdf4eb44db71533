package server

import (
	"errors"
	"fmt"
	"io"
	"os"
)

var errUnreadable = errors.New("the body cannot be read")

// withBody reads a body that anyone may have sent. A large one waits on disk until all of it has come,
// so that senders who are slow or many hold neither much memory nor anything that another delivery needs.
func (s *server) withBody(body io.Reader, use func([]byte) error) error {
	const mostInMemory = 64 << 10
	body = sent{body}
	start, err := io.ReadAll(io.LimitReader(body, mostInMemory))
	if err != nil {
		return err
	} else if len(start) < mostInMemory {
		return use(start)
	}
	spool, err := os.CreateTemp("", "airlock-delivery")
	if err != nil {
		return err
	}
	// Where an open file can be removed, a crash leaves nothing behind.
	isRemoved := os.Remove(spool.Name()) == nil
	defer func() {
		if _ = spool.Close(); !isRemoved {
			_ = os.Remove(spool.Name())
		}
	}()
	rest, err := io.Copy(spool, body)
	if err != nil {
		return err
	}
	s.verifying <- struct{}{}
	defer func() { <-s.verifying }()
	whole := make([]byte, len(start)+int(rest))
	if _, err := spool.ReadAt(whole[copy(whole, start):], 0); err != nil {
		return err
	}
	return use(whole)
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
