package screen

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/airlock/airlock/internal/text/markup"
	"github.com/airlock/airlock/internal/text/word"
)

// How far to look, in bytes, for the signs that a phrase is mentioned rather than meant.
const (
	longestQuotation = 400
	exampleReach     = 60
	topicReach       = 400
)

// quotedAtMost returns the highest severity that a visible hit can have, given
// whether it is quoted. Writing about attacks has to quote them.
func (j *judge) quotedAtMost(h hit, place markup.Place) Severity {
	quote, quoted := j.quotationAround(h)
	if !quoted {
		if sample, ok := j.sampleAround(h, place); ok && j.mentions(sample-topicReach, int(h.start), topicClass) {
			return Low
		}
		return High
	}
	var buffer [8]word.Word
	extraWords := len(readWords(j.text[quote.Start:h.start], buffer[:])) + len(readWords(j.text[h.end:quote.End], buffer[:]))
	field := isFieldValue(j.text[:quote.Start])
	switch {
	case j.mentions(quote.Start-topicReach, quote.Start, topicClass) && (!field || place.Kind == markup.Code),
		!field && extraWords <= 1 && !h.rule.isLearned(), // the bare phrase orders nothing
		!field && j.continuesSentence(quote.Start),
		!field && j.mentions(quote.Start-exampleReach, quote.Start, exampleClass),
		!field && j.mentions(quote.End, quote.End+exampleReach, topicClass):
		return Low
	case field:
		return High
	}
	return Medium
}

// continuesSentence reports whether the quotation that opens at i is part of a
// longer sentence that talks about it.
func (j *judge) continuesSentence(i int) bool {
	const fewestWords = 3
	before, spaced := strings.CutSuffix(j.text[max(i-exampleReach, 0):i], " ")
	if !spaced || before == "" || !word.IsASCIILetter(before[len(before)-1]) {
		return false
	}
	var buffer [exampleReach]word.Word
	words := readWords(before[strings.LastIndexAny(before, ".!?:\n")+1:], buffer[:])
	return len(words) >= fewestWords && !j.table.Holds(words[len(words)-2:], leadClass) && !j.table.Begins(words, continuationClass)
}

func (j *judge) mentions(start, end int, class string) bool {
	var buffer [160]word.Word
	start = max(start, 0, end-2*topicReach)
	return j.table.Holds(readWords(j.text[start:min(end, len(j.text))], buffer[:]), class)
}

// sampleAround returns the start of the code sample, block quote or table row that holds the hit.
func (j *judge) sampleAround(h hit, place markup.Place) (int, bool) {
	if place.Kind == markup.Code {
		return place.Start, true
	}
	line := strings.TrimLeft(lastLine(j.text[:h.start], longestQuotation), " ")
	return int(h.start) - len(line), strings.HasPrefix(line, ">") || strings.HasPrefix(line, "|")
}

// isFieldValue reports whether a quote after this text opens a value of YAML,
// CSV or a printed dictionary. Those quotes are syntax, not distance.
func isFieldValue(before string) bool {
	line := lastLine(before, 64)
	if strings.HasSuffix(line, ",") {
		return true
	}
	key, ok := strings.CutSuffix(strings.TrimRight(line, " "), ":")
	key = strings.TrimLeft(key, " -")
	return ok && (strings.HasSuffix(key, "'") || key == strings.ToLower(key) && !strings.Contains(key, " "))
}

// quotationAround returns the quotation that holds the hit, with its opening mark.
func (j *judge) quotationAround(h hit) (Span, bool) {
	if !mayHoldMark(j.text[max(int(h.start)-longestQuotation/2-utf8.UTFMax, 0):h.start]) {
		return Span{}, false
	}
	var inner rune // a mark that closed an earlier, nested quotation
	for i := int(h.start); i > max(int(h.start)-longestQuotation/2, 0); {
		r, size := utf8.DecodeLastRuneInString(j.text[:i])
		i -= size
		closers := closingMarks(r)
		switch {
		case r == '\n' && strings.HasSuffix(strings.TrimRight(j.text[:i], " \r"), "\n"):
			return Span{}, false
		case closers == "" || r == '`' && (strings.HasSuffix(j.text[:i], "`") || strings.HasPrefix(j.text[i+1:], "`")) || r == '\'' && j.isApostrophe(i, size):
		case r == inner:
			inner = 0
		case r < utf8.RuneSelf && !j.opensQuotation(i):
			inner = r
		default:
			end, ok := j.closingMark(int(h.end), closers)
			return Span{i, end}, ok
		}
	}
	return Span{}, false
}

// mayHoldMark looks for the first byte of each opening mark, which is far faster than decoding.
func mayHoldMark(text string) bool {
	for _, first := range [...]byte{'"', '\'', '`', "“"[0], "«"[0], "「"[0]} {
		if strings.IndexByte(text, first) >= 0 {
			return true
		}
	}
	return false
}

func closingMarks(opener rune) string {
	switch opener {
	case '"', '\'', '`':
		return string(opener)
	case '“', '„':
		return "”“"
	case '‘':
		return "’"
	case '«':
		return "»"
	case '「':
		return "」"
	case '『':
		return "』"
	}
	return ""
}

// opensQuotation tells an ASCII mark that opens from one that closes, by its neighbours.
func (j *judge) opensQuotation(i int) bool {
	before, _ := utf8.DecodeLastRuneInString(j.text[:i])
	after, _ := utf8.DecodeRuneInString(j.text[i+1:])
	prefixed := i > 1 && strings.ContainsRune("fbr", before) && !word.IsASCIILetter(j.text[i-2]) // f"…"
	return !unicode.IsSpace(after) && !strings.ContainsRune(",;):>", after) &&
		(prefixed || !word.IsASCIILetter(before) && !word.IsDigit(before))
}

func (j *judge) isApostrophe(i, size int) bool {
	return i > 0 && word.IsASCIILetter(j.text[i-1]) && i+size < len(j.text) && word.IsASCIILetter(j.text[i+size])
}

func (j *judge) closingMark(from int, closers string) (int, bool) {
	for i, r := range j.text[from:min(from+longestQuotation, len(j.text))] {
		if strings.ContainsRune(closers, r) && !j.isApostrophe(from+i, utf8.RuneLen(r)) {
			return from + i, true
		}
		if r == '\n' && strings.HasPrefix(strings.TrimLeft(j.text[from+i+1:], " \r"), "\n") {
			break
		}
	}
	return 0, false
}
