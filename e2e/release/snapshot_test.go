//go:build e2e && linux

// Package release_test installs a release that GoReleaser built, in each way that a user can, and upgrades to it.
package release_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/airlock/airlock/e2e/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

const (
	version  = "999.0.0"
	baseName = "airlock_" + version + "_linux_" + runtime.GOARCH
)

func checkout(t *testing.T) string {
	t.Helper()
	root, err := filepath.Abs("../..")
	rig.Must(t, err)
	return root
}

// build runs a developer's tool in the checkout, with the real environment and so with Go's caches.
func build(t *testing.T, env []string, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = checkout(t), append(os.Environ(), env...), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// A snapshot is a release for this machine, in a folder and at an address.
type snapshot struct{ folder, address string }

func buildSnapshot(t *testing.T) snapshot {
	t.Helper()
	original, err := os.ReadFile("../../.goreleaser.yaml")
	rig.Must(t, err)
	settings := string(original)
	// With the compiler's settings of the other tests, nothing is compiled twice.
	for key, value := range map[string]string{"targets": "[linux_" + runtime.GOARCH + "]", "env": "[]", "flags": "[]", "version_template": version} {
		settings = regexp.MustCompile(`(?m)^( +`+key+`:).*$`).ReplaceAllString(settings, "$1 "+value)
	}
	folder := filepath.Join(t.TempDir(), "dist")
	file := folder + ".yaml"
	rig.Must(t, os.WriteFile(file, fmt.Appendf(nil, "%s\ndist: %q\n", settings, folder), 0o600))
	build(t, nil, "goreleaser", "release", "--snapshot", "--config", file)
	return snapshot{folder, serve(t, folder)}
}

func serve(t *testing.T, folder string) string {
	t.Helper()
	server := httptest.NewServer(http.FileServer(http.Dir(folder)))
	t.Cleanup(server.Close)
	return server.URL
}

func TestRelease(t *testing.T) {
	t.Parallel()
	s := buildSnapshot(t)
	t.Run("deb", s.testPackage)
	t.Run("script", s.testScript)
	t.Run("script refuses", s.testScriptRefusals)
	t.Run("upgrade", s.testUpgrades)
}
