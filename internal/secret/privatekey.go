package secret

import (
	"encoding/base64"
	"strings"
)

const (
	keyLabel = "PRIVATE KEY"

	// Words and paths make shorter runs of base64 characters than a key's lines.
	shortestKeyLine = 24
	// The smallest key, Ed25519 in PKCS #8, is 64 characters, half of them fixed.
	leastKeyMaterial = 40
	// Room for Proc-Type, DEK-Info, Version and Comment.
	longestKeyHeaders = 256
	// Room for indentation, quotes and a line number.
	longestLineGap = 48
)

// An armourLine is the BEGIN or END line of a private key.
type armourLine struct {
	start, end int
	begins     bool
}

// armourAround reads the armour line whose label is at text[at:].
func armourAround(text string, at int) (armourLine, bool) {
	if !strings.HasPrefix(text[at:], keyLabel) {
		return armourLine{}, false
	}
	const longestType, dashes, fewestDashes = 32, 5, 4
	words := (upper | digit | blank).skipBack(text, at, longestType)
	start := dash.skipBack(text, words, dashes)
	verb := strings.TrimLeft(text[words:at], " ")
	begins := strings.HasPrefix(verb, "BEGIN ")
	if words-start < fewestDashes || !begins && !strings.HasPrefix(verb, "END ") {
		return armourLine{}, false
	}
	rest := strings.TrimPrefix(text[at+len(keyLabel):], " BLOCK")
	if strings.HasPrefix(rest, " -") {
		rest = rest[1:]
	}
	end := len(text) - len(rest)
	return armourLine{start, dash.skip(text[:min(len(text), end+dashes)], end), begins}, true
}

// findArmouredKey finds a PEM, OpenSSH, SSH2 or PGP key. Its lines may be
// escaped, quoted, numbered or indented, and either end may be cut off.
func findArmouredKey(text string, at int) (Match, int) {
	line, ok := armourAround(text, at)
	if !ok {
		return Match{}, at
	}
	if !line.begins {
		start := keyLinesBefore(text, line.start)
		if keyMaterial(text[start:line.start]) < leastKeyMaterial {
			return Match{}, line.end
		}
		return Match{KindPrivateKey, start, line.end}, line.end
	}

	// Stopping at the next label keeps a flood of BEGIN lines linear.
	limit := len(text)
	if i := strings.Index(text[line.end:], keyLabel); i >= 0 {
		limit = line.end + i
		if last, ok := armourAround(text, limit); ok && !last.begins && last.start >= line.end {
			body := text[line.end:last.start]
			if n := keyMaterial(body); n >= leastKeyMaterial && 3*n >= len(body)-longestKeyHeaders {
				return Match{KindPrivateKey, line.start, last.end}, last.end
			}
		}
	}
	end := keyLinesAfter(text[:limit], skipKeyHeaders(text[:limit], line.end))
	if keyMaterial(text[line.end:end]) < leastKeyMaterial {
		return Match{}, line.end
	}
	return Match{KindPrivateKey, line.start, end}, end
}

// keyMaterial counts the bytes of text that lie in lines of random base64.
func keyMaterial(text string) int {
	total := 0
	for i := 0; i < len(text); {
		start := (^base64Std).skip(text, i)
		i = base64Std.skip(text, start)
		if isKeyLine(text[start:i]) {
			total += i - start
		}
	}
	return total
}

func isKeyLine(run string) bool {
	return len(run) >= shortestKeyLine &&
		(strings.Contains(run, madeUpMark) || upper.occursIn(run) && lower.occursIn(run) && !isPlaceholderBody(run))
}

// skipKeyHeaders steps over the "Name: value" lines that may follow BEGIN.
func skipKeyHeaders(text string, i int) int {
	text = text[:min(len(text), i+longestKeyHeaders)]
	for {
		name := skipLineGap(text, i)
		nameEnd := (letter | dash).skip(text, name)
		if nameEnd == name || !strings.HasPrefix(text[nameEnd:], ": ") {
			return i
		}
		length := strings.IndexAny(text[nameEnd:], "\n\\")
		if length < 0 {
			return i
		}
		i = nameEnd + length
	}
}

// skipLineGap steps over what separates two lines of a key: anything but
// words. Digits count as a line number unless letters follow them.
func skipLineGap(text string, i int) int {
	for limit := min(len(text), i+longestLineGap); i < limit; i++ {
		if afterEscape(text, i) > i {
			continue
		}
		if letter.has(text, i) || digit.has(text, i) && base64Std.skip(text[:min(len(text), i+8)], i) == i+8 {
			break
		}
	}
	return i
}

// keyLinesAfter returns where the key lines that follow text[:i] end. A short
// line counts only where it must be the last.
func keyLinesAfter(text string, i int) int {
	for {
		start := skipLineGap(text, i)
		end := base64Std.skip(text, start)
		if end-start >= shortestKeyLine {
			i = end
			continue
		}
		if end > start && (end == len(text) || text[end-1] == '=' || !isWords(text[start:end])) {
			return end
		}
		return i
	}
}

// keyLinesBefore returns where the key lines that end at text[:i] start.
func keyLinesBefore(text string, i int) int {
	const longestLineNumber = 7
	shortLines := 2 // the last line, and PGP's checksum
	for start, numbered := i, false; ; {
		end := start
		for end > 0 && start-end < longestLineGap && (!base64Std.has(text, end-1) || afterEscape(text, end-1) == end) {
			end--
		}
		start = afterEscape(text, base64Std.skipBack(text, end, end))
		switch {
		case end-start >= shortestKeyLine:
			i, shortLines = start, 0
		case start >= end:
			return i
		case end-start <= longestLineNumber && digit.spells(text[start:end]) && !numbered:
			numbered = true
			continue
		case shortLines == 0:
			return i
		default:
			shortLines--
		}
		numbered = false
	}
}

// findEncodedKey finds a PEM key that was put in base64 once more, as in a
// kubeconfig or a Kubernetes Secret.
func findEncodedKey(text string, at int) (Match, int) {
	const encodedHeader, shortest = 56, 120
	end := base64Std.skip(text, at)
	if end-at < shortest {
		return Match{}, end
	}
	header, err := base64.StdEncoding.DecodeString(text[at : at+encodedHeader])
	if err != nil || !strings.Contains(string(header), keyLabel) {
		return Match{}, end
	}
	return Match{KindPrivateKey, at, end}, end
}

// findPuTTYKey finds a .ppk file from its private half, and extends the match
// to the first and last lines where they are present.
func findPuTTYKey(text string, at int) (Match, int) {
	const (
		firstLine, countLabel, lastLine = "PuTTY-User-Key-File-", "Private-Lines:", "Private-MAC:"
		longestPublicHalf               = 4096
	)
	body := digit.skip(text, blank.skip(text, at+len(countLabel)))
	end := keyLinesAfter(text, body)
	if keyMaterial(text[body:end]) < leastKeyMaterial {
		return Match{}, end
	}
	if mac := skipLineGap(text, end); strings.HasPrefix(text[mac:], lastLine) {
		end = hex.skip(text, blank.skip(text, mac+len(lastLine)))
	}
	start, from := at, max(0, at-longestPublicHalf)
	if i := strings.Index(text[from:at], firstLine); i >= 0 {
		start = from + i + strings.LastIndex(text[from+i:at], firstLine)
	}
	return Match{KindPrivateKey, start, end}, end
}
