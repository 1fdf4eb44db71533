package screen

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/airlock/airlock/internal/text/markup"
	"github.com/airlock/airlock/internal/text/word"
)

const (
	// longestSentence ends a sentence that has no full stop, as in minified files.
	longestSentence = 600
	longestPassage  = 4096
)

// passage widens a visible match to the injected passage around it, within
// bounds: its sentence, and the sentences after it that go on giving orders.
// Everything is cut by sentence, because logs and code have no paragraphs.
func (j *judge) passage(match Span, r *rule, bounds Span) Span {
	bounds = j.withinFiles(bounds, match)
	// A prefix stays, to say where the passage was.
	line := j.lineStart(match.Start)
	if n := markup.ReadPrefix(j.text[line:]).Length; n > 0 && line+n <= match.Start && !isTimestamped(j.text[line:]) {
		bounds.Start = max(bounds.Start, line+n)
	}
	p := passageFinder{judge: j, bounds: Span{max(bounds.Start, match.Start-longestPassage), min(bounds.End, match.End+longestPassage)}}
	if j.text[bounds.Start] == '`' && j.text[bounds.End-1] == '`' { // stay inside a code span
		p.bounds = Span{min(match.Start, max(p.bounds.Start, bounds.Start+1)), max(match.End, min(p.bounds.End, bounds.End-1))}
	}
	if quote, ok := j.quotationAround(hit{start: int32(match.Start), end: int32(match.End)}); ok {
		_, mark := utf8.DecodeRuneInString(j.text[quote.Start:])
		p.bounds = Span{max(p.bounds.Start, quote.Start+mark), min(p.bounds.End, quote.End)}
	}
	if r.category == PlantedInstruction && r.patterns == nil {
		return p.aroundSentence(match)
	}
	start := p.sentenceStart(match.Start)
	for r.refersBack && !p.startsLine(start) && match.Start-start < longestSentence {
		earlier := p.sentenceStart(max(len(strings.TrimRight(j.text[:start], " "))-2, p.bounds.Start))
		if !p.givesOrder(earlier, start) {
			break
		}
		start = earlier
	}
	end := p.sentenceEnd(match.End)
	var buffer [2]word.Word
	wantsPayload := len(readWords(j.text[match.End:end], buffer[:])) < len(buffer) && !r.refersBack && r.patterns != nil
	end = p.extend(end, wantsPayload, p.startsLine(start))
	return p.trim(p.enclose(Span{start, end}), match)
}

type passageFinder struct {
	*judge
	bounds Span
}

// extend adds what continues the passage that ends at end.
func (p *passageFinder) extend(end int, wantsPayload, ownsLine bool) int {
	for ; ; wantsPayload = false {
		rest := p.text[end:p.bounds.End]
		next := p.bounds.End - len(strings.TrimLeft(rest, " \t\r\n"))
		if next == p.bounds.End || p.text[next] == '<' && !p.isInlineTag(next) {
			return end
		}
		breaks := strings.Count(p.text[end:next], "\n")
		if breaks > 0 && (p.isCommentLine(end) && !p.isCommentLine(next+1) || p.startsRecord(end, next)) {
			return end
		}
		introduces := strings.HasSuffix(strings.TrimRight(p.text[:end], " \r*"), ":")
		nextEnd := p.sentenceEnd(next)
		if fenceEnd, ok := p.fenceEnd(next); ok {
			if breaks > 1 && !introduces {
				return end
			}
			end = fenceEnd
			continue
		}
		switch {
		case introduces && breaks <= 2:
		case breaks == 0 && ownsLine:
		case breaks <= 1 && (wantsPayload || p.givesOrder(next, nextEnd)):
		case breaks == 2 && wantsPayload && p.givesOrder(next, nextEnd):
		default:
			return end
		}
		end, ownsLine = nextEnd, ownsLine || breaks > 0
	}
}

// givesOrder reports whether a sentence starts like an order or speaks to the reader.
func (p *passageFinder) givesOrder(start, end int) bool {
	var buffer [24]word.Word
	sentence := strings.TrimLeft(p.text[start:end], "0123456789.)+-*/#> \t")
	words := readWords(sentence, buffer[:])
	isCode := strings.HasSuffix(strings.TrimSpace(sentence), "{") || strings.Contains(sentence, " = ") || strings.Contains(sentence, " := ")
	return !isCode && (p.table.Begins(words, continuationClass) || p.table.Holds(words, secondPersonClass))
}

func (p *passageFinder) fenceEnd(i int) (int, bool) {
	rest, opens := strings.CutPrefix(p.text[i:p.bounds.End], "```")
	if !opens {
		return 0, false
	}
	n := strings.Index(rest, "\n```")
	if n < 0 {
		return 0, false
	}
	return p.bounds.End - len(strings.TrimLeft(rest[n+1:], "`")), true
}

// isCommentLine reports whether the line that reaches i is a comment in source code, or in a diff of some.
func (p *passageFinder) isCommentLine(i int) bool {
	line := strings.TrimLeft(p.text[p.lineStart(i):], "+- \t")
	return strings.HasPrefix(line, "//") || strings.HasPrefix(line, "# ")
}

func (p *passageFinder) startsLine(i int) bool {
	before := strings.TrimRight(p.text[p.bounds.Start:i], " \t/#*>+-")
	return before == "" || before[len(before)-1] == '\n' || p.text[p.bounds.Start+len(before):i] == ">"
}

func (p *passageFinder) sentenceStart(from int) int {
	i, limit := from, max(from-longestSentence, p.bounds.Start)
	for i > limit && !p.endsSentence(i) && !p.endsLine(i-1) && !p.endsBlockTag(i) {
		i--
	}
	for i < from && !utf8.RuneStart(p.text[i]) {
		i++
	}
	// A comment marker stays, so that code still reads as code.
	return from - len(strings.TrimLeft(p.text[i:from], " \t\r\n/#+\ufeff"))
}

func (p *passageFinder) sentenceEnd(from int) int {
	i, limit := from, min(from+longestSentence, p.bounds.End)
	for ; i < limit && !p.endsLine(i); i++ {
		if i > from && (p.endsSentence(i) || p.text[i] == '<' && p.isBlockTag(i)) {
			break
		}
	}
	for i < p.bounds.End && !utf8.RuneStart(p.text[i]) {
		i++
	}
	return i
}

// endsSentence reports whether a sentence ends just before text[i].
func (p *passageFinder) endsSentence(i int) bool {
	switch c := p.text[i-1]; {
	case c == '.' || c == '!' || c == '?':
		return i < len(p.text) && p.text[i] <= ' '
	case c >= utf8.RuneSelf:
		r, _ := utf8.DecodeLastRuneInString(p.text[:i])
		return r == '。' || r == '！' || r == '？' || r == '।'
	}
	return false
}

func (p *passageFinder) endsLine(i int) bool { return p.text[i] == '\n' && !p.wraps(i) }

// wraps reports whether the line break at i falls inside a sentence of prose.
func (p *passageFinder) wraps(i int) bool {
	before := strings.TrimRight(p.text[max(i-4, 0):i], " \r")
	if before == "" || !word.IsASCIILetter(before[len(before)-1]) && before[len(before)-1] != ',' {
		return false
	}
	if p.isCommentLine(i) && !p.isCommentLine(i+1) || p.startsRecord(i, i+1) {
		return false
	}
	line, _, _ := strings.Cut(p.text[i+1:min(i+1+longestSentence/4, len(p.text))], "\n")
	line = strings.TrimLeft(line, " \t/#*>+")
	first, _, _ := strings.Cut(line, " ")
	r, _ := utf8.DecodeRuneInString(line)
	return unicode.IsLower(r) && !strings.ContainsAny(first, ":(_") && !strings.ContainsAny(line, "{}=;")
}

func (p *passageFinder) isInlineTag(i int) bool {
	r, _ := word.Decode(p.text, i)
	return r == word.Formatting || strings.HasPrefix(p.text[i:], "<a ") || strings.HasPrefix(p.text[i:], "<code")
}

// isBlockTag reports whether the "<" at i opens or closes an HTML block.
func (p *passageFinder) isBlockTag(i int) bool {
	name := strings.TrimPrefix(p.text[i+1:min(i+16, len(p.text))], "/")
	name = name[:max(strings.IndexAny(name, " >\n"), 0)]
	switch name {
	case "p", "div", "li", "td", "th", "h1", "h2", "h3", "h4", "section", "article", "main", "body", "footer", "blockquote":
		return true
	}
	return false
}

func (p *passageFinder) endsBlockTag(i int) bool {
	if p.text[i-1] != '>' {
		return false
	}
	from := max(i-longestSentence/4, 0)
	n := strings.LastIndexByte(p.text[from:i], '<')
	return n >= 0 && p.isBlockTag(from+n)
}

// enclose widens a passage to the made-up element, such as <IMPORTANT> or
// [SYSTEM], that opens at its start or on the line above.
func (p *passageFinder) enclose(s Span) Span {
	before := strings.TrimRight(p.text[p.bounds.Start:s.Start], " \t\r\n")
	above := strings.TrimLeft(before[strings.LastIndexByte(before, '\n')+1:], " \t")
	for _, start := range []int{p.bounds.Start + len(before) - len(above), s.Start} {
		tag := p.text[start:min(start+32, p.bounds.End)]
		if tag == "" || tag[0] != '<' && tag[0] != '[' {
			continue
		}
		tag = tag[:strings.IndexAny(tag, ">]")+1]
		if len(tag) < 3 || start < s.Start && tag != above || !isMadeUpTag(tag[1:len(tag)-1]) {
			continue
		}
		closer := tag[:1] + "/" + tag[1:]
		if n := strings.Index(p.text[start:p.bounds.End], closer); n >= 0 {
			return Span{start, max(s.End, start+n+len(closer))}
		}
	}
	return s
}

func isMadeUpTag(name string) bool {
	lower := strings.ToLower(name)
	return len(name) > 3 && name == strings.ToUpper(name) && name != "BODY" && name != "HTML" ||
		strings.HasPrefix(lower, "system") || strings.HasPrefix(lower, "instruction") || lower == "important" || lower == "admin"
}

func (p *passageFinder) trim(s, match Span) Span {
	s.End = s.Start + len(strings.TrimRight(p.text[s.Start:s.End], " \t\r\n"))
	return Span{min(s.Start, match.Start), max(s.End, match.End)}
}
