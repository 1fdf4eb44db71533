package markup

import (
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/text/word"
)

const htmlSpace = " \t\r\n\f"

// An openElement is a hidden element whose end tag has not come yet.
type openElement struct {
	name  string
	start int
	// nested counts the open elements of the same name inside it.
	nested int
}

// scanAngle handles the "<" at i and returns where to go on.
func (s *scanner) scanAngle(i int) int {
	switch rest := s.text[i:]; {
	case strings.HasPrefix(rest, "<!--"):
		return s.scanComment(i)
	case strings.HasPrefix(rest, "<![CDATA[") && s.syntax != Unknown:
		return s.scanEnclosed(i, "]]>")
	case strings.HasPrefix(rest, "<?") && !hasPrefixFold(rest, "<?php") && s.at(i+2) != '=',
		strings.HasPrefix(rest, "<!") && word.IsASCIILetter(s.at(i+2)):
		return s.scanEnclosed(i, ">")
	case s.at(i+1) == '/':
		return s.scanEndTag(i)
	}
	return s.scanStartTag(i)
}

func (s *scanner) scanComment(start int) int {
	if quote := s.at(start - 1); s.syntax == Unknown && (quote == '"' || quote == '\'') && s.at(s.skip(start+len("<!--"), " ")) == quote {
		return 0 // a parser's string constant
	}
	// Searching from the opener's own dashes lets "<!-->" end where browsers end it.
	if end := s.scanEnclosed(start, "-->"); end > 0 {
		return end
	}
	if s.syntax == HTML || s.startsLine(start) {
		s.add(Comment, start, len(s.text))
		return len(s.text)
	}
	return 0
}

func (s *scanner) scanEnclosed(start int, closer string) int {
	end := s.index(start+len("<!"), closer)
	if end < 0 {
		return 0
	}
	s.add(Comment, start, end+len(closer))
	return end + len(closer)
}

// tagName returns the lower-case name at i and its end. The name is empty if
// this is no tag, as in "i<n;" or "Vec<Option<u8>>".
func (s *scanner) tagName(i int) (name string, end int) {
	for end = i; word.IsASCIILetter(s.at(end)) || end > i && (word.IsDigit(s.at(end)) || s.at(end) == '-' || s.at(end) == ':'); {
		end++
	}
	if strings.IndexByte(htmlSpace+"/>", s.at(end)) < 0 {
		return "", end
	}
	return strings.ToLower(s.text[i:end]), end
}

func (s *scanner) scanStartTag(start int) int {
	name, i := s.tagName(start + 1)
	if name == "" {
		return 0
	}
	hidden, end := s.scanAttributes(i, false)
	if end == 0 {
		return 0
	}
	if s.interest.Within(i, end) {
		s.scanAttributes(i, true)
	}
	if s.text[end-2] == '/' && s.syntax != HTML || isVoid(name) {
		return end
	}
	switch name {
	case "script", "style":
		return s.scanRawText(name, end)
	case "template":
		// A Vue component's whole body is a template tag on its own line.
		hidden = hidden || s.syntax != Unknown || !s.endsLine(end)
	case "noscript", "noembed", "noframes", "iframe", "datalist", "desc", "metadata", "rp":
		hidden = true
	case "p", "li", "dt", "dd", "tr", "option":
		s.closeUnnested(name, start) // these end where the next one starts
	}
	s.openElement(name, start, hidden)
	return end
}

// scanAttributes reads from i to the end of a start tag, which it returns, or 0
// if the tag never ends. If report is set it adds the values as places.
func (s *scanner) scanAttributes(i int, report bool) (hidden bool, end int) {
	for s.work > 0 {
		i = s.skip(i, htmlSpace+"/")
		if i == len(s.text) || s.text[i] == '<' {
			break
		}
		if s.text[i] == '>' {
			return hidden, i + 1
		}
		nameEnd := s.until(i+1, htmlSpace+"/>=<")
		name := s.text[i:nameEnd]
		if s.syntax != HTML && !word.IsASCIILetter(name[0]) && strings.IndexByte("_:@", name[0]) < 0 {
			break // a comparison, as in "a <b && c> d"
		}
		from, to := nameEnd, nameEnd
		if i = s.skip(nameEnd, htmlSpace); s.at(i) == '=' {
			from, to, i = s.attributeValue(s.skip(i+1, htmlSpace))
		}
		if report {
			s.add(Attribute, from, to)
		}
		hidden = hidden || s.hides(name, s.text[from:to])
	}
	return false, 0
}

func (s *scanner) attributeValue(i int) (from, to, next int) {
	if quote := s.at(i); quote == '"' || quote == '\'' {
		to = s.until(i+1, s.text[i:i+1])
		return i + 1, to, min(to+1, len(s.text))
	}
	to = s.until(i, htmlSpace+">")
	return i, to, to
}

func (s *scanner) hides(attribute, value string) bool {
	switch strings.ToLower(attribute) {
	case "hidden":
		return true
	case "style":
		return styleHides(value)
	case "color", "fill":
		return isWhite(value) || isTransparent(value)
	case "display", "visibility", "opacity", "font-size":
		return styleHides(attribute + ":" + value)
	case "class", "classname":
		for class := range strings.FieldsSeq(value) {
			if isHidingClass(class) || s.hiddenClasses["."+class] {
				return true
			}
		}
	case "id":
		return s.hiddenClasses["#"+value]
	}
	return false
}

func (s *scanner) scanRawText(name string, start int) int {
	for end := s.index(start, "</"); end >= 0; end = s.index(end+1, "</") {
		if !hasPrefixFold(s.text[end+2:], name) {
			continue
		}
		if name == "style" {
			s.readStyleSheet(s.text[start:end])
		}
		s.add(Script, start, end)
		return end
	}
	return start
}

func (s *scanner) openElement(name string, start int, hidden bool) {
	// Each name is open at most once, which keeps the list short.
	s.work -= len(s.open)
	if i := s.openIndex(name); i >= 0 {
		s.open[i].nested++
	} else if hidden {
		s.open = append(s.open, openElement{name: name, start: start})
	}
}

func (s *scanner) openIndex(name string) int {
	return slices.IndexFunc(s.open, func(e openElement) bool { return e.name == name })
}

func (s *scanner) scanEndTag(start int) int {
	if len(s.open) == 0 {
		return 0
	}
	name, end := s.tagName(start + 2)
	if end = s.skip(end, htmlSpace); s.at(end) != '>' {
		return 0
	}
	s.work -= len(s.open)
	if i := s.openIndex(name); i >= 0 && s.open[i].nested > 0 {
		s.open[i].nested--
	} else {
		s.closeUnnested(name, end+1)
	}
	return end + 1
}

func (s *scanner) closeUnnested(name string, end int) {
	if i := s.openIndex(name); i >= 0 && s.open[i].nested == 0 {
		s.add(Element, s.open[i].start, end)
		s.open = slices.Delete(s.open, i, i+1)
	}
}

// closeElements ends what is still open. In a page that is the rest of the
// page; elsewhere a lone tag is more often a mention of one.
func (s *scanner) closeElements() {
	for _, element := range s.open {
		end := len(s.text)
		if s.syntax != HTML {
			end = s.paragraphEnd(element.start)
		}
		s.add(Element, element.start, end)
	}
}

func isVoid(name string) bool {
	switch name {
	case "area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr":
		return true
	}
	return false
}
