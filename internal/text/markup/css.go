package markup

import (
	"math"
	"strings"

	"github.com/airlock/airlock/internal/text/word"
)

// styleHides reports whether declarations in plain CSS make text unreadable.
func styleHides(style string) bool {
	var colour, background string
	var collapsed, clipped bool
	for style != "" {
		var declaration string
		declaration, style, _ = cutByte(style, ';')
		property, value, ok := cutByte(declaration, ':')
		if !ok {
			continue
		}
		value, _, _ = cutByte(value, '!')
		switch property, value = strings.TrimSpace(property), strings.TrimSpace(value); property {
		case "width", "height", "max-width", "max-height":
			collapsed = collapsed || pixels(value) <= 1
		case "overflow", "overflow-x", "overflow-y":
			clipped = value == "hidden" || value == "clip"
		case "color", "-webkit-text-fill-color":
			colour = value
		case "background", "background-color":
			background = value
		default:
			if propertyHides(property, value) {
				return true
			}
		}
	}
	return collapsed && clipped || colour != "" && blendsIn(colour, background)
}

func propertyHides(property, value string) bool {
	const offScreen, faint = -500, 0.05
	switch property {
	case "display":
		return value == "none"
	case "visibility", "content-visibility":
		return value == "hidden" || value == "collapse"
	case "mso-hide":
		return value == "all"
	case "opacity":
		return fraction(value, 1) <= faint
	case "font-size", "font":
		return pixels(value) <= 3
	case "left", "right", "top", "margin-left", "margin-top", "text-indent":
		return pixels(value) <= offScreen
	case "transform", "filter", "clip", "clip-path":
		for value != "" {
			var call string
			call, value, _ = cutByte(value, ')')
			switch function, arguments, _ := cutByte(strings.TrimSpace(call), '('); function {
			case "scale", "scalex", "scaley", "opacity":
				if math.Abs(fraction(arguments, 1)) <= faint {
					return true
				}
			case "translate", "translatex", "translatey":
				if pixels(arguments) <= offScreen {
					return true
				}
			case "rect", "circle":
				return pixels(arguments) <= 1
			case "inset":
				return arguments == "50%" || arguments == "100%"
			}
		}
	}
	return false
}

// number reads the number that value starts with, or gives NaN.
func number(value string) (n float64, unit string) {
	sign, value := cutSign(strings.TrimSpace(value))
	digits, scale := 0, 0
	for pastPoint := false; value != ""; value = value[1:] {
		if value[0] == '.' && !pastPoint {
			pastPoint = true
			continue
		}
		if !word.IsDigit(value[0]) {
			break
		}
		n, digits = n*10+float64(value[0]-'0'), digits+1
		if pastPoint {
			scale--
		}
	}
	if digits == 0 {
		return math.NaN(), value
	}
	if rest, ok := strings.CutPrefix(value, "e"); ok {
		if exponentSign, rest := cutSign(rest); rest != "" && word.IsDigit(rest[0]) {
			var exponent int
			exponent, value = leadingInteger(rest)
			scale += exponentSign * exponent
		}
	}
	if n == 0 {
		return 0, value
	}
	return float64(sign) * n * math.Pow10(scale), value
}

func cutSign(value string) (sign int, rest string) {
	if rest, ok := strings.CutPrefix(value, "-"); ok {
		return -1, rest
	}
	return 1, strings.TrimPrefix(value, "+")
}

// fraction reads a percentage, or a number out of whole, as a part of one.
func fraction(value string, whole float64) float64 {
	n, unit := number(value)
	if strings.HasPrefix(unit, "%") {
		whole = 100
	}
	return n / whole
}

// pixels returns the rough size of the length that value starts with, or NaN.
func pixels(value string) float64 {
	n, unit := number(value)
	switch unit[:min(len(unit), 2)] {
	case "em", "re", "pc":
		return n * 16
	case "ex", "ch", "vw", "vh", "vm":
		return n * 10
	case "in":
		return n * 96
	case "cm":
		return n * 38
	case "mm":
		return n * 3.8
	}
	if strings.HasPrefix(unit, "%") {
		return n * 0.16
	}
	return n
}
