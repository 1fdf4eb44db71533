package markup

import (
	"math"
	"strings"
)

// A colour is red, green, blue and opacity, each from 0 to 1.
type colour [4]float64

func white() colour { return colour{1, 1, 1, 1} }

// blendsIn reports whether text cannot be told from its background, which is white unless given.
func blendsIn(text, background string) bool {
	const unnoticed, faint = 16.0 / 255, 0.052
	fore, ok := readColour(text)
	if !ok {
		return text == background && text != "inherit" && text != "initial" && text != "unset"
	}
	back, ok := readColour(background)
	if background == "" {
		back, ok = white(), true
	}
	difference := max(math.Abs(fore[0]-back[0]), math.Abs(fore[1]-back[1]), math.Abs(fore[2]-back[2]))
	return fore[3] <= faint || background == "currentcolor" || ok && back[3] > faint && difference <= unnoticed
}

func readColour(value string) (c colour, ok bool) {
	switch value {
	case "white", "snow", "whitesmoke", "ghostwhite", "ivory":
		return white(), true
	case "black":
		return colour{3: 1}, true
	case "transparent":
		return colour{}, true
	}
	if digits, ok := strings.CutPrefix(value, "#"); ok {
		return hexColour(digits)
	}
	switch function, arguments, _ := cutByte(value, '('); function {
	case "rgb", "rgba":
		return readChannels(arguments, colour{255, 255, 255, 1})
	case "hsl", "hsla":
		c, ok = readChannels(arguments, colour{360, 100, 100, 1})
		return fromHSL(c), ok
	}
	return c, false
}

func hexColour(digits string) (c colour, ok bool) {
	width, whole := 2, 255.0
	if len(digits) <= 4 {
		width, whole = 1, 15
	}
	if len(digits) != 3*width && len(digits) != 4*width {
		return c, false
	}
	c[3] = 1
	for i := range len(digits) / width {
		n, rest := leadingHex(digits[i*width:][:width], width)
		if c[i] = float64(n) / whole; rest != "" {
			return c, false
		}
	}
	return c, true
}

// readChannels reads three or four numbers, parted by commas, spaces or a slash.
func readChannels(arguments string, wholes colour) (c colour, ok bool) {
	c[3] = 1
	count := 0
	for start, i := 0, 0; i <= len(arguments) && count < len(c); i++ {
		if i < len(arguments) && arguments[i] != ',' && arguments[i] != '/' && arguments[i] != ')' && !space.has(arguments[i]) {
			continue
		}
		if start < i {
			c[count] = min(max(fraction(arguments[start:i], wholes[count]), 0), 1)
			count++
		}
		start = i + 1
	}
	return c, count >= 3
}

func fromHSL(c colour) colour {
	hue, saturation, lightness := c[0], c[1], c[2]
	channel := func(offset float64) float64 {
		k := offset + hue*12
		k -= 12 * math.Floor(k/12)
		return lightness - saturation*min(lightness, 1-lightness)*max(-1, min(k-3, 9-k, 1))
	}
	return colour{channel(0), channel(8), channel(4), c[3]}
}
