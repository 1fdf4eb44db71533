package secret

import "strings"

// IsCredentialName reports whether a variable, field, header or flag with this
// name holds a credential. GITHUB_TOKEN and dbPassword do; max_tokens,
// PUBLIC_KEY and token_url do not.
func IsCredentialName(name string) bool { return roleOf(name) != noCredential }

// A role says what a name's value would look like.
type role uint8

const (
	noCredential role = iota
	chosenByPerson
	generated
)

// roleOf goes by the last word that matters, as English does: a token_url is a
// URL and a url_token is a token.
func roleOf(name string) role {
	rest, last := cutLastWord(name)
	for rest != "" && isVariantWord(last) {
		rest, last = cutLastWord(rest)
	}
	_, previous := cutLastWord(rest)
	if isPublicOrPredicate(previous) {
		return noCredential
	}
	shouted := !lower.occursIn(name)
	switch last {
	case "pass":
		return roleIf(isAccountWord(previous) || shouted && previous != "" && !isStageWord(previous), chosenByPerson)
	case "pwd": // alone, the working directory
		return roleIf(previous != "" || !shouted, chosenByPerson)
	case "key":
		return roleIf(isSecretKeyWord(previous) || shouted && previous != "" && !isLookupKeyWord(previous), generated)
	case "token":
		return roleIf(!isOtherTokenWord(previous), generated)
	case "pat": // elsewhere, a pattern
		return roleIf(issuesPersonalTokens(previous), generated)
	case "auth", "authorization", "credential", "credentials", "creds":
		return generated
	}
	// Names such as PGPASSWORD and apikey run their words together.
	for _, ending := range [...]string{"password", "passwd", "passphrase", "passcode", "sshpass"} {
		if strings.HasSuffix(last, ending) {
			return chosenByPerson
		}
	}
	if stem, ok := strings.CutSuffix(last, "key"); ok {
		return roleIf(isSecretKeyWord(stem), generated)
	}
	if stem, ok := strings.CutSuffix(last, "token"); ok {
		return roleIf(!isOtherTokenWord(stem), generated)
	}
	return roleIf(strings.HasSuffix(last, "secret"), generated)
}

func roleIf(holds bool, r role) role {
	if holds {
		return r
	}
	return noCredential
}

// cutLastWord splits off the last word of snake_case, kebab-case, camelCase or
// an APIName, in lower case. Digits only separate words.
func cutLastWord(name string) (rest, word string) {
	end := (^letter).skipBack(name, len(name), len(name))
	start := lower.skipBack(name, end, end)
	if start == end {
		start = upper.skipBack(name, end, end)
	} else if upper.has(name, start-1) {
		start--
	}
	return name[:start], strings.ToLower(name[start:end])
}

// isVariantWord lists endings that say which copy or encoding is meant.
func isVariantWord(word string) bool {
	switch word {
	case "prod", "production", "dev", "development", "staging", "test", "live", "local", "ci",
		"old", "new", "primary", "secondary", "backup", "confirmation", "v",
		"value", "string", "str", "raw", "plain", "data", "json", "pem", "hex", "base", "b":
		return true
	}
	return false
}

func isPublicOrPredicate(word string) bool {
	switch word {
	case "public", "pub", "publishable", "hashed", "is", "has", "use", "no", "show", "hide", "ask",
		"require", "requires", "enable", "disable", "skip", "allow", "persist", "forgot", "invalid", "missing", "err":
		return true
	}
	return false
}

func isAccountWord(word string) bool {
	switch word {
	case "db", "database", "user", "admin", "root", "smtp", "mail", "ftp", "ssh", "proxy", "auth",
		"mysql", "pg", "postgres", "redis", "mongo", "ldap", "key", "store":
		return true
	}
	return false
}

func issuesPersonalTokens(word string) bool {
	switch word {
	case "github", "hub", "gh", "gitlab", "lab", "gl", "gitea", "git", "azure", "ado", "azdo", "devops", "ext",
		"docker", "dockerhub", "jira", "repo", "bot", "release", "ci":
		return true
	}
	return false
}

func isStageWord(word string) bool {
	switch word {
	case "first", "second", "last", "next", "single", "multi", "render", "test", "tests", "must", "should", "low", "high":
		return true
	}
	return false
}

func isSecretKeyWord(word string) bool {
	switch word {
	case "api", "secret", "private", "priv", "access", "account", "auth", "app", "application", "admin",
		"client", "consumer", "deploy", "encryption", "decryption", "signing", "hmac", "jwt", "license",
		"master", "service", "shared", "preshared", "ssh", "subscription", "webhook", "openai", "anthropic", "stripe":
		return true
	}
	return false
}

func isLookupKeyWord(word string) bool {
	switch word {
	case "primary", "foreign", "unique", "sort", "partition", "range", "hash", "index", "row", "cache", "lookup",
		"map", "object", "routing", "idempotency", "storage", "context", "config", "project", "label", "meta",
		"name", "id", "type", "site", "host", "gpg", "hot", "shift", "ctrl", "alt", "enter", "escape", "registry":
		return true
	}
	return false
}

// isOtherTokenWord lists the tokens of parsers, language models and paging.
func isOtherTokenWord(word string) bool {
	switch word {
	case "page", "next", "prev", "previous", "continuation", "pagination", "sync", "resume", "cancel", "cancellation",
		"idempotency", "max", "min", "per", "first", "last", "start", "end", "stop", "current", "unexpected",
		"bos", "eos", "pad", "unk", "sep", "cls", "mask", "special", "design":
		return true
	}
	return false
}
