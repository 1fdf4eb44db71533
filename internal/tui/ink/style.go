package ink

import (
	"strconv"
	"strings"
)

// A Style is at most one foreground, at most one background, and any attributes, joined with |.
type Style uint16

// The foregrounds.
const (
	Plain Style = iota
	Faint
	Border
	Accent
	Green
	Red
	Yellow
	Purple
	Cyan
	Orange
)

// The backgrounds. Some terminals have none, so none may be the only sign of anything.
const (
	OnSelected Style = (iota + 1) << 4
	OnAdded
	OnRemoved
	OnAddedWord
	OnRemovedWord
)

// The attributes. Caret is the cell at which a person types.
const (
	Bold Style = 1 << (iota + 8)
	Reverse
	Caret
)

const foreground, background Style = 0x0F, 0xF0

// Ground is what the terminal has said of its background.
type Ground uint8

// On an Unknown ground only the terminal's own 16 colours are used, which suit any.
const (
	Unknown Ground = iota
	Dark
	Light
)

// A Palette turns styles into colours.
type Palette struct {
	Ground Ground
	// Exact is true if the terminal has more than 256 colours.
	Exact bool
}

var foregrounds = [...][3]string{
	Faint:  {";2", ";38;5;246", ";38;5;242"},
	Border: {";2", ";38;5;240", ";38;5;249"},
	Accent: {";34", ";38;5;75", ";38;5;26"},
	Green:  {";32", ";38;5;114", ";38;5;28"},
	Red:    {";31", ";38;5;210", ";38;5;160"},
	Yellow: {";33", ";38;5;179", ";38;5;130"},
	Purple: {";35", ";38;5;183", ";38;5;91"},
	Cyan:   {";36", ";38;5;116", ";38;5;24"},
	Orange: {";33", ";38;5;215", ";38;5;166"},
}

var backgrounds = [...]struct{ rough, exact [3]string }{
	OnSelected >> 4:    {[3]string{"", ";48;5;237", ";48;5;254"}, [3]string{"", ";48;2;42;52;70", ";48;2;221;234;252"}},
	OnAdded >> 4:       {[3]string{"", ";48;5;22", ";48;5;194"}, [3]string{"", ";48;2;22;48;34", ";48;2;226;250;232"}},
	OnRemoved >> 4:     {[3]string{"", ";48;5;52", ";48;5;224"}, [3]string{"", ";48;2;62;30;34", ";48;2;255;235;233"}},
	OnAddedWord >> 4:   {[3]string{";4", ";1;48;5;22", ";48;5;157"}, [3]string{";4", ";48;2;30;84;48", ";48;2;172;238;187"}},
	OnRemovedWord >> 4: {[3]string{";4", ";48;5;88", ";48;5;217"}, [3]string{";4", ";48;2;112;42;46", ";48;2;255;200;198"}},
}

// Frame returns rows for a terminal of that size. Whatever would not fit is cut.
func (p Palette) Frame(rows []Line, width, height int) string {
	var frame strings.Builder
	frame.Grow(max(3*width*height, 0))
	for i, row := range Fill(rows, height) {
		if i > 0 {
			frame.WriteByte('\n')
		}
		current := Plain
		for _, s := range row.Clip(width) {
			if s.style != current {
				current = s.style
				p.switchTo(&frame, current)
			}
			frame.WriteString(s.text)
		}
		if current != Plain {
			p.switchTo(&frame, Plain)
		}
	}
	return frame.String()
}

func (p Palette) switchTo(frame *strings.Builder, s Style) {
	frame.WriteString("\x1b[0")
	if s&Bold != 0 {
		frame.WriteString(";1")
	}
	if s&(Reverse|Caret) != 0 {
		frame.WriteString(";7")
	}
	frame.WriteString(foregrounds[s&foreground][p.Ground])
	if ground := backgrounds[s&background>>4]; p.Exact {
		frame.WriteString(ground.exact[p.Ground])
	} else {
		frame.WriteString(ground.rough[p.Ground])
	}
	frame.WriteByte('m')
}

// Number returns n, aligned right in that many cells. Zero is blank.
func (s Style) Number(n, width int) Line {
	if n == 0 {
		return Space(width)
	}
	digits := strconv.Itoa(n)
	return Join(Space(width-len(digits)), s.Of(digits))
}
