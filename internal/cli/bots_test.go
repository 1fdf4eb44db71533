//go:build unix

package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/forgetest"
)

// TestBotScripts runs stories on a GitLab at $REPO, whose issue 2 repeats issue 1. `issue N` prints how one stands.
func TestBotScripts(t *testing.T) {
	git, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "bots"), RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			server := forgetest.Start(t, config.GitLab)
			server.Grant("owner", true)
			server.PushBase(t, map[string]string{"CODEOWNERS": "* @owner\n", "upload/chunker.go": "package upload\n\n// chunker splits an archive.\n"})
			report := forgetest.Report{Title: "Uploading a large archive times out \x1b[2J", Body: "An archive above two gigabytes times out in upload/chunker.go.", Created: time.Now().Add(-time.Hour)}
			server.OpenIssue(report)
			report.Created = time.Now()
			server.OpenIssue(report)
			server.OpenIssue(forgetest.Report{Title: "An embargoed archive", Confidential: true})
			env.Values["forge"] = server
			env.Setenv("PATH", filepath.SplitList(env.Getenv("PATH"))[0]+string(filepath.ListSeparator)+filepath.Dir(git))
			env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("GITLAB_HOST", server.URL)
			env.Setenv("GITLAB_TOKEN", server.Token)
			env.Setenv("REPO", server.URL+"/"+server.Repo)
			return os.MkdirAll(env.Getenv("HOME"), 0o700)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status, "capture": capture, "issue": func(ts *testscript.TestScript, _ bool, args []string) {
			server := ts.Value("forge").(*forgetest.Server)
			ref := forge.Ref{Repo: server.Repo}
			_, err := fmt.Sscan(args[0], &ref.Number)
			ts.Check(err)
			filed := server.Issue(ref)
			fmt.Fprintf(ts.Stdout(), "closed=%t assignees=%v comments=%d\n", filed.Closed, filed.Assignees, len(filed.Comments))
		}},
	})
}

// capture NAME REGEXP sets a variable to what the expression's group finds in stdout.
func capture(ts *testscript.TestScript, _ bool, args []string) {
	found := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if found == nil {
		ts.Fatalf("stdout has no match for %s", args[1])
	}
	ts.Setenv(args[0], found[1])
}
