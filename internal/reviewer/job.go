package reviewer

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/forge/locate"
	"github.com/airlock/airlock/internal/llm"
	"github.com/airlock/airlock/internal/llm/toolserver"
	"github.com/airlock/airlock/internal/review"
	"github.com/airlock/airlock/internal/secret"
	"github.com/airlock/airlock/outbound"
)

// withJob finds the rules, models and tools for a change. Its MCP servers run for as long as work does.
func (r *Reviewer) withJob(ctx context.Context, request Request, from *source, record func(llm.Transcript), work func(review.Job) error) (err error) {
	job := review.Job{Change: from.Change, Full: request.Full, Screener: r.Screener, Progress: r.Progress, Meter: r.Stage, Record: record}
	project := r.Config.ProjectFor(from.projects...)
	if job.Rules, err = r.rulesFor(ctx, from, project.With(request.Guidance)); err != nil {
		return err
	}
	job.Rules.MaxCost = cmp.Or(request.MaxCost, project.MaxCost, job.Rules.MaxCost)
	if request.Hosted != nil && project.MaxCost > 0 { // the server has set aside no more than it says
		job.Rules.MaxCost = min(job.Rules.MaxCost, project.MaxCost)
	}

	choice, err := r.models.Choose(ctx, cmp.Or(request.Model, project.Model))
	if err != nil {
		return err
	}
	job.Models = review.Models{Review: choice.Review, Audit: choice.Audit, Fallback: choice.Fallback, Named: r.models.Model}
	if job.Filter, err = r.filterFor(from.remote); err != nil {
		return err
	}
	for _, name := range project.MCPServers {
		r.step("starting the MCP server " + name)
		server, err := toolserver.Start(ctx, name, r.Config.MCPServers[name], r.withheld(from.remote))
		if err != nil {
			return err
		}
		defer func() { r.warn(server.Close()) }()
		job.Servers = append(job.Servers, server.Tools()...)
	}
	job.History = r.historyOf(ctx, from)
	return work(job)
}

// rulesFor puts the base branch's rules on the user's general ones, and the user's particular ones on top.
// On a server, the repository's rules come last but can only narrow the operator's.
func (r *Reviewer) rulesFor(ctx context.Context, from *source, particular config.Guidance) (*review.Rules, error) {
	rules, err := review.UserRules(r.Config.Review, filepath.Dir(r.Paths.Config))
	isHosted := from.remote != nil && from.remote.isHosted
	if err == nil && from.rulesTip != "" && !isHosted {
		err = rules.AddBranch(ctx, from.Repo, from.rulesTip)
	}
	if err != nil {
		return nil, err
	}
	if rules.Guidance = rules.With(particular); isHosted {
		rules, err = rules.Narrowed(ctx, from.Repo, from.rulesTip)
	}
	if err != nil {
		return nil, err
	}
	if from.remote != nil && rules.Template == "" && slices.Contains(rules.Checks, config.CheckDescription) {
		rules.Template, err = from.remote.thread.Reader().InheritedTemplate(ctx, from.remote.target.Repo)
		r.warn(err)
	}
	return rules, nil
}

// handlingOf returns the user's wishes for the findings of a project.
func (r *Reviewer) handlingOf(names ...string) config.Handling {
	return r.Config.Review.Under(r.Config.ProjectFor(names...).Handling)
}

// withheld returns the secrets that not even an MCP server may have.
func (r *Reviewer) withheld(remote *remote) []secret.Value {
	values := slices.Concat(r.finder.AmbientTokens(), r.Secrets)
	if remote == nil || remote.token.IsZero() {
		return values
	}
	return append(values, remote.token)
}

func (r *Reviewer) filterFor(remote *remote) (*outbound.Filter, error) {
	target := locate.Target{Forge: config.Forge{Kind: config.GitHub}}
	if remote != nil {
		target = remote.target
	}
	return Filter(r.Config.Review, target, append(r.withheld(remote), r.models.Secrets()...))
}
