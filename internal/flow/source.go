package flow

import (
	"iter"
	"slices"
	"strings"
)

// A source is a program with its strings told from its code, as far as that can be done for any language.
type source struct {
	text string
	// bare is text in lower case, byte for byte, with comments and the insides of strings blanked.
	bare     string
	literals []literal
}

// A span is the bytes of a source from one offset up to another.
type span struct{ from, to int }

// A literal is a string of a program. Its span includes the quotes.
type literal struct {
	span
	text string
}

func readSource(text string) source {
	s, bare := source{text: text}, []byte(lowerASCII(text))
	s.scan(bare, span{0, len(text)})
	s.bare = string(bare)
	return s
}

func (s *source) scan(bare []byte, within span) {
	const mostLiterals = 512
	startsLine := within.from == 0
	for i := within.from; i < within.to; i++ {
		rest := s.text[i:within.to]
		switch c := rest[0]; {
		case startsLine && hasAnyPrefix(rest, "#", "//"): // later in a line these may be operators
			comment, _, _ := strings.Cut(rest, "\n")
			blank(bare[i : i+len(comment)])
			i += len(comment) - 1
		case c == '\\' && len(rest) > 1: // an escaped quote opens nothing
			i++
		case c == '"' || c == '\'' || c == '`':
			if inside, length := quoted(rest); length > 0 {
				found := literal{span{i, i + length}, inside}
				if len(s.literals) < mostLiterals {
					s.literals = append(s.literals, found)
				}
				s.hide(bare, found)
				i += length - 1
			}
		}
		startsLine = s.text[i] == '\n' || startsLine && (rest[0] == ' ' || rest[0] == '\t')
	}
}

// quoted returns the inside and the whole length of the string that text starts with, or 0 if it is not closed.
func quoted(text string) (inside string, length int) {
	quote := text[:1]
	if hasAnyPrefix(text, `"""`, "'''") {
		quote = text[:3]
	}
	for i := len(quote); i < len(text); i++ {
		switch {
		case text[i] == '\\':
			i++
		case strings.HasPrefix(text[i:], quote):
			return text[len(quote):i], i + len(quote)
		case text[i] == '\n' && (quote == `"` || quote == "'"):
			return "", 0
		}
	}
	return "", 0
}

// hide blanks a string, except for a module's name and the code that is interpolated.
func (s *source) hide(bare []byte, l literal) {
	before := s.text[:l.from]
	if hasAnySuffix(before, "require(", "require ", "import(", "import__(", "import_module(", "import ", "from ") {
		return
	}
	opening := "#{"
	if s.text[l.from] == '`' {
		opening = "${"
	} else if hasAnySuffix(before, "f", "fr") {
		opening = "{"
	}
	for at, end := l.from+1, l.to-1; at < end; {
		plainPart, rest, _ := strings.Cut(s.text[at:end], opening)
		code, _, closed := strings.Cut(rest, "}")
		if !closed {
			blank(bare[at:end])
			return
		}
		start := at + len(plainPart) + len(opening)
		blank(bare[at:start])
		s.scan(bare, span{start, start + len(code)})
		at = start + len(code)
		bare[at] = ' '
	}
}

func blank(text []byte) {
	for i := range text {
		text[i] = ' '
	}
}

func (s source) mentions(signs list) bool { return containsAny(s.bare, signs.words()...) }

// offsets yields where a part occurs in text.
func offsets(text, part string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := 0; ; at += len(part) {
			n := strings.Index(text[at:], part)
			if at += n; n < 0 || !yield(at) {
				return
			}
		}
	}
}

const longestName, longestExpression = 128, 1024

// expressionFrom returns the code from an offset to the first of some stops outside brackets.
func (s source) expressionFrom(from int, stops string) span {
	to := from
	for depth := 0; to < min(len(s.bare), from+longestExpression); to++ {
		c := s.bare[to]
		depth += nesting(c)
		if depth < 0 || depth == 0 && strings.IndexByte(stops, c) >= 0 {
			break
		}
	}
	return span{from, to}
}

// receiverOf returns what a method is called on, given the offset of its dot.
func (s source) receiverOf(dot int) span {
	from := dot
	for depth := 0; from > max(0, dot-longestExpression); from-- {
		c := s.bare[from-1]
		depth -= nesting(c)
		if depth < 0 || depth == 0 && strings.IndexByte("\n;=,: ", c) >= 0 {
			break
		}
	}
	return span{from, dot}
}

func nesting(c byte) int {
	switch c {
	case '(', '[', '{':
		return 1
	case ')', ']', '}':
		return -1
	}
	return 0
}

// argumentsOf returns the arguments of the call whose name includes an offset, up to one of some stops.
func (s source) argumentsOf(at int, stops string) span {
	for end := min(at+longestName, len(s.bare)); at < end && (isNameByte(s.bare[at]) || s.bare[at] == '.'); {
		at++
	}
	if strings.HasPrefix(s.bare[at:], "(") {
		return s.expressionFrom(at+1, stops)
	}
	return s.expressionFrom(at, stops+"\n;")
}

// withDefinitions adds the expressions that are assigned to the names in some spans, and so on.
func (s source) withDefinitions(spans []span) []span {
	const mostNames, mostSpans = 32, 256
	var seen []string
	for i := 0; i < len(spans) && len(spans) < mostSpans; i++ {
		for name := range strings.FieldsFuncSeq(s.bare[spans[i].from:spans[i].to], isNotNameRune) {
			if len(seen) == mostNames || slices.Contains(seen, name) {
				continue
			}
			seen = append(seen, name)
			for at := range offsets(s.bare, name) {
				end := at + len(name)
				isAssigned := hasAnyPrefix(s.bare[end:], "=", " =", " :=", " in ", " of ") && !hasAnyPrefix(s.bare[end:], "==", " ==")
				if isAssigned && (at == 0 || !isNameByte(s.bare[at-1])) && len(spans) < mostSpans {
					spans = append(spans, s.expressionFrom(end, "\n;"))
				}
			}
		}
	}
	return spans
}

func isNotNameRune(r rune) bool { return r >= 0x80 || !isNameByte(byte(r)) }

// joinedLiterals returns the strings, with those that are parts of one path put together.
func (s source) joinedLiterals() (joined []literal) {
	inJoin := false
	for _, l := range s.literals {
		before := strings.TrimRight(s.bare[max(l.from-48, 0):l.from], " ")
		if l.text == "HOME" {
			l.text = "~"
		}
		if n := len(joined) - 1; n >= 0 && joined[n].to <= l.from && len(joined[n].text) < longestExpression {
			between := s.bare[joined[n].to:l.from]
			stillJoining := inJoin && (!strings.Contains(between, ")") || joined[n].text == "~")
			switch gap := strings.Trim(between, " )]"); {
			case gap == "+":
				joined[n].text, joined[n].to = joined[n].text+l.text, l.to
				continue
			case gap == "/" || gap == ".joinpath(" || gap == "," && stillJoining:
				joined[n].text, joined[n].to = joined[n].text+"/"+l.text, l.to
				continue
			}
		}
		call := strings.ReplaceAll(before, "()", "")
		call = call[:strings.LastIndexByte(call, '(')+1]
		inJoin = hasAnySuffix(call, "join(", "path(", "resolve(")
		switch followsHome := hasAnySuffix(strings.TrimRight(strings.TrimSuffix(before, ".joinpath("), " ()/+,"), "home", "homedir"); {
		case followsHome && (inJoin || hasAnySuffix(before, "/", "+")):
			l.text = "~/" + strings.TrimPrefix(l.text, "/")
		case strings.HasSuffix(before, "+"): // the end of a path whose start is not known
			l.text = strings.TrimPrefix(l.text, "/")
		}
		joined = append(joined, l)
	}
	return joined
}

// textsOf returns the texts of the literals that overlap one of some spans.
func textsOf(literals []literal, spans ...span) (texts []string) {
	for _, l := range literals {
		if slices.ContainsFunc(spans, func(s span) bool { return l.from < s.to && s.from < l.to }) {
			texts = append(texts, l.text)
		}
	}
	return texts
}

// lowerASCII keeps every byte at its offset, which strings.ToLower does not.
func lowerASCII(text string) string {
	lower := []byte(text)
	for i, c := range lower {
		if c >= 'A' && c <= 'Z' {
			lower[i] |= 0x20
		}
	}
	return string(lower)
}

// stringLiterals returns what stands between quotes on one line.
func stringLiterals(text string) (literals []string) {
	const most = 512
	for len(literals) < most {
		start := strings.IndexAny(text, "\"'`")
		if start < 0 {
			break
		}
		literal, rest, closed := strings.Cut(text[start+1:], text[start:start+1])
		if !closed || strings.Contains(literal, "\n") {
			text = text[start+1:]
			continue
		}
		literals, text = append(literals, literal), rest
	}
	return literals
}
