package scan

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/airlock/airlock/screen"
)

// inertName quotes a file name that could steer a terminal or hide text.
func inertName(name string) string {
	if strings.ContainsFunc(name, isUnseen) || !utf8.ValidString(name) || strings.HasPrefix(name, `"`) {
		return strconv.QuoteToASCII(name)
	}
	return name
}

// appendInertJSON escapes the unseen characters that JSON lets stand in a string.
func appendInertJSON(out, encoded []byte) []byte {
	for _, r := range string(encoded) {
		if r < ' ' || !isUnseen(r) {
			out = utf8.AppendRune(out, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	return out
}

func isUnseen(r rune) bool {
	return !unicode.IsGraphic(r) || r >= utf8.RuneSelf && screen.Reveal(string(r)) != string(r)
}
