//go:build e2e && linux

package release_test

import (
	"path/filepath"
	"testing"

	"github.com/airlock/airlock/e2e/internal/rig"
)

// copyOld puts the tests' own build, whose version is lower than the snapshot's, in a folder.
func copyOld(t *testing.T, w *rig.World, folder string) {
	t.Helper()
	w.Run("", "mkdir", "-p", folder)
	w.Run("", "cp", rig.Program(t, "airlock"), rig.Program(t, "airlock-hook"), folder)
}

func (s snapshot) testUpgrades(t *testing.T) {
	t.Parallel()
	// Each installs the old version so that it is found in bin, and returns the step that upgrades it.
	ways := map[string]func(t *testing.T, w *rig.World, bin string) func(){
		"airlock update": func(t *testing.T, w *rig.World, bin string) func() {
			t.Helper()
			copyOld(t, w, bin)
			w.Run("", bin+"/airlock", "config", "set", "update.url", s.address)
			return func() { w.Run("", bin+"/airlock", "update", "--force") }
		},
		"script": func(t *testing.T, w *rig.World, bin string) func() {
			t.Helper()
			copyOld(t, w, bin)
			return func() { w.Run("", "sh", script(t), s.address, bin) }
		},
		"deb": func(t *testing.T, w *rig.World, _ string) func() {
			t.Helper()
			copyOld(t, w, "old/usr/bin")
			w.Write("old/DEBIAN/control", "Package: airlock\nVersion: 0.1\nArchitecture: all\nMaintainer: test\nDescription: old\n")
			w.Run("", "dpkg-deb", "--nocheck", "-Znone", "--build", "old", "old.deb")
			installPackage(w, "old.deb")
			return func() { installPackage(w, s.deb()) }
		},
		"versioned folder behind links": func(t *testing.T, w *rig.World, bin string) func() {
			t.Helper()
			link := func(folder string) { w.Run("", "ln", "-sf", folder+"/airlock", folder+"/airlock-hook", bin) }
			old, next := w.Home+"/Cellar/airlock/0.1/bin", w.Home+"/Cellar/airlock/"+version+"/bin"
			copyOld(t, w, old)
			w.Run("", "mkdir", "-p", bin, next)
			link(old)
			return func() {
				w.Run("", "tar", "-xzf", filepath.Join(s.folder, baseName+".tar.gz"), "-C", next)
				link(next)
				w.Run("", "rm", "-r", old)
			}
		},
	}
	for name, installOld := range ways {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := rig.NewWorld(t)
			bin := filepath.Join(w.Home, "root/usr/bin")
			w.Setenv("PATH", bin+":/usr/bin:/bin")
			upgrade, airlock := installOld(t, w, bin), bin+"/airlock"
			w.Run("", airlock, "install", "claude")
			event := rig.Object{
				"hook_event_name": "PostToolUse", "session_id": "before", "cwd": w.Project, "tool_name": "Bash",
				"tool_input": rig.Object{"command": "cat earlier.md"}, "tool_response": rig.Object{"stdout": planted},
			}
			wantText(t, w.Run(event.String(), bin+"/airlock-hook", "claude"), "[airlock")
			records := func() string {
				return w.Run("", "sh", "-c", "cd && find .claude .local -type f -exec sha256sum {} + | sort")
			}
			before := records()

			upgrade()

			wantText(t, w.Run("", airlock, "version"), "airlock v"+version)
			if after := records(); after != before {
				t.Errorf("the upgrade changed the user's files from\n%s\nto\n%s", before, after)
			}
			wantText(t, w.Run("", airlock, "threats"), "instruction_override")
			wantGuarded(t, w)
		})
	}
}
