//go:build e2e && linux

package rig

import (
	"os"
	"os/exec"
	"runtime"
	"syscall"
)

// A Process is a program that runs beside the test, in a process group of its own.
type Process struct {
	cmd   *exec.Cmd
	ended chan struct{}
}

// Start runs a program in the project, and adds all that it prints to the file log. It is killed when the test ends.
func (w *World) Start(log, program string, args ...string) *Process {
	w.t.Helper()
	output, err := os.OpenFile(log, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	Must(w.t, err)
	p := &Process{exec.Command(program, args...), make(chan struct{})}
	p.cmd.Dir, p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = w.Project, w.env, output, output
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Credential: w.user, Setpgid: true, Pdeathsig: syscall.SIGKILL}
	started := make(chan error)
	go func() {
		// The kernel kills the program when the thread that started it ends.
		runtime.LockOSThread()
		defer close(p.ended)
		started <- p.cmd.Start()
		_ = p.cmd.Wait() // Ended has the status.
	}()
	Must(w.t, <-started)
	w.t.Cleanup(p.Kill)
	Must(w.t, output.Close())
	return p
}

// Ended returns the exit status once there is one. That of a killed program is -1.
func (p *Process) Ended() (status int, ok bool) {
	select {
	case <-p.ended:
		return p.cmd.ProcessState.ExitCode(), true
	default:
		return 0, false
	}
}

// Terminate sends SIGTERM.
func (p *Process) Terminate() error { return p.cmd.Process.Signal(syscall.SIGTERM) }

// Kill is kill -9 of the program and its children, as a supervisor does it. It waits for the program's end.
func (p *Process) Kill() {
	if _, ok := p.Ended(); !ok {
		_ = syscall.Kill(-p.cmd.Process.Pid, syscall.SIGKILL) // It may have just ended.
	}
	<-p.ended
}
