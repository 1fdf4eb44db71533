package reviewing

import (
	"context"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/a-h/templ"

	"github.com/airlock/airlock/internal/diff"
	"github.com/airlock/airlock/internal/diffview"
	"github.com/airlock/airlock/internal/review"
	"github.com/airlock/airlock/internal/workbench"
)

// A layout holds the rows of a change's files, each made when it is first wanted.
type layout struct {
	change         *workbench.Change
	views          []func() *diffview.View
	indexes        map[string]int
	added, removed int
	// whole holds views with the unchanged lines too.
	whole []atomic.Pointer[diffview.View]
}

// layouts keeps the last one, since scrolling asks for the same change many times.
type layouts struct {
	mu   sync.Mutex
	last *layout
}

func (l *layouts) of(change *workbench.Change) *layout {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.last != nil && l.last.change == change {
		return l.last
	}
	l.last = &layout{change: change, indexes: map[string]int{}, whole: make([]atomic.Pointer[diffview.View], len(change.Files))}
	for i := range change.Files {
		file := &change.Files[i]
		added, removed := diffview.Count(file)
		l.last.added, l.last.removed = l.last.added+added, l.last.removed+removed
		l.last.indexes[file.Path] = i
		l.last.views = append(l.last.views, sync.OnceValue(func() *diffview.View { return diffview.New(file) }))
	}
	return l.last
}

// view returns the rows of a file's changes, or of all of it.
func (p *pages) view(ctx context.Context, l *layout, index int, isWhole bool) (*diffview.View, error) {
	if !isWhole {
		return l.views[index](), nil
	}
	if file := &l.change.Files[index]; l.whole[index].Load() == nil {
		content, err := p.bench.Content(ctx, l.change, file.Path)
		if err != nil {
			return nil, err
		}
		l.whole[index].Store(diffview.Whole(file, content))
	}
	return l.whole[index].Load(), nil
}

// excerpt returns the rows of a place and a few before it, or none if the diff lacks it.
func (l *layout) excerpt(at review.Place) []diffview.Row {
	const before, most = 3, 12
	i, ok := l.indexes[at.Path]
	if !ok {
		return nil
	}
	view := l.views[i]()
	first, _, hasFirst := view.Find(at.Side, at.Line)
	last, _, hasLast := view.Find(at.Side, max(at.Line, at.EndLine))
	if !hasFirst || !hasLast {
		return nil
	}
	return view.Unified[max(first-before, last+1-most, 0) : last+1]
}

// snippet returns the rows of a diff that replaces one text with another. If they are the same, it has no changes.
func snippet(path, before, after string) []diffview.Row {
	var lines []diff.Line
	split := func(text string) []string { return slices.Collect(strings.Lines(text)) }
	for i, text := range split(before) {
		line := diff.Line{Old: i + 1, Text: strings.TrimSuffix(text, "\n")}
		if before == after {
			line.New = line.Old
		}
		lines = append(lines, line)
	}
	for i, text := range split(when(before != after, after)) {
		lines = append(lines, diff.Line{New: i + 1, Text: strings.TrimSuffix(text, "\n")})
	}
	return diffview.New(&diff.File{Path: path, OldPath: path, Hunks: []diff.Hunk{{Lines: lines}}}).Unified
}

// A sheet is a file's rows, unified or split.
type sheet struct {
	*diffview.View
	isSplit bool
}

func (s sheet) length() int {
	if s.isSplit {
		return len(s.Split)
	}
	return len(s.Unified)
}

// after returns how many rows stand above a note on a place. It is 0 if the diff lacks the place.
func (s sheet) after(at review.Place) int {
	unified, split, ok := s.Find(at.Side, max(at.Line, at.EndLine))
	switch {
	case !ok:
		return 0
	case s.isSplit:
		return split + 1
	}
	return unified + 1
}

func (s sheet) rows(from, to int) templ.Component {
	if !s.isSplit {
		return unifiedRows(s.Unified[from:to])
	}
	return markup(func(out *strings.Builder) {
		for _, pair := range s.Split[from:to] {
			if pair.Left != nil && pair.Left.Kind == diffview.Gap {
				writeLine(out, pair.Left, diff.Old)
				continue
			}
			out.WriteString(`<div class="pair">`)
			writeLine(out, pair.Left, diff.Old)
			writeLine(out, pair.Right, diff.New)
			out.WriteString(`</div>`)
		}
	})
}

func unifiedRows(rows []diffview.Row) templ.Component {
	return markup(func(out *strings.Builder) {
		for i := range rows {
			writeLine(out, &rows[i], diff.Old, diff.New)
		}
	})
}

// markup is for rows, in which templ's spaces between elements would show.
func markup(write func(*strings.Builder)) templ.Component {
	return templ.ComponentFunc(func(_ context.Context, w io.Writer) error {
		var out strings.Builder
		write(&out)
		_, err := io.WriteString(w, out.String())
		return err
	})
}

// writeLine writes a row with its number on each of the sides. data-line is where a comment on it belongs.
func writeLine(out *strings.Builder, row *diffview.Row, sides ...diff.Side) {
	if row == nil {
		out.WriteString(`<div class="blank"></div>`)
		return
	}
	out.WriteString(`<div class="line` + [...]string{diffview.Added: " added", diffview.Removed: " removed", diffview.Gap: " gap"}[row.Kind] + `"`)
	if _, line := row.Place(); line > 0 {
		out.WriteString(` data-line="` + strconv.Itoa(line) + `"`)
	}
	out.WriteString(">")
	for _, side := range sides {
		out.WriteString("<i>" + when(row.On(side) > 0, strconv.Itoa(row.On(side))) + "</i>")
	}
	out.WriteString("<p>")
	for _, span := range row.Spans() {
		if class := span.Class(); class == "" {
			out.WriteString(templ.EscapeString(span.Text))
		} else {
			out.WriteString(`<span class="` + class + `">` + templ.EscapeString(span.Text) + "</span>")
		}
	}
	out.WriteString("</p></div>")
}
