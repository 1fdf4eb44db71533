package locate

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/secret"
)

// LongestToken is the most bytes that a token may have, which is what servers allow a header.
const LongestToken = 8 << 10

// Token is a credential and where it was found.
type Token struct {
	Value secret.Value
	// Source is a variable's name, [Keychain], "gh" or "glab".
	Source string
}

// Token returns the token for an instance from the environment, the keychain or gh or glab, or zero.
// Only the instance's address decides which: its TokenEnv counts only as the settings have it.
func (f *Finder) Token(ctx context.Context, instance config.Forge) (Token, error) {
	if token, err := f.VariableToken(instance); err != nil || !token.Value.IsZero() {
		return token, err
	}
	if text := f.fromKeychain(ctx, instance); text != "" {
		return ReadToken(text, Keychain)
	}
	if text, program := f.fromProgram(ctx, instance); text != "" {
		return ReadToken(text, program)
	}
	return Token{}, ctx.Err()
}

// VariableToken is [Finder.Token] without a person's logins.
func (f *Finder) VariableToken(instance config.Forge) (Token, error) {
	for _, name := range f.variablesOf(instance) {
		if text := f.env(name); text != "" {
			return ReadToken(text, name)
		}
	}
	return Token{}, nil
}

// ReadToken removes the space around a pasted token, and refuses one that cannot be sent in a header.
func ReadToken(text, source string) (Token, error) {
	text = trimToken(text)
	if text == "" {
		return Token{}, fmt.Errorf("the token from %s is empty\nhint: copy the token again", source)
	}
	if len(text) > LongestToken || strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return Token{}, fmt.Errorf("the token from %s is too long, or has a space, a line break or a character outside ASCII in it\n"+
			"hint: copy the token again, with nothing else", source)
	}
	return Token{secret.NewValue(text), source}, nil
}

// trimToken also removes the byte order mark that PowerShell puts into a pipe.
func trimToken(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' })
}

// HowToLogIn returns the words of a hint, without "hint: ", on giving an instance a token.
func (f *Finder) HowToLogIn(instance config.Forge) string {
	address := canonical(instance.URL)
	set := "set " + f.variablesToSet(instance)
	if f.inActions() || f.inGitLabCI() {
		return "in this job, " + set
	}
	login := "airlock auth login " + address
	if _, known := at(f.known(), address); !known && instance.Kind != "" {
		login += " --kind " + string(instance.Kind)
	}
	return "run `" + login + "`, or " + set
}

func (f *Finder) variablesToSet(instance config.Forge) string {
	address, names := canonical(instance.URL), f.variablesOf(instance)
	switch {
	case len(names) > 0 && !f.isTokenEnv(names[0]) && instance.Kind == config.GitHub && slices.Contains(names, "GITHUB_TOKEN"):
		return "GITHUB_TOKEN"
	case len(names) > 0:
		return names[0]
	}
	token, host := "GH_ENTERPRISE_TOKEN", "GH_HOST"
	switch instance.Kind {
	case config.GitLab:
		token, host = "GITLAB_TOKEN", "GITLAB_HOST"
	case config.Gitea:
		token, host = "GITEA_TOKEN", "GITEA_URL"
	}
	if f.isTokenEnv(token) {
		return "a variable that token_env names in a [forge.NAME] for " + address
	} else if f.env(token) != "" {
		// Without the condition, a stranger's link could talk a user into sending it the token that is there.
		return host + "=" + address + " if that server issued your " + token
	}
	return token + " and " + host + "=" + address
}
