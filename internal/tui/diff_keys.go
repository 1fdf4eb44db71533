package tui

import (
	"context"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/diff"
	"github.com/airlock/airlock/internal/diffview"
)

func (p *diffPane) keys() []group {
	if len(p.files) == 0 {
		return []group{{title: "Diff"}}
	}
	if p.tree.focused {
		return p.treeKeys()
	}
	c, at, searching := p.page, p.place(), p.search != ""
	var own []binding
	k := p.item().card
	if k != nil {
		own = c.cardKeys(k)
	}
	general := func(b binding) binding { return b.quietIf(k != nil) } // a card's own keys need the footer
	return []group{{"Diff", slices.Concat(own, []binding{
		key("n", "next match", func() { p.find(1) }).when(searching),
		key("N", "previous", func() { p.find(-1) }).when(searching),
		key("esc", "clear", func() { p.search, p.anchor = "", nil }).when(searching || p.anchor != nil),
		key("c", "comment", func() { c.compose(subject{Kind: newComment, Place: at}) }).when(at.Line > 0),
		key("i", "ask", func() { c.compose(subject{Kind: question, Place: at}) }).when(at.Line > 0).quietIf(k == nil),
		key("v", "start or end a selection of lines", p.toggleAnchor).when(k == nil && at.Line > 0).quiet(),
		general(key("space", "viewed", p.toggleViewed)),
		general(key("t", "files", func() { p.tree.focused, p.tree.hidden = true, false })),
		general(key("]", "next file", func() { p.turn(1) })),
		key("[", "previous file", func() { p.turn(-1) }).quiet(),
		key("}", "next changed lines or card", func() { p.hop(1) }).quiet(),
		key("{", "previous changed lines or card", func() { p.hop(-1) }).quiet(),
		key("w", "the whole file, or only its changes", p.toggleWhole).when(diffview.CanExpand(p.file().File)).quiet(),
		key("/", "search all files", p.askForSearch).quiet(),
		key("s", "split or unified", func() {
			p.split, p.onLeft = !p.split, false
			if p.relayout(); p.split && !p.isSplit() {
				c.app.say("This file has only one side. The others will be split.")
			}
		}).quiet(),
		key("h left", "the old side of a split diff", func() { p.onLeft = true }).when(p.isSplit()).quiet(),
		key("l right", "the new side", func() { p.onLeft = false }).when(p.isSplit()).quiet(),
		key("T", "hide or show the tree of a wide window", func() { p.tree.hidden = !p.tree.hidden }).quiet(),
	})}, p.list.keys()}
}

func (p *diffPane) turn(by int) { p.open((p.current + len(p.files) + by) % len(p.files)) }

func (p *diffPane) toggleWhole() {
	a, change, f := p.page.app, p.change, p.file()
	show := func(view *diffview.View) {
		f.laidOut, f.isWhole, p.anchor = view, view != nil, nil
		p.relayout()
	}
	if f.isWhole {
		show(nil)
		return
	}
	fetch(a, "Reading the file", func(ctx context.Context) (string, error) { return a.bench.Content(ctx, change, f.Path) },
		func(content string, err error) {
			if err != nil {
				a.fail(err)
			} else {
				show(diffview.Whole(f.File, content))
			}
		})
}

func (p *diffPane) toggleAnchor() {
	if p.anchor == nil {
		p.anchor = p.row()
	} else {
		p.anchor = nil
	}
}

// toggleViewed goes on to the next file that has no mark.
func (p *diffPane) toggleViewed() {
	c, path := p.page, p.file().Path
	viewed := !c.viewed[path]
	c.store(func(ctx context.Context, id string) error { return c.app.bench.SetViewed(ctx, id, path, viewed) }, func() {
		if !viewed {
			return
		}
		for step := range p.files {
			if next := (p.current + step) % len(p.files); !c.viewed[p.files[next].Path] {
				p.open(next)
				return
			}
		}
		c.app.say("You have viewed every file.")
	})
}

// hop goes to the start of a run of changed lines, or to a card, or else to the neighbouring file.
func (p *diffPane) hop(by int) {
	changed := func(it item) bool {
		return it.Left != it.Right || it.Left != nil && it.Left.Changed() && it.Left.Kind != diffview.Gap
	}
	for i := p.list.cursor + by; i >= 0 && i < len(p.items); i += by {
		if p.items[i].card != nil || changed(p.items[i]) && (i == 0 || !changed(p.items[i-1])) {
			p.list.show(i)
			return
		}
	}
	p.turn(by)
}

func (p *diffPane) askForSearch() {
	p.page.app.prompt("Search the diff", "search", "text in any file", "", func(text string) {
		if p.search = text; text != "" {
			p.find(1)
		}
	})
}

// find goes round the files to the next line that holds the search, forwards or backwards.
func (p *diffPane) find(by int) {
	matches := func(line diff.Line) bool { return containsFold(strings.ReplaceAll(line.Text, "\t", " "), p.search) }
	within := func(from int) bool {
		for i := from; i >= 0 && i < len(p.items); i += by {
			if it := p.items[i]; it.Left != nil && matches(it.Left.Line) || it.Right != nil && matches(it.Right.Line) {
				p.list.show(i)
				return true
			}
		}
		return false
	}
	if within(p.list.cursor + by) {
		return
	}
	for step := range p.files {
		next := (p.current + len(p.files) + by*(step+1)) % len(p.files)
		if slices.ContainsFunc(p.files[next].Hunks, func(h diff.Hunk) bool { return slices.ContainsFunc(h.Lines, matches) }) {
			if p.open(next); by > 0 {
				within(0)
			} else {
				within(len(p.items) - 1)
			}
			return
		}
	}
	p.page.app.say("No line of the diff has “" + p.search + "”.")
	p.search = ""
}
