//go:build e2e && linux

// Package recipes tests the GitHub Actions, the CI recipes and the deployment files without the services that they are for.
package recipes

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

const (
	root        = "../../"
	placeholder = "YOUR-ORG/airlock@COMMIT"

	reviewAction = "action.yml"
	triageAction = "triage/action.yml"
)

type step struct {
	ID, If, Uses, Run string
	With, Env         map[string]string
}

type workflow struct {
	Jobs map[string]struct {
		Permissions map[string]string
		Steps       []step
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func decode[T any](t *testing.T, name string) (value T) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(read(t, root+name)), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o700)); err != nil {
		t.Fatal(err)
	}
}

// run returns a program's output and exit status. The program has only PATH and the variables given.
func run(t *testing.T, folder string, env []string, program string, args ...string) (string, int) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env = folder, append([]string{"PATH=" + os.Getenv("PATH")}, env...)
	output, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		t.Fatal(err)
	}
	return string(output), cmd.ProcessState.ExitCode()
}

// lint checks a workflow in a repository that holds the action, so that actionlint reads that too.
func lint(t *testing.T, workflow, action string) (string, int) {
	t.Helper()
	repo := t.TempDir()
	write(t, filepath.Join(repo, ".git", "HEAD"), "")
	write(t, filepath.Join(repo, "airlock", "action.yml"), action)
	write(t, filepath.Join(repo, ".github", "workflows", "airlock.yml"), strings.NewReplacer(placeholder, "./airlock", "YOUR-ORG/airlock/triage@COMMIT", "./airlock").Replace(workflow))
	return run(t, repo, nil, "actionlint")
}

func TestWorkflowsPassActionlint(t *testing.T) {
	for name, action := range map[string]string{"github.yml": reviewAction, "github-forks.yml": reviewAction, "gitea.yml": reviewAction, "github-triage.yml": triageAction} {
		if output, status := lint(t, read(t, root+"examples/ci/"+name), read(t, root+action)); status != 0 {
			t.Errorf("%s:\n%s", name, output)
		}
	}
}

func TestControlActionlintFindsFaults(t *testing.T) {
	for _, tt := range []struct{ recipe, old, new, want string }{
		{"github.yml", "fail-on: major", "fail-at: major", `input "fail-at" is not defined`},
		{"github.yml", "using: composite", "using: composed", `invalid runner name "composed"`},
		{"gitea.yml", "--max-cost 1", "${{ github.event.pull_request.title }}", "potentially untrusted"},
	} {
		spoil := func(name string) string { return strings.Replace(read(t, root+name), tt.old, tt.new, 1) }
		if output, status := lint(t, spoil("examples/ci/"+tt.recipe), spoil("action.yml")); status != 1 || !strings.Contains(output, tt.want) {
			t.Errorf("with %q: status %d, want 1 and %q in:\n%s", tt.new, status, tt.want, output)
		}
	}
}

func TestNoJobForForksHasBothAKeyAndWriteAccess(t *testing.T) {
	var roles []string
	for name, job := range decode[workflow](t, "examples/ci/github-forks.yml").Jobs {
		for _, s := range job.Steps {
			if s.Run != "" || s.Uses != placeholder && !strings.Contains(s.Uses, "load-artifact@") {
				t.Errorf("%s has a step that could run the pull request: %+v", name, s)
			}
			for _, value := range s.With {
				if strings.Contains(value, "secrets.") {
					roles = append(roles, name+" has a key")
				}
			}
		}
		for scope, level := range job.Permissions {
			if level == "write" {
				roles = append(roles, name+" writes "+scope)
			}
		}
	}
	slices.Sort(roles)
	if want := []string{"publish writes pull-requests", "publish writes statuses", "review has a key"}; !slices.Equal(roles, want) {
		t.Errorf("got %q, want %q", roles, want)
	}
}

func TestRecipesUseTheModulesGoVersion(t *testing.T) {
	_, version, _ := strings.Cut(read(t, root+"go.mod"), "\ngo ")
	release := strings.Join(strings.SplitN(strings.Fields(version)[0], ".", 3)[:2], ".")
	for name, want := range map[string]string{
		reviewAction: `go-version: "` + release, triageAction: `go-version: "` + release, "Dockerfile": "golang:" + release, "examples/ci/gitea.yml": "golang:" + release,
		"examples/ci/gitlab.yml": "golang:" + release, "examples/ci/gitlab-forks.yml": "golang:" + release,
	} {
		if !strings.Contains(read(t, root+name), want) {
			t.Errorf("%s lacks %s", name, want)
		}
	}
}

// The recipes that do not use the action fetch one commit of airlock, build it and run it.
func TestScriptsBuildThePinnedCommit(t *testing.T) {
	source, bin := t.TempDir(), t.TempDir()
	write(t, filepath.Join(source, "cmd", "airlock"), "#!/bin/sh\nprintf '<%s>' \"$@\"; exit 1\n")
	write(t, filepath.Join(bin, "go"), "#!/bin/sh\n[ \"$1\" = install ] && cp \"$2\" \"$(dirname \"$0\")\"\n")
	commit, status := run(t, source, nil, "sh", "-ec", `git init -q -b main; git config user.name test; git config user.email test@example.test
		git add .; git commit -qm pinned; git rev-parse HEAD; git rm -qr cmd; git commit -qm later`)
	if status != 0 {
		t.Fatal(commit)
	}
	type pipeline struct{ Airlock struct{ Script []string } }
	var gitea []string
	for _, s := range decode[workflow](t, "examples/ci/gitea.yml").Jobs["review"].Steps {
		gitea = append(gitea, s.Run)
	}
	const review = "<review><--publish><immediate><--fail-on><major>"
	for want, script := range map[string][]string{
		review + "<--max-cost><1>": gitea,
		review:                     decode[pipeline](t, "examples/ci/gitlab.yml").Airlock.Script,
		review + "<--max-cost><1><--><--a $(b) *>": decode[pipeline](t, "examples/ci/gitlab-forks.yml").Airlock.Script,
	} {
		env := []string{
			"PATH=" + bin + ":" + os.Getenv("PATH"), "TMPDIR=" + t.TempDir(), "MERGE_REQUEST=--a $(b) *",
			"AIRLOCK_SOURCE=file://" + source, "AIRLOCK_COMMIT=" + strings.TrimSpace(commit),
		}
		if output, status := run(t, t.TempDir(), env, "sh", "-ec", strings.Join(script, "\n")); status != 1 || !strings.HasSuffix(output, want) {
			t.Errorf("status %d and %q, want 1 and %q", status, output, want)
		}
	}
}
