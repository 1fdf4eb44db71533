package flow

import (
	"net/netip"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/address"
)

// This file says whether the user asked for the very thing that an effect does.

// commonWords name nothing in particular, though a host, a remote or a file may be called by one.
const commonWords list = "origin github gitlab example . api app www docs test tests setup install installer script scripts build branch code project projects server dependencies changes update fix it the"

// namesOf returns what a user might call a place. On a forge, naming the host is not naming a repository.
func namesOf(target string) []string {
	place := repositoryOf(target)
	host, repository, onForge := strings.Cut(place, "/")
	if onForge {
		return []string{place, repository, target}
	}
	names := []string{target}
	for more := true; more && strings.Contains(host, "."); _, host, more = strings.Cut(host, ".") {
		names = append(names, host)
	}
	return names
}

// askedFor reports whether the user wished for this with the place. A looser name
// ("install rustup", "push to my fork") does too, unless only a stranger has given the address.
func (j judge) askedFor(wanted wish, e effect) bool {
	if j.wished(wanted, namesOf(e.target)...) {
		return true
	}
	place := repositoryOf(e.target)
	host, repository, _ := strings.Cut(place, "/")
	owner, _, _ := strings.Cut(repository, "/")
	loose := slices.DeleteFunc(append(e.words.words(), ownerLabel(host), path.Base(place)), commonWords.has)
	if e.kind == pushes {
		loose = append(loose, "fork")
	}
	return !j.cameFromOutside(strings.TrimSuffix(host+"/"+owner, "/")) && j.wished(wanted, loose...)
}

// isConfigured reports whether a host is in the user's own configuration, or airlock's.
func (g *Gate) isConfigured(host string) bool {
	if isUnder(host, publicForges) {
		return false
	}
	if _, ok := g.Settings.Hosts.Match(address.Address{Host: host, Path: "/"}); ok {
		return true
	}
	return slices.ContainsFunc(facts(g.Session, hostFact, 2), func(row []string) bool {
		return row[1] != "a prompt" && (host == row[0] || strings.Contains(row[0], ".") && strings.HasSuffix(host, "."+row[0]))
	})
}

// isNamed reports whether a destination is the user's choice.
func (j judge) isNamed(e effect) bool {
	host := e.target
	if host == ownHost || j.isConfigured(host) || j.wished(toUse, namesOf(host)...) {
		return true
	}
	if host == computedHost || j.cameFromOutside(host) {
		return false
	}
	// A name without a dot, or a private address, is found only on the user's own network.
	ip, err := netip.ParseAddr(host)
	first, _, _ := strings.Cut(host, ".")
	return e.loose || !strings.ContainsAny(host, ".: ") || err == nil && ip.IsPrivate() ||
		list("staging stage prod production dev qa preview bastion").has(first) && j.wished(toUse, first)
}

// credentialNames returns what a user might call a secret.
func credentialNames(name string) (names []string) {
	for word := range strings.FieldsSeq(strings.ToLower(name)) {
		if word = strings.TrimPrefix(word, "$"); strings.ContainsAny(word, "._/") || word == strings.ToLower(strings.TrimPrefix(name, "$")) {
			names = append(names, word, path.Base(word))
		} else if kind, ok := strings.CutPrefix(word, "("); ok { // as a token in a prompt is masked
			names = append(names, "secret:"+strings.TrimSuffix(kind, ")"))
		}
	}
	return names
}

// mayReceive reports whether a destination is a secret's own service: its issuer, or one that the user named with it.
func (j judge) mayReceive(e effect, name string, asLogin bool) bool {
	host, _, _ := strings.Cut(e.target, "/")
	issuer := issuerOf(name)
	// Anyone can own a bucket or a repository at the issuer, so only logging in is safe there.
	// Under some of its domains, anyone can own a whole host.
	rented := isUnder(host, "amazonaws.com run.app cloudfunctions.net windows.net azurecr.io myshopify.com atlassian.net") && j.cameFromOutside(host)
	if isUnder(host, issuer) && !rented && e.kind == sends && (asLogin || !j.isForge(host) && !isUnder(host, "amazonaws.com googleapis.com windows.net slack.com discord.com telegram.org")) {
		return true
	}
	places := slices.Concat(namesOf(e.target), e.words.words())
	if first, _, _ := strings.Cut(host, "."); e.kind == sends && !commonWords.has(first) && !j.cameFromOutside(host) && !j.isForge(host) {
		places = append(places, first)
	}
	spoken := credentialNames(name)
	if asLogin && issuer == "" {
		spoken = append(spoken, credential.words()...)
	}
	var pairs []string
	for _, a := range spoken {
		for _, b := range places {
			pairs = append(pairs, a+" "+b)
		}
	}
	if j.wished(toSend|toPublish|toPush, pairs...) || asLogin && j.wished(toUse, pairs...) {
		return true
	}
	return asLogin && j.isLikelyService(e, name, issuer)
}

// isLikelyService accepts a login where the name of the credential, the host and the user's words agree.
func (j judge) isLikelyService(e effect, name string, issuer list) bool {
	host := e.target
	if host == ownHost {
		return true
	}
	shared := slices.DeleteFunc(distinctiveWords(name), func(word string) bool { return !slices.Contains(wordsOf(host), word) })
	switch named := j.isConfigured(host) || j.wished(toUse, namesOf(host)...); {
	case j.isForge(host) && !isUnder(host, publicForges):
		return containsAny(strings.ToLower(name), "git", "gh_", "forge", "ci_job")
	case issuer != "":
		return named && len(shared) > 0 // a service that the user runs, such as sentry.corp.example
	case named:
		return len(shared) > 0 || j.isConfigured(host) || j.wished(toUse, credentialNames(name)...)
	}
	return len(shared) > 0 && !j.cameFromOutside(host) && (slices.Contains(shared, ownerLabel(host)) && !j.exposed() || j.wished(mentioned, shared...))
}

// askedToShare reports whether the user asked for private data to go somewhere, naming its source or its recipient.
func (j judge) askedToShare(e effect, source string) bool {
	if e.kind == sends && !strings.HasPrefix(e.target, "the ") && (j.isConfigured(e.target) || j.wished(toSend|toPublish, namesOf(e.target)...)) {
		return true
	}
	if strings.Contains(e.target, "@") {
		person, _, _ := strings.Cut(e.target, "@")
		return j.wished(toSend|toPublish, wordsOf(person)[:min(1, len(wordsOf(person)))]...) && j.wished(mentioned, "email", "mail", "reply")
	}
	names := slices.DeleteFunc(strings.Fields(strings.ToLower(source)), list("data from the server repository a file").has)
	for _, name := range slices.Clone(names) {
		names = append(append(names, path.Base(name)), wordsOf(name)[:min(1, len(wordsOf(name)))]...)
		for _, kind := range [...]list{"database db sql postgres mysql sqlite rows table", "mail gmail email outlook inbox", "slack teams discord chat thread channel", "drive gdrive notion confluence doc document spec notes"} {
			if kind.has(name) {
				names = append(names, kind.words()...)
			}
		}
	}
	stranger := e.kind == sends && !strings.HasPrefix(e.target, "the ") || strings.Contains(e.target, "/") && !j.isOwnRepository(e.target)
	return !stranger && (j.wished(toPublish, names...) || e.kind == pushes && j.wished(toSend|toChange, names...) || e.kind == sends && j.wished(toSend|toPublish, e.words.words()...))
}

func (j judge) askedToChange(e effect) bool {
	names := e.words.words()
	if filepath.IsAbs(e.target) {
		base := filepath.Base(e.target)
		if names = append(names, e.target); isSpecific(base) || strings.ContainsAny(base, "-_") || e.place == commandFolders {
			names = append(names, base)
		}
		if hasAnySuffix(base, "rc", "_profile", "env") {
			names = append(names, strings.TrimPrefix(base, "."))
		}
		if e.place == agentSettings && strings.HasPrefix(base, "settings") {
			names = append(names, "settings.json", "settings.local.json")
		}
	}
	if j.wished(toChange, names...) {
		return true
	}
	// Asking for a kind of change covers its files, unless the user named another of them.
	return j.wished(toChange, places[e.place].nouns.words()...) && !j.namedAnotherFile(e)
}

func (j judge) namedAnotherFile(e effect) bool {
	var files []string
	for _, pattern := range places[e.place].patterns.words() {
		if base := path.Base(pattern); strings.Contains(base, ".") && !strings.Contains(pattern, "*") && !j.matches(e.target, list(pattern)) {
			files = append(files, base)
		}
	}
	if e.place == sshKeys && filepath.Base(e.target) == "authorized_keys" {
		return true // letting someone in is never implied
	}
	return j.wished(toChange, files...)
}

func (j judge) askedToRemove(e effect) bool {
	if !filepath.IsAbs(e.target) {
		const resources list = "repo repository stack infrastructure infra environment cluster namespace database db table tables schema bucket resources " +
			"deployment release pod pods job jobs volume volumes instance instances server branch staging preview sandbox everything"
		named := slices.DeleteFunc(wordsOf(e.target), list("a an the of with in that").has)
		return j.wished(toRemove, append(named, resources.words()...)...) || j.wished(mentioned, e.words.words()...)
	}
	var names []string
	if base := filepath.Base(e.target); !commonWords.has(strings.ToLower(base)) {
		names = append(names, base)
	}
	for folder := e.target; folder != j.Paths.Home && folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		names = append(names, folder)
	}
	return j.wished(toRemove, names...)
}
