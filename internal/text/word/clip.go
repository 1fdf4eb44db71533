package word

import "unicode/utf8"

// Clip returns at most limit bytes of text, ending on a character boundary.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for back := 0; back < utf8.UTFMax-1 && limit > 0 && !utf8.RuneStart(text[limit]); back++ {
		limit--
	}
	return text[:limit]
}
