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
	return outermost(s.places)
}

// addCovert bounds the memory that Covert takes: in a flood, the last place
// grows to take in the rest.
func (s *scanner) addCovert(kind Kind, start, end int) {
	const always, bytesPerPlace = 256, 256
	if n := len(s.places); s.covertOnly && n > always+len(s.text)/bytesPerPlace && s.places[n-1].Kind == kind {
		s.places[n-1].End = end
		return
	}
	s.add(kind, start, end)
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
	concealedFrom, written := -1, 0
	// Blanks in the background's colour are how programs draw bars and QR codes.
	holdsText := false
	for i := s.indexByte(0, '\x1b'); i < len(s.text); i = s.indexByte(i, '\x1b') {
		start, length := i, word.ControlSequence(s.text[i:])
		if length == 0 {
			i = s.scanControlString(start)
			continue
		}
		i += length
		holdsText = concealedFrom >= 0 && (holdsText || s.skip(written, space) < start)
		written = i
		if parameters := s.text[start+2 : i-1]; s.text[i-1] == 'm' {
			style.apply(parameters)
		} else if !s.covertOnly {
			s.scanCursorMove(start, parameters, s.text[i-1])
		}
		if style.hides() && concealedFrom < 0 {
			concealedFrom = start
		} else if !style.hides() {
			if holdsText {
				s.addCovert(Concealed, concealedFrom, i)
			}
			concealedFrom = -1
		}
	}
	if concealedFrom >= 0 {
		s.addCovert(Concealed, concealedFrom, len(s.text))
	}
}

func (s *scanner) scanCursorMove(start int, parameters string, command byte) {
	const eraseLine, toColumn, back, up, toLineAbove = 'K', 'G', 'D', 'A', 'F'
	switch n, _ := leadingInteger(parameters); {
	case command == eraseLine && n > 0, command == toColumn && n <= 1:
		s.addOverwritten(start)
	case command == back:
		s.add(Overwritten, max(start-n, s.segmentStart(start)), start)
	case (command == up || command == toLineAbove) && s.at(start-1) == '\n':
		s.addOverwritten(s.trimReturn(start - 1))
	}
}

// scanControlString reads a string meant for the terminal itself, such as a window title.
func (s *scanner) scanControlString(start int) int {
	if c := s.at(start + 1); c != ']' && c != 'P' && c != 'X' && c != '^' && c != '_' {
		return start + 1
	}
	end := s.until(start+1, endsControlString)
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
	s.add(Overwritten, s.segmentStart(end), end)
}

// segmentStart returns where the text that ends at end was begun on its line.
func (s *scanner) segmentStart(end int) int {
	start := end
	for start > 0 && s.text[start-1] != '\n' && (s.text[start-1] != '\r' || start == end) {
		// A spinner redraws one line thousands of times.
		if start--; start == s.lastSegment.End && s.at(start-1) != '\r' && s.text[start] != '\r' {
			start = s.lastSegment.Start
			break
		}
	}
	s.lastSegment = Place{Start: start, End: end}
	return start
}

func (s *scanner) scanCarriageReturns() {
	if !strings.Contains(s.text, "\n") && strings.Count(s.text, "\r") > 2 {
		return // the lines of this file end in carriage returns
	}
	for i := s.indexByte(0, '\r'); i < len(s.text); i = s.indexByte(i, '\r') {
		end := i
		if i = s.runEnd(i); i < len(s.text) && s.text[i] != '\n' {
			s.addOverwritten(end)
		}
	}
}

func (s *scanner) scanBackspaces() {
	const run = "\b\b\b\b" // one alone is how manual pages write bold
	for i := s.index(0, run); i < len(s.text); i = s.index(i, run) {
		end := i
		i = s.runEnd(i)
		s.add(Overwritten, max(end-(i-end), s.segmentStart(end)), i)
	}
}

func (s *scanner) scanAnnotations() {
	const separator, terminator = "\ufffa", "\ufffb"
	for i := s.index(0, separator); i < len(s.text); i = s.index(i, separator) {
		start := i
		for i < len(s.text) && s.text[i] != '\n' && !strings.HasSuffix(s.text[start:i], terminator) {
			i++
		}
		s.addCovert(Annotation, start, s.trimReturn(i))
	}
}
