package secret

import "strings"

const (
	nameCharacters = alnum | underscore | dash
	longestName    = 96
	longestPadding = 40
	longestElement = 512
	shortestPhrase = 16
)

// A syntax says how far a bare value can be trusted to be data.
type syntax uint8

const (
	notAssigned syntax = iota
	maybeCode          // name = value, name: value
	alwaysData         // NAME=value, --name value, <name>value
)

// findAssignment finds a credential given to a name that has a keyword at
// text[at:], in any of the usual configuration, code and command syntaxes.
func findAssignment(text string, at int) (Match, int) {
	nameEnd := nameCharacters.skip(text, at)
	nameStart := afterEscape(text, nameCharacters.skipBack(text, at, longestName))
	if nameEnd-nameStart > longestName || nameStart > at {
		return Match{}, nameEnd
	}
	valueStart, form := readOperator(text, nameStart, nameEnd)
	if form == notAssigned {
		return Match{}, nameEnd
	}
	name := text[nameStart:nameEnd]
	var before byte
	if nameStart > 0 {
		before = text[nameStart-1]
	}
	r := roleOf(name)
	if name == "PWD" && before == ';' { // an ODBC connection string
		r = chosenByPerson
	}
	if r == noCredential || before == '[' && strings.HasPrefix(text[nameStart-1:], maskPrefix) {
		return Match{}, nameEnd
	}

	stops := ",;"
	switch before {
	case '?', '&':
		stops = "&#<>)"
	case '<':
		stops = "<"
	default:
		if form == alwaysData {
			stops = ";"
		}
	}
	value := readLiteral(text, valueStart, stops)
	resume := value.end
	if !value.quoted {
		value.end = value.start + len(trimClosers(value.in(text)))
	}
	if form == alwaysData && hasSuffixFold(name, "secret") && value.end-value.start >= shortestPhrase {
		r = chosenByPerson // people make up signing secrets from words
	}
	word := value.in(text)
	if !value.quoted && form == maybeCode && isCode(word) || repeatsName(word, name) || !isCredentialValue(word, r) {
		// A short value may hold another assignment; a long one is read once.
		if resume-nameEnd <= longestName {
			resume = nameEnd
		}
		return Match{}, resume
	}
	return Match{KindCredential, value.start, value.end}, resume
}

// repeatsName spots a constant that spells itself, OLD_PASSWORD = "oldPassword".
func repeatsName(value, name string) bool {
	return strings.EqualFold(value, name) || strings.EqualFold(value, strings.ReplaceAll(name, "_", ""))
}

// trimClosers removes the punctuation that belongs to what surrounds a bare
// value.
func trimClosers(value string) string {
	if strings.ContainsAny(value, "([{") {
		return value
	}
	value = strings.TrimRight(value, ")]},")
	if strings.HasSuffix(value, "...") {
		return value
	}
	return strings.TrimSuffix(value, ".")
}

// readOperator reads what joins a name to its value, and returns where the
// value starts.
func readOperator(text string, nameStart, nameEnd int) (int, syntax) {
	name, before := text[nameStart:nameEnd], text[:nameStart]
	window := text[:min(len(text), nameEnd+2*longestPadding)]
	i := nameEnd
	for i < len(window) && i-nameEnd < 4 && (window[i] == '\\' || window[i] == ']' || quote.has(window, i)) {
		i++
	}
	bare := i == nameEnd
	i = blank.skip(window, i)
	if value, ok := afterValueField(window, i); ok {
		return value, maybeCode
	}
	rest := window[i:]
	shouted, flag := !lower.occursIn(name), strings.HasPrefix(name, "-")

	switch {
	case rest == "", strings.HasPrefix(rest, "=="), strings.HasPrefix(rest, "::"), strings.HasPrefix(rest, "=~"):
		return 0, notAssigned
	case strings.HasPrefix(rest, ":="), strings.HasPrefix(rest, "=>"), strings.HasPrefix(rest, "?="):
		return blank.skip(window, i+2), maybeCode
	case rest[0] == '=' && i == nameEnd:
		inQuery := before != "" && strings.IndexByte("?&;", before[len(before)-1]) >= 0
		if shouted || flag || inQuery {
			return i + 1, alwaysData
		}
		return i + 1, maybeCode
	case rest[0] == '=':
		return blank.skip(window, i+1), maybeCode
	case rest[0] == ':':
		if bare && !blank.has(rest, 1) && !quote.has(rest, 1) { // a host and port, an ARN, ${NAME:-default}
			return 0, notAssigned
		}
		value := blank.skip(window, i+1)
		if typed, ok := afterType(window, value); ok {
			return typed, maybeCode
		}
		if shouted && isWholeLine(text, nameStart, value) {
			return value, alwaysData
		}
		return value, maybeCode
	case rest[0] == '>' && i == nameEnd && strings.HasSuffix(before, "<"):
		// With no closing tag, <password> is a placeholder in a usage line.
		if _, tag, _ := strings.Cut(text[i:min(len(text), i+longestElement)], "</"); strings.HasPrefix(tag, name) {
			return i + 1, alwaysData
		}
	case rest[0] == ',' && !bare && shouted && isFirstArgument(before): // Setenv("NAME", "value")
		if value := blank.skip(window, i+1); quote.has(window, value) {
			return value, maybeCode
		}
	case bare && i > nameEnd:
		return readJuxtaposed(window, name, before, i)
	}
	return 0, notAssigned
}

// afterValueField reads the rest of {name: NAME, value: ...}, which is how
// Kubernetes and cloud services list variables.
func afterValueField(text string, i int) (int, bool) {
	if !lineBreak.has(text, i) && !strings.HasPrefix(text[i:], ",") {
		return 0, false
	}
	field := (space | quote).skip(text, i+1)
	if !hasPrefixFold(text[field:], "value") {
		return 0, false
	}
	colon := quote.skip(text, field+len("value"))
	return blank.skip(text, colon+1), strings.HasPrefix(text[colon:], ":")
}

// isWholeLine tells an entry of a YAML environment, NAME: word, from prose and
// from an entry of a map in code, which ends in a comma.
func isWholeLine(text string, nameStart, value int) bool {
	indent := blank.skipBack(text, nameStart, longestPadding)
	end := base64URL.skip(text[:min(len(text), value+longestName)], value)
	return (indent == 0 || lineBreak.has(text, indent-1)) && (end == len(text) || lineBreak.has(text, end)) && lower.occursIn(text[value:end])
}

func isFirstArgument(before string) bool {
	call := strings.TrimRight(before[max(0, len(before)-16):], "(\\\"'")
	return hasSuffixFold(call, "setenv") || hasSuffixFold(call, "define") || hasSuffixFold(call, "putenv")
}

// readJuxtaposed handles the syntaxes in which only a space precedes the value.
func readJuxtaposed(text, name, before string, i int) (int, syntax) {
	if typed, ok := afterType(text, i); ok && (strings.HasSuffix(before, "var ") || strings.HasSuffix(before, "const ")) {
		return typed, maybeCode
	}
	switch {
	case dash.has(text, i):
		return 0, notAssigned
	case strings.HasPrefix(name, "--"): // prose also puts a word after a flag
		return i, maybeCode
	case strings.HasSuffix(before, "ENV "), strings.HasSuffix(before, "setenv "), strings.HasSuffix(before, "configure set "):
		return i, alwaysData
	case name == "PASSWORD" && text[i] == '\'': // SQL
		return i, alwaysData
	case name == "password" && followsNetrcLogin(before):
		return i, alwaysData
	}
	return 0, notAssigned
}

func followsNetrcLogin(before string) bool {
	const lookBack = 200
	recent := before[max(0, len(before)-lookBack):]
	user := (^space).skipBack(recent, space.skipBack(recent, len(recent), lookBack), lookBack)
	return strings.HasSuffix(recent[:user], "login ") && strings.Contains(recent, "machine ")
}

// afterType steps over the type in `name: str = value` or `var name string = value`.
func afterType(text string, i int) (int, bool) {
	typeEnd := letter.skip(text, i+strings.Count(text[i:min(len(text), i+1)], "&"))
	if typeEnd > i && strings.HasPrefix(text[typeEnd:], " = ") {
		return typeEnd + len(" = "), true
	}
	return 0, false
}
