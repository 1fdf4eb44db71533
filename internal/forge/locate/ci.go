package locate

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/airlock/airlock/internal/config"
)

// FromCI returns the request that this job of GitHub, Gitea or Forgejo Actions or of GitLab CI is for.
// It reports false outside CI, and in a job for something else, such as a push.
func (f *Finder) FromCI() (Target, bool, error) {
	about, err := f.jobSubject()
	if err != nil {
		return Target{}, false, err
	}
	return f.jobTarget(about.request)
}

// IssueFromCI returns the issue that this Actions job is for. It reports false in any other job, and outside CI.
func (f *Finder) IssueFromCI() (Target, bool, error) {
	about, err := f.jobSubject()
	if err != nil {
		return Target{}, false, err
	}
	return f.jobTarget(about.issue)
}

func (f *Finder) jobTarget(digits string) (Target, bool, error) {
	if digits == "" {
		return Target{}, false, nil
	}
	number, isNumber := parseNumber(digits)
	t, ok, err := f.jobRepository()
	if err != nil || !ok || !isNumber {
		return Target{}, false, cmp.Or(err, errJob)
	}
	t.Number = number
	return t, true, nil
}

var errJob = errors.New("this CI job's variables do not name a server, a repository and a number\nhint: " + giveURL)

func (f *Finder) inGitLabCI() bool { return f.env("GITLAB_CI", "CI_MERGE_REQUEST_IID") != "" }

func (f *Finder) inActions() bool {
	return f.env("GITHUB_ACTIONS", "GITEA_ACTIONS", "FORGEJO_ACTIONS") != "" || f.actionsEnv("EVENT_PATH") != ""
}

// actionsEnv reads a variable of the Actions runner. Forgejo has a name of its own for each.
func (f *Finder) actionsEnv(name string) string { return f.env("GITHUB_"+name, "FORGEJO_"+name) }

// actionsServer has no URL if no variable names one.
func (f *Finder) actionsServer() config.Forge {
	server := config.Forge{Kind: config.GitHub, URL: f.env("GITHUB_SERVER_URL")}
	if f.env("GITEA_ACTIONS", "FORGEJO_ACTIONS", "FORGEJO_EVENT_PATH") != "" || strings.HasSuffix(strings.TrimRight(f.actionsEnv("API_URL"), "/"), "/api/v1") {
		server = config.Forge{Kind: config.Gitea, URL: f.actionsEnv("SERVER_URL")}
	}
	return server
}

// actionsAddress is the server that the runner's token is for, or "" if that is a Gitea with no address.
func (f *Finder) actionsAddress() string {
	server := f.actionsServer()
	if server.Kind == config.GitHub {
		return cmp.Or(server.URL, gitHubURL)
	}
	return server.URL
}

func (f *Finder) jobRepository() (Target, bool, error) {
	var server, repo string
	switch {
	case f.inGitLabCI():
		// A fork's pipeline runs in the fork, but its request is in the parent.
		server, repo = f.env("CI_SERVER_URL"), f.env("CI_MERGE_REQUEST_PROJECT_PATH", "CI_PROJECT_PATH")
	case f.inActions():
		server, repo = f.actionsAddress(), f.actionsEnv("REPOSITORY")
	}
	if repo == "" {
		return Target{}, false, nil
	}
	instance, ok := at(f.known(), canonical(server))
	t, err := newTarget(instance, strings.Split(repo, "/"), 0)
	if !ok || err != nil {
		return Target{}, false, errJob
	}
	return t, true, nil
}

// subject holds the number of what a job is for, as its variables spell it.
type subject struct{ request, issue string }

func (f *Finder) jobSubject() (about subject, err error) {
	switch event := f.actionsEnv("EVENT_PATH"); {
	case f.inGitLabCI():
		about.request = f.env("CI_MERGE_REQUEST_IID")
	case event != "":
		if about, err = readEvent(event); err != nil {
			return subject{}, fmt.Errorf("%w\nhint: make the file in GITHUB_EVENT_PATH readable here, or %s", err, giveURL)
		}
	case f.inActions():
		if rest, ok := strings.CutPrefix(f.actionsEnv("REF"), "refs/pull/"); ok {
			about.request, _, _ = strings.Cut(rest, "/")
		}
	}
	return about, nil
}

// readEvent returns what an Actions event is about.
func readEvent(path string) (subject, error) {
	const largestEvent = 32 << 20
	file, err := os.Open(path)
	if err != nil {
		return subject{}, err
	}
	defer func() { _ = file.Close() }()
	var event struct {
		PullRequest *struct {
			Number jsontext.Value `json:"number"`
		} `json:"pull_request"`
		Issue struct {
			Number      jsontext.Value `json:"number"`
			PullRequest *struct{}      `json:"pull_request"`
		} `json:"issue"`
	}
	// A stranger's title may hold half of a surrogate pair, and the decoder's errors may quote it.
	if json.UnmarshalRead(io.LimitReader(file, largestEvent), &event, jsontext.AllowInvalidUTF8(true)) != nil {
		return subject{}, errors.New("this CI job's event is not a JSON object of at most 32 MiB")
	}
	switch {
	case event.PullRequest != nil:
		return subject{request: string(event.PullRequest.Number)}, nil
	case event.Issue.PullRequest != nil:
		return subject{request: string(event.Issue.Number)}, nil
	}
	return subject{issue: string(event.Issue.Number)}, nil
}
