//go:build e2e && linux

package release_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/airlock/airlock/e2e/internal/rig"
)

// installPackage installs a deb under a scratch root, and returns that root.
func installPackage(w *rig.World, deb string) string {
	root := filepath.Join(w.Home, "root")
	w.Run("", "mkdir", "-p", root+"/var/lib/dpkg")
	w.Run("", "dpkg", "--root="+root, "--log="+w.Temp+"/dpkg.log", "--force-not-root", "--force-bad-path", "--install", deb)
	return root
}

func (s snapshot) deb() string { return filepath.Join(s.folder, baseName+".deb") }

func (s snapshot) testPackage(t *testing.T) {
	t.Parallel()
	w := rig.NewWorld(t)
	airlock := installPackage(w, s.deb()) + "/usr/bin/airlock"
	w.Run("", airlock, "install", "claude")
	wantGuarded(t, w)

	// Unpacked anew, since a slim system tells dpkg to leave documents out.
	w.Run("", "dpkg-deb", "--extract", s.deb(), ".")
	wantText(t, w.Run("", "gzip", "-dc", "usr/share/man/man1/airlock-mcp-wrap.1.gz"), ".SH SYNOPSIS", "airlock mcp wrap")
	for _, file := range []string{"bash-completion/completions/airlock", "zsh/vendor-completions/_airlock", "fish/vendor_completions.d/airlock.fish"} {
		wantText(t, w.Read("usr/share/"+file), "__complete")
	}
	notices := w.Read("usr/share/doc/airlock/THIRD_PARTY_NOTICES")
	const onlyOnWindows = "github.com/inconshreveable/mousetrap"
	wantText(t, notices, "=\nGo\n", "htmx", "Unicode, Inc.", onlyOnWindows, "go mod download github.com/riverqueue/river@v")
	for line := range strings.Lines(build(t, nil, "go", "version", "-m", airlock)) {
		if fields := strings.Fields(line); fields[0] == "dep" {
			wantText(t, notices, "=\n"+fields[1]+" "+fields[2]+"\n")
		}
	}
}

func script(t *testing.T) string {
	t.Helper()
	return filepath.Join(checkout(t), "install.sh")
}

func (s snapshot) testScript(t *testing.T) {
	t.Parallel()
	w := rig.NewWorld(t)
	folder := filepath.Join(w.Home, "Zoë's programs")
	wantText(t, w.Run("", "sh", script(t), s.address, folder), "Installed airlock v"+version, folder+" is not on your PATH")
	w.Run("", folder+"/airlock", "install", "claude")
	wantGuarded(t, w)
}

func (s snapshot) testScriptRefusals(t *testing.T) {
	t.Parallel()
	w := rig.NewWorld(t)
	w.Write("damaged/checksums.txt", w.Read(s.folder+"/checksums.txt"))
	w.Write("damaged/"+baseName+".tar.gz", "damaged")
	w.Write("empty/checksums.txt", "")
	w.Write("junk/checksums.txt", fmt.Sprintf("%x  %s.tar.gz\n", sha256.Sum256([]byte("junk")), baseName))
	w.Write("junk/"+baseName+".tar.gz", "junk")
	old, address := w.Write("bin/airlock", "old"), serve(t, w.Project)
	for from, problem := range map[string]string{
		address + "/damaged":                       "does not match its checksum",
		address + "/empty":                         "lists no release",
		address + "/junk":                          "cannot unpack",
		address + "/missing":                       "cannot fetch checksums.txt",
		strings.Replace(address, "http", "ftp", 1): "not https",
	} {
		outcome := w.Try("", "sh", script(t), from, "bin")
		wantText(t, outcome.Stderr, problem)
		if left := w.Run("", "ls", "-A", "bin"); outcome.Status != 2 || left != "airlock\n" || w.Read(old) != "old" {
			t.Errorf("%s: exit status %d, and it left %q", from, outcome.Status, left)
		}
	}
}

func TestGoInstallFromGit(t *testing.T) {
	t.Parallel()
	const module = "github.com/airlock/airlock"
	w := rig.NewWorld(t)
	git := []string{"--git-dir=" + w.Path(".git"), "--work-tree=" + checkout(t), "-c", "user.name=test", "-c", "user.email=test@example.test"}
	w.Run("", "git", append(git, "add", "--all")...)
	w.Run("", "git", append(git, "commit", "--message=Release")...)
	commit := w.Run("", "git", "rev-parse", "HEAD")[:12]

	// A module cache of its own would have every dependency compiled again, so the test tidies the shared one.
	cache := build(t, nil, "go", "env", "GOMODCACHE")
	t.Cleanup(func() {
		clone := fmt.Sprintf("cache/vcs/%x*", sha256.Sum256([]byte("git3:https://"+module)))
		for _, pattern := range []string{clone, module + "@*" + commit, "cache/download/" + module + "/@v/*" + commit + ".*"} {
			paths, err := filepath.Glob(filepath.Join(cache, pattern))
			rig.Must(t, err)
			for _, path := range paths {
				rig.Must(t, os.RemoveAll(path))
			}
		}
	})
	bin := filepath.Join(w.Home, "go", "bin")
	build(t, []string{
		"GOBIN=" + bin, "GOPROXY=file://" + cache + "/cache/download", "GOSUMDB=off", "GOPRIVATE=" + module,
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://" + w.Project + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module,
	}, "go", "install", "-modcacherw", "-ldflags=-w", module+"/cmd/...@"+commit)

	wantText(t, w.Run("", bin+"/airlock", "version"), commit)
	w.Run("", bin+"/airlock", "install", "claude")
	wantGuarded(t, w)
}
