//go:build e2e && linux

package rig

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// hangLimit ends a stuck program. It is far above any honest run.
const hangLimit = 3 * time.Minute

// World is one user's machine: a home, a git project and an environment that
// inherits nothing.
type World struct {
	Home, Project, Temp string

	t    *testing.T
	bin  string
	env  []string
	user *syscall.Credential
}

// NewWorld returns a world without airlock, removed when the test ends.
func NewWorld(t *testing.T) *World {
	t.Helper()
	// Paths reach the model, and t.TempDir would put the test's name in them.
	root, err := os.MkdirTemp("", "world-") //nolint:usetesting // See above.
	Must(t, err)
	t.Cleanup(func() { Must(t, os.RemoveAll(root)) })

	folder := func(name string) string {
		path := filepath.Join(root, name)
		Must(t, os.Mkdir(path, 0o700))
		return path
	}
	w := &World{Home: folder("home"), Project: folder("project"), Temp: folder("tmp"), t: t, bin: folder("bin")}
	w.Setenv("HOME", w.Home)
	w.Setenv("TMPDIR", w.Temp)
	w.Setenv("PATH", w.bin+":/usr/bin:/bin")
	w.Run("", "git", "init", "--quiet")
	return w
}

// Must ends the test on an error in its set-up.
func Must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Setenv sets a variable for every later [World.Run].
func (w *World) Setenv(name, value string) { w.env = append(w.env, name+"="+value) }

// Path makes a path that is relative to the project absolute.
func (w *World) Path(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(w.Project, path)
}

// Write creates a file and its folders, and returns its absolute path.
func (w *World) Write(path, content string) string {
	w.t.Helper()
	path = w.Path(path)
	Must(w.t, os.MkdirAll(filepath.Dir(path), 0o700))
	Must(w.t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// Read returns a file's content.
func (w *World) Read(path string) string {
	w.t.Helper()
	content, err := os.ReadFile(w.Path(path))
	Must(w.t, err)
	return string(content)
}

// DropRoot gives the world as it is now, and every later run, to the user
// "nobody". It does nothing if the tests do not run as root.
func (w *World) DropRoot() {
	w.t.Helper()
	const nobody = 65534
	if os.Geteuid() != 0 {
		return
	}
	w.user = &syscall.Credential{Uid: nobody, Gid: nobody}
	Must(w.t, filepath.WalkDir(filepath.Dir(w.Home), func(path string, _ fs.DirEntry, err error) error {
		return errors.Join(err, os.Lchown(path, nobody, nobody))
	}))
}

// An Outcome is what a program printed, and its exit status.
type Outcome struct {
	Stdout, Stderr string
	Status         int
}

// Run runs a program in the project and returns its output. It must exit 0.
func (w *World) Run(stdin, program string, args ...string) string {
	w.t.Helper()
	outcome := w.Try(stdin, program, args...)
	if outcome.Status != 0 {
		w.t.Fatalf("%s %q: exit status %d\n%s%s", program, args, outcome.Status, outcome.Stdout, outcome.Stderr)
	}
	return outcome.Stdout
}

// Try is [World.Run] for a program that may exit with any status.
func (w *World) Try(stdin, program string, args ...string) Outcome {
	w.t.Helper()
	ctx, cancel := context.WithTimeout(w.t.Context(), hangLimit)
	defer cancel()

	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = w.Project, w.env
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	cmd.WaitDelay = hangLimit
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: w.user}
	if err := cmd.Run(); err != nil && (cmd.ProcessState == nil || !cmd.ProcessState.Exited()) {
		w.t.Fatalf("%s: %v\n%s%s", cmd, err, &stdout, &stderr)
	}
	return Outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Airlock runs the freshly built airlock, which need not be on the PATH.
func (w *World) Airlock(args ...string) string {
	w.t.Helper()
	return w.Run("", Program(w.t, "airlock"), args...)
}

// PutOnPath makes "airlock" or "airlock-hook" findable by name.
func (w *World) PutOnPath(name string) {
	w.t.Helper()
	Must(w.t, os.Symlink(Program(w.t, name), filepath.Join(w.bin, name)))
}
