package tui

import (
	"fmt"
	"slices"

	"github.com/airlock/airlock/internal/diff"
	"github.com/airlock/airlock/internal/diffview"
	"github.com/airlock/airlock/internal/tui/ink"
)

// A fileTree stands beside the diff in a wide window, and in its place in a narrow one. Its cursor is the diff's file.
type fileTree struct {
	// The File of an entry is an index into the pane's files.
	entries         []diffview.Entry
	list            list
	focused, hidden bool
}

func (p *diffPane) treeKeys() []group {
	last := len(p.files) - 1
	by := func(steps int) func() { return func() { p.open(max(min(p.current+steps, last), 0)) } }
	leave := func() { p.tree.focused = false }
	return []group{{"Files", []binding{
		key("enter t l right", "read", leave),
		key("space", "viewed", p.toggleViewed),
		key("/", "find a file", func() { p.page.app.prompt("Find a file", "find", "a part of its path", "", p.findFile) }),
		key("esc", "", leave),
	}}, {"Moving", []binding{
		key("j down", "next file", by(1)).quiet(),
		key("k up", "previous file", by(-1)).quiet(),
		key("wheeldown", "", by(1)),
		key("wheelup", "", by(-1)),
		key("pgdown ctrl+d", "further down", by(p.tree.list.height/2)).quiet(),
		key("pgup ctrl+u", "further up", by(-p.tree.list.height/2)).quiet(),
		key("g home", "first file", by(-last)).quiet(),
		key("G end", "last file", by(last)).quiet(),
	}}}
}

func (p *diffPane) findFile(part string) {
	for step := range p.files {
		if next := (p.current + 1 + step) % len(p.files); containsFold(p.files[next].Path, part) {
			p.open(next)
			return
		}
	}
	p.page.app.say("No path has “" + part + "”.")
}

func (p *diffPane) viewTree(width, height int) []ink.Line {
	l, viewed := &p.tree.list, 0
	at := slices.IndexFunc(p.tree.entries, func(e diffview.Entry) bool { return e.File == p.current })
	l.cursor, l.y = at, l.y+at-l.cursor
	for _, f := range p.files {
		if p.page.viewed[f.Path] {
			viewed++
		}
	}
	box := ink.Box{Title: ink.Bold.Of("Files"), Foot: ink.Faint.Of(fmt.Sprintf("%d of %d viewed", viewed, len(p.files)))}
	if p.tree.focused {
		box.Border = ink.Accent
	}
	return framed(box, l.view(width-2, height-2), width, height)
}

func (p *diffPane) drawEntry(i, width int, selected bool) []ink.Line {
	entry := p.tree.entries[i]
	indent := ink.Space(min(2*entry.Depth, width/3))
	if entry.IsFolder() {
		return []ink.Line{ink.Join(ink.Space(1), indent, ink.Faint.Of(entry.Name+"/").ClipStart(width-indent.Width()-1))}
	}
	f := p.files[entry.File]
	mark, name := statusOf(f.Status), ink.Plain.Of(entry.Name)
	if p.page.viewed[f.Path] {
		mark, name = ink.Green.Of("✓ "), name.In(ink.Faint)
	}
	notes := ink.Join(tag(len(f.cards) > 0, ink.Yellow, fmt.Sprintf("●%d ", len(f.cards))), counts(f.added, f.removed))
	return []ink.Line{chosen(ink.Spread(ink.Join(indent, mark, name), notes, width-2), selected, width)}
}

func statusOf(status diff.Status) ink.Line {
	switch status {
	case diff.Added:
		return ink.Green.Of("A ")
	case diff.Deleted:
		return ink.Red.Of("D ")
	case diff.Renamed:
		return ink.Purple.Of("R ")
	}
	return ink.Accent.Of("M ")
}
