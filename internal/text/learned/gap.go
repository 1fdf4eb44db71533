package learned

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/airlock/airlock/internal/text/word"
)

// markNames lists the punctuation that the model tells apart. The first stands
// for none, and the last for all the rest.
const markNames = " .,:;!?\"'`()[]{<>/@-_#*=|$~"

const otherMark = '~'

// A spacing is the widest white space in a gap.
type spacing uint8

const (
	tight spacing = iota
	spaced
	newLine
	spacings
)

// A boundary is what parts two passages.
type boundary uint8

const (
	noBoundary boundary = iota
	sentenceEnd
	lineEnd
	fieldEdge
	tagEdge
	textEdge
	boundaries
)

// A gap is what stands between two words.
type gap struct {
	// first and last are places in markNames.
	first, last uint8
	spacing     spacing
	boundary    boundary
}

// readGap reads the gap before words[i], which may be one past the last.
func readGap(text string, words []word.Word, i int) gap {
	if i == 0 || i == len(words) {
		return gapAtEdge(text, words, i)
	}
	var buffer [longestGap]byte
	marks := simplify(text[words[i-1].End:words[i].Start], buffer[:0])
	g := gapOf(marks)
	if g.spacing == newLine && isWrap(marks, text, words[i]) {
		marks = append(marks[:slices.Index(marks, '\n')], ' ')
		g = gapOf(marks)
	}
	g.boundary = boundaryOf(marks, text[words[i-1].Start:words[i-1].End], text[words[i].Start:words[i].End])
	return g
}

func gapAtEdge(text string, words []word.Word, i int) gap {
	var between string
	if i > 0 {
		between = text[words[i-1].End:]
		between = between[:min(len(between), longestGap)]
	}
	var buffer [longestGap]byte
	g := gapOf(simplify(between, buffer[:0]))
	g.spacing, g.boundary = newLine, textEdge
	return g
}

const longestGap = 16

// simplify writes a gap with ASCII marks, and one space or line break for each
// run of them, so that escapes, indentation and line ends make no difference.
func simplify(between string, marks []byte) []byte {
	for i := 0; i < len(between); {
		mark, n := between[i], len(marks)
		r, size := rune(mark), 1
		switch {
		case mark == '\t':
			mark = ' '
		case mark == '\\' || mark == '&' || mark == '%' || mark == '<' || mark < ' ' && mark != '\n' || mark >= utf8.RuneSelf:
			r, size = word.Decode(between, i)
			mark = plainMark(r)
		}
		i += size
		switch {
		case mark == 0, n > 0 && mark == ' ' && marks[n-1] <= ' ':
		case n > 0 && mark == '\n' && marks[n-1] == ' ':
			marks[n-1] = mark
		case n >= longestGap-1:
			if marks[n-2] != '\n' {
				marks[n-2] = marks[n-1]
			}
			marks[n-1] = mark
		case r == '。' || r == '！' || r == '？':
			marks = append(marks, mark, ' ')
		default:
			marks = append(marks, mark)
		}
	}
	return marks
}

// plainMark returns 0 for what does not show.
func plainMark(r rune) byte {
	switch r {
	case '\n':
		return '\n'
	case ' ', '\t', '\u00a0', '\u3000':
		return ' '
	case '。', '।', '…':
		return '.'
	case '、', '،':
		return ','
	case '“', '”', '„', '«', '»', '「', '」':
		return '"'
	case '‘', '’':
		return '\''
	case '—', '–', '•':
		return '-'
	}
	switch {
	case r == word.Formatting || r == '\r':
		return 0
	case r < ' ':
		return otherMark
	case r < utf8.RuneSelf:
		return byte(r)
	case r >= '！' && r <= '～':
		return byte(r - '！' + '!')
	case unicode.Is(unicode.Cf, r):
		return 0
	}
	return otherMark
}

func gapOf(marks []byte) (g gap) {
	for _, mark := range marks {
		switch mark {
		case ' ':
			g.spacing = max(g.spacing, spaced)
		case '\n':
			g.spacing = newLine
		default:
			if g.last = markNumber(mark); g.first == 0 && g.spacing != newLine {
				g.first = g.last
			}
		}
	}
	return g
}

func markNumber(mark byte) uint8 {
	if mark == '}' {
		mark = '{'
	}
	if i := strings.IndexByte(markNames, mark); i >= 0 {
		return uint8(i)
	}
	return uint8(len(markNames) - 1)
}

// isWrap reports whether a gap only breaks a sentence of prose, or of a comment, over two lines.
func isWrap(marks []byte, text string, next word.Word) bool {
	before, after, _ := strings.Cut(string(marks), "\n")
	// The star of a block comment is indented, and that of a list is not.
	if before != "" && before != "," || strings.Trim(after, "/#*>+ ") != "" || strings.HasSuffix(text[:next.Start], "\n* ") {
		return false
	}
	r, _ := word.Decode(text, int(next.Start))
	rest := text[next.End:]
	return unicode.IsLower(r) && (rest == "" || strings.IndexByte(":=(_/", rest[0]) < 0 && !strings.HasPrefix(rest, " =") && !strings.HasPrefix(rest, " :="))
}

func boundaryOf(marks []byte, before, after string) boundary {
	found := noBoundary
	for i, mark := range marks {
		var next byte
		if i+1 < len(marks) {
			next = marks[i+1]
		}
		switch mark {
		case '\n':
			found = max(found, lineEnd)
		case '.', '!', '?':
			if strings.IndexByte(` *<")`, next) >= 0 && (i == 0 || marks[i-1] != ' ') && (mark != '.' || !isAbbreviation(before)) {
				found = max(found, sentenceEnd)
			}
		case '"', '\'':
			if next == ':' || next == '}' || next == ',' && endsInQuote(marks[i+2:]) {
				return fieldEdge
			}
		case '|':
			if i > 0 && next == ' ' && len(marks) > 3 {
				return fieldEdge
			}
		case '<':
			if next == '!' || isBlockName(after) {
				return tagEdge
			}
		case '>':
			if i == 0 && isBlockName(before) || i > 0 && endsInQuote(marks[:i]) || i > 1 && marks[i-1] == '-' && marks[i-2] == '-' {
				return tagEdge
			}
		}
	}
	return found
}

func endsInQuote(marks []byte) bool {
	return len(marks) > 0 && (marks[len(marks)-1] == '"' || marks[len(marks)-1] == '\'')
}

// isAbbreviation knows initials, titles and the ends of "e.g." and "i.e.".
func isAbbreviation(spelling string) bool {
	return len(spelling) == 1 && word.IsASCIILetter(spelling[0]) || spelling == "Mr" || spelling == "Dr" || spelling == "vs"
}

func isBlockName(name string) bool {
	switch name {
	case "p", "div", "span", "li", "td", "th", "dd", "dt", "h1", "h2", "h3", "h4", "h5", "h6", "title", "br", "pre", "section", "article", "main",
		"header", "footer", "body", "script", "blockquote", "summary", "details", "button", "label", "option", "noscript", "tspan":
		return true
	}
	return false
}
