//go:build e2e && linux

package recipes

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

type action struct {
	Inputs map[string]struct{ Default string }
	Runs   struct{ Steps []step }
}

// A runner runs the action's shell steps as GitHub's does.
type runner struct{ action, workspace, temp string }

func newRunner(t *testing.T) runner {
	t.Helper()
	r := runner{reviewAction, t.TempDir(), t.TempDir()}
	write(t, filepath.Join(r.temp, "airlock-bin", "airlock"), `#!/bin/sh
printf '<%s>' "$@"
[ "$PWD" = "$RUNNER_TEMP" ] || echo in the workspace
env | grep FAKE | sort >"$RUNNER_TEMP/secrets"
exit "${STATUS:-0}"
`)
	return r
}

func (r runner) step(t *testing.T, id string, inputs map[string]string, env ...string) (string, int) {
	t.Helper()
	a := decode[action](t, r.action)
	s := a.Runs.Steps[slices.IndexFunc(a.Runs.Steps, func(s step) bool { return s.ID == id })]
	if strings.Contains(s.Run, "${{") {
		t.Fatal("the script holds an expression, which the runner would paste in as code")
	}
	for variable, expression := range s.Env {
		name := strings.TrimSuffix(strings.TrimPrefix(expression, "${{ inputs."), " }}")
		declared, ok := a.Inputs[name]
		if !ok {
			t.Fatalf("%s is not an input", expression)
		}
		value, given := inputs[name]
		if !given {
			value = strings.Replace(declared.Default, "${{ github.token }}", "FAKE-job", 1)
		}
		env = append(env, variable+"="+value)
	}
	env = append(env, "RUNNER_TEMP="+r.temp, "GITHUB_OUTPUT="+filepath.Join(r.temp, "output"))
	return run(t, r.workspace, env, "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", s.Run)
}

func TestActionArguments(t *testing.T) {
	const awkward = `--x "$(echo a)"; * '`
	tests := []struct {
		name   string
		inputs map[string]string
		want   string
	}{
		{"defaults", nil, "<review><--publish=immediate>"},
		{
			"every option",
			map[string]string{"fail-on": "major", "model": "m", "agents": "a,b", "max-cost": "0.5", "min-severity": "info", "full": "true", "target": "#1"},
			"<review><--publish=immediate><--fail-on=major><--model=m><--agents=a,b><--max-cost=0.5><--min-severity=info><--full><--><#1>",
		},
		{"inputs are only data", map[string]string{"model": awkward, "target": awkward}, "<review><--publish=immediate><--model=" + awkward + "><--><" + awkward + ">"},
		{"publish", map[string]string{"steps": "publish", "model": "m"}, "<reviews><publish><TEMP/airlock-review.json>"},
		{
			"publish with options",
			map[string]string{"steps": "publish", "fail-on": "never", "target": awkward, "result-file": "-a b.json"},
			"<reviews><publish><WORKSPACE/-a b.json><--fail-on=never><--to=" + awkward + ">",
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			r := newRunner(t)
			want := strings.NewReplacer("TEMP", r.temp, "WORKSPACE", r.workspace).Replace(tt.want)
			if got, status := r.step(t, "run", tt.inputs); got != want || status != 0 {
				t.Errorf("status %d and %s, want 0 and %s", status, got, want)
			}
		})
	}
}

func TestActionExitsAsAirlockDoes(t *testing.T) {
	for _, steps := range []string{"both", "review", "publish"} {
		for want := range 3 {
			if output, got := newRunner(t).step(t, "run", map[string]string{"steps": steps}, "STATUS="+strconv.Itoa(want)); got != want {
				t.Errorf("%s: status %d, want %d\n%s", steps, got, want, output)
			}
		}
	}
}

func TestActionRefusesBadInputs(t *testing.T) {
	for name, value := range map[string]string{"steps": "approve", "full": "yes", "result-file": "a\nb=c"} {
		output, status := newRunner(t).step(t, "run", map[string]string{name: value})
		if status != 2 || !strings.HasPrefix(output, `airlock: the input "`+name) || strings.Contains(output, "<review>") {
			t.Errorf("%s: status %d\n%s", name, status, output)
		}
	}
}

func TestActionKeepsTheResultOfAFailedReviewAndFollowsNoLink(t *testing.T) {
	r := newRunner(t)
	result, outside := filepath.Join(r.workspace, "result.json"), filepath.Join(t.TempDir(), "outside")
	write(t, outside, "untouched")
	if err := os.Symlink(outside, result); err != nil {
		t.Fatal(err)
	}
	log, _ := r.step(t, "run", map[string]string{"steps": "review", "result-file": "result.json"}, "STATUS=2")
	got := []string{log, read(t, result), read(t, outside), read(t, filepath.Join(r.temp, "output"))}
	if want := []string{"", "<review><--publish=none><--format=json>", "untouched", "result-file=" + result + "\n"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestActionSecrets(t *testing.T) {
	for steps, want := range map[string]string{
		"review":  "ANTHROPIC_API_KEY=FAKE-input\nGITHUB_TOKEN=FAKE-job\nOPENAI_API_KEY=FAKE-env\n",
		"publish": "GITHUB_TOKEN=FAKE-job\n",
	} {
		r := newRunner(t)
		r.step(t, "run", map[string]string{"steps": steps, "anthropic-api-key": "FAKE-input"}, "OPENAI_API_KEY=FAKE-env", "GH_TOKEN=FAKE-other")
		if got := read(t, filepath.Join(r.temp, "secrets")); got != want {
			t.Errorf("%s was given:\n%swant:\n%s", steps, got, want)
		}
	}
}

func TestActionsBuildTheirOwnSourceNotTheWorkspace(t *testing.T) {
	cache := "GOCACHE=" + t.TempDir()
	for _, name := range []string{reviewAction, triageAction} {
		t.Run(name, func(t *testing.T) { buildsItsOwnSource(t, name, cache) })
	}
}

func buildsItsOwnSource(t *testing.T, name, cache string) {
	r, source := runner{name, t.TempDir(), t.TempDir()}, t.TempDir()
	write(t, filepath.Join(source, name), "")
	for folder, says := range map[string]string{source: "action", r.workspace: "workspace"} {
		write(t, filepath.Join(folder, "go.mod"), "module example.test/airlock\n")
		write(t, filepath.Join(folder, "cmd", "airlock", "main.go"), `package main; func main() { print("`+says+`") }`)
	}
	write(t, filepath.Join(r.workspace, "go.work"), "use .\n")
	if output, status := r.step(t, "build", nil, cache); status == 0 {
		t.Errorf("it built without knowing where its source is\n%s", output)
	}
	if output, status := r.step(t, "build", nil, cache, "GITHUB_ACTION_PATH="+filepath.Join(source, filepath.Dir(name)), "GOWORK="+filepath.Join(r.workspace, "go.work")); status != 0 {
		t.Fatal(output)
	}
	if got, _ := r.step(t, "run", nil); !strings.Contains(got, "action") || strings.Contains(got, "workspace") {
		t.Errorf("it ran %q", got)
	}
}
