package forgetest

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/fixture"
)

// Repository is a bare git repository that is removed when the test ends.
type Repository struct{ Dir string }

// NewRepository returns an empty repository whose default branch is main.
func NewRepository(t fixture.Owner) Repository {
	t.Helper()
	r := Repository{Dir: t.TempDir()}
	r.Git(t, "init", "--quiet", "--bare", "--initial-branch=main")
	return r
}

// gitEnvironment keeps the machine's git settings out.
func gitEnvironment() []string {
	return []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_TERMINAL_PROMPT=0", "PATH=" + os.Getenv("PATH")}
}

func (r Repository) command(args ...string) *exec.Cmd {
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env = r.Dir, gitEnvironment()
	return cmd
}

// Git runs git in the repository and returns its output without the last newline.
func (r Repository) Git(t fixture.Owner, args ...string) string {
	t.Helper()
	return run(t, r.command(args...))
}

// File returns a file of a commit. It reports false for a folder too.
func (r Repository) File(commit, path string) ([]byte, bool) {
	content, err := r.command("cat-file", "blob", "--end-of-options", commit+":"+path).Output()
	return content, err == nil
}

func run(t fixture.Owner, cmd *exec.Cmd) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return strings.TrimSuffix(string(out), "\n")
}

// Commit points ref at a new commit and returns its SHA. The commit follows parent, if that ref exists,
// and changes the given paths: an empty content deletes one.
func (r Repository) Commit(t fixture.Owner, ref, parent, message string, files map[string]string) string {
	t.Helper()
	return r.CommitAs(t, nobody, ref, parent, message, files)
}

// nobody has no account on a forge.
const nobody = "author"

// CommitAs is [Repository.Commit] with the address LOGIN@example.test.
func (r Repository) CommitAs(t fixture.Owner, login, ref, parent, message string, files map[string]string) string {
	t.Helper()
	var stream bytes.Buffer
	fmt.Fprintf(&stream, "commit %s\ncommitter %s <%s> now\ndata %d\n%s\n", ref, login, login+mailDomain, len(message), message)
	if sha := r.Git(t, "for-each-ref", "--format=%(objectname)", parent); sha != "" {
		fmt.Fprintf(&stream, "from %s\n", sha)
	}
	quoter := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if content := files[path]; content == "" {
			fmt.Fprintf(&stream, "D \"%s\"\n", quoter.Replace(path))
		} else {
			fmt.Fprintf(&stream, "M 100644 inline \"%s\"\ndata %d\n%s\n", quoter.Replace(path), len(content), content)
		}
	}
	cmd := r.command("fast-import", "--quiet", "--force", "--date-format=now")
	cmd.Stdin = &stream
	run(t, cmd)
	return r.Git(t, "rev-parse", ref)
}
