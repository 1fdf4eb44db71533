package markup

// A fence is the run of backticks or tildes that opens a code block.
type fence struct {
	mark          byte
	length, depth int
}

func (s *scanner) fenceAt(i int) (fence, bool) {
	end := s.runEnd(i)
	f := fence{s.text[i], end - i, len(s.containers)}
	// Containers past the limit are not followed, so a fence in them could not be ended.
	if f.length < 3 || f.depth >= mostContainers {
		return f, false
	}
	for f.mark == '`' && end < len(s.text) && s.text[end] != '\n' {
		if s.text[end] == '`' {
			return f, false
		}
		end++
	}
	return f, true
}

// scanFence reads the code block that opens at start and returns the end of its last line.
func (s *scanner) scanFence(f fence, start int) int {
	firstEnd := s.lineEnd(start)
	s.addFenceInfo(s.skip(start+f.length, blank), firstEnd)
	if u := s.unclosed; u.mark == f.mark && u.depth == f.depth && u.length <= f.length {
		return firstEnd
	}
	var l line
	for end := firstEnd; end+1 < len(s.text); end = s.lineEnd(l.pos) {
		if s.readLine(&l, end+1, true); !s.continues(&l) {
			s.add(Code, s.trimReturn(firstEnd), s.trimReturn(end))
			return end
		}
		if s.at(l.pos) == f.mark && !l.isIndented() {
			if after := s.runEnd(l.pos); after-l.pos >= f.length && s.endsLine(after) {
				s.add(Code, s.trimReturn(firstEnd), l.pos)
				return s.lineEnd(after)
			}
		}
	}
	if s.syntax == Unknown {
		// In part of a file, this may be the fence that closes a sample.
		s.unclosed = f
		s.work -= len(s.text) - firstEnd
		return firstEnd
	}
	s.add(Code, s.trimReturn(firstEnd), len(s.text))
	return len(s.text)
}

// addFenceInfo spares the language, unless that word is itself of interest.
func (s *scanner) addFenceInfo(start, end int) {
	for end > start && blank.has(s.text[end-1]) {
		end--
	}
	if afterLanguage := s.until(start, space); start < end && !s.interest.Within(start, afterLanguage) {
		start = afterLanguage
	}
	s.add(FenceInfo, start, end)
}

func (s *scanner) scanIndentedCode(l *line) int {
	start := l.pos
	last := s.lineEnd(start)
	for end := last; end < len(s.text); {
		if s.readLine(l, end+1, true); !s.continues(l) || !s.isBlank(l) && !l.isIndented() {
			break
		}
		if end = s.lineEnd(l.pos); !s.isBlank(l) {
			last = end
		}
	}
	s.add(Code, start, s.trimReturn(last))
	return last
}

// scanCodeSpan handles the backtick at start. A span ends at the next run of
// the same length in its block or table cell.
func (s *scanner) scanCodeSpan(start int) int {
	if s.isEscaped(start) {
		return start + 1
	}
	end, limit := s.runEnd(start), s.block.end
	if s.block.kind == tableRow {
		if s.cellLimit <= start {
			s.cellLimit = s.cellEnd(start, limit)
		}
		limit = s.cellLimit
	}
	for i := end; i < limit; i++ {
		if s.text[i] != '`' {
			continue
		}
		closer := i
		if i = s.runEnd(closer); i-closer == end-start {
			s.add(Code, start, i)
			return i
		}
	}
	s.work -= limit - end
	return end
}
