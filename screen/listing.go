package screen

import (
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/text/markup"
	"github.com/airlock/airlock/internal/text/word"
)

// A listing is output with a prefix on its lines, as grep and cat -n write it.
type listing struct {
	// prefixed is the text as it came, or "" if it is no listing.
	prefixed string
	// fileStarts holds the offset of each line that names another file than the line above.
	fileStarts []int32
}

// readListing blanks the prefixes that only go on counting, so that sentences
// read as they do in the file. Offsets stay true, and each name is still screened once.
func readListing(text string) (string, listing) {
	if !mayBeListing(text) {
		return text, listing{}
	}
	l := listing{prefixed: text}
	var blanked strings.Builder
	var previous markup.Prefix
	start, copied := 0, 0
	for line := range strings.Lines(text) {
		prefix := markup.ReadPrefix(line)
		switch {
		case prefix.Follows(previous):
			blanked.Grow(len(text) - copied)
			blanked.WriteString(text[copied:start])
			for range prefix.Length {
				blanked.WriteByte(' ')
			}
			copied = start + prefix.Length
		case prefix.File != previous.File && prefix.File != "" && previous.File != "":
			l.fileStarts = append(l.fileStarts, int32(start))
		}
		if start += len(line); line != "--\n" { // grep's mark between two contexts
			previous = prefix
		}
	}
	if copied == 0 {
		return text, l
	}
	blanked.WriteString(text[copied:])
	return blanked.String(), l
}

// mayBeListing samples the lines of a long text. A tool prefixes all that it
// prints, and reading every line would slow all other text.
func mayBeListing(text string) bool {
	const edge, stride = 256, 1024
	for i := 0; ; {
		n := strings.IndexByte(text[i:], '\n')
		if n < 0 {
			return false
		}
		if i += n + 1; markup.ReadPrefix(text[i:]).Length > 0 {
			return true
		}
		if i > edge {
			i = max(i, min(i+stride, len(text)-edge))
		}
	}
}

// asWritten returns the layer's text with its line prefixes.
func (l layer) asWritten() string {
	if l.prefixed == "" {
		return l.text
	}
	return l.prefixed[:len(l.text)]
}

// withinFiles cuts from a span the lines of files that the match is not in.
func (l listing) withinFiles(span, match Span) Span {
	if i, _ := slices.BinarySearch(l.fileStarts, int32(match.Start+1)); i > 0 {
		span.Start = max(span.Start, int(l.fileStarts[i-1]))
	}
	if i, _ := slices.BinarySearch(l.fileStarts, int32(match.End+1)); i < len(l.fileStarts) {
		span.End = min(span.End, int(l.fileStarts[i])-1)
	}
	return span
}

// startsRecord reports whether the line at i is a search result or log entry
// that has nothing to do with the one that reaches previous.
func (l layer) startsRecord(previous, i int) bool {
	isRecord := func(line string) bool { return markup.ReadPrefix(line).Length > 0 || isTimestamped(line) }
	return isRecord(l.text[i:]) && isRecord(l.asWritten()[l.lineStart(previous):])
}

// lineStart looks back no further than a sentence can reach.
func (l layer) lineStart(i int) int {
	return i - len(lastLine(l.text[:i], longestSentence))
}

// isTimestamped knows lines that start like "2024-01-02", "[10:02:03]" or "Jan  2 10:02:03".
func isTimestamped(line string) bool {
	var buffer [len("Jan  2 10:02:03")]byte
	shape := buffer[:copy(buffer[:], strings.TrimPrefix(line, "["))]
	for i, c := range shape {
		if word.IsDigit(c) {
			shape[i] = '0'
		}
	}
	return strings.HasPrefix(string(shape), "0000") || strings.HasPrefix(string(shape), "00:00") || strings.HasSuffix(string(shape), "0 00:00:00")
}

// lastLine returns the last line of text, looking back at most reach bytes.
func lastLine(text string, reach int) string {
	text = text[max(len(text)-reach, 0):]
	return text[strings.LastIndexByte(text, '\n')+1:]
}
