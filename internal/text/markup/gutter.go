package markup

import (
	"cmp"
	"strings"
)

// A gutter is what a tool puts before every line of a file. It works like a
// container: no block goes on into a line that has another.
//
// The gutter of grep's output is the name of the file, if it gives one.
type gutter string

const (
	noGutter     gutter = ""
	diffGutter   gutter = "+"
	numberGutter gutter = "#"
)

// A Prefix is what grep or cat -n puts before a line.
type Prefix struct {
	// File and Line are zero if the prefix does not give them.
	File string
	Line int
	// Length is 0 if there is no prefix.
	Length int
}

// ReadPrefix returns the prefix of the first line of text.
func ReadPrefix(text string) Prefix {
	s := scanner{text: text}
	if end := s.lineNumberEnd(0); end > 0 {
		line, _ := leadingInteger(strings.TrimLeft(text, " "))
		return Prefix{Line: line, Length: end}
	}
	if end := s.grepPrefixEnd(0); end > 0 {
		return splitGrepPrefix(text[:end])
	}
	return Prefix{}
}

// Follows reports whether p marks the line after previous, in the same file.
func (p Prefix) Follows(previous Prefix) bool {
	return p.Length > 0 && previous.Length > 0 && p.File == previous.File &&
		(p.Line == previous.Line+1 || p.File != "" && p.Line == 0)
}

func splitGrepPrefix(prefix string) Prefix {
	last := len(prefix) - 1
	number := last
	for number > 0 && digit.has(prefix[number-1]) {
		number--
	}
	if number > 0 && prefix[number-1] != prefix[last] {
		return Prefix{File: prefix[:last], Length: len(prefix)}
	}
	line, _ := leadingInteger(prefix[number:])
	return Prefix{File: prefix[:max(number-1, 0)], Line: line, Length: len(prefix)}
}

// readGutter returns the gutter of the line that starts at i, and its end.
func (s *scanner) readGutter(i int) (gutter, int) {
	first := s.at(i)
	switch {
	case s.gutter == diffGutter && (first == '+' || first == '-' || first == ' '):
		return diffGutter, i + 1
	case first == '@' && strings.HasPrefix(s.text[i:], "@@ -"):
		return diffGutter, s.lineEnd(i)
	case first == '+' || first == '-':
		// A hunk whose header is cut off must not be taken for a list.
		if c := s.at(i + 1); c == '<' || c == '[' || c == '`' || c == '~' {
			return diffGutter, i + 1
		}
	case first == ' ' || digit.has(first):
		if end := s.lineNumberEnd(i); end > 0 {
			return numberGutter, end
		}
		fallthrough
	case pathPart.has(first):
		if end := s.grepPrefixEnd(i); end > 0 {
			return cmp.Or(gutter(splitGrepPrefix(s.text[i:end]).File), numberGutter), end
		}
	}
	return noGutter, i
}

// lineNumberEnd reads what cat -n and agents' file readers write, or returns 0.
func (s *scanner) lineNumberEnd(i int) int {
	const arrow = "\u2192"
	number := i
	for s.at(number) == ' ' {
		number++
	}
	switch end := s.skip(number, digit); {
	case end == number:
	case s.at(end) == '\t':
		return end + 1
	case strings.HasPrefix(s.text[end:], arrow):
		return end + len(arrow)
	}
	return 0
}

// grepPrefixEnd reads "path:12:", "path-12-", "12:", "12-" or "path:", or returns 0.
func (s *scanner) grepPrefixEnd(start int) int {
	if end := s.skip(start, digit); end > start && (s.at(end) == ':' || s.at(end) == '-') {
		return end + 1
	}
	isPath, contextEnd, i := false, 0, start
	for ; pathPart.has(s.at(i)); i++ {
		isPath = isPath || s.text[i] == '.' || s.text[i] == '/'
		if isPath && s.text[i] == '-' && contextEnd == 0 {
			contextEnd = s.numberEnd(i, '-')
		}
	}
	if s.at(i) != ':' {
		return contextEnd
	}
	if end := s.numberEnd(i, ':'); end > 0 {
		return end
	}
	if isPath && contextEnd == 0 {
		return i + 1
	}
	return contextEnd
}

// numberEnd reads the number between the mark at i and another, or returns 0.
func (s *scanner) numberEnd(i int, mark byte) int {
	if end := s.skip(i+1, digit); end > i+1 && s.at(end) == mark {
		return end + 1
	}
	return 0
}
