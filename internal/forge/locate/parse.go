package locate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/airlock/airlock/internal/config"
)

const giveURL = "give the full URL"

var errTarget = errors.New("that does not name a pull or merge request\n" +
	"hint: give its URL, OWNER/REPO#12, GROUP/PROJECT!12, or in a clone just its number")

// A sign is the "#" or "!" before a request's number, or "".
type sign string

// suits reports whether a forge could write its requests so. One of unknown kind could.
func (s sign) suits(kind config.ForgeKind) bool {
	return s == "" || kind == "" || (s == "!") == (kind == config.GitLab)
}

// Parse reads a request's URL, [HOST/]OWNER/REPO#12, [HOST/]GROUP/PROJECT!12, #12, !12 or 12.
// It uses the network only to ask a remote's unknown server, with no token, what kind it is.
func (f *Finder) Parse(ctx context.Context, target string) (Target, error) {
	repo, mark, number := splitShort(target)
	if number == 0 {
		return f.parseURL(target)
	}
	if repo == "" {
		t, err := f.current(ctx, mark)
		if err == nil {
			t.Number = number
		}
		return t, err
	}
	instance, path, err := f.instanceFor(ctx, repo, mark)
	if err != nil {
		return Target{}, err
	}
	return newTarget(instance, path, number)
}

// splitShort reads [REPO]SIGN NUMBER or a number alone. For anything else the number is 0.
func splitShort(target string) (repo string, mark sign, number int) {
	target = strings.TrimSpace(target)
	i := strings.LastIndexAny(target, "#!")
	number, ok := parseNumber(target[i+1:])
	if !ok || len(target) > longestAddress || strings.Contains(target, "://") {
		return "", "", 0
	}
	return target[:max(i, 0)], sign(target[max(i, 0) : i+1]), number
}

func parseNumber(digits string) (int, bool) {
	n, err := strconv.ParseUint(digits, 10, 31)
	return int(n), err == nil && n > 0
}

func (f *Finder) parseURL(raw string) (Target, error) {
	page, ok := parseHostOrURL(raw)
	if !ok {
		return Target{}, errTarget
	}
	if instance, path, ok := f.holder(page); ok {
		end, number := findRequest(path, instance.Kind)
		if number == 0 {
			return Target{}, fmt.Errorf("that is not the page of a request on %s\nhint: its URL has the form %s/OWNER/REPO/%s/12",
				instance.URL, instance.URL, dialectOf(instance.Kind).requests)
		}
		return newTarget(instance, path[:end], number)
	}
	var found Target
	err, earliest := errTarget, len(page.path)
	for _, kind := range [...]config.ForgeKind{config.GitLab, config.GitHub, config.Gitea} {
		end, number := findRequest(page.path, kind)
		if number == 0 || end >= earliest {
			continue
		}
		start := end - 2
		if earliest = end; kind == config.GitLab {
			start = 0 // a sub-path cannot be told from a group
		}
		found, err = newTarget(config.Forge{Kind: kind, URL: page.upTo(start).String()}, page.path[start:end], number)
	}
	return found, err
}

func findRequest(path []string, kind config.ForgeKind) (end, number int) {
	return findNumber(path, kind, strings.TrimPrefix(dialectOf(kind).requests, "-/"))
}

// findNumber looks for /WORD/12 in a path, and returns how many segments come before it.
func findNumber(path []string, kind config.ForgeKind, words ...string) (end, number int) {
	for i := 2; i+1 < len(path); i++ {
		digits := strings.TrimSuffix(strings.TrimSuffix(path[i+1], ".diff"), ".patch")
		if number, ok := parseNumber(digits); ok && slices.Contains(words, path[i]) {
			if kind == config.GitLab && path[i-1] == "-" { // older links have no dash
				return i - 1, number
			}
			return i, number
		}
	}
	return 0, 0
}

// current returns the repository of the CI job or the clone.
func (f *Finder) current(ctx context.Context, mark sign) (Target, error) {
	if t, ok, err := f.jobRepository(); ok || err != nil {
		return t, err
	}
	remotes := f.remotes()
	if kept := suiting(remotes, mark); len(kept) > 0 {
		remotes = kept
	}
	r, err := preferred(remotes)
	if err != nil {
		return Target{}, err
	}
	return r.identified(ctx, mark)
}

// knownByName reads HOST/OWNER/REPO on a known instance.
func (f *Finder) knownByName(repo string) (config.Forge, []string, bool) {
	for _, scheme := range [...]string{"https://", "http://"} {
		if page, ok := parseSite(scheme + repo); ok && !strings.ContainsAny(repo, "?#") {
			if instance, path, ok := f.holder(page); ok && len(path) >= 2 {
				return instance, path, true
			}
		}
	}
	return config.Forge{}, nil, false
}

// instanceFor decides where a repository is, from the most telling evidence that there is.
func (f *Finder) instanceFor(ctx context.Context, repo string, mark sign) (config.Forge, []string, error) {
	if instance, path, ok := f.knownByName(repo); ok {
		return instance, path, nil
	}
	path := strings.Split(repo, "/")
	fallback := publicGitHub()
	if mark == "!" {
		fallback = publicGitLab()
	}
	if _, err := newTarget(fallback, path, 0); err != nil {
		return config.Forge{}, nil, err
	}
	remotes := suiting(f.remotes(), mark)
	var holders []config.Forge
	for _, r := range remotes {
		if !r.mayBe(repo) {
			continue
		}
		t, err := r.identified(ctx, mark)
		if err != nil {
			return config.Forge{}, nil, err
		}
		if mark.suits(t.Forge.Kind) && strings.EqualFold(t.Repo, repo) {
			holders = append(holders, t.Forge)
		}
	}
	if len(holders) == 0 {
		holders = f.nearby(ctx, remotes, mark)
	}
	if len(holders) == 0 {
		return fallback, path, ctx.Err()
	}
	instance, err := only(holders, giveURL+", or put the host first, as in HOST/OWNER/REPO")
	return instance, path, err
}

// nearby returns the instance of the CI job, or else of the clone, or else those that the user has named.
func (f *Finder) nearby(ctx context.Context, remotes []remote, mark sign) []config.Forge {
	if t, ok, _ := f.jobRepository(); ok && mark.suits(t.Forge.Kind) {
		return []config.Forge{t.Forge}
	}
	if r, err := preferred(remotes); err == nil {
		remotes = []remote{r}
	}
	var instances []config.Forge
	for _, r := range remotes {
		if t, err := r.identified(ctx, ""); err == nil && mark.suits(t.Forge.Kind) {
			instances = append(instances, t.Forge)
		}
	}
	if len(instances) > 0 {
		return instances
	}
	return slices.DeleteFunc(f.named(), func(instance config.Forge) bool { return !mark.suits(instance.Kind) })
}
