package word

import (
	"html"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Formatting is what [Decode] returns for a terminal colour code or an inline
// HTML tag: bytes that change how text looks and can stand inside a word.
const Formatting rune = -1

// Decode returns the character that a reader understands at text[i], and how
// many bytes spell it. It looks through character references and backslash and
// percent escapes. Bytes that spell nothing stand for themselves.
func Decode(text string, i int) (r rune, size int) {
	rest := text[i:]
	switch c := rest[0]; {
	case c >= utf8.RuneSelf:
		return utf8.DecodeRuneInString(rest)
	case c == '&':
		r, size = reference(rest)
	case c == '\\':
		r, size = backslashEscape(rest)
	case c == '%':
		r, size = escapedBytes(rest, "%")
	case c == '<':
		r, size = Formatting, inlineTag(rest)
	case c == '\x1b':
		r, size = Formatting, ControlSequence(rest)
	}
	if size == 0 {
		return rune(rest[0]), 1
	}
	return r, size
}

// ControlSequence returns the length of the terminal control sequence (CSI)
// that s starts with, or 0.
func ControlSequence(s string) int {
	if !strings.HasPrefix(s, "\x1b[") {
		return 0
	}
	for i := 2; i < len(s) && s[i] >= ' ' && s[i] <= '~'; i++ {
		if s[i] >= '@' {
			return i + 1
		}
	}
	return 0
}

func inlineTag(s string) int {
	start := 1
	if strings.HasPrefix(s, "</") {
		start = 2
	}
	end := start
	for end < len(s) && end < start+len("strong") && (s[end] >= 'a' && s[end] <= 'z' || s[end] == '!' || s[end] == '-') {
		end++
	}
	if end == len(s) || s[end] != '>' {
		return 0
	}
	switch s[start:end] {
	case "b", "i", "u", "s", "em", "strong", "span", "wbr", "mark", "small", "font", "ins", "!----":
		return end + 1
	}
	return 0
}

func reference(s string) (rune, int) {
	if strings.HasPrefix(s, "&#") {
		return numericReference(s)
	}
	const longestName = len("&NegativeVeryThinSpace")
	end := 1
	for end < len(s) && end < longestName && IsASCIILetter(s[end]) {
		end++
	}
	if end < len("&lt") || end == len(s) || s[end] != ';' {
		return 0, 0
	}
	// The usual names are here so that most runs never build the full table.
	switch s[1:end] {
	case "amp":
		return '&', end + 1
	case "lt":
		return '<', end + 1
	case "gt":
		return '>', end + 1
	case "quot":
		return '"', end + 1
	case "nbsp":
		return ' ', end + 1
	}
	decoded := html.UnescapeString(s[:end+1])
	if r, size := utf8.DecodeRuneInString(decoded); size == len(decoded) {
		return r, end + 1
	}
	return 0, 0
}

func numericReference(s string) (rune, int) {
	base, start := rune(10), len("&#")
	if len(s) > start && s[start]|0x20 == 'x' {
		base, start = 16, start+1
	}
	r, end := rune(0), start
	for ; end < len(s) && hexValue(s[end]) < base && r <= utf8.MaxRune; end++ {
		r = r*base + hexValue(s[end])
	}
	if r == 0 || !utf8.ValidRune(r) {
		return 0, 0
	}
	if end < len(s) && s[end] == ';' {
		end++
	}
	return r, end
}

// backslashEscape also reads doubled backslashes, which JSON inside JSON has.
func backslashEscape(s string) (rune, int) {
	skip := 0
	if strings.HasPrefix(s, `\\`) {
		skip = 1
	}
	r, size := Unescape(s[skip:])
	if low, ok := hexAfter(s[skip+size:], `\\u`, 4); ok && r == utf8.RuneError {
		high, _ := hexAfter(s[skip:], `\u`, 4)
		return utf16.DecodeRune(high, low), skip + size + len(`\\uDC00`)
	}
	if size > 0 {
		return r, skip + size
	}
	return escapedBytes(s, `\\x`[1-skip:])
}

// Unescape decodes the JSON escape, or the \U of YAML and Python, that s starts with.
// Its size is 0 if there is none.
func Unescape(s string) (r rune, size int) {
	if len(s) < 2 || s[0] != '\\' {
		return 0, 0
	}
	switch s[1] {
	case 'n':
		return '\n', 2
	case 'r':
		return '\r', 2
	case 't':
		return '\t', 2
	case 'b':
		return '\b', 2
	case '"', '\\', '/':
		return rune(s[1]), 2
	}
	if r, ok := hexAfter(s, `\U`, 8); ok && utf8.ValidRune(r) {
		return r, len(`\U00000000`)
	}
	r, ok := hexAfter(s, `\u`, 4)
	if !ok {
		return 0, 0
	}
	if !utf16.IsSurrogate(r) {
		return r, 6
	}
	if low, ok := hexAfter(s[6:], `\u`, 4); ok && utf16.DecodeRune(r, low) != utf8.RuneError {
		return utf16.DecodeRune(r, low), 12
	}
	return utf8.RuneError, 6
}

// escapedBytes decodes one UTF-8 character whose bytes are each written as
// prefix and two hexadecimal digits.
func escapedBytes(s, prefix string) (rune, int) {
	var encoded [utf8.UTFMax]byte
	width := len(prefix) + 2
	for n := range encoded {
		b, ok := hexAfter(s[n*width:], prefix, 2)
		if !ok {
			break
		}
		encoded[n] = byte(b)
		if !utf8.FullRune(encoded[:n+1]) {
			continue
		}
		// "%02d" is a format verb, not a control character.
		if r, size := utf8.DecodeRune(encoded[:n+1]); r != utf8.RuneError && (r >= ' ' || r == '\n') {
			return r, size * width
		}
		break
	}
	return 0, 0
}

func hexAfter(s, prefix string, digits int) (value rune, ok bool) {
	if len(s) < len(prefix)+digits || !strings.HasPrefix(s, prefix) {
		return 0, false
	}
	for _, c := range []byte(s[len(prefix):][:digits]) {
		if !IsHex(c) {
			return 0, false
		}
		value = value<<4 | hexValue(c)
	}
	return value, true
}

// IsHex reports whether c is a hexadecimal digit.
func IsHex(c byte) bool { return hexValue(c) < 16 }

func hexValue(c byte) rune {
	switch {
	case IsDigit(c):
		return rune(c - '0')
	case c|0x20 >= 'a' && c|0x20 <= 'f':
		return rune(c|0x20-'a') + 10
	}
	return 16
}
