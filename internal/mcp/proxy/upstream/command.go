package upstream

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"github.com/airlock/airlock/internal/mcp/proxy/wire"
)

// Command is a server that speaks on its standard input and output. It gets
// this process's whole environment, which the client made for the server.
type Command struct {
	Args   []string
	Stderr io.Writer
}

type child struct {
	process *os.Process
	sending sync.Mutex
	stdin   io.WriteCloser
	done    chan struct{}
	err     error
}

// Connect starts the command.
func (c Command) Connect(receive func([]byte)) (Conn, error) {
	// Not StdoutPipe: Wait would close that before the last answers are read.
	output, stdout, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = stdout.Close() }()
	cmd := exec.Command(c.Args[0], c.Args[1:]...)
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr, cmd.WaitDelay = stdout, c.Stderr, attributes(), grace
	stdin, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		_ = output.Close()
		return nil, fmt.Errorf("cannot start the server: %w\nhint: check the command after --, and the PATH that the client gives it", err)
	}
	conn := &child{process: cmd.Process, stdin: stdin, done: make(chan struct{})}
	exited := make(chan struct{})
	go func() {
		conn.err = statusOf(cmd.Wait())
		signal(cmd.Process, syscall.SIGKILL) // what it left behind
		close(exited)
	}()
	go func() {
		for line := range wire.Lines(lastWords{output, exited}) {
			receive(line)
		}
		_ = output.Close()
		<-exited
		close(conn.done)
	}()
	return conn, nil
}

// lastWords ends when the child has exited and is silent, even if a daemon of its own still holds the pipe.
type lastWords struct {
	pipe   *os.File
	exited <-chan struct{}
}

func (l lastWords) Read(buffer []byte) (int, error) {
	for {
		_ = l.pipe.SetReadDeadline(time.Now().Add(grace)) // where pipes have no deadline, reading goes on to the end
		n, err := l.pipe.Read(buffer)
		if !errors.Is(err, os.ErrDeadlineExceeded) || endsWithin(l.exited, 0) {
			return n, err
		}
	}
}

func statusOf(err error) error {
	exit, failed := errors.AsType[*exec.ExitError](err)
	if !failed {
		return nil
	}
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return ExitStatus(128 + int(status.Signal()))
	}
	return ExitStatus(exit.ExitCode())
}

func (c *child) Send(data []byte) {
	c.sending.Lock()
	defer c.sending.Unlock()
	_ = wire.WriteLine(c.stdin, data) // a child that has gone ends the session
}

func (c *child) CloseSend() { _ = c.stdin.Close() }

func (c *child) Done() <-chan struct{} { return c.done }

// Close follows the protocol's steps: end the input, ask, then kill.
func (c *child) Close(ctx context.Context) error {
	c.CloseSend()
	ctx, cancel := context.WithTimeout(ctx, grace)
	defer cancel()
	select {
	case <-c.done:
		return c.err
	case <-ctx.Done():
	}
	signal(c.process, syscall.SIGTERM)
	if !endsWithin(c.done, grace) {
		signal(c.process, syscall.SIGKILL)
		endsWithin(c.done, grace)
	}
	return nil
}

func endsWithin(done <-chan struct{}, limit time.Duration) bool {
	select {
	case <-done:
	case <-time.After(limit):
	}
	select {
	case <-done:
		return true
	default:
		return false
	}
}
