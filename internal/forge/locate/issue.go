package locate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/config"
)

var (
	errIssue  = errors.New("that does not name an issue\nhint: give its URL, OWNER/REPO#12, or in a clone just its number")
	errNoRepo = errors.New("no repository is named, and this is not a clone with a remote on a forge\nhint: give the repository's URL, or OWNER/REPO")
)

// ParseIssue reads an issue's URL, [HOST/]OWNER/REPO#12, #12 or 12.
// It uses the network only to ask an unknown server, with no token, what kind it is.
func (f *Finder) ParseIssue(ctx context.Context, target string) (Target, error) {
	repo, mark, number := splitShort(target)
	if number == 0 {
		return f.parseIssueURL(ctx, target)
	}
	if mark == "!" {
		return Target{}, errIssue
	}
	t, err := f.repository(ctx, repo)
	if err == nil {
		t.Number = number
	}
	return t, err
}

func (f *Finder) parseIssueURL(ctx context.Context, raw string) (Target, error) {
	page, ok := parseHostOrURL(raw)
	if !ok {
		return Target{}, errIssue
	}
	if instance, path, ok := f.holder(page); ok {
		end, number := findIssue(path, instance.Kind)
		if number == 0 {
			return Target{}, fmt.Errorf("that is not the page of an issue on %s\nhint: its URL has the form %s/OWNER/REPO/%s/12",
				instance.URL, instance.URL, dialectOf(instance.Kind).issues)
		}
		return newTarget(instance, path[:end], number)
	}
	end, number := findIssue(page.path, config.GitLab)
	if number == 0 {
		return Target{}, errIssue
	}
	t, err := onUnknownHost(ctx, page, end)
	if err == nil {
		t.Number = number
	}
	return t, err
}

func findIssue(path []string, kind config.ForgeKind) (end, number int) {
	if kind == config.GitLab {
		return findNumber(path, kind, "issues", "work_items")
	}
	return findNumber(path, kind, "issues")
}

// ParseRepo reads a repository's URL or [HOST/]OWNER/REPO. An empty name means that of the CI job or the clone.
// It uses the network as [Finder.ParseIssue] does.
func (f *Finder) ParseRepo(ctx context.Context, name string) (Target, error) {
	if name = strings.TrimSpace(name); len(name) > longestAddress {
		return Target{}, errRepo
	}
	if !strings.Contains(name, "://") {
		return f.repository(ctx, name)
	}
	page, ok := parseSite(name)
	if !ok || len(page.path) == 0 {
		return Target{}, errRepo
	}
	last := &page.path[len(page.path)-1]
	*last = strings.TrimSuffix(*last, ".git")
	instance, path, ok := f.holder(page)
	switch {
	case !ok:
		return onUnknownHost(ctx, page, beforeDash(page.path))
	case instance.Kind == config.GitLab:
		return newTarget(instance, path[:beforeDash(path)], 0)
	default:
		return newTarget(instance, path[:min(2, len(path))], 0)
	}
}

// beforeDash counts the segments before the "-" with which GitLab ends a project's path.
func beforeDash(path []string) int { return slices.Index(append(slices.Clip(path), "-"), "-") }

// repository finds [HOST/]OWNER/REPO, or the current one, where no sign tells the kind of forge.
func (f *Finder) repository(ctx context.Context, repo string) (Target, error) {
	remotes := f.remotes()
	if repo == "" {
		if _, inJob, err := f.jobRepository(); !inJob && err == nil && len(remotes) == 0 {
			return Target{}, errNoRepo
		}
		return f.current(ctx, "")
	}
	var mark sign
	if strings.Count(repo, "/") > 1 {
		mark = "!" // Without a host, only GitLab has such paths.
		page, hasHost := parseHostOrURL(repo)
		_, _, isKnown := f.knownByName(repo)
		if hasHost && !isKnown && !strings.ContainsAny(repo, "?#") && !slices.ContainsFunc(remotes, func(r remote) bool { return r.mayBe(repo) }) {
			return onUnknownHost(ctx, page, len(page.path))
		}
	}
	instance, path, err := f.instanceFor(ctx, repo, mark)
	if err != nil {
		return Target{}, err
	}
	return newTarget(instance, path, 0)
}

// onUnknownHost returns the repository whose path ends after so many of the page's segments.
// GitHub and Gitea spell these pages alike, so unless GitLab's dash follows, the server is asked.
func onUnknownHost(ctx context.Context, page site, end int) (Target, error) {
	root, path := page.upTo(0).String(), page.path[:end]
	t, err := newTarget(config.Forge{Kind: config.GitLab, URL: root}, path, 0)
	if err != nil || end < len(page.path) && page.path[end] == "-" {
		return t, err
	}
	if instance, path, ok := identifyBelow(ctx, root, path); ok {
		return newTarget(instance, path, 0)
	}
	return Target{}, cmp.Or(ctx.Err(), fmt.Errorf("cannot tell what kind of forge %s is\n"+
		"hint: check the address, or describe the instance under [forge.NAME] in your settings", root))
}
