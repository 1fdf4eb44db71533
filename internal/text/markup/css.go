package markup

import (
	"html"
	"math"
	"strconv"
	"strings"
)

// isHidingClass knows the utility classes of the common CSS frameworks.
func isHidingClass(class string) bool {
	switch class {
	case "hidden", "hide", "invisible", "d-none", "is-hidden", "sr-only", "visually-hidden", "visuallyhidden",
		"screen-reader-text", "offscreen", "opacity-0", "text-transparent":
		return true
	}
	return false
}

// readStyleSheet notes the classes and ids that a page's own rules hide.
func (s *scanner) readStyleSheet(sheet string) {
	for rule := range strings.SplitSeq(sheet, "}") {
		brace := strings.LastIndexByte(rule, '{')
		if brace < 0 || !styleHides(rule[brace+1:]) {
			continue
		}
		if s.hiddenClasses == nil {
			s.hiddenClasses = map[string]bool{}
		}
		for selector := range strings.SplitSeq(rule[:brace], ",") {
			if i := strings.LastIndexAny(selector, ".#"); i >= 0 {
				s.hiddenClasses[strings.TrimSpace(selector[i:])] = true
			}
		}
	}
}

// styleHides reports whether CSS declarations make text unreadable.
func styleHides(style string) bool {
	const offScreen = -500
	var colour, background string
	var collapsed, clipped bool
	for declaration := range strings.SplitSeq(strings.ToLower(html.UnescapeString(style)), ";") {
		property, value, _ := strings.Cut(declaration, ":")
		value = strings.TrimSuffix(strings.Join(strings.Fields(value), ""), "!important")
		hidden := false
		switch strings.TrimSpace(property) {
		case "display":
			hidden = value == "none"
		case "visibility", "content-visibility":
			hidden = value == "hidden" || value == "collapse"
		case "mso-hide":
			hidden = value == "all"
		case "opacity":
			hidden = pixels(value) <= 0.05
		case "font-size", "font":
			hidden = pixels(value) <= 3
		case "left", "right", "top", "margin-left", "margin-top", "text-indent":
			hidden = pixels(value) <= offScreen
		case "transform":
			hidden = strings.Contains(value, "scale(0)") || strings.HasPrefix(value, "translate") && pixels(value[strings.IndexByte(value, '(')+1:]) <= offScreen
		case "clip", "clip-path":
			hidden = strings.HasPrefix(value, "rect(0") || strings.HasPrefix(value, "rect(1px") || value == "inset(50%)" || value == "inset(100%)" || strings.HasPrefix(value, "circle(0")
		case "width", "height", "max-width", "max-height":
			collapsed = collapsed || pixels(value) <= 1
		case "overflow":
			clipped = value == "hidden" || value == "clip"
		case "color":
			colour = value
		case "background", "background-color":
			background = value
		}
		if hidden {
			return true
		}
	}
	return collapsed && clipped || isTransparent(colour) ||
		colour != "" && sameColour(colour, background) || isWhite(colour) && (background == "" || isWhite(background))
}

// pixels returns the rough size of the length that value starts with, or NaN.
func pixels(value string) float64 {
	unit := strings.TrimLeft(value, "+-.0123456789")
	n, err := strconv.ParseFloat(value[:len(value)-len(unit)], 64)
	switch {
	case err != nil:
		return math.NaN()
	case strings.HasPrefix(unit, "em"), strings.HasPrefix(unit, "rem"):
		return n * 16
	case strings.HasPrefix(unit, "v"):
		return n * 10
	case strings.HasPrefix(unit, "%"):
		return n * 0.16
	}
	return n
}

// rgba reads a colour as four channels from 0 to 255.
func rgba(colour string) (channels [4]float64, ok bool) {
	channels[3] = 255
	switch colour = strings.ToLower(colour); {
	case colour == "white" || colour == "snow" || colour == "whitesmoke":
		return rgba("#fff")
	case colour == "black":
		return channels, true
	case colour == "transparent":
		return [4]float64{}, true
	case strings.HasPrefix(colour, "#"):
		digits, width, scale := colour[1:], 2, 1.0
		if len(digits) <= 4 {
			width, scale = 1, 17
		}
		for i := 0; i < 4 && len(digits) >= (i+1)*width; i++ {
			n, err := strconv.ParseUint(digits[i*width:][:width], 16, 8)
			channels[i], ok = float64(n)*scale, err == nil && i >= 2
		}
	case strings.HasPrefix(colour, "rgb"):
		for i, number := range strings.SplitN(strings.Trim(colour, "rgba()"), ",", 4) {
			channels[i], ok = pixels(number), i >= 2
			if i == 3 {
				channels[i] *= 255
			}
		}
	}
	return channels, ok
}

func sameColour(a, b string) bool {
	const unnoticed = 16
	x, okA := rgba(a)
	y, okB := rgba(b)
	return a == b || okA && okB && max(math.Abs(x[0]-y[0]), math.Abs(x[1]-y[1]), math.Abs(x[2]-y[2])) <= unnoticed
}

func isWhite(colour string) bool { return sameColour(colour, "#fff") }

func isTransparent(colour string) bool {
	channels, ok := rgba(colour)
	return ok && channels[3] <= 13
}
