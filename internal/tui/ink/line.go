// Package ink is the one door through which text reaches the terminal.
//
// Start with [Style.Of]. It is the only way to put text into a [Line], and it names every control, invisible and
// bidirectional character instead of passing it on. So the only escape sequences in a [Palette.Frame] are its colours.
//
// Lip Gloss is not used because importing it runs `tmux info` at the start of every command.
package ink

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"github.com/airlock/airlock/internal/text/unseen"
)

// A Line is one row of styled text. No method alters the line that it is called on.
type Line []span

type span struct {
	text  string
	width int
	style Style
}

// Of returns any text as a line in this style.
func (s Style) Of(text string) Line {
	var line Line
	for text != "" {
		var seen, name string
		seen, name, text = unseen.Cut(text)
		line = line.with(s, seen).with(s&^foreground|Yellow, name)
	}
	return line
}

func (l Line) with(style Style, text string) Line {
	if text == "" {
		return l
	}
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\t", "    "), "\n", "⏎")
	_, width := measure(text, 2*len(text))
	return append(l, span{text, width, style})
}

// measure returns the bytes and cells of the longest start of text that fits. It adds up code points, as wcwidth does.
func measure(text string, room int) (bytes, cells int) {
	for bytes < len(text) {
		size, width := 1, 1
		if text[bytes] >= utf8.RuneSelf {
			_, size = utf8.DecodeRuneInString(text[bytes:])
			width = ansi.StringWidthWc(text[bytes : bytes+size])
		}
		if cells+width > room {
			break
		}
		bytes, cells = bytes+size, cells+width
	}
	return bytes, cells
}

// Space returns blank cells.
func Space(cells int) Line {
	if cells <= 0 {
		return nil
	}
	return Line{{strings.Repeat(" ", cells), cells, Plain}}
}

// Join puts lines end to end.
func Join(lines ...Line) Line { return slices.Concat(lines...) }

// Width counts cells.
func (l Line) Width() (cells int) {
	for _, s := range l {
		cells += s.width
	}
	return cells
}

// String returns the text without its styles.
func (l Line) String() string {
	var text strings.Builder
	for _, s := range l {
		text.WriteString(s.text)
	}
	return text.String()
}

// Has reports whether a part of the line has an attribute.
func (l Line) Has(attribute Style) bool {
	return slices.ContainsFunc(l, func(s span) bool { return s.style&attribute != 0 })
}

// On gives a background to the parts that have none.
func (l Line) On(ground Style) Line {
	l = slices.Clone(l)
	for i := range l {
		if l[i].style&background == 0 {
			l[i].style |= ground
		}
	}
	return l
}

// In replaces every style.
func (l Line) In(style Style) Line {
	l = slices.Clone(l)
	for i := range l {
		l[i].style = style
	}
	return l
}

// Cut splits the line after as many cells, or one fewer if a wide character lies across the cut.
func (l Line) Cut(cells int) (head, rest Line) { return slices.Clone(l).cutInPlace(cells) }

func (l Line) cutInPlace(cells int) (head, rest Line) {
	for i, s := range l {
		if s.width > cells {
			bytes, width := measure(s.text, cells)
			head = Join(l[:i], Line{{s.text[:bytes], width, s.style}})
			l[i] = span{s.text[bytes:], s.width - width, s.style}
			return head, l[i:]
		}
		cells -= s.width
	}
	return l, nil
}

// Clip ends a line that is too long with "…".
func (l Line) Clip(width int) Line {
	if width <= 0 {
		return nil
	}
	if l.Width() <= width {
		return l
	}
	head, _ := l.Cut(width - 1)
	return Join(head, Faint.Of("…"))
}

// ClipStart is [Line.Clip] for a path, whose end says most.
func (l Line) ClipStart(width int) Line {
	excess := l.Width() - width
	if excess <= 0 {
		return l
	}
	_, rest := l.Cut(excess + 2)
	return Join(Faint.Of("…"), rest).Clip(width)
}

// Fit clips or pads the line to exactly that width.
func (l Line) Fit(width int) Line {
	l = l.Clip(width)
	return Join(l, Space(width-l.Width()))
}

// Mark reverses every occurrence of needle, whatever its case.
func (l Line) Mark(needle string) Line {
	text, needle := strings.ToLower(l.String()), strings.ToLower(needle)
	if needle == "" || !strings.Contains(text, needle) {
		return l
	}
	var marked, before, match Line
	l = slices.Clone(l)
	for {
		skipped, after, found := strings.Cut(text, needle)
		if !found {
			return append(marked, l...)
		}
		before, l = l.cutInPlace(ansi.StringWidthWc(skipped))
		match, l = l.cutInPlace(ansi.StringWidthWc(needle))
		marked, text = append(append(marked, before...), match.In(Yellow|Reverse)...), after
	}
}
