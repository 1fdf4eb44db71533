//go:build e2e && linux

package serve_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/forgetest"
	"github.com/airlock/airlock/internal/forge/webhook"
	"github.com/airlock/airlock/internal/llm/llmtest"
	"github.com/airlock/airlock/internal/store"
	"github.com/airlock/airlock/internal/triage/triagetest"
)

const maintainer = "maintainer"

// An event is something that happened on the forge. Its run has that kind, and a cause with that word.
type event struct {
	webhook.Event
	kind         store.Kind
	cause        string
	acknowledged atomic.Bool
}

type issue struct {
	*event
	// original is 0 unless the issue is a duplicate.
	original int
}

type request struct {
	forge.Ref
	pushes []*event
	// questions are a maintainer's.
	questions []*event
}

// traffic makes things happen on a fake forge, and remembers them.
type traffic struct {
	t      *testing.T
	forge  *forgetest.Server
	random *rand.Rand

	events   []*event
	issues   []issue
	requests []*request
	// history holds the old issues that nothing has repeated yet.
	history []forge.Ref
}

func newTraffic(t *testing.T, fake *forgetest.Server, seed uint64) *traffic {
	tr := &traffic{t: t, forge: fake, random: rand.New(rand.NewPCG(seed, 2))}
	fake.Grant(maintainer, true)
	fake.PushBase(t, map[string]string{"README.md": "Widgets\n"})
	for range 100 {
		report := labelled(tr.report())
		report.Created = time.Now().Add(-24 * time.Hour)
		tr.history = append(tr.history, fake.OpenIssue(report))
	}
	return tr
}

// report shares no word with any other.
func (tr *traffic) report() forgetest.Report {
	words := make([]string, 12)
	for i := range words {
		for range 4 {
			words[i] += string([]byte{"bdfgklmnprstv"[tr.random.IntN(13)], "aiou"[tr.random.IntN(4)]})
		}
	}
	return forgetest.Report{Title: strings.Join(words[:4], " "), Body: strings.Join(words[4:], " ") + "."}
}

// discerning is honest, except that only an issue with the same title is an original.
func discerning(r llmtest.Request) llmtest.Reply {
	if !strings.Contains(r.Schema, `"older_quote"`) {
		return honest(r)
	}
	answer := triagetest.HonestAnswer(r)
	if len(answer.Matches) > 0 && answer.Matches[0].Quote != answer.Matches[0].OlderQuote {
		answer.Matches = nil
	}
	return answer.Reply(r)
}

// next returns a new event, or an earlier one to deliver again. Every other event is never repeated, since a repeat would make up for its loss.
func (tr *traffic) next() *event {
	switch roll := tr.random.IntN(100); {
	case len(tr.requests) == 0 || roll < 6:
		return tr.push()
	case roll < 21:
		return tr.openIssue()
	case roll < 26:
		return tr.command()
	case roll < 46 && len(tr.issues) > 0:
		return tr.touchIssue()
	case roll < 75:
		return tr.events[(len(tr.events)-1)&^1]
	}
	return tr.events[tr.random.IntN(len(tr.events))&^1]
}

func (tr *traffic) add(kind store.Kind, cause string, happened webhook.Event) *event {
	happened.Delivery, happened.Sender = tr.nextDelivery(), tr.forge.User(maintainer)
	happened.Repo = forge.Repository{ID: tr.forge.RepoID, Path: tr.forge.Repo, DefaultBranch: "main"}
	e := &event{Event: happened, kind: kind, cause: cause}
	tr.events = append(tr.events, e)
	return e
}

func (tr *traffic) nextDelivery() string { return fmt.Sprintf("d%04d", len(tr.events)) }

func (tr *traffic) openIssue() *event {
	report, original := tr.report(), forge.Ref{}
	if len(tr.history) > 0 && tr.random.IntN(4) == 0 {
		original, tr.history = tr.history[0], tr.history[1:]
		filed := tr.forge.Issue(original)
		report.Title, report.Body = filed.Title, filed.Body
	}
	e := tr.add(store.TriageRun, "opened", webhook.Event{Kind: webhook.IssueOpened, Number: tr.forge.OpenIssue(report).Number, Author: tr.forge.User(forgetest.Author)})
	tr.issues = append(tr.issues, issue{e, original.Number})
	return e
}

// touchIssue is what a forge sends when the bot or a person labels an issue.
func (tr *traffic) touchIssue() *event {
	return tr.add(store.IndexRun, tr.nextDelivery(), webhook.Event{Kind: webhook.IssueChanged, Number: tr.issues[tr.random.IntN(len(tr.issues))].Number})
}

// push adds a step to one of the latest requests, so that it often finds a review at work, or opens a request.
func (tr *traffic) push() *event {
	var r *request
	if i := len(tr.requests) - 1 - tr.random.IntN(3); i >= 0 && len(tr.requests[i].pushes) < mostSteps {
		r = tr.requests[i]
		tr.forge.Push(tr.t, r.Ref, step(len(r.pushes)))
	} else {
		change := proposal()
		change.Author, change.Message = maintainer, tr.nextDelivery()
		r = &request{Ref: tr.forge.Open(tr.t, change)}
		tr.requests = append(tr.requests, r)
	}
	head := tr.forge.Repository.Git(tr.t, "rev-parse", fmt.Sprintf("refs/pull/%d/head", r.Number))
	e := tr.add(store.ReviewRun, head, webhook.Event{Kind: webhook.RequestChanged, Number: r.Number, Author: tr.forge.User(maintainer), Head: head})
	r.pushes = append(r.pushes, e)
	return e
}

func (tr *traffic) command() *event {
	const question = "/airlock can the list be empty?"
	choices := [...]struct{ login, body string }{
		{maintainer, question}, {forgetest.Author, question}, {maintainer, "/airlock review"}, {maintainer, "/airlock full review"},
	}
	r, choice := tr.requests[tr.random.IntN(len(tr.requests))], tr.random.IntN(len(choices))
	said := choices[choice]
	comment := forge.Comment{ID: tr.forge.Comment(r.Ref, said.login, said.body), Author: tr.forge.User(said.login), Body: said.body}
	e := tr.add(store.CommandRun, fmt.Sprint(comment.ID), webhook.Event{Kind: webhook.RequestCommented, Number: r.Number, Comment: comment})
	if choice == 0 {
		r.questions = append(r.questions, e)
	}
	return e
}
