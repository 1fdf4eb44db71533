package markup

const (
	longestLabel = 128
	// mostLabels bounds memory. A footnote whose label came later counts as unused.
	mostLabels = 4096
)

type footnote struct {
	label      *label
	start, end int
}

type label struct{ defined, used bool }

type footnoteState struct {
	labels map[string]*label
	// footnotes are those of interest that a reference may yet show.
	footnotes  []footnote
	current    footnote
	inFootnote bool
}

// footnoteLabelEnd returns the end of the "[^label]" at start, or 0.
func (s *scanner) footnoteLabelEnd(start int) int {
	if s.at(start+1) != '^' {
		return 0
	}
	for i := start + 2; i < len(s.text) && s.text[i] != '[' && s.text[i] != '\n'; i++ {
		if s.text[i] == ']' && i > start+2 {
			return i + 1
		}
	}
	return 0
}

// footnoteMarkerEnd returns the end of the "[^label]:" at start, or 0.
func (s *scanner) footnoteMarkerEnd(start int) int {
	if end := s.footnoteLabelEnd(start); end > 0 && s.at(end) == ':' {
		return end + 1
	}
	return 0
}

// label returns the record of a label, or nil if it is beyond the limits.
func (s *scanner) label(text string) *label {
	var buffer [longestLabel]byte
	folded := fold(buffer[:], text)
	if folded == nil {
		return nil
	}
	l := s.labels[string(folded)]
	if l == nil && len(s.labels) < mostLabels {
		if s.labels == nil {
			s.labels = map[string]*label{}
		}
		l = new(label)
		s.labels[string(folded)] = l
	}
	return l
}

func (s *scanner) useFootnote(start, end int) {
	if l := s.label(s.text[start:end]); l != nil {
		l.used = true
	}
}

func (s *scanner) startFootnote(start, markerEnd int) {
	s.current, s.inFootnote = footnote{start: start}, true
	// Only the first footnote with a label is shown.
	if l := s.label(s.text[start : markerEnd-len(":")]); l != nil && !l.defined {
		l.defined, s.current.label = true, l
	}
}

func (s *scanner) endFootnote(end int) {
	s.current.end, s.inFootnote = end, false
	if s.current.label == nil {
		s.add(Footnote, s.current.start, end)
	} else if s.interest.Within(s.current.start, end) {
		s.footnotes = append(s.footnotes, s.current)
	}
}

func (s *scanner) addUnusedFootnotes() {
	for _, note := range s.footnotes {
		if !note.label.used {
			s.add(Footnote, note.start, note.end)
		}
	}
}
