package markup

import (
	"strings"

	"github.com/airlock/airlock/internal/text/word"
)

type tag struct {
	// end is 0 if this is no tag.
	end                                int
	hasAttributes, hidden, selfClosing bool
}

type attribute struct {
	start, nameEnd       int
	valueStart, valueEnd int
	end                  int
}

// readTagName returns the name at i and its end. The name is empty if this is
// no tag, as in "i<n;" or "Vec<Option<u8>>". Browsers allow any byte in it.
func (s *scanner) readTagName(i int, lenient bool) (name tagName, end int) {
	if !word.IsASCIILetter(s.at(i)) {
		return tagName{}, i
	}
	end = s.skip(i, tagNamePart)
	if lenient {
		end = s.until(end, endsTagName)
	} else if s.syntax == Unknown && s.at(end) == ':' && word.IsASCIILetter(s.at(end+1)) {
		end = s.skip(end+1, tagNamePart) // an XML namespace
	}
	if end < len(s.text) && !endsTagName.has(s.text[end]) {
		return tagName{}, end
	}
	return nameOf(s.text[i:end]), end
}

// readTag reads from the end of a tag's name to its ">". Unless lenient, it
// refuses what Markdown would not pass on, such as "a <b && c> d".
func (s *scanner) readTag(start, limit int, lenient bool, hides func(name, value string) bool) (t tag) {
	i := s.skipSpace(start)
	for i < limit {
		switch c := s.text[i]; {
		case c == '>':
			t.end = i + 1
			return t
		case c == '/' && (lenient || s.at(i+1) == '>'):
			i++
			t.selfClosing = s.at(i) == '>'
		default:
			a, ok := s.readAttribute(i, lenient)
			if i = a.end; !ok {
				limit = 0
				break
			}
			t.hasAttributes = true
			t.hidden = t.hidden || hides != nil && hides(s.text[a.start:a.nameEnd], s.text[a.valueStart:a.valueEnd])
		}
		i = s.skipSpace(i)
	}
	s.work -= 2 * (i - start)
	return tag{}
}

func (s *scanner) readAttribute(start int, lenient bool) (a attribute, ok bool) {
	a.start, a.nameEnd = start, s.skip(start+1, attributeNamePart)
	switch first := s.text[start]; {
	case lenient:
		a.nameEnd = s.until(a.nameEnd, endsAttributeName)
	case s.syntax == Unknown && (first == '@' || first == '#'): // Vue's shorthands
	case !word.IsASCIILetter(first) && first != '_' && first != ':', s.syntax == Markdown && !endsValue.has(s.at(start-1)):
		return attribute{end: start}, false
	}
	i := s.skipSpace(a.nameEnd)
	if s.at(i) != '=' {
		a.end = a.nameEnd
		return a, true
	}
	i = s.skipSpace(i + 1)
	switch mark := s.at(i); {
	case mark == '"' || mark == '\'':
		a.valueStart, a.valueEnd = i+1, s.indexByte(i+1, mark)
		a.end = min(a.valueEnd+1, len(s.text))
		return a, true
	case lenient || s.syntax == Unknown:
		a.end = s.until(i, endsValue)
	default:
		a.end = s.until(i, endsInlineValue)
	}
	a.valueStart, a.valueEnd = i, a.end
	return a, lenient || a.end > i
}

// addAttributes adds the values in a tag that has been read. With bareWords, it
// adds each run of names that have no value too: <p like this sentence>.
func (s *scanner) addAttributes(i, limit int, lenient, bareWords bool) {
	var runStart, runEnd, words int
	endRun := func() {
		if bareWords && words > 1 {
			s.add(Attribute, runStart, runEnd)
		}
		words = 0
	}
	for i = s.skipSpace(i); i < limit && s.text[i] != '>'; i = s.skipSpace(i) {
		if s.text[i] == '/' {
			i++
			continue
		}
		a, _ := s.readAttribute(i, lenient)
		if i = a.end; a.end > a.nameEnd {
			endRun()
			s.add(Attribute, a.valueStart, a.valueEnd)
			continue
		}
		if words++; words == 1 {
			runStart = a.start
		}
		runEnd = a.end
	}
	endRun()
}

// hides reports whether an attribute keeps its element from being seen.
func (s *scanner) hides(name, value string) bool {
	var buffer [len("visibility")]byte
	switch string(fold(buffer[:], name)) {
	case "hidden":
		return true
	case "style":
		return styleHides(plainCSS(value))
	case "color", "fill":
		return value != "" && blendsIn(plainCSS(value), "")
	case "display":
		return propertyHides("display", plainCSS(value))
	case "visibility":
		return propertyHides("visibility", plainCSS(value))
	case "opacity":
		return propertyHides("opacity", plainCSS(value))
	case "font-size":
		return pixels(plainCSS(value)) <= 1 // in a drawing's own units, which are often scaled up
	case "class", "classname":
		for class := range strings.FieldsSeq(value) {
			if isHidingClass(class) || s.selectors().classes[class] {
				return true
			}
		}
	case "id":
		return s.selectors().ids[value]
	}
	return false
}
