package word

// ascii folds each byte: a space for a separator, "!" for a byte that needs
// decoding, and otherwise the lower-case letter that it reads as.
const ascii = "!!!!!!!!!     !!!!!!!!!!!!!!!!!!" +
	"     !!         oi2eas6t89  !   " +
	" abcdefghijklmnopqrstuvwxyz !   " +
	" abcdefghijklmnopqrstuvwxyz    !" +
	"!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!" +
	"!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!" +
	"!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!" +
	"!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!"

const (
	asciiSeparator = ' '
	asciiEncoded   = '!'
	// letterBit is set in every ASCII letter and in no digit. It keeps the
	// number 41 apart from the word "ai".
	letterBit = 0x40
	// plainLength is the most letters that two machine words hold.
	plainLength = 16
)

// KeyOf returns the key of one word of ASCII letters and digits.
func KeyOf(text string) Key {
	var h hash
	for _, c := range []byte(text) {
		h = h.addASCII(c)
	}
	return h.key()
}

// hash accumulates the plain form of a word. Up to plainLength ASCII letters
// are simply packed into it, as [Scanner.Read] loads them.
type hash struct {
	first, second uint64
	length        uint32
	seen          byte
}

const mixer = 0xD6E8FEB86659FD93

func (h hash) addASCII(c byte) hash {
	switch placed := uint64(ascii[c]) << (h.length % 8 * 8); {
	case h.length < 8:
		h.first ^= placed
	case h.length < plainLength:
		h.second ^= placed
	default:
		h.second = (h.second + placed) * mixer
	}
	return hash{h.first, h.second, h.length + 1, h.seen | c}
}

func (h hash) add(plain rune) hash {
	if plain < 0x80 {
		return h.addASCII(byte(plain))
	}
	return hash{(h.first ^ h.first>>29 + uint64(plain)) * mixer, h.second, h.length + 1, letterBit}
}

func (h hash) key() Key { return mix(h.first, h.second^uint64(^h.seen&letterBit)) }

func mix(first, second uint64) Key { return Key((first*0x9E3779B97F4A7C15 + second*mixer) >> 32) }

// Load returns the first eight bytes of s as a little-endian number.
func Load(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}
