package markup

import "strings"

const mostOpenImages = 256

type openImage struct{ start, depth int }

func (s *scanner) scanOpeningBracket(start int) int {
	if s.isEscaped(start) {
		return 0
	}
	if s.mayDefine(start) {
		if end := s.scanDefinition(start); end > 0 {
			s.definitionsEnd = s.skipSpace(end)
			return end
		}
	}
	s.brackets++
	if s.at(start-1) == '!' && !s.isEscaped(start-1) {
		if len(s.images) == mostOpenImages {
			s.giveUp()
		}
		s.images = append(s.images, openImage{start + 1, s.brackets})
	} else if end := s.footnoteLabelEnd(start); end > 0 && s.hiddenOpen == 0 && len(s.images) == 0 {
		s.useFootnote(start, end)
	}
	return 0
}

func (s *scanner) scanClosingBracket(i int) int {
	if s.brackets == 0 || s.isEscaped(i) {
		return 0
	}
	end := 0
	if s.at(i+1) == '(' {
		end = s.scanLinkTarget(i + 2)
	}
	if last := len(s.images) - 1; last >= 0 && s.images[last].depth == s.brackets {
		start := s.images[last].start
		isMacro := s.syntax == Unknown && s.followsWord(start-len("![")) // vec![1][0]
		if end > 0 || s.at(i+1) == '[' && !isMacro {
			s.add(AltText, start, i)
		}
		s.images = s.images[:last]
	}
	s.brackets--
	return end
}

// scanLinkTarget reads what follows "](" and returns its end, or 0.
func (s *scanner) scanLinkTarget(i int) int {
	start := s.skipSpace(i)
	end := s.destinationEnd(start)
	title := s.skipSpace(end)
	closer, titleEnd := title, 0
	if title > end {
		if titleEnd = s.titleEnd(title); titleEnd > 0 {
			closer = s.skipSpace(titleEnd)
		}
	}
	if closer >= s.block.end || s.text[closer] != ')' {
		s.work -= closer - end
		return 0
	}
	// Angle brackets let a destination hold a sentence, which is as hidden as a title.
	if destination := s.text[start:end]; s.text[start] == '<' && strings.Contains(destination, " ") {
		s.add(Title, start+1, end-1)
	} else if colon := strings.IndexByte(destination, ':'); colon >= 0 {
		s.scanDataURI(start + colon)
	}
	s.add(Title, title+1, titleEnd-1)
	return closer + 1
}

// mayDefine reports whether a definition can start at i. Markdown allows none
// after a line of text, but the lines of a tool's result need not be neighbours.
func (s *scanner) mayDefine(i int) bool {
	const longestPrefix = 256
	if i == s.definitionsEnd || s.syntax != Unknown {
		return i == s.definitionsEnd && s.block.kind != tableRow
	}
	start := i
	for start > max(i-longestPrefix, s.block.start) && s.text[start-1] != '\n' {
		if start--; s.text[start] == '[' || s.gutter == noGutter && s.text[start] != '>' && !blank.has(s.text[start]) {
			return false
		}
	}
	return s.at(start-1) == '\n' && s.skipSpace(start-1) == i
}

// scanDefinition reads `[label]: destination "title"`, of which a renderer
// shows nothing. It returns the end, or 0.
func (s *scanner) scanDefinition(start int) int {
	labelEnd := s.closerEnd(start, ']')
	if labelEnd == 0 || s.at(labelEnd) != ':' {
		return 0
	}
	destination := s.skipSpace(labelEnd + 1)
	end := s.destinationEnd(destination)
	if end == destination {
		return 0
	}
	if title := s.skipSpace(end); title > end {
		if titleEnd := s.titleEnd(title); titleEnd > 0 && s.endsLine(titleEnd) {
			s.add(Definition, start, titleEnd)
			return titleEnd
		}
	}
	if !s.endsLine(end) {
		return 0
	}
	if s.syntax != Unknown || !isLogLine(s.text[start:labelEnd], s.text[destination:end]) {
		s.add(Definition, start, end)
	}
	return end
}

// isLogLine knows "[INFO]: started" and "[key: string]: any", which are
// definitions to Markdown but have no room for a sentence.
func isLogLine(label, destination string) bool {
	const longestWord = 20
	return len(label) <= longestWord && strings.Count(label, " ") <= 1 &&
		len(destination) <= longestWord && !strings.ContainsAny(destination, "/#<")
}

func (s *scanner) destinationEnd(start int) int {
	const deepest = 32
	if s.at(start) == '<' {
		return max(s.closerEnd(start, '>'), start)
	}
	end := start
	for depth := 0; end < s.block.end && s.text[end] > ' ' && (s.text[end] != ')' || depth > 0) && depth <= deepest; end++ {
		switch s.text[end] {
		case '\\':
			if s.at(end+1) > ' ' {
				end++
			}
		case '(':
			depth++
		case ')':
			depth--
		}
	}
	s.work -= end - start
	return end
}

// titleEnd returns the offset after the title that opens at i, or 0.
func (s *scanner) titleEnd(i int) int {
	switch opener := s.at(i); opener {
	case '"', '\'':
		return s.closerEnd(i, opener)
	case '(':
		return s.closerEnd(i, ')')
	}
	return 0
}

// closerEnd returns the offset after the closer for the opener at start, or 0
// if another opener or the end of the block comes first.
func (s *scanner) closerEnd(start int, closer byte) int {
	for i := start + 1; i < s.block.end; i++ {
		switch s.work--; s.text[i] {
		case '\\':
			i++
		case closer:
			return i + 1
		case s.text[start]:
			return 0
		}
	}
	return 0
}
