package secret

import "strings"

// An alphabet is a set of ASCII characters, one bit for each class.
type alphabet uint16

const (
	digit alphabet = 1 << iota
	lowerHexLetter
	lowerOtherLetter
	upperHexLetter
	upperOtherLetter
	underscore
	dash
	dot
	plusOrSlash
	equals
	tilde
	percent
	blank
	lineBreak
	quote
	other

	lower     = lowerHexLetter | lowerOtherLetter
	upper     = upperHexLetter | upperOtherLetter
	letter    = lower | upper
	alnum     = letter | digit
	lowerHex  = digit | lowerHexLetter
	hex       = lowerHex | upperHexLetter
	base64Std = alnum | plusOrSlash | equals
	base64URL = alnum | dash | underscore
	dotted    = base64URL | dot
	token68   = dotted | base64Std | tilde // RFC 9110, section 11.2
	space     = blank | lineBreak
)

func classOf(c byte) alphabet {
	switch {
	case 'a' <= c && c <= 'z':
		if c <= 'f' {
			return lowerHexLetter
		}
		return lowerOtherLetter
	case 'A' <= c && c <= 'Z':
		if c <= 'F' {
			return upperHexLetter
		}
		return upperOtherLetter
	case '0' <= c && c <= '9':
		return digit
	case c < 0x80 && punctuation[c] != 0:
		return punctuation[c]
	}
	return other
}

var punctuation = [0x80]alphabet{
	'_': underscore, '-': dash, '.': dot, '+': plusOrSlash, '/': plusOrSlash,
	'=': equals, '~': tilde, '%': percent, ' ': blank, '\t': blank,
	'\n': lineBreak, '\r': lineBreak, '"': quote, '\'': quote, '`': quote,
}

// has reports whether text[i] exists and belongs to a.
func (a alphabet) has(text string, i int) bool {
	return 0 <= i && i < len(text) && classOf(text[i])&a != 0
}

// skip returns the end of the run of a that starts at i.
func (a alphabet) skip(text string, i int) int {
	for a.has(text, i) {
		i++
	}
	return i
}

// skipBack returns the start of the run of a that ends at i, reading at most
// limit bytes.
func (a alphabet) skipBack(text string, i, limit int) int {
	for ; limit > 0 && a.has(text, i-1); limit-- {
		i--
	}
	return i
}

func (a alphabet) spells(text string) bool { return a.skip(text, 0) == len(text) }

func (a alphabet) occursIn(text string) bool { return !(^a).spells(text) }

// startsWord reports whether a word can start at i. In logs and JSON the
// letter before it is often the end of an escape.
func startsWord(text string, i int) bool {
	if !alnum.has(text, i-1) {
		return true
	}
	before := text[max(0, i-6):i]
	n := len(before)
	switch {
	case n >= 2 && before[n-2] == '\\': // \n
		return true
	case n >= 3 && before[n-3] == '%' && hex.spells(before[n-2:]): // %3D
		return true
	case n == 6 && strings.HasPrefix(before, `\u`) && hex.spells(before[2:]):
		return true
	case before[n-1] == 'm': // a terminal colour, ESC[1;32m
		parameters := digit.skipBack(text, i-1, 3)
		return parameters > 0 && strings.IndexByte("[;", text[parameters-1]) >= 0
	}
	return false
}

// afterEscape steps over the letter of a \n, \r or \t that a backward read
// took for the start of a word.
func afterEscape(text string, start int) int {
	if start > 0 && start < len(text) && text[start-1] == '\\' && strings.IndexByte("nrt", text[start]) >= 0 {
		return start + 1
	}
	return start
}

// hasPrefixFold is strings.HasPrefix in either ASCII case, for a lower-case
// prefix.
func hasPrefixFold(text, prefix string) bool {
	if len(text) < len(prefix) {
		return false
	}
	for i := range len(prefix) {
		if toLower(text[i]) != prefix[i] {
			return false
		}
	}
	return true
}

func hasSuffixFold(text, suffix string) bool {
	return len(text) >= len(suffix) && hasPrefixFold(text[len(text)-len(suffix):], suffix)
}

func toLower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}
