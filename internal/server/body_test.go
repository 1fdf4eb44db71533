package server

import (
	"bytes"
	"errors"
	"io"
	"testing"
)

func TestAStalledBodyGivesWayWhenTheRoomIsFull(t *testing.T) {
	b := newBodies()
	b.room = 1 << 20
	large := bytes.Repeat([]byte("0123456789"), 90_000)
	stalled, sender := io.Pipe()
	ended := make(chan error)
	go func() { ended <- b.with(stalled, func([]byte) error { return nil }) }()
	if _, err := sender.Write(large); err != nil {
		t.Fatal(err)
	}
	var got []byte
	if err := b.with(bytes.NewReader(large), func(body []byte) error { got = body; return nil }); err != nil || !bytes.Equal(got, large) {
		t.Errorf("the later body came as %d bytes: %v", len(got), err)
	}
	if err := errors.Join(sender.Close(), <-ended); !errors.Is(err, errUnreadable) || b.used != 0 || len(b.spools) != 0 {
		t.Errorf("the stalled one ended with %v, leaving %d bytes", err, b.used)
	}
}
