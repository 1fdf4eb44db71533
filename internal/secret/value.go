package secret

import "strings"

// A literal is a value as it stands in a file or command, without its quotes.
type literal struct {
	start, end int
	quoted     bool
}

func (l literal) in(text string) string { return text[l.start:l.end] }

// readLiteral reads a quoted string, or a bare word that also ends at any byte
// of stops. Quotes may be escaped, as they are in JSON that holds a command.
func readLiteral(text string, i int, stops string) literal {
	const deepestEscape = 3
	opening := i
	for opening < len(text) && opening-i < deepestEscape && text[opening] == '\\' {
		opening++
	}
	if quote.has(text, opening) {
		return readQuoted(text, opening+1, text[i:opening+1])
	}
	end := i
	for end < len(text) && text[end] > ' ' && text[end] != '\\' && !quote.has(text, end) && strings.IndexByte(stops, text[end]) < 0 {
		end++
	}
	return literal{start: i, end: end}
}

// readQuoted ends at the line's end if the closing quote was cut off.
func readQuoted(text string, start int, closing string) literal {
	end := start
	for end < len(text) && !lineBreak.has(text, end) && !strings.HasPrefix(text[end:], closing) {
		if text[end] == '\\' && end+1 < len(text) && !lineBreak.has(text, end+1) {
			end++
		}
		end++
	}
	return literal{start, end, true}
}

// isCredentialValue judges a value that is known to be data, not code.
func isCredentialValue(value string, r role) bool {
	const shortestPassword, shortestGenerated = 4, 8
	if len(value) < shortestPassword || r == generated && len(value) < shortestGenerated ||
		isLocation(value) || isVersion(value) || isDigestOrPublicKey(value) || isPlaceholder(value) {
		return false
	}
	if blank.occursIn(value) {
		return r == chosenByPerson && isPassphrase(value)
	}
	if r == chosenByPerson || strings.Contains(value, madeUpMark) {
		return true
	}
	return (token68 | percent).occursIn(value) && isASCII(value) && !isName(value)
}

// isPassphrase tells a few lower-case words from a label or error message.
func isPassphrase(value string) bool {
	return (lower | digit | blank).spells(value) && strings.Count(value, " ") >= 2 &&
		value[0] != ' ' && !strings.Contains(value, "pass") && !strings.Contains(value, " be ") && !strings.Contains(value, " is ")
}

// isName reports whether value reads as the name of a secret, header or
// setting. A long run of letters in one case is as likely random.
func isName(value string) bool {
	const longestWord = 19
	oneRun := lower.spells(value) || upper.spells(value)
	return isWords(value) && (!oneRun || len(value) <= longestWord)
}

func isLocation(value string) bool {
	for _, start := range [...]string{"./", "../", "~/", "arn:", "urn:", "file:", "env:", "vault:", "ENC["} {
		if strings.HasPrefix(value, start) {
			return true
		}
	}
	for _, extension := range [...]string{".pem", ".key", ".json", ".txt", ".yaml", ".yml", ".crt", ".p12"} {
		if strings.HasSuffix(value, extension) {
			return true
		}
	}
	const dottedPath = dotted | plusOrSlash
	isPath := value[0] == '/' && dottedPath.spells(value) && (isWords(value) || !upper.occursIn(value))
	return isPath || strings.Contains(value, "://") || letter.has(value, 0) && strings.HasPrefix(value[1:], `:\`)
}

// isVersion spots a dependency whose name ends in "token" or "auth".
func isVersion(value string) bool {
	number := strings.TrimLeft(value, "^~<>=v")
	major := digit.skip(number, 0)
	return 0 < major && major <= 4 && dot.has(number, major) && digit.has(number, major+1) && strings.Count(number, ".") >= 2
}

func isDigestOrPublicKey(value string) bool {
	for _, start := range [...]string{
		"sha1-", "sha256-", "sha384-", "sha512-", "sha256:", "sha512:", "h1:", "pbkdf2",
		"ssh-", "age1", "pk_live_", "pk_test_", "-----",
	} {
		if hasPrefixFold(value, start) {
			return true
		}
	}
	return false
}

func isASCII(value string) bool {
	return !strings.ContainsFunc(value, func(r rune) bool { return r > '~' })
}

// isCode reports whether a bare word is an expression or a type rather than a
// value. A password of letters alone cannot be told from a variable.
func isCode(word string) bool {
	if strings.Contains(word, madeUpMark) {
		return false
	}
	const identifier = alnum | underscore
	operand := strings.TrimLeft(word, "&*!@:-")
	if operand == "" || strings.IndexByte("([{<|=>/", operand[0]) >= 0 && !base64Std.spells(operand) {
		return true
	}
	end := (identifier | dot).skip(operand, 0)
	path, rest := operand[:end], operand[end:]
	switch {
	case path == "":
		return false
	case digit.has(path, 0):
		return hasPrefixFold(path, "0x") && len(path) <= 18 || !letter.occursIn(operand) && len(path) < 6
	case rest != "" && strings.IndexByte("([{<", rest[0]) >= 0, strings.HasPrefix(rest, "::"), strings.HasPrefix(rest, "->"), strings.HasPrefix(rest, "?."):
		return true
	case strings.Trim(rest, ":?!*") != "":
		return isWords(operand)
	}
	const longestMember = 32
	if member := path[strings.LastIndexByte(path, '.')+1:]; member != path && len(member) <= longestMember && (member == "" || isWords(member) || len(member) < 12) {
		return true
	}
	return !digit.occursIn(path) && (len(operand) < 16 || isWords(path)) || isNumberedIdentifier(path)
}

// isNumberedIdentifier spots variables with digits, such as testP256Key and
// base64Secret.
func isNumberedIdentifier(identifier string) bool {
	const longestNumber = 5
	stem := identifier[:digit.skipBack(identifier, len(identifier), longestNumber)]
	if lower.has(stem, 0) && (strings.HasSuffix(stem, "Key") || strings.HasSuffix(stem, "Token")) {
		return true
	}
	identifier = strings.ToLower(identifier)
	for _, term := range [...]string{"base64", "int8", "int16", "int32", "int64", "sha1", "sha256", "sha512", "oauth", "x509", "25519", "utf8", "pkcs"} {
		if strings.Contains(identifier, term) {
			return true
		}
	}
	return false
}
