package markup

import "strings"

// pen is the state that a terminal's colour codes set.
type pen struct {
	conceal                bool
	foreground, background ink
}

// An ink is the terminal's default colour (zero), a palette entry or a direct colour.
type ink int

const (
	palette ink = 1 << 24
	direct  ink = 2 << 24
)

func (p *pen) hides() bool { return p.conceal || p.foreground != 0 && p.foreground == p.background }

func (p *pen) apply(parameters string) {
	const bright = 8
	for more := true; more; {
		code, rest := leadingInteger(parameters)
		switch {
		case code == 0 && (rest == "" || rest[0] == ';'):
			*p = pen{}
		case code == 8 || code == 28:
			p.conceal = code == 8
		case code == 38:
			p.foreground, rest = extendedInk(rest)
		case code == 48:
			p.background, rest = extendedInk(rest)
		case code == 58: // the colour of underlines
			_, rest = extendedInk(rest)
		case code == 39:
			p.foreground = 0
		case code == 49:
			p.background = 0
		case code/10 == 3:
			p.foreground = palette + ink(code%10)
		case code/10 == 4:
			p.background = palette + ink(code%10)
		case code/10 == 9:
			p.foreground = palette + bright + ink(code%10)
		case code/10 == 10:
			p.background = palette + bright + ink(code%10)
		}
		_, parameters, more = cutByte(rest, ';')
	}
}

// extendedInk reads ";5;n" or ";2;r;g;b", or the same with colons.
func extendedInk(parameters string) (colour ink, rest string) {
	rest = parameters
	next := func() (n int) {
		if rest != "" {
			n, rest = leadingInteger(rest[1:])
		}
		return n & 0xff
	}
	if next() != 2 {
		colour = palette + ink(next())
		return colour, rest
	}
	if strings.HasPrefix(rest, "::") {
		next() // an empty colour space
	}
	colour = direct + ink(next()<<16|next()<<8|next())
	return colour, rest
}
