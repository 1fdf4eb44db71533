// Package hook is the whole of one hook process: it reads an agent's event,
// asks the guard, and answers whatever goes wrong.
//
// An agent lets a tool's result through when its hook crashes or runs late, so
// [Run] catches its own panics and keeps its own deadline.
package hook

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"

	"github.com/airlock/airlock/internal/agent/claude"
	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/guard"
)

// Usage describes the arguments of [Run].
const Usage = "claude [--event NAME] [--config FILE] [--state FOLDER] [--home FOLDER]"

// Run handles the event on stdin and prints the answer. It returns an error
// only for wrong arguments, or if the answer cannot be written.
func Run(args []string, stdin io.Reader, stdout io.Writer) error {
	r := run{stdin: stdin, decide: (*guard.Policy).Decide}
	if err := r.parseArguments(args); err != nil {
		return fmt.Errorf("%w\nhint: `airlock install claude` sets this command up; its arguments are: %s", err, Usage)
	}
	answer := r.answer()
	if len(answer) == 0 {
		return nil
	}
	out := bufio.NewWriter(stdout)
	for _, piece := range append(answer, []byte("\n")) {
		_, _ = out.Write(piece) // Flush reports the error
	}
	return out.Flush()
}

// A run is the work on one event. What is known so far is kept where the
// goroutine that watches the deadline can see it.
type run struct {
	stdin    io.Reader
	expected string
	paths    config.Paths
	decide   func(*guard.Policy, *guard.Event, time.Time) guard.Decision

	payload atomic.Pointer[claude.Payload]
	event   atomic.Pointer[guard.Event]
	policy  atomic.Pointer[guard.Policy]
}

func (r *run) parseArguments(args []string) error {
	if len(args) == 0 || args[0] != "claude" {
		return errors.New("the first argument must name the agent, and only claude is supported")
	}
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&r.expected, "event", "", "")
	flags.StringVar(&r.paths.Config, "config", "", "")
	flags.StringVar(&r.paths.State, "state", "", "")
	flags.StringVar(&r.paths.Home, "home", "", "")
	return flags.Parse(args[1:])
}

type outcome struct {
	answer claude.JSON
	// failure completes the sentence "… because".
	failure string
}

func (r *run) answer() claude.JSON {
	started := time.Now()
	done := make(chan outcome, 1)
	deadline := time.NewTimer(config.Default().Deadline.Duration)
	defer deadline.Stop()
	go func() {
		defer func() {
			// The panic's message may quote the text under review.
			if recover() != nil {
				done <- outcome{failure: "it crashed"}
			}
		}()
		done <- r.work(func(limit time.Duration) { deadline.Reset(limit - time.Since(started)) })
	}()
	select {
	case <-deadline.C:
		return r.refuse("it ran out of time")
	case result := <-done:
		if result.failure != "" {
			return r.refuse(result.failure)
		}
		return result.answer
	}
}

func (r *run) work(setDeadline func(time.Duration)) outcome {
	data, readErr := readEvent(r.stdin)
	payload, decodeErr := claude.Decode(data, r.expected)
	r.payload.Store(payload)
	paths, err := r.paths.WithDefaults()
	if err != nil {
		return outcome{failure: "HOME is not set"}
	}
	event, handled := payload.Event(paths, os.Getenv("CLAUDE_PROJECT_DIR"))
	if !handled && decodeErr == nil {
		return outcome{}
	}
	event.Run = os.Getenv(guard.RunVariable)
	r.event.Store(event)
	policy := guard.LoadPolicy(paths, event.Project)
	r.policy.Store(policy)
	for _, err := range []error{readErr, decodeErr} {
		if err != nil {
			return outcome{failure: err.Error()}
		}
	}
	if policy.Deadline != config.Default().Deadline {
		setDeadline(policy.Deadline.Duration)
	}
	return outcome{answer: payload.Answer(r.decide(policy, event, time.Now()))}
}

func (r *run) refuse(cause string) claude.JSON {
	payload, policy := r.payload.Load(), r.policy.Load()
	if payload == nil {
		payload, _ = claude.Decode(nil, r.expected)
	}
	answer, action := payload.Refuse(cause)
	if policy == nil {
		return answer
	}
	// The journal may be what is stuck, so it gets only a moment.
	recorded := make(chan struct{})
	go func() {
		defer close(recorded)
		defer func() { _ = recover() }()
		policy.RecordFailure(r.event.Load(), time.Now(), action, cause)
	}()
	select {
	case <-recorded:
	case <-time.After(time.Second):
	}
	if !policy.Enforcing(time.Now()) {
		return payload.Answer(guard.Decision{Verdict: guard.NoObjection, ForUser: "airlock could not check this step, because " + cause + ". It is paused or in audit mode, so nothing was changed."})
	}
	return answer
}
