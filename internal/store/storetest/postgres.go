//go:build e2e && linux

package storetest

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/airlock/airlock/internal/secret"
	"github.com/airlock/airlock/internal/store"
)

func onPostgres(t *testing.T, test func(*testing.T, *store.Store)) {
	t.Helper()
	t.Run("PostgreSQL", func(t *testing.T) {
		s, err := store.OpenPostgres(t.Context(), secret.NewValue(StartPostgres(t)), true)
		test(t, closedAtEnd(t, s, err))
	})
}

// StartPostgres runs an empty server, on a socket in a folder of its own, until the test ends. It returns the address.
func StartPostgres(t testing.TB) string {
	t.Helper()
	// A socket's path must be short, and under root the server's user must be able to reach it.
	folder, err := os.MkdirTemp("", "postgres") //nolint:usetesting // See above.
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(folder) })
	process := &syscall.SysProcAttr{}
	if os.Geteuid() == 0 { // PostgreSQL refuses root
		const nobody = 65534
		process.Credential, err = &syscall.Credential{Uid: nobody, Gid: nobody}, os.Chown(folder, nobody, nobody)
	}
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.Command(name, append(args, "-D", filepath.Join(folder, "data"))...)
		cmd.Dir, cmd.SysProcAttr = folder, process
		return cmd
	}
	output, initErr := command("initdb", "--auth=trust", "--no-sync", "--username=airlock", "--encoding=UTF8", "--locale=C").CombinedOutput()
	if err := cmp.Or(err, initErr); err != nil {
		t.Fatalf("initdb: %v\n%s", err, output)
	}
	server := command("postgres", "-k", folder, "-h", "")
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = server.Process.Signal(syscall.SIGQUIT)
		_ = server.Wait()
	})
	address := "postgres://airlock@/postgres?host=" + url.QueryEscape(folder)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for {
		if connection, err := pgx.Connect(ctx, address); err == nil {
			_ = connection.Close(ctx)
			return address
		} else if ctx.Err() != nil {
			t.Fatal("PostgreSQL did not start:", err)
		}
		time.Sleep(20 * time.Millisecond)
	}
}
