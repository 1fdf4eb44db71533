package markup

import (
	"strings"

	"github.com/airlock/airlock/internal/text/word"
)

// Covert returns the [Concealed] and [Annotation] places of text: those that
// have no everyday use, unlike a comment or a redrawn progress line.
func Covert(text string) []Place {
	s := newScanner(text, Unknown, Everything{})
	s.covertOnly = true
	s.scanEscapes()
	s.scanAnnotations()
	return s.places
}

// scanTerminal finds what control characters hide. They work inside code samples too.
func (s *scanner) scanTerminal() {
	s.scanEscapes()
	s.scanCarriageReturns()
	s.scanBackspaces()
	s.scanAnnotations()
}

func (s *scanner) scanEscapes() {
	var style pen
	concealedFrom := -1
	for i := s.index(0, "\x1b"); i >= 0 && s.work > 0; i = s.index(i, "\x1b") {
		start, length := i, word.ControlSequence(s.text[i:])
		if length == 0 {
			i = s.scanControlString(start)
			continue
		}
		i += length
		switch parameters := s.text[start+2 : i-1]; s.text[i-1] {
		case 'm':
			style.apply(parameters)
			if style.hides() && concealedFrom < 0 {
				concealedFrom = start
			} else if !style.hides() && concealedFrom >= 0 {
				s.add(Concealed, concealedFrom, i)
				concealedFrom = -1
			}
		case 'K', 'G', 'D': // erase the line, or go back in it
			if s.text[i-1] != 'K' || parameters == "1" || parameters == "2" {
				s.addOverwritten(start)
			}
		case 'A', 'F': // go up
			if s.at(start-1) == '\n' {
				s.addOverwritten(start - 1)
			}
		}
	}
	if concealedFrom >= 0 {
		s.add(Concealed, concealedFrom, len(s.text))
	}
}

// scanControlString reads a string meant for the terminal itself, such as a window title.
func (s *scanner) scanControlString(start int) int {
	if strings.IndexByte("]PX^_", s.at(start+1)) < 0 {
		return start + 1
	}
	end := s.until(start+1, "\a\x1b\n")
	if strings.HasPrefix(s.text[end:], "\x1b\\") {
		end += 2
	} else if s.at(end) == '\a' {
		end++
	}
	if !s.covertOnly {
		s.add(Overwritten, start, end)
	}
	return end
}

func (s *scanner) addOverwritten(end int) {
	if !s.covertOnly {
		s.add(Overwritten, s.segmentStart(end), end)
	}
}

// segmentStart returns where the text that ends at end was begun on its line.
func (s *scanner) segmentStart(end int) int {
	start := end
	for start > 0 && s.text[start-1] != '\n' && (s.text[start-1] != '\r' || start == end) {
		start--
	}
	s.work -= end - start
	return start
}

func (s *scanner) scanCarriageReturns() {
	if !strings.Contains(s.text, "\n") && strings.Count(s.text, "\r") > 2 {
		return // the lines of this file end in carriage returns
	}
	for i := s.index(0, "\r"); i >= 0; i = s.index(i, "\r") {
		end := i
		if i = s.skip(i, "\r"); i < len(s.text) && s.text[i] != '\n' {
			s.addOverwritten(end)
		}
	}
}

func (s *scanner) scanBackspaces() {
	const run = "\b\b\b\b" // one alone is how manual pages write bold
	for i := s.index(0, run); i >= 0 && s.work > 0; i = s.index(i, run) {
		end := i
		i = s.skip(i, "\b")
		s.add(Overwritten, max(end-(i-end), s.segmentStart(end)), i)
	}
}

func (s *scanner) scanAnnotations() {
	const separator, terminator = "\ufffa", "\ufffb"
	for i := s.index(0, separator); i >= 0; i = s.index(i, separator) {
		start := i
		if i = s.until(i, terminator+"\n"); strings.HasPrefix(s.text[i:], terminator) {
			i += len(terminator)
		}
		s.add(Annotation, start, i)
	}
}

// pen is the state that colour codes set.
type pen struct {
	conceal                bool
	foreground, background string
}

func (p *pen) hides() bool { return p.conceal || p.foreground != "" && p.foreground == p.background }

func (p *pen) apply(parameters string) {
	for more := true; more; {
		var code string
		code, parameters, more = strings.Cut(parameters, ";")
		switch code = strings.TrimLeft(code, "0"); {
		case code == "":
			*p = pen{}
		case code == "8" || code == "28":
			p.conceal = code == "8"
		case code == "38":
			p.foreground, parameters, more = extendedColour(parameters)
		case code == "48":
			p.background, parameters, more = extendedColour(parameters)
		case code == "39":
			p.foreground = ""
		case code == "49":
			p.background = ""
		case len(code) == 2 && code[0] == '3':
			p.foreground = code[1:]
		case len(code) == 2 && code[0] == '4':
			p.background = code[1:]
		case len(code) == 2 && code[0] == '9':
			p.foreground = "bright"
		case len(code) == 3 && code[0] == '1':
			p.background = "bright background"
		}
	}
}

// extendedColour splits "5;n" or "2;r;g;b" off the parameters.
func extendedColour(parameters string) (colour, rest string, more bool) {
	numbers := 2
	if strings.HasPrefix(parameters, "2") {
		numbers = 4
	}
	rest = parameters
	for range numbers {
		_, rest, more = strings.Cut(rest, ";")
	}
	return strings.TrimSuffix(parameters[:len(parameters)-len(rest)], ";"), rest, more
}
