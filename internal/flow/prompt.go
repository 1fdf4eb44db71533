package flow

import (
	"net/netip"
	"path"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/secret"
	"github.com/airlock/airlock/internal/session"
)

// A wish is what the user asked to have done with something that they named.
type wish uint16

const (
	mentioned wish = 1 << iota
	// toUse is any mention but as something to read.
	toUse
	toSend
	toRun
	toInstall
	toChange
	toPush
	toPublish
	toRemove
)

// Prompt learns what the user asked for. It keeps fingerprints of the words, and the hosts.
func (g *Gate) Prompt(text string) {
	const longest, mostHosts, shortClause = 64 << 10, 64, 8
	var tagged []session.Tagged
	var hosts []session.Fact
	note := func(name string, wishes wish) {
		tagged = append(tagged, session.Tagged{Sample: sampleOf(name), Tag: uint16(wishes)})
	}
	var previous []string
	for _, r := range requestsIn(secret.Mask(text[:min(len(text), longest)])) {
		names := g.namesIn(r.words)
		own := names[:min(len(names), 32)]
		// "Download X and run it"
		if list("it its them that there").hasAny(r.words) && len(r.words) <= shortClause {
			names = slices.Concat(names, previous)
			if !slices.ContainsFunc(own, isSpecific) {
				own = previous
			}
		}
		if previous = nil; r.wishes&toUse != 0 || list("script installer").hasAny(r.words) {
			previous = own
		}
		note("", r.wishes)
		for _, name := range names {
			if note(name, r.wishes); r.vague && (isSpecific(name) || list("bashrc zshrc gitconfig npmrc envrc crontab husky").has(name)) {
				note(name, toChange)
			}
			if looksLikeHost(name) && len(hosts) < mostHosts {
				hosts = append(hosts, fact(hostFact, name, "a prompt"))
			}
		}
		for _, pair := range pairsIn(names, r.wishes) {
			note(pair, r.wishes)
		}
	}
	g.Session.Prints(promptPrints).Add(tagged)
	g.Session.Add(hosts...)
}

// isSpecific tells the name of a file or host from a word.
func isSpecific(name string) bool { return strings.ContainsAny(name, "./") }

// pairsIn joins each credential of a clause to each of its other names: "deploy .env to staging".
func pairsIn(names []string, wishes wish) (pairs []string) {
	const most = 256
	for _, a := range names {
		if wishes&toUse == 0 || !credential.has(a) && !secret.IsCredentialName(a) && !isSpecific(a) {
			continue
		}
		for _, b := range names {
			if a != b && len(pairs) < most {
				pairs = append(pairs, a+" "+b)
			}
		}
	}
	return pairs
}

// namesIn returns the words of a clause, and the hosts, repositories and files among them in their usual spelling.
func (g *Gate) namesIn(words []string) (names []string) {
	for i := range words {
		word := senseOf(words, i)
		if word == "" {
			continue
		}
		word = strings.TrimPrefix(strings.TrimSuffix(word, "'s"), "$")
		if _, value, ok := strings.Cut(word, "="); ok && !strings.Contains(word, "?") {
			word = value
		}
		names = append(names, word)
		host, _, _ := strings.Cut(word[strings.LastIndexByte(strings.Split(word, "/")[0], '@')+1:], "/")
		host, _, _ = strings.Cut(host, ":")
		switch origin := originOf(word); {
		case origin != "":
			names = append(append(names, ancestors(origin)...), path.Base(origin))
		case looksLikeHost(host):
			names = append(names, ancestors(host+strings.TrimSuffix(word[strings.Index(word, host)+len(host):], ".git"))...)
			names = append(names, host)
		case strings.ContainsAny(word, "/~") || strings.HasPrefix(word, "."):
			names = append(names, path.Base(word), strings.ToLower(g.Paths.Expand(word, g.Folder)))
		}
	}
	return names
}

// ancestors returns "host/a/b/c" as the host, "host/a/b" and itself.
func ancestors(origin string) []string {
	parts := strings.Split(origin, "/")
	return slices.Compact([]string{parts[0], strings.Join(parts[:min(3, len(parts))], "/"), origin})
}

// looksLikeHost tells a host from a file's name or a version by its last label.
func looksLikeHost(word string) bool {
	const endings list = "com org net io dev app ai co me info biz xyz cloud tech site online top cc us uk de fr nl eu ca au jp cn ru in br ch se gov edu " +
		"example test internal local lan corp invalid run page link tools so to gg tv fm ly ws ee"
	dot := strings.LastIndexByte(word, '.')
	if strings.Count(word, ".") == 3 && word[0] <= '9' {
		_, err := netip.ParseAddr(word)
		return err == nil || endings.has(word[dot+1:])
	}
	return dot > 0 && len(word)-dot <= len(".internal") && word[0] != '.' && endings.has(word[dot+1:]) && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz0123456789.-") == "" && !strings.Contains(word, "..")
}

// wished reports whether the user asked for something about any of some names. The name "" stands for anything.
func (g *Gate) wished(wanted wish, names ...string) (found bool) {
	samples := make([]session.Sample, len(names))
	for i, name := range names {
		samples[i] = sampleOf(strings.ToLower(name))
	}
	g.Session.Prints(promptPrints).Find(samples, func(_ int, tag uint16) { found = found || wish(tag)&wanted != 0 })
	return found
}
