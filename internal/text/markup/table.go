package markup

// startsTable reports whether the line at i is the row of dashes under the
// header row at header, and notes the table's width.
func (s *scanner) startsTable(header, i int) bool {
	end, dashes, bars := i, false, false
	for ; end < len(s.text) && s.text[end] != '\n'; end++ {
		c := s.text[end]
		if c != '-' && c != '|' && c != ':' && !blank.has(c) {
			return false
		}
		dashes, bars = dashes || c == '-', bars || c == '|'
	}
	if !dashes || !bars || s.listMarkerEnd(i) > 0 {
		return false
	}
	columns, _ := s.readCells(i, end, end)
	if headings, _ := s.readCells(header, s.lineEnd(header), end); headings == columns {
		s.columns = columns
	}
	return s.columns > 0
}

// scanTableRow adds the cells past the last column, which renderers drop, and
// returns the end of the row.
func (s *scanner) scanTableRow(start int) int {
	end := s.lineEnd(start)
	if _, excess := s.readCells(start, end, s.columns); !s.endsLine(excess) {
		s.add(Element, excess, s.trimReturn(end))
	}
	return end
}

// readCells counts a row's cells up to most, and returns where it stopped.
func (s *scanner) readCells(i, end, most int) (cells, next int) {
	if s.text[i] == '|' {
		i++
	}
	for ; cells < most && !s.endsLine(i); cells++ {
		i = min(s.cellEnd(i, end)+1, end)
	}
	return cells, i
}

func (s *scanner) cellEnd(i, rowEnd int) int {
	for i < rowEnd && (s.text[i] != '|' || s.at(i-1) == '\\') {
		i++
	}
	return i
}
