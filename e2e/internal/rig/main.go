//go:build e2e && linux

// Package rig holds what the end-to-end tests of every coding agent share: a
// network with only loopback, a scratch [World], the airlock programs, an MCP
// server and web servers.
//
// Start by calling [Main] from TestMain. The rig keeps honest programs away
// from the real network and home; it is not a sandbox for hostile ones.
package rig

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// programsVariable names the folder of built programs. Only the copy of the
// test binary that runs inside the namespace has it.
const programsVariable = "AIRLOCK_E2E_PROGRAMS"

// Main runs the tests in a new network namespace, and exits.
func Main(m *testing.M) {
	var status int
	var err error
	switch {
	case len(os.Args) == 2 && os.Args[1] == mcpArgument:
		err = serveMCP(os.Stdin, os.Stdout)
	case os.Getenv(programsVariable) == "":
		status, err = rerunIsolated()
	default:
		if err = raiseLoopback(); err == nil {
			status = m.Run()
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "e2e:", err)
		status = 1
	}
	os.Exit(status)
}

func rerunIsolated() (status int, err error) {
	unshare := []string{"-n"}
	if os.Geteuid() != 0 {
		// The capabilities raise loopback. Mapping to root would rule out bypass mode.
		unshare = append(unshare, "--map-current-user", "--keep-caps")
	}
	if out, err := exec.Command("unshare", append(unshare, "true")...).CombinedOutput(); err != nil {
		return 0, fmt.Errorf("cannot make a network namespace: %w\n%shint: install util-linux, and allow user namespaces or run as root", err, out)
	}
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	programs, err := os.MkdirTemp("", "e2e-programs-")
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, removeOnceQuiet(programs)) }()
	if err := os.Chmod(programs, 0o755); err != nil { //nolint:gosec // A world that dropped root runs them too.
		return 0, err
	}

	// Built out here, where modules can be downloaded. The control runs need no
	// airlock, so a failure is left to fail the tests that do.
	if err := buildAirlock(programs); err != nil {
		fmt.Fprintln(os.Stderr, "e2e:", err)
	}

	tests := exec.Command("unshare", append(append(unshare, self), os.Args[1:]...)...)
	tests.Env = append(os.Environ(), programsVariable+"="+programs)
	tests.Stdout, tests.Stderr = os.Stdout, os.Stderr
	err = tests.Run()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		return failed.ExitCode(), nil
	}
	return 0, err
}

// removeOnceQuiet waits for servers that die with the tests, and may still be writing in the folder.
func removeOnceQuiet(folder string) error {
	for deadline := time.Now().Add(10 * time.Second); ; time.Sleep(100 * time.Millisecond) {
		if err := os.RemoveAll(folder); err == nil || time.Now().After(deadline) {
			return err
		}
	}
}

// raiseLoopback refuses to go on where anything else is up, so that a stray
// variable cannot start an agent on the real network.
func raiseLoopback() error {
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	for _, each := range interfaces {
		if each.Flags&net.FlagUp != 0 {
			return fmt.Errorf("not in a new network namespace: %s is up\nhint: unset %s", each.Name, programsVariable)
		}
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	request, err := unix.NewIfreq("lo")
	if err == nil {
		request.SetUint16(unix.IFF_UP)
		err = unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
	}
	if err = errors.Join(err, unix.Close(socket)); err != nil {
		return fmt.Errorf("bring up loopback: %w", err)
	}
	return nil
}
