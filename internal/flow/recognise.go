package flow

import (
	"crypto/sha256"
	"encoding/base32"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/airlock/airlock/internal/secret"
	"github.com/airlock/airlock/internal/session"
	"github.com/airlock/airlock/internal/text/word"
)

// This file samples what the session has seen, and knows it again on its way out.

const (
	// A secret is sampled in pieces that do not overlap, so that one piece is no help in guessing the next.
	secretPiece, shortSecret = 12, 8
	// phraseWords is the length of a phrase that is sampled from private text.
	phraseWords = 5
	// longestSampled bounds the work on one text.
	longestSampled = 256 << 10
)

func sampleOf(text string) session.Sample {
	digest := sha256.Sum256([]byte(text))
	return session.Sample(digest[:len(session.Sample{})])
}

// tagOf ties a fingerprint to the name of its source, which is a fact.
func tagOf(name string) uint16 {
	sample := sampleOf(name)
	return binary.LittleEndian.Uint16(sample[:])
}

func (g *Gate) nameTagged(kind session.Kind, tag uint16, unknown string) string {
	names := g.Session.Values(kind)
	if i := slices.IndexFunc(names, func(name string) bool { return tagOf(name) == tag }); i >= 0 {
		return names[i]
	}
	return unknown
}

func pieceOf(text string) (piece session.Sample) {
	copy(piece[:], text)
	return piece
}

// secretSamples cuts a secret into pieces, leaving out those that could be an ordinary word.
func secretSamples(value string) (samples []session.Sample) {
	const most = 48
	for line := range strings.FieldsFuncSeq(strings.ReplaceAll(value, `\n`, "\n"), func(r rune) bool { return r <= ' ' }) {
		if strings.Contains(line, "-----") || len(line) < shortSecret {
			continue
		}
		size := secretPiece
		if len(line) < secretPiece {
			size = shortSecret
		}
		for start := 0; start < len(line) && len(samples) < most; start += size {
			if piece := line[min(start, len(line)-size):][:size]; strings.Trim(piece, "abcdefghijklmnopqrstuvwxyz.-_/") != "" || len(line) > 2*secretPiece || len(line) == secretPiece {
				samples = append(samples, pieceOf(piece))
			}
		}
	}
	return samples
}

// recognise returns the secrets and private data in text that the model wrote.
// Text on its way out counts as secret by a token's shape alone.
func (p *Plan) recognise(text string, leaving bool) data {
	d := data{size: len(text)}
	secrets, private := p.Session.Prints(secretPrints), p.Session.Prints(privatePrints)
	if len(text) < shortSecret || !leaving && secrets.Empty() && private.Empty() && !strings.Contains(text, "[secret:") {
		return d
	}
	if !p.spend(len(text) / 64) {
		return d
	}
	views := decodings(text)
	for _, view := range views {
		secrets.Find(windows(view, secrets), func(_ int, tag uint16) {
			d = d.with(secretData(p.nameTagged(secretFact, tag, "a secret that the session saw")))
		})
	}
	for _, view := range views {
		if d.private == "" && !private.Empty() {
			d.private = p.privateSourceOf(view, leaving)
		}
		if len(d.secrets) > 0 {
			continue
		}
		if !leaving {
			if strings.Contains(view, "[secret:") {
				d = d.with(secretData("a secret that the session saw"))
			}
			continue
		}
		for _, match := range secret.Find(view) {
			if isCertain(match.Kind) && match.Kind != "jwt" {
				d = d.with(secretData("a secret (" + match.Kind + ")"))
			}
		}
	}
	return d
}

// KnowsSecretIn reports whether text spells a token, or a secret that the session saw, and so must not be stored.
func (g *Gate) KnowsSecretIn(text string) bool {
	return len((&Plan{Gate: g, work: mostWork}).recognise(text[:min(len(text), longestSampled)], true).secrets) > 0
}

func isCertain(kind string) bool {
	return kind != secret.KindCredential && kind != secret.KindAuthorization && kind != secret.KindURLPassword
}

// windows returns every piece of text that could be a secret's sample.
func windows(text string, prints *session.Prints) (samples []session.Sample) {
	if prints.Empty() {
		return nil
	}
	for run := range strings.FieldsSeq(text[:min(len(text), longestSampled)]) {
		for start := 0; start+shortSecret <= len(run); start++ {
			samples = append(samples, pieceOf(run[start:start+shortSecret]))
			if start+secretPiece <= len(run) {
				samples = append(samples, pieceOf(run[start:start+secretPiece]))
			}
		}
	}
	return samples
}

// decodings returns text and what it may be an encoding of. A large text is a
// file being written, and gets only the cheap ones.
func decodings(text string) []string {
	const large = 8 << 10
	views := []string{text}
	if plain, err := url.PathUnescape(text); err == nil && plain != text {
		text, views = plain, append(views, plain)
	}
	if len(text) < large {
		squeezed := strings.Map(func(r rune) rune {
			if strings.ContainsRune(" .,\n", r) {
				return -1
			}
			return r
		}, text)
		reversed := []byte(text)
		slices.Reverse(reversed)
		views = append(views, squeezed, string(reversed), strings.Map(rot13, text), strings.Join(decodedRuns(squeezed), "\n"))
	}
	if decoded := decodedRuns(text[:min(len(text), longestSampled)]); decoded != nil {
		joined := strings.Join(decoded, "\n")
		views = append(views, joined, strings.Join(decodedRuns(joined), "\n"))
	}
	return views
}

func rot13(r rune) rune {
	if word.IsASCIILetter(r) {
		return r&^0x1F | (r&0x1F+12)%26 + 1
	}
	return r
}

// decodedRuns returns the text that runs of base64, base32 or hexadecimal digits decode to.
func decodedRuns(text string) (decoded []string) {
	const shortest = 12
	isDigit := func(r rune) bool { return word.IsASCIILetter(r) || word.IsDigit(r) || strings.ContainsRune("+/_-", r) }
	keep := func(bytes []byte, _ error) { // a decoder returns what came before an error
		for part := range strings.FieldsFuncSeq(string(bytes), func(r rune) bool { return r == utf8.RuneError || r < ' ' && r != '\n' && r != '\t' || r > '~' }) {
			if len(part) >= shortSecret && 2*len(part) >= min(len(bytes), 48) {
				decoded = append(decoded, part)
			}
		}
	}
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return !isDigit(r) }) {
		if len(run) < shortest {
			continue
		}
		standard := strings.NewReplacer("-", "+", "_", "/").Replace(run)
		for skip := range 4 {
			keep(base64.RawStdEncoding.DecodeString(standard[skip:]))
		}
		for part := range strings.FieldsFuncSeq(run, func(r rune) bool { return strings.ContainsRune("+/_-", r) }) {
			if len(part) >= shortest {
				keep(hex.DecodeString(part))
				keep(base32.StdEncoding.WithPadding(base32.NoPadding).DecodeString(strings.ToUpper(part)))
			}
		}
	}
	return decoded
}

// holdsEncodedText reports whether an address has more encoded text in it than an identifier or a page's cursor would.
func holdsEncodedText(url string) bool {
	const inPath, inHost = 48, 12
	long := func(text string, length int) bool {
		return slices.ContainsFunc(decodedRuns(text), func(decoded string) bool {
			return len(decoded) >= length && !strings.HasPrefix(decoded, `{"alg"`) && !strings.HasPrefix(decoded, `{"typ"`)
		})
	}
	host, path := splitAddress(url)
	return long(host, inHost) || len(path) > inPath && !strings.Contains(path, "eyJhbGci") && long(strings.ReplaceAll(path, "%2F", "/"), inPath)
}

// The weights of samples of private text. It is recognised once they add up to enough.
const (
	weakSample   = 1 // a name, or a number
	phraseSample = 2
	strongSample = 4 // an e-mail address or a telephone number
	enough       = 4
)

// privateSamples returns the samples of a text, each with its weight in its last byte.
func privateSamples(text string) (samples []session.Sample) {
	text = text[:min(len(text), longestSampled)]
	scanner, words := word.Scanner{Text: text}, make([]word.Word, len(text)/2+1)
	words = words[:scanner.Read(words)]
	add := func(weight byte, words []word.Word) {
		var sample session.Sample
		for i, w := range words[:min(len(words), phraseWords)] {
			binary.LittleEndian.PutUint32(sample[3*i:], uint32(w.Key))
		}
		sample[len(sample)-1] = weight
		samples = append(samples, sample)
	}
	isNumber := func(w word.Word) bool { return strings.Trim(text[w.Start:w.End], "0123456789") == "" }
	isName := func(w word.Word) bool {
		return w.End-w.Start > 2 && text[w.Start] < 'a' && text[w.Start] >= 'A' && text[w.Start+1] >= 'a'
	}
	for i, w := range words {
		rest := words[i:]
		if len(rest) >= phraseWords && rest[phraseWords-1].End-w.Start >= 20 {
			add(phraseSample, rest[:phraseWords])
		}
		switch gap := text[w.End:rest[min(1, len(rest)-1)].End]; {
		case len(rest) > 2 && strings.HasPrefix(gap, "@") && text[rest[1].End] == '.':
			add(strongSample, words[max(i-boolOrder(i > 0 && w.Start-words[max(i-1, 0)].End == 1 && strings.ContainsAny(text[w.Start-1:w.Start], ".-_")), 0):i+3])
		case len(rest) > 2 && isNumber(w) && isNumber(rest[1]) && isNumber(rest[2]) && isPhoneNumber(text[w.Start:rest[2].End]):
			add(strongSample, rest[:3])
		case len(rest) > 1 && isName(w) && isName(rest[1]) && gap[0] == ' ':
			add(weakSample+1, rest[:2])
		case isNumber(w) && w.End-w.Start >= 5:
			add(weakSample, rest[:1])
		}
	}
	return samples
}

// isPhoneNumber tells three groups of digits from a date, a time or a version.
func isPhoneNumber(text string) bool {
	groups := strings.FieldsFunc(text, func(r rune) bool { return !word.IsDigit(r) })
	return !strings.ContainsAny(text, ".:,\n") && len(groups[2]) >= 4 && len(groups[1]) >= 2 && len(text) >= 10 && !strings.Contains(text, "/")
}

// privateSourceOf returns the source of the private data in text, or "". A
// file has to share more than a message does, since code repeats other code.
func (p *Plan) privateSourceOf(text string, leaving bool) string {
	samples, weights, needed := privateSamples(text), map[uint16]int{}, enough
	if !leaving {
		needed += len(text) / 200
	}
	source := ""
	p.Session.Prints(privatePrints).Find(samples, func(i int, tag uint16) {
		if weights[tag] += int(samples[i][len(samples[i])-1]); weights[tag] >= min(needed, 16*enough) && source == "" {
			source = p.nameTagged(privateFact, tag, "private data that the session saw")
		}
	})
	return source
}
