//go:build e2e && linux

// Package serve_test runs `airlock serve` and the commands around it: against a real Gitea, and under crashes and faults.
package serve_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/airlock/airlock/e2e/internal/rig"
	"github.com/airlock/airlock/internal/llm/llmtest"
	"github.com/airlock/airlock/internal/secret"
	"github.com/airlock/airlock/internal/store"
)

func TestMain(m *testing.M) { rig.Main(m) }

// machines numbers the ports. The namespace is ours alone, and the kernel hands out only higher ones.
var machines atomic.Int32

// A machine runs one server, at an address that outlasts restarts.
type machine struct {
	*rig.World
	t       *testing.T
	address string
	// database is empty for SQLite.
	database string
	secrets  []string
	server   *rig.Process
}

func newMachine(t *testing.T, settings string) *machine {
	m := &machine{World: rig.NewWorld(t), t: t, address: fmt.Sprint("127.0.0.1:", 8100+machines.Add(1))}
	m.Write(filepath.Join(m.settingsFolder(), "config.toml"), settings)
	m.Write(m.logFile(), "")
	t.Cleanup(func() {
		if m.requireNoSecretWritten(); t.Failed() {
			lines := strings.SplitAfter(m.Read(m.logFile()), "\n")
			t.Log("the log ends:\n", strings.Join(lines[max(0, len(lines)-20):], ""))
		}
	})
	return m
}

func (m *machine) url() string            { return "http://" + m.address }
func (m *machine) settingsFolder() string { return filepath.Join(m.Home, ".config", "airlock") }
func (m *machine) logFile() string        { return filepath.Join(m.Home, "serve.log") }

func (m *machine) setSecret(name, value string) {
	m.Setenv(name, value)
	m.secrets = append(m.secrets, value)
}

func (m *machine) useModel(model *llmtest.Server) {
	m.setSecret("ANTHROPIC_API_KEY", llmtest.Key)
	m.Setenv("ANTHROPIC_BASE_URL", model.URL)
}

func (m *machine) serve(args ...string) {
	m.t.Helper()
	m.server = m.Start(m.logFile(), rig.Program(m.t, "airlock"), append([]string{"serve", "--listen", m.address, "--log-level", "debug"}, args...)...)
	m.await("the server to be ready", m.isReady)
}

func (m *machine) isReady() bool {
	response, err := http.Get(m.url() + "/readyz")
	return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
}

// await gives up at once if the server has ended.
func (m *machine) await(what string, done func() bool) {
	m.t.Helper()
	rig.Eventually(m.t, what, func() bool {
		if status, ended := m.server.Ended(); ended {
			m.t.Fatalf("the server ended with status %d while the test waited for %s", status, what)
		}
		return done()
	})
}

func (m *machine) awaitCleanExit() {
	m.t.Helper()
	rig.Eventually(m.t, "the server to end", func() bool {
		status, ended := m.server.Ended()
		if status != 0 {
			m.t.Errorf("the server ended with status %d", status)
		}
		return ended
	})
}

func (m *machine) airlock(status int, args ...string) rig.Outcome {
	m.t.Helper()
	outcome := m.Try("", rig.Program(m.t, "airlock"), args...)
	if outcome.Status != status {
		m.t.Fatalf("airlock %q: exit status %d, want %d\n%s%s", args, outcome.Status, status, outcome.Stdout, outcome.Stderr)
	}
	return outcome
}

// requireNoSecretWritten reads the log, the state, the cache and the temporary files.
func (m *machine) requireNoSecretWritten() {
	rig.Must(m.t, filepath.WalkDir(filepath.Dir(m.Home), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || path == filepath.Join(m.settingsFolder(), "serve.env") {
			return err
		}
		content, err := os.ReadFile(path)
		for i, value := range m.secrets {
			if bytes.Contains(content, []byte(value)) {
				m.t.Errorf("%s holds secret %d", path, i)
			}
		}
		return err
	}))
}

// A ledger is the server's database, as another process sees it.
type ledger struct {
	*store.Store
	t *testing.T
}

func (m *machine) openLedger() ledger {
	m.t.Helper()
	l := ledger{t: m.t}
	var err error
	if m.database == "" {
		l.Store, err = store.Open(m.t.Context(), filepath.Join(m.Home, ".local", "state", "airlock"))
	} else {
		l.Store, err = store.OpenPostgres(m.t.Context(), secret.NewValue(m.database), true)
	}
	rig.Must(m.t, err)
	return l
}

func (l ledger) close() { rig.Must(l.t, l.Close()) }

const allRows = 100_000

// runs returns the oldest first.
func (l ledger) runs(kind store.Kind, number int) []store.Run {
	l.t.Helper()
	runs, err := l.Runs(l.t.Context(), store.Everything(), store.RunFilter{Kind: kind, Number: number, Most: allRows})
	rig.Must(l.t, err)
	slices.Reverse(runs)
	return runs
}

func (l ledger) unfinished() int {
	l.t.Helper()
	backlog, err := l.Backlog(l.t.Context(), store.Everything())
	rig.Must(l.t, err)
	return backlog.Queued + backlog.Deferred + backlog.Running
}

// repository is zero until the server knows of one.
func (l ledger) repository() (r store.Repository) {
	l.t.Helper()
	all, err := l.Repositories(l.t.Context(), store.Everything())
	if rig.Must(l.t, err); len(all) > 0 {
		r = all[0]
	}
	return r
}
