package markup

import (
	"strings"
	"unicode/utf8"
)

// plainCSS returns style in lower case, without character references, escapes
// and comments. It copies only a style that has any, and only once.
func plainCSS(style string) string {
	i := 0
	for i < len(style) && style[i] != '&' && style[i] != '\\' && style[i] == lower(style[i]) && !strings.HasPrefix(style[i:], "/*") {
		i++
	}
	if i == len(style) {
		return style
	}
	var plain strings.Builder
	plain.Grow(len(style))
	for style != "" {
		if n := commentLength(style); n > 0 {
			plain.WriteByte(' ')
			style = style[n:]
			continue
		}
		var c byte
		if c, style = cutCharacter(style); c == '\\' && style != "" {
			c, style = cutEscape(style)
		}
		plain.WriteByte(lower(c))
	}
	return plain.String()
}

// commentLength returns the length of the comment that css starts with, or 0.
func commentLength(css string) int {
	if !strings.HasPrefix(css, "/*") {
		return 0
	}
	if n := strings.Index(css[2:], "*/"); n >= 0 {
		return n + len("/**/")
	}
	return len(css)
}

// cutCharacter reads one byte or character reference. No keyword has a
// character beyond ASCII, so those all come out as one byte that is none.
func cutCharacter(s string) (c byte, rest string) {
	if s[0] != '&' {
		return s[0], s[1:]
	}
	var code int
	switch {
	case hasPrefixFold(s, "&#x"):
		code, rest = leadingHex(s[len("&#x"):], len(s))
	case strings.HasPrefix(s, "&#"):
		code, rest = leadingInteger(s[len("&#"):])
	default:
		name, _, ok := cutByte(s[1:min(len(s), len("&NewLine;"))], ';')
		if c := namedCharacter(name); ok && c != 0 {
			return c, s[len(name)+len("&;"):]
		}
		return '&', s[1:]
	}
	return byte(min(code, utf8.RuneSelf)), strings.TrimPrefix(rest, ";")
}

// namedCharacter knows the references for CSS's punctuation. Package html's full table is slow to build.
func namedCharacter(name string) byte {
	switch name {
	case "colon":
		return ':'
	case "semi":
		return ';'
	case "lpar":
		return '('
	case "rpar":
		return ')'
	case "num":
		return '#'
	case "percnt":
		return '%'
	case "period":
		return '.'
	case "comma":
		return ','
	case "excl":
		return '!'
	case "bsol":
		return '\\'
	case "Tab", "NewLine":
		return ' '
	}
	return 0
}

// cutEscape reads what follows a backslash.
func cutEscape(s string) (c byte, rest string) {
	const mostDigits = 6
	code, rest := leadingHex(s, mostDigits)
	if len(rest) == len(s) {
		return cutCharacter(s)
	}
	if rest != "" && space.has(rest[0]) {
		rest = rest[1:]
	}
	return byte(min(code, utf8.RuneSelf)), rest
}

func leadingHex(s string, mostDigits int) (n int, rest string) {
	for ; s != "" && mostDigits > 0; s, mostDigits = s[1:], mostDigits-1 {
		switch c := lower(s[0]); {
		case digit.has(c):
			n = min(n<<4+int(c-'0'), 1<<24)
		case 'a' <= c && c <= 'f':
			n = min(n<<4+int(c-'a')+10, 1<<24)
		default:
			return n, s
		}
	}
	return n, s
}
