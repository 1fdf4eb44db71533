package markup

import "slices"

// deepest bounds the open elements. In source code, every "<T>" stays open.
const deepest = 256

// An element is one whose end has not come yet.
type element struct {
	tagName
	hidden bool
	start  int
	// lastResort is where the element ends if nothing ends it.
	lastResort int
}

// elementState is the part of a browser's tree building that decides where a hidden element ends.
type elementState struct {
	open                    []element
	hiddenOpen, foreignOpen int
	// openByHash counts open elements by name, to spare most searches.
	openByHash  [256]uint16
	neverClosed []string
}

func hashOf(name string) byte { return name[0]*31 + name[len(name)-1]*7 + byte(len(name)) }

// find returns the index of the innermost element with this name, or -1 if
// there is none inside the innermost that has a trait in stop.
func (s *scanner) find(name string, stop trait) int {
	if s.openByHash[hashOf(name)] == 0 {
		return -1
	}
	for i := range slices.Backward(s.open) {
		if s.open[i].text == name {
			return i
		}
		if s.work--; s.open[i].is(stop) {
			break
		}
	}
	return -1
}

func (s *scanner) startElement(name tagName, start int, t tag) {
	s.endImplied(name, start)
	e := element{tagName: name, hidden: t.hidden || name.is(unseen), start: start, lastResort: len(s.text)}
	if s.syntax == Unknown && e.hidden {
		s.doubt(&e, t)
	}
	// Browsers ignore these tags, but in a fragment a hidden one still counts.
	isStray := name.is(optional) || name.is(tablePart) && s.find("table", 0) < 0
	if name.is(void) || isStray && !e.hidden {
		return
	}
	if len(s.open) == deepest {
		s.closeElements()
	}
	s.open = append(s.open, e)
	s.count(&e, 1)
}

// doubt allows for source code and prose, where a lone tag is more often a mention of one.
func (s *scanner) doubt(e *element, t tag) {
	startsBlock := e.start == s.block.start
	switch {
	case !t.hidden && e.text == "template" && (s.endsLine(t.end) || s.find("template", 0) >= 0):
		e.hidden = false // the body of a Vue component
	case !t.hidden && !startsBlock:
		e.lastResort = e.start // "Vec<Metadata>" or "usage: render <template>"
	case !startsBlock || s.block.kind != rawHTML || s.gutter != noGutter || len(s.containers) > 0:
		e.lastResort = max(s.block.end, t.end)
	}
}

// endImplied ends the elements that cannot hold the one that starts.
func (s *scanner) endImplied(name tagName, at int) {
	switch name.text {
	case "li":
		s.popTo(s.findItem("li", "li"), at, at)
	case "dd", "dt":
		s.popTo(s.findItem("dd", "dt"), at, at)
	case "option":
		s.popTo(s.find("option", special), at, at)
	case "td", "th", "tr":
		if table := s.find("table", 0); table >= 0 {
			if cell := max(s.find("td", scope), s.find("th", scope)); cell > table {
				s.popTo(cell, at, at)
			}
			if name.text == "tr" {
				s.popTo(s.find("tr", scope), at, at)
			}
		}
	}
	if name.is(endsParagraph) {
		s.popTo(s.find("p", scope), at, at)
	}
	if last := len(s.open) - 1; name.text == "h1" && last >= 0 && s.open[last].text == "h1" {
		s.popTo(last, at, at)
	}
}

// findItem returns the index of the list item that a new one ends, or -1.
func (s *scanner) findItem(name, other string) int {
	for i := len(s.open) - 1; i >= 0; i-- {
		switch e := &s.open[i]; {
		case e.text == name || e.text == other:
			return i
		case e.is(special) && e.text != "div" && e.text != "p" && e.text != "address":
			return -1
		}
		s.work--
	}
	return -1
}

func (s *scanner) endElement(name tagName, start, end int) {
	stop := special
	switch {
	case name.text == "table" || name.text == "template" || name.is(tablePart):
		stop = 0
	case name.text == "li":
		stop = scope | list
	case name.is(special | formatting):
		stop = scope
	}
	i := s.find(name.text, stop)
	switch {
	case i < 0, name.is(tablePart) && s.find("table", 0) > i:
	case name.text == "form", name.is(formatting) && s.find(name.text, special) < 0:
		// The blocks inside it stay open.
		s.close(&s.open[i], end)
		s.open = slices.Delete(s.open, i, i+1)
	default:
		s.popTo(i, start, end)
	}
}

// popTo ends the element at index i at end, and those inside it at innerEnd.
func (s *scanner) popTo(i, innerEnd, end int) {
	if i < 0 {
		return
	}
	endsAll := s.open[i].is(scope|tablePart) && s.open[i].text != "button"
	s.close(&s.open[i], end)
	kept := i
	for j := i + 1; j < len(s.open); j++ {
		if e := &s.open[j]; e.hidden && e.is(formatting) && !endsAll {
			s.open[kept] = *e
			kept++
			s.work -= 2
		} else {
			s.close(e, innerEnd)
		}
	}
	s.open = s.open[:kept]
}

func (s *scanner) close(e *element, end int) {
	s.count(e, -1)
	if e.hidden {
		s.add(Element, e.start, end)
	}
}

func (s *scanner) count(e *element, change int) {
	s.openByHash[hashOf(e.text)] += uint16(change)
	if e.hidden {
		s.hiddenOpen += change
	}
	if e.is(foreign) {
		s.foreignOpen += change
	}
}

func (s *scanner) closeElements() {
	for i := range s.open {
		s.close(&s.open[i], s.open[i].lastResort)
	}
	s.open = s.open[:0]
}

// startRendered and endRendered stand for the tags that Markdown's own blocks become.
func (s *scanner) startRendered(name tagName, at int) {
	if s.syntax == Markdown && at >= s.resume {
		s.startElement(name, at, tag{})
	}
}

func (s *scanner) endRendered(name tagName, at int) {
	if s.syntax == Markdown && at >= s.resume {
		s.endElement(name, at, at)
	}
}
