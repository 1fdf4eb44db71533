// Package doctor finds out whether the guard and the reviewer really work on this machine.
//
// Start with [Examine] and [ExamineReviewer]. The first runs the installed hook commands, so it notices a
// program that has moved as well as a setting that is wrong.
package doctor

import (
	"context"
	"os"
	"os/exec"
	"runtime"
	"time"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/guard"
	"github.com/airlock/airlock/internal/shell"
	"github.com/airlock/airlock/internal/statefile"
)

// Status is the outcome of a [Check].
type Status string

// A check that fails means that an agent is not guarded as configured.
const (
	OK   Status = "ok"
	Warn Status = "warn"
	Fail Status = "fail"
)

// Check is one thing that was examined.
type Check struct {
	Subject string `json:"subject"`
	Status  Status `json:"status"`
	Detail  string `json:"detail"`
	Fix     string `json:"fix,omitempty"`
}

// Patient is what is examined.
type Patient struct {
	Policy *guard.Policy
	// Problems are the faults in the settings.
	Problems []error
	// Folder is where the agent would be started.
	Folder string
	// Short writes a path for a person.
	Short func(path string) string
}

const patience = 20 * time.Second

type examination struct {
	Patient
	checks []Check
}

func (e *examination) add(subject string, status Status, detail, fix string) {
	e.checks = append(e.checks, Check{subject, status, detail, fix})
}

// Examine runs every check.
func Examine(ctx context.Context, patient Patient) []Check {
	e := examination{Patient: patient}
	e.settings()
	e.state()
	e.agents(ctx)
	return e.checks
}

func (e *examination) settings() {
	policy := e.Policy
	for _, problem := range e.Problems {
		e.add("settings", Fail, problem.Error(), "correct the file, then check it with airlock config validate")
	}
	if len(e.Problems) == 0 {
		e.add("settings", OK, "valid, in "+policy.Mode.String()+" mode", "")
	}
	if notice := policy.IgnoredNotice(); notice != "" {
		e.add("settings", Warn, notice, "")
	}
	if policy.Mode == config.Audit {
		e.add("settings", Warn, "in audit mode nothing is changed or blocked", `set mode = "enforce"`)
	}
	if !policy.Flow.Enabled {
		e.add("settings", Warn, "the flow gate is off, so an attack that is not detected can send secrets out", "set flow.enabled = true")
	}
	if pause := policy.Approvals.Pause; pause.Active(time.Now()) {
		e.add("settings", Warn, "paused until "+pause.End(time.Now()), "airlock pause off")
	}
}

func (e *examination) state() {
	folder := e.Policy.Paths.State
	err := os.MkdirAll(folder, statefile.FolderMode)
	if err == nil {
		err = tryWriting(folder)
	}
	if err != nil {
		e.add("state", Fail, err.Error(), "make "+e.Short(folder)+" writable and free some space; screening works, but nothing is remembered")
		return
	}
	if info, err := os.Stat(folder); err == nil && runtime.GOOS != "windows" && info.Mode().Perm()&^statefile.FolderMode != 0 {
		e.add("state", Warn, "other users can look into "+e.Short(folder), "chmod 700 "+shell.Quote(folder))
		return
	}
	e.add("state", OK, e.Short(folder)+" is writable and private", "")
}

func tryWriting(folder string) error {
	file, err := os.CreateTemp(folder, "doctor")
	if err != nil {
		return err
	}
	_, err = file.WriteString("probe")
	_, _ = file.Close(), os.Remove(file.Name())
	return err
}

// command does not wait for a child that a program leaves behind with its output open.
func command(ctx context.Context, argv ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.WaitDelay = time.Second
	return cmd
}
