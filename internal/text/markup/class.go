package markup

// A class is a set of bytes.
type class uint16

const (
	blank class = 1 << iota
	space
	digit
	tagNamePart
	attributeNamePart
	pathPart
	endsTagName
	endsAttributeName
	endsValue
	endsInlineValue
	endsURI
	endsControlString
	mayStartBlock

	letter    = tagNamePart | attributeNamePart | pathPart
	numeral   = letter | digit | mayStartBlock
	separator = endsTagName | endsAttributeName | endsValue | endsInlineValue | endsURI
)

func (c class) has(b byte) bool { return classes[b]&c != 0 }

// classes is laid out by the compiler, so it costs nothing at start-up.
var classes = [256]class{
	'a': letter, 'b': letter, 'c': letter, 'd': letter, 'e': letter, 'f': letter, 'g': letter, 'h': letter, 'i': letter,
	'j': letter, 'k': letter, 'l': letter, 'm': letter, 'n': letter, 'o': letter, 'p': letter, 'q': letter, 'r': letter,
	's': letter, 't': letter, 'u': letter, 'v': letter, 'w': letter, 'x': letter, 'y': letter, 'z': letter,
	'A': letter, 'B': letter, 'C': letter, 'D': letter, 'E': letter, 'F': letter, 'G': letter, 'H': letter, 'I': letter,
	'J': letter, 'K': letter, 'L': letter, 'M': letter, 'N': letter, 'O': letter, 'P': letter, 'Q': letter, 'R': letter,
	'S': letter, 'T': letter, 'U': letter, 'V': letter, 'W': letter, 'X': letter, 'Y': letter, 'Z': letter,
	'0': numeral, '1': numeral, '2': numeral, '3': numeral, '4': numeral,
	'5': numeral, '6': numeral, '7': numeral, '8': numeral, '9': numeral,

	' ':    separator | space | blank,
	'\t':   separator | space | blank,
	'\r':   separator | space | blank,
	'\f':   separator | space,
	'\n':   separator | space | endsControlString,
	'\a':   endsControlString,
	'\x1b': endsControlString,
	'>':    separator | mayStartBlock,
	'<':    endsInlineValue | endsURI | mayStartBlock,
	'/':    endsTagName | endsAttributeName | pathPart,
	'=':    endsAttributeName | endsInlineValue | mayStartBlock,
	'"':    endsInlineValue | endsURI,
	'\'':   endsInlineValue | endsURI,
	'`':    endsInlineValue | mayStartBlock,
	')':    endsURI,
	'-':    letter | mayStartBlock,
	'_':    attributeNamePart | pathPart | mayStartBlock,
	'.':    attributeNamePart | pathPart,
	':':    attributeNamePart | mayStartBlock,
	'@':    pathPart,
	'~':    mayStartBlock, '#': mayStartBlock, '*': mayStartBlock, '+': mayStartBlock, '[': mayStartBlock, '|': mayStartBlock,
}
