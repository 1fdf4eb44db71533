package demo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/desk"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/forgetest"
	"github.com/airlock/airlock/internal/forge/webhook"
	"github.com/airlock/airlock/internal/forge/webhook/webhooktest"
	"github.com/airlock/airlock/internal/httpclient"
	"github.com/airlock/airlock/internal/secret"
	"github.com/airlock/airlock/internal/store"
)

// A player acts out the story's past on the forge.
type player struct {
	*Demo
	main map[string]string
	// ages and issues are by number.
	ages   map[int]time.Duration
	issues map[int]issue
}

func (d *Demo) play(ctx context.Context) (err error) {
	p := &player{Demo: d, ages: map[int]time.Duration{}, issues: map[int]issue{}}
	if p.main, err = readShop(); err != nil {
		return err
	}
	for _, step := range []func(context.Context) error{p.found, d.settle, p.openAll, d.settle, p.decideAll, d.settle, p.closeAll, d.settle} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return backdate(ctx, d.bot.Store, p.ages)
}

func (p *player) found(ctx context.Context) error {
	for _, login := range p.story.Members {
		p.forge.Grant(login, true)
	}
	for _, label := range p.story.Labels {
		p.forge.AddLabel(label.Name, label.Description)
	}
	head := p.forge.Repository.CommitAs(p.scratch, maintainer, forgetest.MainRef, forgetest.MainRef, "Open the shop", p.main)
	return p.deliver(ctx, webhook.Event{Kind: webhook.Pushed, Head: head})
}

// openAll opens the issues and the requests, the oldest first.
func (p *player) openAll(ctx context.Context) error {
	type opening struct {
		topic
		open func() error
	}
	var all []opening
	for _, i := range p.story.Issues {
		if i.HoursAgo > 0 {
			all = append(all, opening{i.topic, func() error { return p.openIssue(ctx, i) }})
		}
	}
	for _, r := range p.story.Requests {
		all = append(all, opening{r.topic, func() error { return p.openRequest(ctx, r) }})
	}
	slices.SortStableFunc(all, func(a, b opening) int { return b.HoursAgo - a.HoursAgo })
	for _, each := range all {
		if err := each.open(); err != nil {
			return err
		}
	}
	return nil
}

func (p *player) openIssue(ctx context.Context, i issue) error {
	number, err := p.report(ctx, i)
	p.ages[number], p.issues[number] = i.age(), i
	return err
}

func (d *Demo) report(ctx context.Context, i issue) (number int, _ error) {
	ref := d.forge.OpenIssue(forgetest.Report{Title: i.Title, Body: i.Body, Author: i.Author, Created: time.Now().Add(-i.age())})
	return ref.Number, d.deliver(ctx, webhook.Event{Kind: webhook.IssueOpened, Number: ref.Number, Author: d.forge.User(i.Author)})
}

func (p *player) openRequest(ctx context.Context, r request) error {
	changes, err := r.changes(p.main)
	if err != nil {
		return err
	}
	ref := p.forge.Open(p.scratch, forgetest.Proposal{
		Title: r.Title, Description: r.Description, Head: changes, Draft: r.Draft, Author: r.Author, Created: time.Now().Add(-r.age()),
	})
	p.ages[ref.Number] = r.age()
	for _, comment := range r.Comments {
		p.forge.Comment(ref, comment.Author, comment.Body)
	}
	if r.Unannounced {
		return nil
	}
	head := p.forge.Repository.Git(p.scratch, "rev-parse", fmt.Sprintf("refs/pull/%d/head", ref.Number))
	err = p.deliver(ctx, webhook.Event{Kind: webhook.RequestChanged, Number: ref.Number, Author: p.forge.User(r.Author), Head: head, Draft: r.Draft})
	if err != nil || !r.Merged {
		return err
	} else if err := p.settle(ctx); err != nil {
		return err
	}
	p.forge.Merge(p.scratch, ref)
	maps.Copy(p.main, changes)
	return nil
}

func (p *player) decideAll(ctx context.Context) error {
	my := desk.Desk{Bot: p.bot, Who: desk.Operator(maintainer)}
	waiting, err := my.Actions(ctx, desk.ActionQuery{State: store.Pending, Paging: desk.Paging{Limit: desk.MostItems}})
	for _, a := range waiting.Items {
		approval, failure := desk.Approval{ByID: desk.ByID{ID: a.ID}}, error(nil)
		switch p.issues[a.Number].Decision {
		case reject:
			_, failure = my.Reject(ctx, approval.ByID)
		case edit:
			approval.Labels = a.Proposal.Labels[:min(1, len(a.Proposal.Labels))]
			fallthrough
		case approve:
			_, failure = my.Approve(ctx, approval)
		}
		err = cmp.Or(err, failure)
	}
	return err
}

func (p *player) closeAll(ctx context.Context) (err error) {
	for number, i := range p.issues {
		if i.Closed {
			p.forge.CloseIssue(forge.Ref{Repo: repository, Number: number})
			err = cmp.Or(err, p.deliver(ctx, webhook.Event{Kind: webhook.IssueChanged, Number: number}))
		}
	}
	return err
}

// feed opens the issues that the story has left for later.
func (d *Demo) feed(ctx context.Context) {
	const interval = 45 * time.Second
	for _, i := range d.story.Issues {
		if i.HoursAgo == 0 && forge.Pause(ctx, interval) == nil {
			_, _ = d.report(ctx, i) // it fails only if the server has stopped, which Close reports
		}
	}
}

// deliver sends a signed webhook, as the forge would.
func (d *Demo) deliver(ctx context.Context, event webhook.Event) error {
	event.Repo = forge.Repository{ID: d.forge.RepoID, Path: repository, DefaultBranch: "main"}
	event.Sender = cmp.Or(event.Author, d.forge.User(maintainer))
	client, err := httpclient.New(config.TLS{})
	if err != nil {
		return err
	}
	defer client.CloseIdleConnections()
	response, err := client.Do(webhooktest.Request(config.GitHub, d.serverURL+"/webhooks/github", secret.NewValue(webhookSecret), event).WithContext(ctx))
	if err != nil {
		return err
	} else if response.StatusCode != http.StatusAccepted {
		err = fmt.Errorf("the demo's server answered a webhook with %s", response.Status)
	}
	return errors.Join(err, response.Body.Close())
}

// settle waits until every run has ended. A fake that has failed once would fail again, so it awaits no retry.
func (d *Demo) settle(ctx context.Context) error {
	for {
		backlog, err := d.bot.Store.Backlog(ctx, store.Everything())
		if err != nil || backlog.Queued+backlog.Running+backlog.Deferred == 0 {
			return err
		}
		deferred, err := d.bot.Store.Runs(ctx, store.Everything(), store.RunFilter{State: store.Deferred, Most: 1})
		if len(deferred) > 0 && deferred[0].Failures > 0 {
			return fmt.Errorf("the demo's %s run failed: %s", deferred[0].Kind, deferred[0].Reason)
		} else if err := cmp.Or(err, context.Cause(d.scratch.closing), forge.Pause(ctx, 10*time.Millisecond)); err != nil {
			return err
		}
	}
}
