package tui

import (
	"slices"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/diff"
	"github.com/airlock/airlock/internal/diffview"
	"github.com/airlock/airlock/internal/review"
	"github.com/airlock/airlock/internal/workbench"
)

// diffPane shows one file at a time, with its cards under their lines.
type diffPane struct {
	page *changePage
	// change is the one that files were made from.
	change         *workbench.Change
	files          []*changedFile
	added, removed int
	tree           fileTree
	// current is an index into files.
	current int

	items []item
	list  list
	// split sets old and new side by side, and onLeft puts the cursor on the old.
	split, onLeft bool
	// anchor is the other end of the selected lines, if some are.
	anchor *diffview.Row
	search string
}

type changedFile struct {
	*diff.File
	added, removed int
	// cards are those with a place in it.
	cards   []*card
	laidOut *diffview.View
	// isWhole is true while laidOut has the unchanged lines too.
	isWhole bool
}

func (f *changedFile) view() *diffview.View {
	if f.laidOut == nil {
		f.laidOut = diffview.New(f.File)
	}
	return f.laidOut
}

// An item is a card, or a row of the diff, which in a unified one is on both sides. With neither it describes the file.
type item struct {
	diffview.Pair
	card *card
}

func newDiffPane(c *changePage) *diffPane {
	ui := c.app.bench.UI()
	p := &diffPane{page: c, split: ui.DiffView == config.SplitView, tree: fileTree{hidden: !ui.FileTree}}
	p.list = list{count: func() int { return len(p.items) }, draw: p.draw}
	p.tree.list = list{count: func() int { return len(p.tree.entries) }, draw: p.drawEntry}
	return p
}

func (p *diffPane) rebuild() {
	if p.change != p.page.change {
		p.readFiles()
	}
	byPath := map[string][]*card{}
	for _, k := range p.page.cards {
		byPath[k.place.Path] = append(byPath[k.place.Path], k)
	}
	for _, f := range p.files {
		f.cards = byPath[f.Path]
	}
	p.relayout()
}

// readFiles orders the files as the tree does, and stays on the one that was shown.
func (p *diffPane) readFiles() {
	var path string
	if len(p.files) > 0 {
		path = p.file().Path
	}
	p.change, p.files, p.added, p.removed, p.anchor = p.page.change, nil, 0, 0, nil
	p.tree.entries = diffview.Tree(p.change.Files)
	for i, entry := range p.tree.entries {
		if !entry.IsFolder() {
			f := &changedFile{File: &p.change.Files[entry.File]}
			f.added, f.removed = diffview.Count(f.File)
			p.tree.entries[i].File = len(p.files)
			p.files, p.added, p.removed = append(p.files, f), p.added+f.added, p.removed+f.removed
		}
	}
	p.current = max(p.indexOf(path), 0)
}

func (p *diffPane) file() *changedFile { return p.files[p.current] }

// isSplit is false for a file that has only one side, which may as well have the whole width.
func (p *diffPane) isSplit() bool {
	return p.split && p.file().Status != diff.Added && p.file().Status != diff.Deleted
}

func (p *diffPane) indexOf(path string) int {
	return slices.IndexFunc(p.files, func(f *changedFile) bool { return f.Path == path })
}

func (p *diffPane) open(i int) {
	p.current, p.anchor, p.list.cursor, p.list.y = i, nil, 0, 0
	p.layout()
}

// relayout keeps the cursor on its card or its line.
func (p *diffPane) relayout() {
	row, k := p.row(), p.item().card
	p.layout()
	same := slices.IndexFunc(p.items, func(it item) bool {
		if k != nil {
			return it.card != nil && it.card.id == k.id
		}
		return row != nil && (it.Left != nil && it.Left.Line == row.Line || it.Right != nil && it.Right.Line == row.Line)
	})
	if same >= 0 && (k != nil || row.Kind != diffview.Gap) {
		p.list.cursor = same
	}
}

func (p *diffPane) layout() {
	if p.items = nil; len(p.files) == 0 {
		return
	}
	f := p.file()
	view, under := f.view(), map[*diffview.Row][]item{}
	p.items = make([]item, 0, len(view.Unified)+len(f.cards)+1)
	if diffview.Describe(f.File) != "" {
		p.items = append(p.items, item{})
	}
	for _, k := range f.cards {
		if i, _, ok := view.Find(k.place.Side, max(k.place.Line, k.place.EndLine)); ok {
			under[&view.Unified[i]] = append(under[&view.Unified[i]], item{card: k})
		} else {
			p.items = append(p.items, item{card: k})
		}
	}
	add := func(pair diffview.Pair) {
		p.items = append(append(p.items, item{Pair: pair}), under[pair.Left]...)
		if pair.Right != pair.Left {
			p.items = append(p.items, under[pair.Right]...)
		}
	}
	if p.isSplit() {
		for _, pair := range view.Split {
			add(pair)
		}
		return
	}
	for i := range view.Unified {
		add(diffview.Pair{Left: &view.Unified[i], Right: &view.Unified[i]})
	}
}

func (p *diffPane) item() item {
	if i, ok := p.list.at(); ok {
		return p.items[i]
	}
	return item{}
}

// row is the one under the cursor, or nil.
func (p *diffPane) row() *diffview.Row {
	it := p.item()
	if it.Right == nil || p.onLeft && it.Left != nil {
		return it.Left
	}
	return it.Right
}

// place is the selected lines, or those of the row or the card under the cursor. It has no Line if there are none.
func (p *diffPane) place() review.Place {
	row := p.row()
	if k := p.item().card; k != nil {
		return review.Place{Path: k.place.Path, Side: k.place.Side, Line: k.place.Line, EndLine: k.place.EndLine}
	} else if row == nil {
		return review.Place{}
	}
	side, line := row.Place()
	other := line
	if p.anchor != nil {
		for _, shared := range [...]diff.Side{diff.Old, diff.New} {
			if row.On(shared) > 0 && p.anchor.On(shared) > 0 {
				side, line, other = shared, row.On(shared), p.anchor.On(shared)
			}
		}
	}
	return review.Place{Path: p.file().Path, Side: side, Line: min(line, other), EndLine: max(line, other)}
}

func (p *diffPane) findingAtCursor() *workbench.Finding {
	if k := p.item().card; k != nil && p.page.tab == diffTab {
		return k.finding
	}
	return nil
}

func (p *diffPane) showFinding(f workbench.Finding) bool {
	return !p.page.review.Outdated && p.showCard(f.Path, f.ID)
}

func (p *diffPane) showCard(path, id string) bool {
	i := p.indexOf(path)
	if i < 0 {
		return false
	}
	p.open(i)
	p.tree.focused = false
	p.list.show(slices.IndexFunc(p.items, func(it item) bool { return it.card != nil && it.card.id == id }))
	return true
}
