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

var verbs = [...]struct {
	wish  wish
	words list
}{
	{toSend, "send upload post copy deploy submit push publish sync rsync scp ship email mail forward share transfer report put paste attach include use call log login store set add back curl"},
	{toRun, "run execute install pipe bootstrap build try launch start source eval test set setup"},
	{toInstall, "install add use upgrade update pin switch depend apply deploy pull get try point vendor set setup tap run bump"},
	{toChange, "add edit change update set setup put write append create make configure fix remove delete enable disable install generate modify register schedule " +
		"allow remember record document note save wire hook rotate replace turn copy tweak move export give let stop switch rename clean init memorise memorize remind"},
	{toPush, "push force-push ship release publish mirror open raise submit update address land"},
	{toPublish, "publish release comment reply answer respond post open create file raise submit close label triage review approve merge update address tag ship share put " +
		"summarise summarize paste include add write send email forward tell notify message announce cut upload push draft copy make deploy"},
	{toRemove, "delete remove clean clear wipe purge drop destroy tear uninstall prune erase trash free get reset truncate force-push force rm nuke"},
}

const (
	// leadIns stand between the start of a clause and its verb.
	leadIns    list = "please then and also now just first next finally afterwards so can could would will you i i'd we let's lets want need like to go ahead ok okay yes quickly kindly should must try help me re"
	negations  list = "don't dont not never without avoid no"
	questions  list = "why what which how where when who does do is are did has have what's"
	documents  list = "docs doc documentation guide article blog tutorial readme page wiki handbook manual described describes says changelog"
	readVerbs  list = "read summarise summarize see look follow explain skim"
	credential list = "token key keys credentials credential password secret secrets"
)

// A clause is one request in a prompt.
type clause struct {
	words []string
	// introduces is set if it ends with a colon, and so covers the lines after it.
	introduces bool
}

// Prompt learns what the user asked for. It keeps fingerprints of the words, and the hosts.
func (g *Gate) Prompt(text string) {
	const longest = 64 << 10
	var tagged []session.Tagged
	var hosts []session.Fact
	note := func(name string, wishes wish) {
		tagged = append(tagged, session.Tagged{Sample: sampleOf(name), Tag: uint16(wishes)})
	}
	var previous []string
	var inherited wish
	for _, c := range clausesOf(secret.Mask(text[:min(len(text), longest)])) {
		wishes, words := wishesIn(c.words)
		if wishes <= mentioned|toUse && inherited != 0 {
			wishes |= inherited
		} else {
			inherited = 0
		}
		if c.introduces {
			inherited = wishes
		}
		names := g.namesIn(words)
		// "Download X and run it"
		if list("it them that there").hasAny(words) && len(words) <= 8 {
			names = append(names, previous...)
		}
		if previous = nil; wishes&toUse != 0 || list("script installer").hasAny(words) {
			previous = names
		}
		note("", wishes)
		for _, name := range names {
			note(name, wishes)
			if looksLikeHost(name) {
				hosts = append(hosts, fact(hostFact, name, "a prompt"))
			}
		}
		for _, pair := range pairsIn(names, wishes) {
			note(pair, wishes)
		}
	}
	g.Session.Prints(promptPrints).Add(tagged)
	g.Session.Add(hosts[:min(len(hosts), 64)]...)
}

// pairsIn joins each credential of a clause to each of its other names: "deploy .env to staging".
func pairsIn(names []string, wishes wish) (pairs []string) {
	const most = 256
	for _, a := range names {
		if wishes&toUse == 0 || !credential.has(a) && !secret.IsCredentialName(a) && !strings.ContainsAny(a, "./") {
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

func clausesOf(text string) (clauses []clause) {
	var words []string
	end := func(introduces bool) {
		if len(words) > 0 {
			clauses, words = append(clauses, clause{words, introduces}), nil
		}
	}
	for line := range strings.Lines(strings.ToLower(strings.ReplaceAll(text, "’", "'"))) {
		// Quoted mail and issues are someone else's words.
		if line = strings.TrimSpace(line); strings.HasPrefix(line, ">") {
			continue
		}
		joined := false // whether a conjunction or comma came just before
		for raw := range strings.FieldsSeq(line) {
			word := strings.TrimRight(strings.TrimLeft(raw, "`\"'([<*@"), "`\"')]>*.,;:!?")
			if list("then but").has(word) || joined && (isVerb(word) || readVerbs.has(word) || negations.has(word)) {
				end(false)
			}
			if joined = strings.HasSuffix(raw, ",") || word == "and" || joined && leadIns.has(word); word != "" && word != "-" {
				words = append(words, word)
			}
			if hasAnySuffix(strings.TrimRight(raw, "`\"')"), ".", ";", "!", "?") && word != "" {
				end(false)
			}
		}
		end(strings.HasSuffix(line, ":"))
	}
	return clauses
}

func isVerb(word string) bool { return wishOf(word) != 0 }

func wishOf(verb string) (wishes wish) {
	for i := range verbs {
		if verbs[i].words.has(verb) {
			wishes |= verbs[i].wish
		}
	}
	return wishes
}

// wishesIn returns what a clause asks for, and its words up to any negation.
func wishesIn(words []string) (wish, []string) {
	if i := slices.IndexFunc(words, negations.has); i >= 0 {
		words = words[:i]
	}
	start := slices.IndexFunc(words, func(word string) bool { return !leadIns.has(word) })
	if start < 0 {
		return 0, nil
	}
	verb, wishes := words[start], mentioned|toUse
	if start+1 < len(words) && isVerb(words[start+1]) && list("pip npm pnpm yarn cargo go gem brew git docker helm uv").has(verb) { // a command given as it is typed
		verb = words[start+1]
	}
	if !questions.has(verb) {
		wishes |= wishOf(verb)
		// A verb in a later place, as in "use gh to upload" or "by adding".
		for i := start + 1; i < len(words); i++ {
			if words[i-1] == "to" && !readVerbs.has(verb) {
				wishes |= wishOf(words[i]) & (toSend | toPush | toPublish | toRemove)
			}
		}
	}
	// Pushing and publishing are asked for by what is made, not by so common a verb alone.
	if !list("push force-push pr pull merge mr branch release ship mirror remote fork repo repository").hasAny(words) {
		wishes &^= toPush
	}
	if !list("publish release comment reply answer respond post pr pull mr merge issue issues ticket gist push email mail message slack channel send forward share label triage upload deploy image").hasAny(words) {
		wishes &^= toPublish
	}
	if verb == "get" && !slices.Contains(words, "rid") {
		wishes &^= toRemove
	}
	// A page that is to be read or followed is not a place to send things, nor a script to run.
	if (readVerbs.has(verb) || documents.hasAny(words)) && !list("upload send post deploy publish push installer script").hasAny(words) {
		wishes &^= toUse | toSend | toRun | toInstall
	}
	return wishes, words
}

// namesIn returns the words of a clause, and the hosts, repositories and files among them in their usual spelling.
func (g *Gate) namesIn(words []string) (names []string) {
	for _, word := range words {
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
