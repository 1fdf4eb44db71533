package locate

import (
	"fmt"
	"strings"
	"testing"
)

const (
	teaWorld = "gitea|https://tea.example/git "
	labWorld = "gitlab|https://lab.example:8443/gl "
)

func TestParseIssue(t *testing.T) {
	const (
		widgets = "https://github.com/acme/widgets/issues/12"
		onTea   = "https://tea.example/git/acme/widgets/issues/12"
		onLab   = "https://lab.example:8443/gl/g/s/p/-/issues/12"
	)
	for _, tt := range []struct{ world, target, want string }{
		{"", " HTTPS://www.github.com/acme/widgets/issues/12/?a=1#issuecomment-3\r\n", widgets},
		{"", "github.com/acme/widgets/issues/12", widgets},
		{"", "https://github.com/issues/issues/issues/3", "https://github.com/issues/issues/issues/3"},
		{teaWorld, onTea, onTea},
		{labWorld, onLab, onLab},
		{labWorld, "https://lab.example:8443/gl/g/s/p/-/work_items/12#note_1", onLab},
		{labWorld, "https://lab.example:8443/gl/g/s/p/issues/12", onLab},
		{"", "https://h.example/g/s/p/-/work_items/12", "https://h.example/g/s/p/-/issues/12"},

		{"", "acme/widgets#12", widgets},
		{"", "g/s/p#12", "https://gitlab.com/g/s/p/-/issues/12"},
		{labWorld, "g/p#12", "https://lab.example:8443/gl/g/p/-/issues/12"},
		{teaWorld + labWorld, "g/s/p#12", onLab},
		{teaWorld + labWorld, "acme/widgets#12", "error: several forges"},
		{teaWorld + labWorld, "tea.example/git/acme/widgets#12", onTea},
		{"origin>git@gitlab.com:acme/widgets", "acme/widgets#12", "https://gitlab.com/acme/widgets/-/issues/12"},
		{"origin>git@gitlab.com:acme.io/s/p", "acme.io/s/p#12", "https://gitlab.com/acme.io/s/p/-/issues/12"},
		{labWorld + "origin>git@lab.example:g/s/p.git", "#12", onLab},
		{"origin>git@github.com:me/widgets upstream>git@github.com:acme/widgets", "12", widgets},
		{"GITHUB_ACTIONS=true GITHUB_REPOSITORY=acme/widgets", "12", widgets},

		{"", "12", "error: not a clone"},
		{"", "", "error: does not name an issue"},
		{"", "acme/widgets", "error: does not name an issue"},
		{"", "g/p!12", "error: does not name an issue"},
		{"", "acme/widgets#0", "error: does not name an issue"},
		{"", "a/../b#12", "error: not the path"},
		{"", "https://github.com/acme/widgets/pull/12", "error: https://github.com/OWNER/REPO/issues/12"},
		{"", "https://github.com/acme/widgets/work_items/12", "error: not the page of an issue"},
		{"", "https://github.com@evil.example/a/b/issues/1", "error: does not name an issue"},
		{"", strings.Repeat("a/", longestAddress) + "b#1", "error: does not name an issue"},
	} {
		t.Run(fmt.Sprintf("%.60s", tt.target), func(t *testing.T) {
			got, err := world(tt.world).ParseIssue(t.Context(), tt.target)
			check(t, got.IssueURL(), err, tt.want)
		})
	}
}

func TestParseRepo(t *testing.T) {
	const widgets = "github https://github.com acme/widgets"
	for _, tt := range []struct{ world, name, want string }{
		{"", " acme/widgets\n", widgets},
		{"", "github.com/acme/widgets", widgets},
		{"", "https://github.com/acme/widgets.git", widgets},
		{"", "https://github.com/acme/widgets/tree/main/docs?tab=1", widgets},
		{"", "g/s/p", "gitlab https://gitlab.com g/s/p"},
		{labWorld, "https://lab.example:8443/gl/g/s/p/-/issues", "gitlab https://lab.example:8443/gl g/s/p"},
		{teaWorld, "acme/widgets", "gitea https://tea.example/git acme/widgets"},
		{"origin>git@github.com:acme/widgets", "", widgets},
		{"GITLAB_CI=true CI_SERVER_URL=https://lab.example CI_PROJECT_PATH=g/p origin>git@github.com:acme/widgets", "", "gitlab https://lab.example g/p"},

		{"", "", "error: no repository is named"},
		{"", "widgets", "error: not the path"},
		{"", "acme/widgets#12", "error: not the path"},
		{"", "https://github.com", "error: not the path"},
		{"", "https://github.com/acme", "error: not the path"},
		{"", "https://user:FAKE@github.com/acme/widgets", "error: not the path"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			got, err := world(tt.world).ParseRepo(t.Context(), tt.name)
			check(t, describe(got), err, tt.want)
		})
	}
}

func TestAnUnknownHostIsAskedItsKind(t *testing.T) {
	for _, tt := range []struct{ api, repo, want string }{
		{"/api/v3/meta", "/a/b", "github URL a/b"},
		{"/git/api/v1/version", "/git/a/b", "gitea URL/git a/b"},
		{"/api/v4/version", "/g/s/p", "gitlab URL g/s/p"},
		{"/none", "/a/b", "error: cannot tell"},
	} {
		server, f := serveAPI(t, tt.api, 200), world("GITHUB_TOKEN=FAKE")
		want := strings.Replace(tt.want, "URL", server.URL, 1)
		repo, err := f.ParseRepo(t.Context(), server.URL+tt.repo)
		check(t, describe(repo), err, want)
		issue, err := f.ParseIssue(t.Context(), server.URL+tt.repo+"/issues/12")
		if repo.Number = 12; err == nil && issue != repo || (err == nil) == strings.HasPrefix(want, "error") {
			t.Errorf("the issue is %+v, %v; want it in %s", issue, err, want)
		}
	}
}

func TestAnUnknownHostIsNotTakenForAGroup(t *testing.T) {
	host := strings.TrimPrefix(serveAPI(t, "/", 200).URL, "http://")
	_, err := world("").ParseIssue(t.Context(), host+"/a/b#12")
	check(t, "", err, "error: cannot tell what kind of forge https://"+host)
}
