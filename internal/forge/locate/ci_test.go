package locate

import (
	"os"
	"path/filepath"
	"testing"
)

func TestFromCI(t *testing.T) {
	const (
		actions = "GITHUB_ACTIONS=true GITHUB_REPOSITORY=a/b "
		pull    = `{"number":12,"pull_request":{"title":"\ud800","number":12,"head":{"repo":{"full_name":"fork/b"}}}}`
		gitLab  = "GITLAB_CI=true CI_SERVER_URL=https://lab.example/gl CI_PROJECT_PATH=fork/p "
		onTea   = "gitea https://tea.example a/b#12"
	)
	tests := []struct{ name, world, event, want string }{
		{"no CI", "", "", ""},
		{"a codespace", "GITHUB_SERVER_URL=https://github.com GITHUB_REPOSITORY=a/b", "", ""},
		{"a fork's pull request is in the base", actions, pull, "github https://github.com a/b#12"},
		{"Enterprise Server", actions + "GITHUB_SERVER_URL=https://ghe.example/", pull, "github https://ghe.example a/b#12"},
		{"a comment on a pull request", actions, `{"issue":{"number":12,"pull_request":{"url":"u"}}}`, "github https://github.com a/b#12"},
		{"a comment on an issue", actions, `{"issue":{"number":12,"pull_request":null}}`, ""},
		{"a push", actions, `{"ref":"refs/heads/main"}`, ""},
		{"only a ref", actions + "GITHUB_REF=refs/pull/12/merge", "", "github https://github.com a/b#12"},
		{"Gitea", actions + "GITEA_ACTIONS=true GITHUB_SERVER_URL=https://tea.example", pull, onTea},
		{"Gitea by its API", actions + "GITHUB_API_URL=https://tea.example/api/v1 GITHUB_SERVER_URL=https://tea.example", pull, onTea},
		{"Forgejo's own names", "FORGEJO_ACTIONS=true FORGEJO_SERVER_URL=https://tea.example FORGEJO_REPOSITORY=a/b FORGEJO_REF=refs/pull/12/head", "", onTea},
		{"Gitea with no address is not github.com", actions + "GITEA_ACTIONS=true", pull, "error: do not name a server"},
		{"no repository", "GITHUB_ACTIONS=true", pull, "error: do not name a server"},
		{"a broken event", actions, `{"pull_request":`, "error: not a JSON object"},
		{"a missing event", actions + "GITHUB_EVENT_PATH=missing.json", "", "error: missing.json"},
		{"a bad number", actions, `{"pull_request":{"number":-1}}`, "error: do not name"},
		{"a fork's merge request is in the parent", gitLab + "CI_MERGE_REQUEST_IID=12 CI_MERGE_REQUEST_PROJECT_PATH=g/s/p", "", "gitlab https://lab.example/gl g/s/p!12"},
		{"a branch pipeline", gitLab, "", ""},
		{"a bad project", gitLab + "CI_MERGE_REQUEST_IID=12 CI_MERGE_REQUEST_PROJECT_PATH=../p", "", "error: do not name"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			target, ok, err := inJob(t, tt.world, tt.event).FromCI()
			got := ""
			if ok {
				got = describe(target)
			}
			check(t, got, err, tt.want)
		})
	}
}

func inJob(t *testing.T, variables, event string) *Finder {
	f := world(variables)
	if event != "" {
		path := filepath.Join(t.TempDir(), "event.json")
		if err := os.WriteFile(path, []byte(event), 0o600); err != nil {
			t.Fatal(err)
		}
		f.setenv("GITHUB_EVENT_PATH", path)
	}
	return f
}

func TestIssueFromCI(t *testing.T) {
	const actions, opened = "GITHUB_ACTIONS=true GITHUB_REPOSITORY=a/b ", `{"action":"opened","issue":{"number":12,"title":"\ud800"}}`
	for _, tt := range []struct{ name, world, event, want string }{
		{"no CI", "", "", ""},
		{"an issue", actions, opened, "https://github.com/a/b/issues/12"},
		{"Gitea's says that it is no request", actions + "GITEA_ACTIONS=true GITHUB_SERVER_URL=https://tea.example", `{"issue":{"number":12,"pull_request":null}}`, "https://tea.example/a/b/issues/12"},
		{"a comment on a pull request", actions, `{"issue":{"number":12,"pull_request":{}}}`, ""},
		{"a pull request", actions, `{"pull_request":{"number":12}}`, ""},
		{"a merge request", "GITLAB_CI=true CI_MERGE_REQUEST_IID=12", "", ""},
		{"a bad number", actions, `{"issue":{"number":"x"}}`, "error: do not name"},
		{"a broken event", actions, `{"issue":`, "error: not a JSON object"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			target, ok, err := inJob(t, tt.world, tt.event).IssueFromCI()
			got := ""
			if ok {
				got = target.IssueURL()
			}
			check(t, got, err, tt.want)
		})
	}
}
