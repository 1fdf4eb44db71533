package syntax

import (
	"path"
	"strings"
	"sync"
	"unicode/utf8"
)

// A language is a row of the table. Lists are separated by spaces.
type language struct {
	// names are what a fence may be called; files are whole names and, with their dot, endings. Endings are names too.
	names, files string
	// regions are tried in order, so a longer opening comes before one with which it begins.
	regions         []region
	keywords, types string
	// alsoInWords are the characters besides letters, digits and "_" that a word may hold.
	alsoInWords string
	// afterKey is what follows a key in a data format.
	afterKey string

	anyCase, calls, capitalsAreTypes, tags, prose bool

	classes [256]class
	words   map[string]Kind
	// lengths has, for each first byte, a bit for each length of reserved word. It saves most look-ups.
	lengths [256]uint32
}

const longestReserved = 31

type class uint8

const (
	startsWord class = 1 << iota
	inWord
	opensRegion
)

// A region is a comment or string. Without a close it ends with its line.
type region struct {
	open, close               string
	kind                      Kind
	place                     place
	multiline, escapes, nests bool
	// guessable says that close is rare enough in code for [Lexer.Resume] to go by it.
	guessable bool
}

// place says where a region may open.
type place uint8

const (
	anywhere place = iota
	lineStart
	afterBlank
	outsideWord
	// aroundCharacter tells 'a' from a lifetime or a digit separator.
	aroundCharacter
)

// ForFile returns a lexer for a slash-separated path. For an unknown language it colours nothing.
func ForFile(file string) Lexer {
	name := strings.ToLower(path.Base(file))
	stem, _, _ := strings.Cut(name, ".")
	for _, key := range [...]string{name, path.Ext(name), stem} {
		if g := index().byFile[key]; g != nil {
			return Lexer{language: g}
		}
	}
	return Lexer{}
}

// ForName returns a lexer for the language that a Markdown fence names, and whether it is known.
func ForName(name string) (Lexer, bool) {
	g := index().byName[strings.ToLower(name)]
	return Lexer{language: g}, g != nil
}

type languageIndex struct{ byName, byFile map[string]*language }

var index = sync.OnceValue(func() languageIndex {
	all := languageIndex{map[string]*language{}, map[string]*language{}}
	for _, g := range append(programs(), formats()...) {
		g.prepare()
		for name := range strings.FieldsSeq(g.names) {
			all.byName[name] = g
		}
		for file := range strings.FieldsSeq(g.files) {
			all.byFile[file], all.byName[strings.TrimPrefix(file, ".")] = g, g
		}
	}
	return all
})

func (g *language) prepare() {
	for c := range len(g.classes) {
		if c >= utf8.RuneSelf || c == '_' || isDigit(byte(c)) || 'a' <= c|0x20 && c|0x20 <= 'z' {
			g.classes[c] = startsWord | inWord
		}
	}
	for _, c := range []byte(g.alsoInWords) {
		g.classes[c] |= inWord
	}
	for _, r := range g.regions {
		g.classes[r.open[0]] |= opensRegion
	}
	g.words = map[string]Kind{}
	for kind, list := range [...]string{Keyword: g.keywords, Type: g.types} {
		for word := range strings.FieldsSeq(list) {
			g.words[word] = Kind(kind)
			g.classes[word[0]] |= startsWord
			g.lengths[word[0]] |= 1 << len(word)
		}
	}
}

func lineComment(open string) region { return region{open: open, kind: Comment} }

func blockComment(open, end string) region {
	return region{open: open, close: end, kind: Comment, multiline: true, guessable: true}
}

// quoted is a string that ends with its line at the latest, so that a stray quote spoils little.
func quoted(quote string) region {
	return region{open: quote, close: quote, kind: String, escapes: true}
}

func longString(quote string) region {
	return region{open: quote, close: quote, kind: String, escapes: true, multiline: true, guessable: true}
}

func between(open, end string, kind Kind) region {
	return region{open: open, close: end, kind: kind, multiline: true}
}

func wholeLine(open string, kind Kind) region {
	return region{open: open, kind: kind, place: lineStart}
}

func (r region) at(p place) region { r.place = p; return r }
func (r region) raw() region       { r.escapes = false; return r }
func (r region) nesting() region   { r.nests = true; return r }
