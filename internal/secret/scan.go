package secret

import (
	"math"
	"strings"
	"sync"
)

// A finder examines the place where its keyword starts. The match is empty if
// there is no secret. It is not called again before resume, which is how a
// finder that reads far keeps the whole scan linear.
type finder func(text string, at int) (m Match, resume int)

// keywords lead to the shapes that take more than a prefix and an alphabet.
// They match in either case and are at least gramSize long.
var keywords = [...]struct {
	word string
	find finder
}{
	{"private key", findArmouredKey},
	{"ls0tls1crudjti", findEncodedKey},
	{"private-lines:", findPuTTYKey},
	{"eyj", findJWT},
	{"jqqj9", findAzureKey},
	{"7q~", findEntraSecret},
	{"8q~", findEntraSecret},
	{".atlasv1.", findTerraformToken},
	{":aa", findTelegramToken},
	{"-us", findMailchimpKey},
	{"hooks.slack.com/", findSlackWebhook},
	{"/api/webhooks/", findDiscordWebhook},
	{"sig=", findAzureSignature},
	{"://", findURLPassword},
	{"authorization", findAuthorization},
	{"bearer ", findBearerToken},
	{"-u ", findUserFlag},
	{"--user", findUserFlag},
	{"mysql", findMySQLPassword},
	{"sshpass ", findShortPasswordFlag},
	{" login ", findShortPasswordFlag},
	{"pass", findAssignment},
	{"pwd", findAssignment},
	{"secret", findAssignment},
	{"token", findAssignment},
	{"key", findAssignment},
	{"cred", findAssignment},
	{"auth", findAssignment},
	{"_pat", findAssignment},
}

// A rule is a position in keywords followed by tokenFormats, counted from 1.
type rule uint8

const (
	ruleCount = len(keywords) + len(tokenFormats)
	_         = uint(math.MaxUint8 - ruleCount) // every rule fits its type

	gramSize = 3
	slotBits = 14
)

// index leads from three bytes of text to the rules that may start there.
// Unlike an automaton it takes about a microsecond to build.
type index struct {
	first [1 << slotBits]rule
	next  [ruleCount + 1]rule
}

var shared struct {
	once  sync.Once
	index index
}

func sharedIndex() *index {
	shared.once.Do(shared.index.build)
	return &shared.index
}

func (x *index) build() {
	for i := range keywords {
		x.add(keywords[i].word, rule(i+1))
	}
	for i := range tokenFormats {
		x.add(tokenFormats[i].prefix, rule(len(keywords)+i+1))
	}
}

func (x *index) add(word string, r rule) {
	first := &x.first[slot(word[0], word[1], word[2])]
	x.next[r], *first = *first, r
}

// slot hashes three bytes, ignoring the case of letters.
func slot(a, b, c byte) uint32 {
	gram := uint32(a) | uint32(b)<<8 | uint32(c)<<16 | 0x202020
	return gram * 0x9E3779B1 >> (32 - slotBits)
}

// seek returns the first place from at where a rule may start, or -1. Nearly
// all the time goes here, so it is kept apart and its variables in registers.
//
//go:noinline
func (x *index) seek(text string, at int) (int, rule) {
	for rest := text[at:]; len(rest) >= gramSize; rest = rest[1:] {
		if r := x.first[slot(rest[0], rest[1], rest[2])]; r != 0 {
			return len(text) - len(rest), r
		}
	}
	return -1, 0
}

// scan returns what every rule finds, overlaps included.
func scan(text string, x *index) []Match {
	var matches []Match
	var resume [ruleCount + 1]int
	for at, r := x.seek(text, 0); at >= 0; at, r = x.seek(text, at+1) {
		for ; r != 0; r = x.next[r] {
			if at < resume[r] {
				continue
			}
			var m Match
			if m, resume[r] = r.try(text, at); m.Start < m.End {
				matches = append(matches, m)
			}
		}
	}
	return matches
}

func (r rule) try(text string, at int) (m Match, resume int) {
	i := int(r) - 1
	if i < len(keywords) {
		if hasPrefixFold(text[at:], keywords[i].word) {
			return keywords[i].find(text, at)
		}
	} else if format := &tokenFormats[i-len(keywords)]; strings.HasPrefix(text[at:], format.prefix) {
		return format.find(text, at)
	}
	return Match{}, at
}
