package secret

import "strings"

// findURLPassword finds the password in scheme://user:password@host.
func findURLPassword(text string, at int) (Match, int) {
	start := at + len("://")
	end := start
	for end < len(text) && text[end] > ' ' && strings.IndexByte("/\\\"`<>", text[end]) < 0 {
		end++
	}
	authority := text[start:end]
	// People leave @, # and ? unescaped in passwords, so the last @ counts.
	hostAt := strings.LastIndexByte(authority, '@')
	if hostAt < 0 || !alnum.has(text, at-1) {
		return Match{}, at
	}
	user, password, hasPassword := strings.Cut(authority[:hostAt], ":")
	if !hasPassword || password == "" || password == "x-oauth-basic" {
		const shortestToken = 32
		if len(user) < shortestToken || !base64URL.spells(user) || isName(user) || isPlaceholder(user) || strings.Contains(authority[hostAt:], "sentry") {
			return Match{}, at
		}
		return Match{KindURLPassword, start, start + len(user)}, at
	}
	port := digit.skip(password, 0)
	isPort := port > 0 && port < len(password) && strings.IndexByte("?#,'", password[port]) >= 0
	isImageTag := strings.HasPrefix(authority[hostAt:], "@sha256:")
	if isPort || isImageTag || strings.ContainsAny(user, "?#[") || isPlaceholder(password) {
		return Match{}, at
	}
	return Match{KindURLPassword, start + len(user) + 1, start + hostAt}, at
}

// findAuthorization finds the credentials of an Authorization or
// Proxy-Authorization header, as sent or as set from code.
func findAuthorization(text string, at int) (Match, int) {
	const longestOperator, shortest = 12, 8
	nameEnd := at + len("authorization")
	i := nameEnd
	for i < len(text) && i-nameEnd < longestOperator && strings.IndexByte("\\\"'`]:=>, \t", text[i]) >= 0 {
		i++
	}
	if !strings.ContainsAny(text[nameEnd:i], ":=,") {
		return Match{}, i
	}
	schemeEnd := (letter | dash).skip(text, i)
	if !blank.has(text, schemeEnd) || !isAuthScheme(text[i:schemeEnd]) {
		return Match{}, i
	}
	return credentialsAt(text, blank.skip(text, schemeEnd), shortest)
}

func isAuthScheme(word string) bool {
	switch strings.ToLower(word) {
	case "bearer", "basic", "token", "bot", "apikey", "api-key", "key", "oauth", "negotiate", "ntlm", "dpop", "ssws", "splunk":
		return true
	}
	return false
}

// findBearerToken finds a bearer token away from its header. Prose uses the
// word too, so the token must be longer.
func findBearerToken(text string, at int) (Match, int) {
	const shortest = 20
	return credentialsAt(text, at+len("bearer "), shortest)
}

func credentialsAt(text string, start, shortest int) (Match, int) {
	end := start
	for (token68|percent).has(text, end) || end < len(text) && (text[end] == ':' || text[end] == '|') {
		end++
	}
	value := text[start:end]
	if !strings.Contains(value, "...") {
		value = strings.TrimRight(value, ".:|")
	}
	// A trailing = before a quote starts a parameter list, as in OAuth 1.
	isParameter := strings.HasSuffix(value, "=") && isWords(value) && strings.Contains(value, "_")
	if len(value) < shortest || isParameter || strings.Contains(value, "://") || isPlaceholder(value) || isName(value) && !strings.Contains(value, madeUpMark) && !strings.HasSuffix(value, "=") {
		return Match{}, end
	}
	return Match{KindAuthorization, start, start + len(value)}, end
}
