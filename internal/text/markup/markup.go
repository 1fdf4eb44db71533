// Package markup finds the places where HTML, Markdown and terminal output
// hold text that a person would not see, and the code samples where the same
// syntax hides nothing.
//
// Start with [Find]. It is one linear scan that keeps byte offsets, and it
// copes with markup that is cut off or has a diff's or grep's prefix on every
// line, which tool results often do and no renderer's parser accepts. The
// tests compare it with goldmark and golang.org/x/net/html.
package markup

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// Kind is the sort of a [Place].
type Kind uint8

// Every kind but Code is hidden from a person.
const (
	Code Kind = iota + 1
	Comment
	Element
	Attribute
	Script
	AltText
	Title
	Definition
	Footnote
	FenceInfo
	DataURI
	Concealed
	Overwritten
	Annotation
)

// Place is a range of bytes that can be removed without breaking what is around it.
type Place struct {
	Kind       Kind
	Start, End int
}

// Syntax says what is known about a text.
type Syntax uint8

const (
	// Unknown text may be Markdown, HTML, or source code that mentions either.
	Unknown Syntax = iota
	Markdown
	HTML
)

// Interest says which parts of a text a caller asks about.
type Interest interface {
	// Within reports whether anything of interest starts in text[start:end].
	Within(start, end int) bool
	// End returns an offset after which nothing is of interest.
	End() int
}

// Everything is an interest in the whole text.
type Everything struct{}

// Within implements [Interest].
func (Everything) Within(int, int) bool { return true }

// End implements [Interest].
func (Everything) End() int { return math.MaxInt }

// Find returns the outermost places of interest, in order. It reports false if
// text is so tangled that the work limit was reached.
func Find(text string, syntax Syntax, interest Interest) ([]Place, bool) {
	if syntax == Unknown && isHTMLDocument(text) {
		syntax = HTML
	}
	s := newScanner(text, syntax, interest)
	s.scan()
	s.closeElements()
	s.addUnusedFootnotes()
	s.scanTerminal()
	slices.SortStableFunc(s.places, func(a, b Place) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.End, a.End))
	})
	return outermost(s.places), s.work > 0
}

// outermost joins hidden places that overlap. A code sample gives way to any
// hidden place that it touches.
func outermost(sorted []Place) []Place {
	kept := sorted[:0]
	for _, place := range sorted {
		last := len(kept) - 1
		switch {
		case last < 0 || place.Start >= kept[last].End:
			kept = append(kept, place)
		case kept[last].Kind == Code:
			kept[last] = place
		case place.Kind != Code:
			kept[last].End = max(kept[last].End, place.End)
		}
	}
	return kept
}

func isHTMLDocument(text string) bool {
	text = strings.TrimLeft(text, "\ufeff \t\r\n")
	return hasPrefixFold(text, "<!doctype html") || hasPrefixFold(text, "<html")
}

type scanner struct {
	text       string
	syntax     Syntax
	interest   Interest
	covertOnly bool
	places     []Place
	// work is how many more bytes may be spent on looking ahead.
	work int
	// lastMiss is a search that failed, and would from any later offset.
	lastMiss struct {
		sep  string
		from int
	}

	open          []openElement
	hiddenClasses map[string]bool
	footnotes     []footnote
	footnotesUsed map[string]bool
}

func newScanner(text string, syntax Syntax, interest Interest) *scanner {
	return &scanner{text: text, syntax: syntax, interest: interest, work: 16*len(text) + 1<<16}
}

func (s *scanner) add(kind Kind, start, end int) {
	if start < end && s.interest.Within(start, end) {
		s.places = append(s.places, Place{kind, start, end})
	}
}

func (s *scanner) scan() {
	var starts [256]bool
	for _, c := range []byte("<`~[]:") {
		starts[c] = c == '<' || c == ':' || s.syntax != HTML
	}
	text, last := s.text, s.interest.End()
	for i := 0; i < len(text) && s.work > 0; {
		if !starts[text[i]] {
			i++
			continue
		}
		if i > last && len(s.open) == 0 && len(s.footnotes) == 0 {
			return
		}
		next := 0
		switch text[i] {
		case '<':
			next = s.scanAngle(i)
		case '`', '~':
			next = s.scanTicks(i)
		case '[':
			next = s.scanBracket(i)
		case ']':
			next = s.scanLinkTarget(i)
		case ':':
			next = s.scanDataURI(i)
		}
		i = max(next, i+1)
	}
}

// index returns the offset of the first sep in text[from:], or -1, and charges for the search.
func (s *scanner) index(from int, sep string) int {
	if sep == s.lastMiss.sep && from >= s.lastMiss.from {
		return -1
	}
	n := strings.Index(s.text[from:], sep)
	if n < 0 {
		s.lastMiss.sep, s.lastMiss.from = sep, from
		s.work -= len(s.text) - from
		return -1
	}
	s.work -= n
	return from + n
}

// skip returns the first offset from i on whose byte is not in set.
func (s *scanner) skip(i int, set string) int {
	start := i
	for i < len(s.text) && strings.IndexByte(set, s.text[i]) >= 0 {
		i++
	}
	s.work -= i - start
	return i
}

// until returns the first offset from i on whose byte is in set, or the end of the text.
func (s *scanner) until(i int, set string) int {
	n := strings.IndexAny(s.text[i:], set)
	if n < 0 {
		n = len(s.text) - i
	}
	s.work -= n
	return i + n
}

// at returns the byte at i, or 0 outside the text.
func (s *scanner) at(i int) byte {
	if i < 0 || i >= len(s.text) {
		return 0
	}
	return s.text[i]
}

func (s *scanner) lineEnd(i int) int { return s.until(i, "\n") }

// endsLine reports whether only blanks stand between i and the end of its line.
func (s *scanner) endsLine(i int) bool {
	i = s.skip(i, " \t\r")
	return i == len(s.text) || s.text[i] == '\n'
}

// paragraphEnd returns the end of the last line before a blank one.
func (s *scanner) paragraphEnd(i int) int {
	for i = s.lineEnd(i); i < len(s.text) && !s.endsLine(i+1); {
		i = s.lineEnd(i + 1)
	}
	return i
}

// startsLine reports whether text[i] is first on its line, but for indentation,
// quote and list markers, and what diff, grep and cat -n put before a line.
func (s *scanner) startsLine(i int) bool {
	const longestPrefix = 256
	prefix := s.text[max(i-longestPrefix, 0):i]
	end := len(prefix)
	for end > 0 && strings.IndexByte(" \t>+-*.)0123456789\xef\xbb\xbf", prefix[end-1]) >= 0 {
		end--
	}
	s.work -= len(prefix) - end
	if end == 0 || prefix[end-1] == '\n' {
		return true
	}
	if prefix[end-1] != ':' {
		return false
	}
	path := prefix[strings.LastIndexByte(prefix, '\n')+1 : end]
	s.work -= len(path)
	return !strings.ContainsAny(path, " \t\"")
}

func (s *scanner) scanDataURI(colon int) int {
	const longURI = 64
	start := colon - len("data")
	if start < 0 || s.text[colon-1]|0x20 != 'a' || !hasPrefixFold(s.text[start:], "data:") {
		return 0
	}
	end := s.until(colon, " \t\r\n\"')<>")
	if comma := strings.IndexByte(s.text[colon:end], ','); comma >= 0 && end-start >= longURI {
		s.add(DataURI, colon+comma+1, end)
		return end
	}
	return 0
}

func hasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}
