package markup

type inlineState struct {
	// resume is where scanning goes on. HTML can carry it past the end of a block.
	resume int
	// next holds the next offset of each byte that may start something. A search
	// for each is several times faster than testing every byte.
	next      struct{ angle, colon, backtick, opener, closer int }
	cellLimit int
	// definitionsEnd is the end of the definitions that the block starts with.
	definitionsEnd int
	// brackets counts the open "[" of the block, and images holds those after a "!".
	brackets int
	images   []openImage
	// commentEnd and angleEnd are the last results of searches that may be repeated.
	commentEnd, angleEnd int
}

func (s *scanner) scanInline() {
	isRaw := s.block.kind == rawHTML
	// A block of Unknown text that starts with a tag may be Markdown in a tool's wrapper.
	hasLinks := !isRaw || s.syntax == Unknown
	s.definitionsEnd = s.block.start
	for i := max(s.resume, s.block.start); i < s.block.end; i = s.resume {
		if i = s.nextTrigger(i); i >= s.block.end || !s.goesOn(i) {
			break
		}
		next := 0
		switch c := s.text[i]; {
		case c == '<':
			next = s.scanAngle(i)
		case c == ':':
			next = s.scanDataURI(i)
		case c == '`' && !isRaw:
			next = s.scanCodeSpan(i)
		case c == '[' && hasLinks:
			next = s.scanOpeningBracket(i)
		case c == ']' && hasLinks:
			next = s.scanClosingBracket(i)
		}
		s.resume = max(next, i+1)
	}
	s.brackets, s.images = 0, s.images[:0]
}

// nextTrigger returns the first offset from i on at which inline syntax may be.
func (s *scanner) nextTrigger(i int) int {
	if c := s.text[i]; c == '<' || c == '`' || c == '[' || c == ']' {
		return i
	}
	next := &s.next
	if next.colon <= i {
		for next.colon = s.indexByte(i, ':'); next.colon < len(s.text) && lower(s.at(next.colon-1)) != 'a'; {
			next.colon = s.indexByte(next.colon+1, ':')
		}
	}
	first := min(next.colon, s.seek(&next.angle, i, '<'))
	if s.syntax == HTML {
		return first
	}
	first = min(first, s.seek(&next.backtick, i, '`'), s.seek(&next.opener, i, '['))
	if s.brackets > 0 {
		first = min(first, s.seek(&next.closer, i, ']'))
	}
	return first
}

// seek moves a cursor to the first c from i on.
func (s *scanner) seek(cursor *int, i int, c byte) int {
	if *cursor <= i {
		*cursor = s.indexByte(i, c)
	}
	return *cursor
}

func (s *scanner) holdsAngle() bool {
	return s.seek(&s.next.angle, max(s.block.start, s.resume), '<') < s.block.end
}

// skipSpace skips white space, and the prefix of each new line.
func (s *scanner) skipSpace(i int) int {
	for i < len(s.text) && space.has(s.text[i]) {
		if i++; s.text[i-1] == '\n' && s.syntax != HTML {
			var l line
			s.readLine(&l, i, true)
			i = l.pos
		}
	}
	return i
}

func (s *scanner) scanDataURI(colon int) int {
	const longURI = 64
	start := colon - len("data")
	if start < 0 || !hasPrefixFold(s.text[start:], "data:") {
		return 0
	}
	comma := colon + 1
	for comma < len(s.text) && s.text[comma] != ',' && s.text[comma] != ':' && !endsURI.has(s.text[comma]) {
		comma++
	}
	if s.at(comma) != ',' {
		return 0
	}
	if end := s.until(comma, endsURI); end-start >= longURI {
		s.add(DataURI, comma+1, end)
		return end
	}
	return comma
}
