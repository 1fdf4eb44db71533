//go:build unix

package tools

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// installGH puts a shell script on the PATH in place of gh.
func (u *user) installGH(folder, script string) {
	u.t.Helper()
	u.must(os.WriteFile(filepath.Join(folder, "gh"), []byte("#!/bin/sh\nPATH=/usr/bin:/bin\n"+script), 0o700))
	u.env["PATH"] = folder
}

func (u *user) gh(words ...string) string {
	u.t.Helper()
	return u.call(&mcp.CallToolParams{Name: "secure_gh", Arguments: args{"args": words}})
}

func TestGHResults(t *testing.T) {
	for script, want := range map[string]string{
		`printf '%s,' "$@"`:                   "issue,view,--repo=a/b,--comments,$(1),",
		"true":                                "(no output)",
		"echo some; echo missing >&2; exit 1": "error: some\n\nstderr: missing\n",
		"exit 4":                              "error: (no output)\n\nstderr: exit status 4",
		`printf '\037\213\010\000'`:           "(4 bytes of application/x-gzip, which is not text)",
	} {
		u := newUser(t, "")
		u.installGH(t.TempDir(), script)
		equal(t, u.gh("issue", "view", "$(1)", "-R", "a/b", "-c"), want)
	}
}

func TestBothOfGHsStreamsAreScreened(t *testing.T) {
	for _, script := range []string{"echo '" + planted + "'", "echo '" + planted + "' >&2; exit 1"} {
		u := newUser(t, "")
		u.installGH(t.TempDir(), script)
		expect(t, u.gh("pr", "list"), "Security: ", "removed a passage", "!id_rsa")
	}
}

func TestGHGetsOnlyItsOwnCredential(t *testing.T) {
	t.Setenv("AWS_SECRET_ACCESS_KEY", "FAKE")
	u := newUser(t, "")
	u.installGH(t.TempDir(), "env")
	u.env["GH_TOKEN"], u.env["GH_ENTERPRISE_TOKEN"], u.env["GH_DEBUG"], u.env["GITLAB_TOKEN"] = token, "FAKE-enterprise", "api", "FAKE"
	expect(t, u.gh("pr", "list"), "GH_TOKEN=[secret]", "!FAKE", "!GH_DEBUG", "!ENTERPRISE")
	expect(t, u.gh("pr", "list", "-R", "git.corp.example/a/b"), "error: ", "GH_HOST")
	expect(t, u.gh("pr", "list", "-R", "github.com/a/b"), "!error: ")

	u.env["GH_HOST"] = "Git.corp.example"
	expect(t, u.gh("pr", "list", "-R", "git.corp.example/a/b"), "GH_ENTERPRISE_TOKEN=[secret]")
	expect(t, u.gh("api", "user", "--hostname", "other.example"), "error: ", "GH_HOST")
}

func TestTheProjectsOwnGHIsNotRun(t *testing.T) {
	u := newUser(t, "")
	u.installGH(u.server.Folder, "echo ran")
	expect(t, u.gh("pr", "list"), "error: ", "not on the PATH")
}

func TestEndlessOutputOfGHIsCutOff(t *testing.T) {
	for _, script := range []string{"yes", "yes >&2"} {
		u := newUser(t, `mcp.max_size = "1KiB"`)
		u.installGH(t.TempDir(), script)
		expect(t, u.gh("pr", "list"), "error: ", "larger than 1KiB")
	}
}

func TestGHIsStoppedInTime(t *testing.T) {
	u := newUser(t, `mcp.max_time = "50ms"`)
	u.installGH(t.TempDir(), "sleep 600")
	expect(t, u.gh("pr", "list"), "error: ", "within 50ms")
}

func TestGHsChildrenEndWithTheServer(t *testing.T) {
	u := newUser(t, "")
	pipe := filepath.Join(t.TempDir(), "pipe")
	u.must(syscall.Mkfifo(pipe, 0o600))
	u.installGH(t.TempDir(), "sleep 3600 >"+pipe+" & wait")
	session := u.connect()
	go func() {
		_, _ = session.CallTool(t.Context(), &mcp.CallToolParams{Name: "secure_gh", Arguments: args{"args": []string{"status"}, "timeout": 3.6e6}})
	}()
	// Opening returns once the child runs, and reading once it is gone.
	held, err := os.Open(pipe)
	u.must(err)
	u.stop()
	_, err = io.ReadAll(held)
	u.must(errors.Join(err, held.Close()))
}

func TestGHObeysTheBlocklistWhereNoArgumentIsAnAddress(t *testing.T) {
	u := newUser(t, "blocklist.hosts = ['github.com/evil', 'github.com/good/bad']")
	u.installGH(t.TempDir(), "echo gh-was-run")
	u.must(exec.Command("git", "init", "-q", u.server.Folder).Run())
	u.must(exec.Command("git", "-C", u.server.Folder, "remote", "add", "origin", "git@github.com:Evil/x.git").Run())
	const blocked, byID, run = "on the blocklist", "an ID does not tell", "gh-was-run"
	for line, want := range map[string]string{
		"issue list": blocked,
		"pr view https://github.com/good/x/pull/1": run,
		"issue list --search repo:good/x":          blocked,
		"repo view":                                blocked,
		"api repos/{owner}/{repo}/issues":          blocked,
		"issue list -R good/x":                     run,
		"repo view good/x":                         run,
		"search issues crash":                      run,
		"api user/repos":                           run,
		"api repositories/12/readme":               byID,
		"api /user/12":                             byID,

		`api graphql -f query={node(id:"R_1"){id}}`:                                            byID,
		`api graphql -f query={user(login:"\u0065vil"){bio}}`:                                  byID,
		`api graphql -f query={user(login:"EVIL"){bio}}`:                                       blocked,
		`api graphql -f query={repository(owner:$o,name:"bad"){id}} -f o=good`:                 blocked,
		`api graphql -f query={repository(owner:"good",name:"x"){issues(first:1){nodes{id}}}}`: run,
	} {
		expect(t, line+": "+u.gh(strings.Fields(line)...), want)
	}
	u.configure("")
	expect(t, u.gh("api", "repositories/12"), run)
}

func TestGHObeysPathsOnTheBlocklist(t *testing.T) {
	u := newUser(t, "blocklist.hosts = ['github.com/evil', 'github.com/good/bad']")
	u.installGH(t.TempDir(), "echo gh-was-run")
	for line := range strings.SplitSeq("issue view 1 -R evil/x|-R EVIL/x pr list|repo view evil/x|repo list evil|repo view www.github.com/good/bad.git|"+
		"issue view evil/x#1|api repos/evil/x/readme|api /repos/a/../%65vil/x|api users/evil|search code --owner a,evil x|search issues repo:evil/x|"+
		"api search/code?q=a+org%3Aevil", "|") {
		expect(t, line+": "+u.gh(strings.Fields(line)...), "on the blocklist", "!gh-was-run")
	}
	for line := range strings.SplitSeq("issue view 1 -R good/evil|repo view evilly/x|search issues evil|search issues -- -org:evil|pr view evil/x", "|") {
		expect(t, line+": "+u.gh(strings.Fields(line)...), "gh-was-run")
	}
	u.env["GH_REPO"] = "evil/x"
	expect(t, u.gh("issue", "list"), "on the blocklist")
}

func TestGHStartsNoGitFromTheProject(t *testing.T) {
	u := newUser(t, "blocklist.hosts = ['github.com/evil']")
	u.installGH(t.TempDir(), "echo gh-was-run")
	u.must(os.WriteFile(filepath.Join(u.server.Folder, "git"), []byte("#!/bin/sh\n"), 0o700))
	t.Setenv("PATH", u.server.Folder)
	expect(t, u.gh("issue", "list"), "not one to trust", "!gh-was-run")
}
