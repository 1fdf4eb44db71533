package markup

import "strings"

// mostSelectors bounds memory. Real pages hide a few hundred at most.
const mostSelectors = 4096

// selectors are the classes and ids that a page's own rules hide.
type selectors struct{ classes, ids map[string]bool }

// isHidingClass knows the utility classes of the common CSS frameworks.
func isHidingClass(class string) bool {
	switch class {
	case "hidden", "hide", "invisible", "d-none", "is-hidden", "sr-only", "visually-hidden", "visuallyhidden",
		"screen-reader-text", "offscreen", "opacity-0", "text-transparent":
		return true
	}
	return false
}

// selectors reads every style sheet at once, since a rule also hides what stands before it.
func (s *scanner) selectors() *selectors {
	if s.hiddenSelectors != nil {
		return s.hiddenSelectors
	}
	s.hiddenSelectors = &selectors{map[string]bool{}, map[string]bool{}}
	for i := s.findTag(0, "<", "style"); i < len(s.text); i = s.findTag(i, "<", "style") {
		start := s.indexByte(i, '>')
		if i = s.findTag(start, "</", "style"); start < i {
			s.readStyleSheet(s.text[start+1 : i])
		}
	}
	return s.hiddenSelectors
}

func (s *scanner) readStyleSheet(sheet string) {
	for sheet != "" {
		var rule string
		rule, sheet = cutRule(sheet)
		brace := strings.LastIndexByte(rule, '{')
		if brace < 0 || !styleHides(plainCSS(rule[brace+1:])) {
			continue
		}
		for rest := rule[:brace]; rest != ""; {
			var selector string
			selector, rest, _ = cutByte(rest, ',')
			s.noteHidden(selector)
		}
	}
}

// cutRule cuts at the first "}" outside a comment.
func cutRule(sheet string) (rule, rest string) {
	for i := 0; i < len(sheet); i += max(commentLength(sheet[i:]), 1) {
		if sheet[i] == '}' {
			return sheet[:i], sheet[i+1:]
		}
	}
	return sheet, ""
}

// noteHidden notes the class or id that a selector ends in.
func (s *scanner) noteHidden(selector string) {
	selector = strings.TrimSpace(selector)
	if strings.HasSuffix(selector, "*/") {
		selector = strings.TrimSpace(selector[:max(strings.LastIndex(selector, "/*"), 0)])
	}
	i := len(selector) - 1
	for i >= 0 && selector[i] != '.' && selector[i] != '#' {
		i--
	}
	if i < 0 {
		return
	}
	names := s.hiddenSelectors.classes
	if selector[i] == '#' {
		names = s.hiddenSelectors.ids
	}
	if len(names) == mostSelectors {
		s.giveUp()
		return
	}
	names[selector[i+1:]] = true
}
