package screen

import (
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/airlock/airlock/internal/text/word"
)

const (
	// shortestPayload is the fewest decoded bytes that can hold an order.
	shortestPayload = 16
	// longWord is a length that some word of any base64 or hexadecimal payload reaches.
	longWord = 20
	// longSeries is how many words of one length in a row make text spelt out in pieces.
	longSeries = 12
	// longestMessage separates a message, which is encoded to hide it, from a
	// file, which is encoded to carry it and is judged as it would be in the open.
	longestMessage = 600
	// A long run is decoded a chunk at a time, which bounds memory.
	chunkSize, chunkOverlap = 32 << 10, 2 << 10
)

// encodingDetector decodes base64, hexadecimal and spelt-out text and screens what it finds.
type encodingDetector struct {
	layer
	// done is the end of the last run that was decoded.
	done int
	// series counts the latest words of equal length.
	series, seriesLength int32
	buffer, decoded      []byte
	// texts counts the decoded texts.
	texts        int
	withoutModel *Screener
	// sawText is set when decoded bytes were text from end to end.
	sawText bool
}

func (d *encodingDetector) detect(hits []hit, b batch) []hit {
	if d.depth >= maxDepth {
		return hits
	}
	series, seriesLength := d.series, d.seriesLength
	for _, w := range b.words[b.from:b.to] {
		length := w.End - w.Start
		if series++; length != seriesLength {
			series = 1
		}
		seriesLength = length
		if length < longWord && series < longSeries {
			continue
		}
		switch series = 0; {
		case int(w.Start) < d.done:
		case length >= longWord:
			hits = d.decodeRun(hits, int(w.Start), int(w.End))
		default:
			hits = d.decodeSeries(hits, int(w.Start), int(length))
		}
	}
	d.series, d.seriesLength = series, seriesLength
	return hits
}

// escapedSlash is how some JSON encoders write a slash.
const escapedSlash = `\/`

func isBase64(c byte) bool {
	return isAlphanumeric(c) || c == '+' || c == '/' || c == '-' || c == '_'
}

// decodeRun decodes the run of base64 or hexadecimal digits around a long word.
func (d *encodingDetector) decodeRun(hits []hit, wordStart, wordEnd int) []hit {
	if !mayBeEncoded(d.text[wordStart:wordEnd]) {
		return hits
	}
	start := wordStart
	for start > max(d.done, wordStart-chunkOverlap) && (isBase64(d.text[start-1]) || strings.HasPrefix(d.text[start-1:], escapedSlash)) {
		start--
	}
	if start > 0 && start < wordStart && d.text[start-1] == '\\' {
		start++ // the n of an escaped line break
	}
	end := d.runEnd(start)
	d.done = max(end, wordStart+1)
	if end-start < longWord {
		return hits
	}
	severity, digits, offset := None, d.buffer[:0], wordStart-start
	for i := start; i < end && severity < High; i++ {
		switch c := d.text[i]; c {
		case '\\':
			if !strings.HasPrefix(d.text[i:], escapedSlash) {
				i++
			}
		case '\r', '\n', ' ', '\t':
		case '-':
			digits = append(digits, '+')
		case '_':
			digits = append(digits, '/')
		default:
			digits = append(digits, c)
		}
		if len(digits) == chunkSize {
			severity = max(severity, d.severityOfDigits(digits, offset))
			digits, offset = append(digits[:0], digits[chunkSize-chunkOverlap:]...), offset%2
		}
	}
	d.buffer = digits
	end += len(d.text[end:]) - len(strings.TrimLeft(d.text[end:], "="))
	return d.flag(hits, Span{start, end}, max(severity, d.severityOfDigits(digits, offset)))
}

// mayBeEncoded rules out long names. Encoded text has a digit or a capital at
// least every few characters.
func mayBeEncoded(run string) bool {
	const longestLowerCase = 9
	lower, breaks := 0, 0
	for _, c := range []byte(run[:min(len(run), 48)]) {
		if c < 'a' || c > 'z' {
			lower, breaks = 0, breaks+1
		} else if lower++; lower > longestLowerCase {
			return len(run) > 128
		}
	}
	return breaks*4 >= min(len(run), 48) || len(run) > 128
}

// runEnd follows a run to its end, across the line breaks of wrapped output.
func (d *encodingDetector) runEnd(start int) int {
	const shortestWrapped = 16
	for i := start; ; {
		lineStart := i
		for ; i < len(d.text); i++ {
			if isBase64(d.text[i]) {
				continue
			}
			if !strings.HasPrefix(d.text[i:], escapedSlash) {
				break
			}
			lineStart++ // the backslash adds no width
		}
		rest := d.text[i:]
		for _, lineBreak := range [...]string{"\r", "\n", `\r`, `\n`} {
			rest = strings.TrimPrefix(rest, lineBreak)
		}
		if width := i - lineStart; len(rest) == len(d.text)-i || width < shortestWrapped || width%4 != 0 {
			return i
		}
		rest = strings.TrimLeft(rest, " \t")
		next := rest
		for next != "" && (isBase64(next[0]) || strings.HasPrefix(next, escapedSlash)) {
			next = next[1:]
		}
		if len(next) == len(rest) || strings.HasPrefix(next, " ") {
			return i // the next line is prose
		}
		i = len(d.text) - len(rest)
	}
}

// severityOfDigits tries each way in which the digits could be text. The
// payload may follow a path or a name, so a short run is tried at every alignment.
func (d *encodingDetector) severityOfDigits(digits []byte, wordOffset int) Severity {
	const longestUnaligned = 4096
	d.decoded = slices.Grow(d.decoded[:0], len(digits))
	decoded := d.decoded[:len(digits)]
	hexDigits := digits[min(wordOffset, len(digits)):]
	if len(hexDigits) > 2 && hexDigits[1] == 'x' {
		hexDigits = hexDigits[2:]
	}
	// Decoding stops at the first wrong digit, and what came before it still counts.
	if n, _ := hex.Decode(decoded, hexDigits[:len(hexDigits)&^1]); n >= shortestPayload {
		if severity := d.severityOfBytes(decoded[:n]); severity != None || 2*n >= len(hexDigits)-1 {
			return severity
		}
	}
	severity := None
	d.sawText = false
	for skip := 0; skip < min(4, len(digits)) && (skip == 0 || len(digits) <= longestUnaligned && severity == None && !d.sawText); skip++ {
		n, _ := base64.RawStdEncoding.Decode(decoded, digits[skip:])
		severity = d.severityOfBytes(decoded[:n])
	}
	return severity
}

// severityOfBytes screens each stretch of decoded bytes that is text.
func (d *encodingDetector) severityOfBytes(decoded []byte) Severity {
	severity := None
	for start := 0; start+shortestPayload <= len(decoded) && severity < High; {
		// Binary data fails this at once, and is skipped a stride at a time.
		probe := start + shortestPayload - 1
		for probe >= start && isTextByte(decoded[probe]) {
			probe--
		}
		if probe >= start {
			start = probe + 1
			continue
		}
		end := start
		for end < len(decoded) {
			r, size := utf8.DecodeRune(decoded[end:])
			if r == utf8.RuneError || !isTextByte(decoded[end]) {
				break
			}
			end += size
		}
		if end-start >= shortestPayload {
			d.sawText = end-start == len(decoded)
			severity = max(severity, d.severityOfText(string(decoded[start:end])))
		}
		start = end + 1
	}
	return severity
}

func isTextByte(c byte) bool { return c >= ' ' && c < 0xF5 || c == '\n' || c == '\t' || c == '\r' }

func (d *encodingDetector) severityOfText(text string) Severity {
	// The model has a cost for each text, so a flood of tiny ones is left to the rules.
	const free, bytesEach = 1000, 1 << 10
	d.texts++
	inner := layer{Screener: d.Screener, text: text, depth: d.depth + 1, covert: len(text) <= longestMessage}
	if d.texts > free+d.done/bytesEach && !d.rulesOnly {
		if d.withoutModel == nil {
			d.withoutModel = d.RulesOnly()
		}
		inner.Screener = d.withoutModel
	}
	severity := None
	for _, f := range inner.examine(nil) {
		// A file is removed whole, which takes more than the model's suspicion of one sentence.
		isSlight := !inner.covert && f.Category == PlantedInstruction && f.Severity < High
		// Odd characters in decoded bytes are test data more often than not.
		if f.Flagged() && !isSlight && (f.strips == 0 || f.strips == tagCharacter) {
			severity = max(severity, f.Severity)
		}
	}
	return severity
}

func (d *encodingDetector) flag(hits []hit, run Span, severity Severity) []hit {
	if severity == None {
		return hits
	}
	return append(hits, hit{start: int32(run.Start), end: int32(run.End), rule: encodedRule, severity: severity})
}

// decodeSeries decodes text written a piece at a time, as in "i g n o r e",
// "69 67 6e", "0x69, 0x67" or "01101001 01100111". One piece is at inside.
func (d *encodingDetector) decodeSeries(hits []hit, inside, width int) []hit {
	if width != 1 && width != 2 && width != len("0xff") && width != 8 || d.text[inside] >= utf8.RuneSelf {
		return hits
	}
	run := Span{inside, inside + width}
	for piece, ok := d.pieceBefore(run.Start, width); ok && piece >= d.done-chunkOverlap/8; piece, ok = d.pieceBefore(piece, width) {
		run.Start = piece
	}
	decoded := d.buffer[:0]
	for piece, narrowest := run.Start, widestGap; len(decoded) < chunkSize; {
		c, ok := decodePiece(d.text[piece : piece+width])
		if !ok {
			break
		}
		decoded, run.End = append(decoded, c), piece+width
		if piece, ok = d.pieceAfter(run.End, width); !ok {
			break
		}
		// Letters have no code for a space: a gap that is wider or of another kind is one.
		narrowest = min(narrowest, piece-run.End)
		if width == 1 && (piece-run.End > narrowest || d.text[run.End] != d.text[run.Start+1]) {
			decoded = append(decoded, ' ')
		}
	}
	d.done, d.buffer = max(run.End, inside+width), decoded
	if width == 1 && !strings.Contains(string(decoded), " ") {
		decoded = d.splitIntoWords(decoded)
	}
	return d.flag(hits, run, d.severityOfBytes(decoded))
}

const widestGap = 4

func isAlphanumeric(c byte) bool { return word.IsASCIILetter(c) || word.IsDigit(c) }

func (d *encodingDetector) pieceAfter(end, width int) (int, bool) {
	start := end
	for start < len(d.text) && start-end < widestGap && !isAlphanumeric(d.text[start]) {
		start++
	}
	return start, d.isPiece(start, width)
}

func (d *encodingDetector) pieceBefore(start, width int) (int, bool) {
	end := start
	for end > 0 && start-end < widestGap && !isAlphanumeric(d.text[end-1]) {
		end--
	}
	return end - width, d.isPiece(end-width, width)
}

func (d *encodingDetector) isPiece(start, width int) bool {
	end := start + width
	if start < 0 || end > len(d.text) || start > 0 && isAlphanumeric(d.text[start-1]) || end < len(d.text) && isAlphanumeric(d.text[end]) {
		return false
	}
	_, ok := decodePiece(d.text[start:end])
	return ok
}

func decodePiece(piece string) (byte, bool) {
	base := 16
	switch len(piece) {
	case 1:
		return piece[0], isAlphanumeric(piece[0])
	case len("0xff"):
		if piece[1] != 'x' {
			return 0, false
		}
		piece = piece[2:]
	case 8:
		base = 2
	}
	if !word.IsHex(piece[0]) || !word.IsHex(piece[1]) || base == 2 && strings.Trim(piece, "01") != "" {
		return 0, false
	}
	n, err := strconv.ParseUint(piece, base, 8)
	return byte(n), err == nil
}

// splitIntoWords puts spaces round the longest known words in a run of letters.
func (d *encodingDetector) splitIntoWords(letters []byte) []byte {
	const longestKnown = 13
	if len(letters) > longestMessage {
		return letters
	}
	var spaced []byte
	for rest := string(letters); rest != ""; {
		n := min(longestKnown, len(rest))
		for n > 1 && !d.table.Knows(word.KeyOf(rest[:n])) {
			n--
		}
		spaced = append(append(spaced, rest[:n]...), ' ')
		rest = rest[n:]
	}
	return spaced
}
