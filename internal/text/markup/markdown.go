package markup

import "strings"

type footnote struct {
	label      string
	start, end int
}

// scanTicks handles the run of backticks or tildes at start.
func (s *scanner) scanTicks(start int) int {
	end := s.skip(start, s.text[start:start+1])
	ticks := s.text[start:end]
	if len(ticks) >= 3 && s.startsLine(start) {
		if info := s.text[end:s.lineEnd(end)]; ticks[0] == '~' || !strings.Contains(info, "`") {
			return s.scanFence(ticks, end, end+len(strings.TrimRight(info, " \t\r")))
		}
	}
	if ticks[0] == '~' || s.at(start-1) == '\\' {
		return end
	}
	// A code span ends at the next run of the same length in its paragraph.
	for i := s.until(end, "`\n"); i < len(s.text) && s.work > 0; i = s.until(i, "`\n") {
		if s.text[i] == '\n' {
			if i++; s.endsLine(i) || s.at(i) == '<' || strings.HasPrefix(s.text[i:], "```") {
				break
			}
			continue
		}
		closer := i
		if i = s.skip(i, "`"); i-closer == len(ticks) {
			s.add(Code, start, i)
			return i
		}
	}
	return end
}

func (s *scanner) scanFence(ticks string, infoStart, infoEnd int) int {
	afterLanguage := min(s.until(s.skip(infoStart, " \t"), " \t\n"), infoEnd)
	if strings.ContainsAny(s.text[infoStart:afterLanguage], ":,") || !s.interest.Within(afterLanguage, infoEnd) {
		afterLanguage = infoStart // the first word may be prose too
	}
	s.add(FenceInfo, afterLanguage, infoEnd)
	for i := s.index(infoEnd, ticks); i >= 0 && s.work > 0; {
		end := s.skip(i, ticks[:1])
		if s.startsLine(i) && s.endsLine(end) {
			s.add(Code, infoEnd, i)
			return end
		}
		i = s.index(end, ticks)
	}
	if s.syntax != Markdown {
		return infoEnd // part of a file: this may be the fence that closes a sample
	}
	s.add(Code, infoEnd, len(s.text))
	return len(s.text)
}

// scanBracket handles the "[" at start: an image, a definition or a footnote.
func (s *scanner) scanBracket(start int) int {
	image, note := s.at(start-1) == '!', s.at(start+1) == '^'
	if !image && !note && !s.startsLine(start) {
		return 0
	}
	end := s.matching(start, '[', ']')
	switch after := s.at(end + 1); {
	case end < 0:
	case image && (after == '(' || after == '['):
		s.add(AltText, start+1, end)
		return end
	case note && after == ':' && s.startsLine(start):
		if stop := s.paragraphEnd(end); s.interest.Within(start, stop) {
			s.footnotes = append(s.footnotes, footnote{strings.ToLower(s.text[start:end]), start, s.footnoteEnd(end, stop)})
		}
	case note:
		if s.footnotesUsed == nil {
			s.footnotesUsed = map[string]bool{}
		}
		s.footnotesUsed[strings.ToLower(s.text[start:end])] = true
	case after == ':':
		return s.scanDefinition(start, end+2)
	}
	return 0
}

func (s *scanner) footnoteEnd(from, paragraphEnd int) int {
	if next := strings.Index(s.text[from:paragraphEnd], "\n[^"); next >= 0 {
		return from + next
	}
	return paragraphEnd
}

func (s *scanner) addUnusedFootnotes() {
	for _, note := range s.footnotes {
		if !s.footnotesUsed[note.label] {
			s.add(Footnote, note.start, note.end)
		}
	}
}

// matching returns the offset of the closer for the opener at start, or -1 if
// the paragraph ends first.
func (s *scanner) matching(start int, opener, closer byte) int {
	depth, i := 1, start+1
	defer func() { s.work -= i - start }()
	for ; i < len(s.text); i++ {
		switch s.text[i] {
		case '\\':
			i++
		case closer:
			if depth--; depth == 0 {
				return i
			}
		case opener:
			depth++
		case '\n':
			if s.endsLine(i + 1) {
				return -1
			}
		}
	}
	return -1
}

// scanDefinition reads what follows "[label]:". A renderer shows none of it.
func (s *scanner) scanDefinition(start, i int) int {
	i = s.skipToNextPart(i)
	end := s.destinationEnd(i)
	if end == i {
		return 0
	}
	if titleEnd := s.titleEnd(s.skipToNextPart(end)); titleEnd > 0 && s.endsLine(titleEnd) {
		end = titleEnd
	}
	if !s.endsLine(end) {
		return 0
	}
	s.add(Definition, start, end)
	return end
}

// scanLinkTarget handles the "]" at i, if a destination and a title follow it.
func (s *scanner) scanLinkTarget(i int) int {
	if s.at(i+1) != '(' {
		return 0
	}
	destination := s.skipToNextPart(i + 2)
	end := s.destinationEnd(destination)
	start := s.skipToNextPart(end)
	titleEnd := s.titleEnd(start)
	if start == end || titleEnd == 0 || s.at(s.skipToNextPart(titleEnd)) != ')' {
		return 0
	}
	s.add(Title, start+1, titleEnd-1)
	return 0 // the destination may be a data URI
}

// skipToNextPart skips blanks and at most one line break.
func (s *scanner) skipToNextPart(i int) int {
	if i = s.skip(i, " \t\r"); s.at(i) == '\n' {
		i = s.skip(i+1, " \t")
	}
	return i
}

func (s *scanner) destinationEnd(i int) int {
	if s.at(i) == '<' {
		if end := s.until(i, ">\n"); s.at(end) == '>' {
			return end + 1
		}
	}
	end := i
	for depth := 0; end < len(s.text) && s.text[end] > ' ' && (s.text[end] != ')' || depth > 0); end++ {
		switch s.text[end] {
		case '(':
			depth++
		case ')':
			depth--
		}
	}
	s.work -= end - i
	return end
}

// titleEnd returns the offset after the title that opens at i, or 0.
func (s *scanner) titleEnd(i int) int {
	switch opener := s.at(i); opener {
	case '"', '\'':
		return s.matching(i, opener, opener) + 1
	case '(':
		return s.matching(i, '(', ')') + 1
	}
	return 0
}
