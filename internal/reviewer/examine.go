package reviewer

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/airlock/airlock/internal/action"
	"github.com/airlock/airlock/internal/git"
	"github.com/airlock/airlock/internal/llm/catalog"
	"github.com/airlock/airlock/internal/review"
	"github.com/airlock/airlock/internal/sandbox"
	"github.com/airlock/airlock/internal/store"
)

// A Probe tries one thing that reviews depend on. None costs money or writes to a forge.
type Probe struct {
	Subject string
	// Optional is true if local reviews work without it.
	Optional bool
	Run      func(context.Context) (detail string, _ error)
}

// IsInUse reports whether the user has set anything up for reviews, or has run one.
func (r *Reviewer) IsInUse() bool {
	_, err := os.Stat(filepath.Join(r.Paths.State, store.FileName))
	return err == nil || r.Config.Model.Name != "" ||
		len(r.Config.Forges)+len(r.Config.Providers)+len(r.models.Secrets())+len(r.finder.AmbientTokens())+len(r.finder.Logins()) > 0
}

// Probes returns those for a target or, without one, for the clone's own repository.
func (r *Reviewer) Probes(target string) []Probe {
	probes := []Probe{
		{Subject: "git", Run: func(ctx context.Context) (string, error) {
			version, err := git.Version(ctx)
			return "git " + version, err
		}},
		{Subject: "model", Run: r.probeModel},
		{Subject: "forge", Optional: target == "", Run: func(ctx context.Context) (string, error) { return r.probeForge(ctx, target) }},
		{Subject: "agents", Run: func(ctx context.Context) (string, error) {
			_, selected, err := r.Agents(ctx)
			return review.Count(len(selected), "agent") + " will run", err
		}},
	}
	if len(r.Config.MCPServers) > 0 {
		probes = append(probes, Probe{Subject: "sandbox", Run: func(ctx context.Context) (string, error) {
			return "MCP servers can be confined", sandbox.Check(ctx)
		}})
	}
	return probes
}

func (r *Reviewer) probeModel(ctx context.Context) (string, error) {
	choice, err := r.models.Choose(ctx, "")
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%s reviews, and %s audits", choice.Review, choice.Audit), catalog.Check(ctx, choice)
}

func (r *Reviewer) probeForge(ctx context.Context, named string) (string, error) {
	target, found, err := r.targetOf(ctx, named)
	if err != nil {
		return "", err
	} else if !found {
		// The kind of an unknown server is not asked for: it has no token, which is what is reported.
		if target, found = r.finder.FromRemotes(); !found {
			return "", errors.New("this folder has no remote, so no forge was tried\nhint: name a request, as in `airlock doctor review URL`")
		}
	}
	token, err := r.finder.Token(ctx, target.Forge)
	if err != nil {
		return "", err
	} else if token.Value.IsZero() {
		return "", r.NoToken(target)
	}
	client, self, err := logIn(ctx, target, token)
	if err == nil && target.Number > 0 {
		_, err = action.Open(ctx, client, target.Ref(), self)
	}
	if err == nil {
		err = git.Reach(ctx, GitRemote(target, token.Value))
	}
	return fmt.Sprintf("%s can be read as %s, with the token from %s", target.Name(), self.Login, token.Source), err
}

// Agents returns every agent that a review of this clone could use, and those that it would.
func (r *Reviewer) Agents(ctx context.Context) (all, selected []review.Agent, _ error) {
	// Without a checkout or a base branch there are still the user's and the built-in ones.
	from, _ := r.localSource(ctx, Local{})
	defer r.release(&from)
	rules, err := r.rulesFor(ctx, &from, r.Config.ProjectFor(from.projects...).Guidance)
	if err != nil {
		return nil, nil, err
	}
	all, _ = rules.Known.Select([]string{"all"}) // that name is always known
	selected, err = rules.Selected()
	return all, selected, err
}
