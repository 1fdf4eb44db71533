package markup

import "strings"

// A block is a piece of Markdown that holds no other. Inline syntax ends with it.
type block struct {
	kind       blockKind
	start, end int
}

type blockKind uint8

const (
	paragraph blockKind = iota
	tableRow
	// rawHTML reaches the browser as it is, backticks and all.
	rawHTML
	// opaque blocks have no inline syntax.
	opaque
)

type blockState struct {
	block      block
	containers []container
	gutter     gutter
	// columns is the width of the table that the last line belongs to, or 0.
	columns int
	// unclosed is the last fence that ran to the end of the text.
	unclosed fence
}

func (s *scanner) scanBlocks() {
	var l line
	for i := len(s.text) - len(strings.TrimPrefix(s.text, "\ufeff")); i < len(s.text) && s.goesOn(i); {
		s.readLine(&l, i, false)
		if !s.continues(&l) {
			s.columns = 0
		}
		depth := l.depth
		s.enterContainers(&l)
		if len(s.containers) > depth {
			s.columns = 0
		}
		if s.isBlank(&l) {
			s.columns, i = 0, l.pos+1
			if len(s.containers) > depth {
				s.block.end = s.trimReturn(l.pos)
				s.leaveEmptyItem(i)
			}
			continue
		}
		s.block = block{start: l.pos}
		kind, end := s.readBlock(&l)
		s.block.kind, s.block.end, i = kind, s.trimReturn(end), end+1
		if kind == rawHTML {
			s.scanInline()
			continue
		}
		// A paragraph's own tags matter only where it meets others.
		if len(s.open) > 0 || s.syntax == Markdown && s.holdsAngle() {
			s.startRendered(paragraphName(), s.block.start)
		}
		if kind != opaque {
			s.scanInline()
		}
		if len(s.open) > 0 {
			s.endRendered(paragraphName(), s.block.end)
		}
	}
	s.leaveContainers(0)
}

// leaveEmptyItem ends a list item that has only a marker, if the line at i is blank.
func (s *scanner) leaveEmptyItem(i int) {
	if last := len(s.containers) - 1; i < len(s.text) && s.containers[last].kind == listItem {
		var l line
		if s.readLine(&l, i, false); s.isBlank(&l) {
			s.leaveContainers(last)
		}
	}
}

// readBlock returns the kind of the block that starts at l and the end of its last line.
func (s *scanner) readBlock(l *line) (blockKind, int) {
	columns := s.columns
	s.columns = 0
	if l.isIndented() {
		return opaque, s.scanIndentedCode(l)
	}
	switch s.text[l.pos] {
	case '`', '~':
		if f, ok := s.fenceAt(l.pos); ok {
			return opaque, s.scanFence(f, l.pos)
		}
	case '<':
		if closer, ok := s.htmlBlockAt(l.pos, true); ok {
			return rawHTML, s.htmlBlockEnd(l.pos, closer)
		}
	}
	if s.isHeading(l.pos) || s.isRule(l.pos) {
		return paragraph, s.lineEnd(l.pos)
	}
	if columns > 0 {
		s.columns = columns
		return tableRow, s.scanTableRow(l.pos)
	}
	return paragraph, s.paragraphEnd(l)
}

func (s *scanner) paragraphEnd(l *line) int {
	for {
		previous := l.pos
		end := s.lineEnd(previous)
		if end == len(s.text) || s.at(end+1) == '\n' {
			return end
		}
		if s.gutter == noGutter && s.isPlainLine(end+1) {
			l.pos = s.skip(end+1, blank)
			continue
		}
		if s.readLine(l, end+1, false); s.isBlank(l) || l.gutter != s.gutter {
			return end
		}
		inside := s.continues(l)
		if !inside && s.containers[l.depth].kind == indentation {
			return end
		}
		if l.isIndented() || !mayStartBlock.has(s.text[l.pos]) {
			continue
		}
		if inside && (s.isUnderline(l.pos) || s.startsTable(previous, l.pos)) {
			return s.lineEnd(l.pos)
		}
		if s.interrupts(l.pos, inside) {
			return end
		}
	}
}

// isPlainLine is the fast path for the lines of prose and programs that can
// only go on with a paragraph.
func (s *scanner) isPlainLine(start int) bool {
	i := s.skip(start, blank)
	if i == len(s.text) || (mayStartBlock | space).has(s.text[i]) {
		return false
	}
	if s.at(start) == '\t' {
		return len(s.containers) == 0 || len(s.containers) == 1 && s.containers[0].kind == indentation
	}
	return len(s.containers) == 0 && (i > start || s.text[i] != '@' && s.grepPrefixEnd(i) == 0)
}

// interrupts reports whether the line at i starts a block even straight after a paragraph.
func (s *scanner) interrupts(i int, inside bool) bool {
	switch s.text[i] {
	case '>':
		return true
	case '`', '~':
		_, ok := s.fenceAt(i)
		return ok
	case '<':
		_, ok := s.htmlBlockAt(i, false)
		return ok
	case '[':
		return s.footnoteMarkerEnd(i) > 0
	}
	if end := s.listMarkerEnd(i); end > 0 {
		n, _ := leadingInteger(s.text[i:end])
		if !inside || !s.endsLine(end) && (n == 1 || end == i+1) {
			return true
		}
	}
	return s.isHeading(i) || s.isRule(i)
}

func (s *scanner) isHeading(i int) bool {
	if s.text[i] != '#' {
		return false
	}
	end := s.runEnd(i)
	return end-i <= len("######") && (end == len(s.text) || space.has(s.text[end]))
}

func (s *scanner) isUnderline(i int) bool {
	return (s.text[i] == '=' || s.text[i] == '-') && s.endsLine(s.runEnd(i))
}

func (s *scanner) isRule(i int) bool {
	mark, marks := s.text[i], 0
	if mark != '-' && mark != '*' && mark != '_' {
		return false
	}
	for ; s.at(i) == mark; i = s.skip(i+1, blank) {
		marks++
	}
	return marks >= 3 && s.endsLine(i)
}

// htmlBlockAt reports whether an HTML block starts at i, and what ends it: a
// blank line, if closer is empty.
func (s *scanner) htmlBlockAt(i int, anyTag bool) (closer string, ok bool) {
	switch rest := s.text[i:]; {
	case strings.HasPrefix(rest, "<!--"):
		return "-->", true
	case strings.HasPrefix(rest, "<![CDATA["):
		return "]]>", true
	case strings.HasPrefix(rest, "<?"):
		return "?>", !s.isServerCode(i)
	case s.isDeclaration(i):
		return ">", true
	}
	isEndTag := s.at(i+1) == '/'
	if isEndTag {
		i++
	}
	name, end := s.readTagName(i+1, false)
	switch {
	case name.text == "":
		return "", false
	case name.is(verbatim) && !isEndTag:
		return "</", true
	case name.is(startsBlock):
		return "", true
	case !anyTag:
		return "", false
	}
	t := s.readTag(end, s.lineEnd(end), false, nil)
	return "", t.end > 0 && s.endsLine(t.end)
}

func (s *scanner) htmlBlockEnd(i int, closer string) int {
	var l line
	for ; ; i = l.pos {
		end := s.lineEnd(i)
		if end == len(s.text) || closer != "" && s.closesHTMLBlock(i, end, closer) {
			return end
		}
		if s.readLine(&l, end+1, closer != ""); !s.continues(&l) || closer == "" && s.isBlank(&l) {
			return end
		}
	}
}

func (s *scanner) closesHTMLBlock(i, end int, closer string) bool {
	for {
		n := strings.Index(s.text[i:end], closer)
		if n < 0 || closer != "</" {
			return n >= 0
		}
		i += n + len(closer)
		if name, after := s.readTagName(i, false); name.is(verbatim) && s.at(after) == '>' {
			return true
		}
	}
}
