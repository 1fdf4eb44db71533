package tui

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/airlock/airlock/internal/review"
	"github.com/airlock/airlock/internal/tui/ink"
	"github.com/airlock/airlock/internal/workbench"
)

// publishPage shows the text of every post, and asks once.
type publishPage struct {
	change  *changePage
	mode    workbench.Mode
	source  loading
	preview *workbench.Preview
	// markers shows the last line of each post, which forges hide.
	markers bool
	pager   *list
}

func (p *publishPage) crumb() string { return "publish" }

func (p *publishPage) enter() {
	a, id, mode := p.change.app, p.change.change.ID, p.mode
	p.pager = newPager(p.draw)
	load(a, &p.source, "Asking the forge", func(ctx context.Context) (*workbench.Preview, error) { return a.bench.Preview(ctx, id, mode) },
		func(preview *workbench.Preview) {
			if p.preview = preview; a.top() == p && errors.Is(p.source.err, workbench.ErrMoved) { // trying again cannot help
				a.back()
				a.fail(p.source.err)
			}
		})
}

func (p *publishPage) hasPosts() bool { return p.source.ready() && len(p.preview.Posts) > 0 }

func (p *publishPage) keys() []group {
	other, does, instead := workbench.Immediate, "post as a draft", "at once instead"
	if p.mode == workbench.Immediate {
		other, does, instead = workbench.Draft, "publish now", "as a draft instead"
	}
	idle := !p.change.sending
	groups := []group{{"Publish", []binding{
		key("y", does, p.publish).when(idle && p.hasPosts()),
		key("tab", instead, func() {
			p.mode = other
			p.enter()
		}).when(idle),
		key("m", "show or hide airlock's markers", func() { p.markers, p.pager = !p.markers, newPager(p.draw) }).when(p.hasPosts()).quiet(),
		key("ctrl+r", "preview again", p.enter).when(idle).quiet(),
		key("n", "", p.change.app.back),
	}}}
	if p.hasPosts() {
		groups = append(groups, p.pager.keys())
	}
	return groups
}

func (p *publishPage) publish() {
	c, a := p.change, p.change.app
	id, mode, digest := c.change.ID, p.preview.Mode, p.preview.Digest
	c.sending = true
	deliver(a, "Publishing", func(ctx context.Context) (workbench.Published, error) { return a.bench.Publish(ctx, id, mode, digest) },
		func(published workbench.Published, err error) {
			c.sending = false
			if a.top() == p && errors.Is(err, workbench.ErrStalePreview) {
				p.enter()
			} else if a.top() == p {
				a.back()
			}
			c.reload(func() { a.report(published.Message+"\n"+published.URL, err) })
		})
}

// report says how a write to the forge went.
func (a *app) report(success string, err error) {
	if a.say(success); err != nil {
		a.fail(err)
	}
}

func (p *publishPage) view(width, height int) []ink.Line {
	change, mode, effect := p.change.change, 0, "Only you see a draft, until you submit it on the forge."
	if p.mode == workbench.Immediate {
		mode, effect = 1, "Everyone who can see the request sees them at once."
	}
	var asking []ink.Line
	if p.hasPosts() {
		text := fmt.Sprintf("Publish %s on %s as %s?", review.Count(len(p.preview.Posts), "post"), change.Name, change.User)
		asking = ink.Hang((ink.Accent | ink.Bold).Of(" ? "), append(ink.Bold.Paragraphs(text, width-4), ink.Plain.Of(effect)))
	}
	height -= len(asking) + 1
	rows := p.change.app.waiting(p.source, width-2, height-2)
	if p.hasPosts() {
		rows = ink.Hang(ink.Space(1), p.pager.view(width-4, height-2))
	} else if rows == nil {
		rows = append(ink.Hang(ink.Space(1), p.notes(width-4)),
			empty("Nothing to publish", "Go back with esc, and accept a finding or write a comment.", width-2, height-4)...)
	}
	box := ink.Box{Title: ink.Bold.Of("Exactly what will be posted"), Note: ink.Faint.Of("at " + review.Short(change.Head)), Foot: p.pager.more()}
	return append(append([]ink.Line{tabs([]string{"As a draft", "At once"}, mode)}, framed(box, rows, width, height)...), asking...)
}

func (p *publishPage) notes(width int) (rows []ink.Line) {
	if n := p.preview.Undecided; n > 0 {
		rows = warning("Not included: "+review.Count(n, "undecided finding")+".", width)
	}
	for _, f := range p.preview.Moved {
		rows = append(rows, warning("The forge has no line for “"+f.Title+"”, so it is in the summary.", width)...)
	}
	for _, filtered := range p.preview.Filtered {
		rows = append(rows, warning(fmt.Sprintf("The outbound filter altered %s: %v.", filtered.Where, filtered.Kinds), width)...)
	}
	for _, note := range p.preview.Notes {
		rows = append(rows, warning(note, width)...)
	}
	return rows
}

// draw shows each post's Markdown as it is, not as prose.
func (p *publishPage) draw(width int) []ink.Line {
	width = min(width, longestRow+4)
	rows := p.notes(width)
	for i, post := range p.preview.Posts {
		text := post.Visible
		if p.markers {
			text = post.Body
		}
		box := ink.Box{
			Title: dotted(ink.Bold.Of(string(post.Kind)), ink.Cyan.Of(where(post.Place))), Border: ink.Border,
			Note: ink.Faint.Of(fmt.Sprintf("%d of %d", i+1, len(p.preview.Posts))),
			Foot: tag(text != post.Body, ink.Faint, "and a marker: m shows it"),
		}
		rows = append(rows, box.Around(ink.Hang(ink.Space(1), ink.Plain.Paragraphs(strings.TrimSpace(text), width-4)), width)...)
	}
	return rows
}
