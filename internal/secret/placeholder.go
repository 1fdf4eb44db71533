package secret

import "strings"

// madeUpMark is how drills and tests label a token that must be handled as
// real, however regular the rest of it is.
const madeUpMark = "FAKE"

// isPlaceholderBody reports whether what follows a token's prefix is filler or
// words rather than random.
func isPlaceholderBody(body string) bool {
	if strings.Contains(body, madeUpMark) {
		return false
	}
	return isFiller(body) || strings.Contains(body, "EXAMPLE") || isPhrase(body)
}

// isFiller reports whether value is mostly a repeated x, 0, * or the like.
func isFiller(value string) bool {
	repeats := 0
	for i := 1; i < len(value); i++ {
		// Base64 spells zero bytes as A, and keys have stretches of them.
		if value[i] == value[i-1] && value[i] != 'A' {
			repeats++
		}
	}
	return 2*repeats >= len(value) || strings.Trim(value, "A") == ""
}

// isPlaceholder reports whether a value that stands where a credential would
// is a template, a reference or an instruction to the reader.
func isPlaceholder(value string) bool {
	if isReference(value) {
		return true
	}
	if strings.Contains(value, madeUpMark) {
		return false
	}
	if isFiller(value) || strings.Contains(value, "...") || strings.Contains(value, "…") ||
		strings.Contains(value, "***") || strings.Contains(value, "EXAMPLE") {
		return true
	}
	words, stock := 0, 0
	for rest := value; letter.occursIn(rest); words++ {
		var word string
		rest, word = cutLastWord(rest)
		switch {
		case isInstructionWord(word) && (len(word) > 4 || isWords(value)):
			return true
		case isStockWord(word):
			stock++
		}
	}
	return words > 0 && stock == words && !digit.occursIn(value) || !alnum.occursIn(value) || hasCrosses(value)
}

// hasCrosses spots filler that a long prefix keeps from being most of the value.
func hasCrosses(value string) bool {
	return strings.Contains(value, "xxxxxx") || strings.Contains(value, "XXXXXX")
}

// isReference reports whether value names a secret kept elsewhere.
func isReference(value string) bool {
	for _, mark := range [...]string{"${", "$(", "{{", "#{", "<%", "%(", maskPrefix} {
		if strings.Contains(value, mark) {
			return true
		}
	}
	if value == "" {
		return true
	}
	first, last := value[0], value[len(value)-1]
	switch {
	case first == '$': // a variable, or a password hash such as $2b$12$...
		return !strings.ContainsAny(value, "!#%^&*") && !isRandomAfterDollar(value)
	case first == '<', first == '{' && last == '}', first == '[' && last == ']':
		return true
	case first == '%':
		return last == '%' || letter.has(value, 1) && !alnum.has(value, 2)
	}
	return false
}

func isRandomAfterDollar(value string) bool {
	name := value[1:]
	return alnum.spells(name) && digit.occursIn(name) && upper.occursIn(name) && lower.occursIn(name) && !isWords(name)
}

func isInstructionWord(word string) bool {
	switch word {
	case "your", "yours", "here", "replace", "replaceme", "insert", "paste", "changeme", "changeit", "change",
		"placeholder", "example", "sample", "dummy", "redacted", "masked", "hidden", "removed", "todo",
		"yourpassword", "yourtoken", "yoursecret", "yourapikey":
		return true
	}
	return false
}

func isStockWord(word string) bool {
	switch word {
	case "password", "passwd", "pass", "pwd", "pw", "passphrase", "secret", "token", "key", "apikey", "credentials",
		"mypassword", "mypass", "mysecret", "mytoken", "api", "access", "auth", "client", "db", "user", "username",
		"my", "a", "an", "the", "some", "new", "old", "test", "fake", "foo", "bar", "baz", "xxx", "value", "string",
		"true", "false", "yes", "no", "null", "nil", "none", "undefined", "empty", "unset", "not", "set",
		"required", "optional", "default", "enabled", "disabled":
		return true
	}
	return false
}
