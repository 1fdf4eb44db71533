package markup

const (
	// codeIndent is the indentation from which a line starts no block but code.
	codeIndent     = 4
	mostContainers = 32
)

// A container is a Markdown block that holds others.
type container struct {
	kind containerKind
	// width is how far the lines of its content are indented.
	width int
}

type containerKind uint8

const (
	quote containerKind = iota
	listItem
	footnoteBody
	// indentation is a code block to Markdown, but in Unknown text it is as
	// likely to be the inside of a page or a program, so it is read too.
	indentation
)

// A line is a cursor that has passed the prefix of a line.
type line struct {
	start int
	// pos is the first byte that is no blank, and column is where it is shown.
	pos, column int
	// margin is the column at which the innermost container's content starts.
	margin int
	// depth counts the open containers that the line goes on with.
	depth  int
	gutter gutter
	// loose is set inside an indentation, where more of it means nothing.
	loose bool
}

func (l *line) indent() int { return l.column - l.margin }

func (l *line) isIndented() bool { return l.indent() >= codeIndent && !l.loose }

func (s *scanner) isBlank(l *line) bool { return l.pos == len(s.text) || s.text[l.pos] == '\n' }

// advance moves past a marker of n bytes and the blanks after it.
func (s *scanner) advance(l *line, n int) {
	text, pos, column := s.text, l.pos+n, l.column+n
	for ; pos < len(text) && blank.has(text[pos]); pos++ {
		if column++; text[pos] == '\t' {
			column = (column + 3) &^ 3
		}
	}
	l.pos, l.column = pos, column
}

// readLine reads the prefix of the line at start. Inside a sample of a diff or
// of grep's output, what looks like a gutter is content.
func (s *scanner) readLine(l *line, start int, inSample bool) {
	*l = line{start: start, pos: start}
	if s.syntax == Unknown && (!inSample || s.gutter != noGutter) {
		l.gutter, l.pos = s.readGutter(start)
	}
	s.advance(l, 0)
	if l.gutter != s.gutter {
		return
	}
	for _, c := range s.containers {
		switch {
		case c.kind == quote && s.at(l.pos) == '>' && !l.isIndented():
			s.passQuoteMarker(l)
		case c.kind == quote:
			return
		case s.isBlank(l):
			s.work--
		case l.indent() >= c.width:
			l.margin += c.width
			l.loose = l.loose || c.kind == indentation
		default:
			return
		}
		l.depth++
	}
}

// continues reports whether a line is inside everything that is open.
func (s *scanner) continues(l *line) bool {
	return l.depth == len(s.containers) && l.gutter == s.gutter
}

func (s *scanner) passQuoteMarker(l *line) {
	l.margin = l.column + 1
	s.advance(l, 1)
	l.margin = min(l.margin+1, l.column)
}

// enterContainers ends the containers that a line is outside and starts those
// that it has markers for.
func (s *scanner) enterContainers(l *line) {
	s.leaveContainers(l.depth)
	s.gutter = l.gutter
	for previous := byte(0); !s.isBlank(l); {
		start, margin, first := l.pos, l.margin, s.text[l.pos]
		var c container
		switch {
		case l.isIndented() && s.syntax == Unknown:
			c, l.loose = container{indentation, codeIndent}, true
			l.margin += codeIndent
			first = 0
		case l.isIndented() || !mayStartBlock.has(first):
			return
		case first == '>':
			s.passQuoteMarker(l)
		case first == '[':
			end := s.footnoteMarkerEnd(start)
			if end == 0 || s.inFootnote {
				return
			}
			s.startFootnote(start, end)
			s.advance(l, end-start)
			c, l.margin = container{footnoteBody, codeIndent}, l.column
		default:
			end := s.listMarkerEnd(start)
			if end == 0 || first != previous && s.isRule(start) {
				return
			}
			l.margin = l.column + end - start + 1
			if s.advance(l, end-start); !s.isBlank(l) && l.indent() < codeIndent {
				l.margin = l.column
			}
			c = container{listItem, l.margin - margin}
		}
		previous = first
		if len(s.containers) < mostContainers || c.kind == footnoteBody {
			s.containers = append(s.containers, c)
			s.startRendered(c.element(), start)
		}
	}
}

func (s *scanner) leaveContainers(depth int) {
	for last := len(s.containers) - 1; last >= depth; last-- {
		if s.containers[last].kind == footnoteBody {
			s.endFootnote(s.block.end)
		}
		s.endRendered(s.containers[last].element(), s.block.end)
		s.containers = s.containers[:last]
	}
}

func (c container) element() tagName {
	if c.kind == quote {
		return tagName{"blockquote", known | special | endsParagraph}
	}
	return tagName{"ul", known | special | endsParagraph | list}
}

// listMarkerEnd returns the end of the bullet or number at i, or 0.
func (s *scanner) listMarkerEnd(i int) int {
	const mostDigits = 9
	end := s.skip(i, digit)
	c := s.at(end)
	isBullet := end == i && (c == '-' || c == '+' || c == '*')
	isNumber := end > i && end-i <= mostDigits && (c == '.' || c == ')')
	if (isBullet || isNumber) && (end+1 == len(s.text) || space.has(s.text[end+1])) {
		return end + 1
	}
	return 0
}
