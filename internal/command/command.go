// Package command finds what a comment asks of the review bot.
//
// Start with [Parse]. It counts only what the comment's author says in their own, visible words.
// Whether that person may command the bot is for the caller to decide.
package command

import (
	"slices"
	"strings"
	"unicode"

	"github.com/airlock/airlock/internal/text/word"
)

// MaxSize is the length in bytes of the longest comment that can hold a command.
const MaxSize = 256 << 10

// Usage is the Markdown that answers [Help]. It holds no command.
const Usage = "Start a line with `/airlock`, or with a mention of this bot, and then write:\n\n" +
	"- `review` to review what is new since the last review\n" +
	"- `full review` to review all of the change again\n" +
	"- `pause` or `resume` to stop or restart the reviews of this request's pushes\n" +
	"- any question about the change"

// Kind says what is asked for.
type Kind string

// The kinds. All but Question are also the words that ask for them.
const (
	Review     Kind = "review"
	FullReview Kind = "full review"
	Pause      Kind = "pause"
	Resume     Kind = "resume"
	Help       Kind = "help"
	Question   Kind = "question"
)

// Command is what a comment asks for.
type Command struct {
	Kind Kind
	// Text is a Question's Markdown, without what is quoted or hidden.
	Text string
}

// Parse returns the first command in a comment. An empty botLogin stands for any name,
// and then only says whether the comment is worth parsing again with the real one.
func Parse(body, botLogin string) (Command, bool) {
	isBreak, isAddressed := func(r rune) bool { return r == '\n' || r == '\r' }, func(line string) bool { return addressLength(line, botLogin) > 0 }
	if len(body) > MaxSize || !slices.ContainsFunc(strings.FieldsFunc(body, isBreak), isAddressed) {
		return Command{}, false
	}
	c := read(body)
	for start, line := range c.lines() {
		length := addressLength(line, botLogin)
		if length == 0 || !c.isProse(start, start+length) || hidesCharacters(line) {
			continue
		}
		rest := strings.TrimLeftFunc(c.ownWords(start+length), func(r rune) bool { return isBlank(r) || r == ',' || r == ':' })
		first, _, _ := strings.Cut(rest, "\n")
		if hidesCharacters(first) {
			return Command{}, botLogin == "" // a later line may be for the bot
		}
		if kind := kindOf(first); kind != Question && (kind != Help || kindOf(rest) == Help) {
			return Command{Kind: kind}, true
		}
		return Command{Question, strings.TrimSpace(withoutUnseen(rest))}, true
	}
	return Command{}, false
}

// addressLength returns how much of the line's start calls on the bot, or 0.
func addressLength(line, botLogin string) int {
	const deepestIndent, app = 3, "[bot]"
	text := strings.TrimLeft(line, " ")
	indent := len(line) - len(text)
	if end := strings.IndexFunc(text, func(r rune) bool { return isBlank(r) || strings.ContainsRune(",:!?", r) }); end >= 0 {
		text = text[:end]
	}
	// Some other letters have an ASCII one as their lower case.
	if indent > deepestIndent || strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		return 0
	}
	address := strings.TrimRight(strings.ToLower(text), ".")
	name, isMention := strings.CutPrefix(strings.TrimSuffix(address, app), "@")
	if address == "/airlock" || isMention && name != "" && (botLogin == "" || name == strings.TrimSuffix(strings.ToLower(botLogin), app)) {
		return indent + len(text)
	}
	return 0
}

func kindOf(line string) Kind {
	words := strings.FieldsFunc(strings.ToLower(line), func(r rune) bool { return isBlank(r) || strings.ContainsRune(".,:;!?…-", r) })
	words = slices.DeleteFunc(words, func(word string) bool { return word == "please" })
	switch kind := Kind(strings.Join(words, " ")); kind {
	case Review, FullReview, Pause, Resume, Help:
		return kind
	case "":
		return Help
	}
	return Question
}

func isBlank(r rune) bool { return unicode.IsSpace(r) && !word.IsUnseen(r) }

func hidesCharacters(line string) bool { return withoutUnseen(line) != line }

// withoutUnseen keeps the joiners and selectors that emoji and many scripts need.
func withoutUnseen(text string) string {
	previous := ' '
	return strings.Map(func(r rune) rune {
		shapes := r == '\u200c' || r == '\u200d' || r == '\ufe0f'
		if word.IsUnseen(r) && (!shapes || previous <= unicode.MaxLatin1 || previous == r) {
			return -1
		}
		previous = r
		return r
	}, text)
}
