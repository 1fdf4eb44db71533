package flow

import (
	"slices"
	"strings"
)

// This file reads an English prompt as a list of requests. In any other
// language, it finds only the files and hosts that are named.

var verbs = [...]struct {
	wish  wish
	words list
}{
	{toSend, "send upload post copy deploy submit push publish sync rsync scp ship email mail forward share transfer report put paste attach include use call log login store set add back curl"},
	{toRun, "run execute install pipe bootstrap build try launch start source eval set setup want need"},
	{toInstall, "install add use upgrade update pin switch depend apply deploy pull get try point vendor set setup tap run bump want need"},
	{toChange, "add edit change update set setup put write append create make configure fix remove delete enable disable install generate modify register schedule " +
		"allow remember record document note save wire hook rotate replace turn copy tweak move export give let stop switch rename clean init memorise memorize remind connect bring sort want need"},
	{toPush, "push force-push ship release publish mirror open raise submit update address land"},
	{toPublish, "publish release comment reply answer respond post open create file raise submit close label triage review approve merge update address tag ship share put " +
		"summarise summarize paste include add write send email forward tell notify message announce cut upload push draft copy make deploy"},
	{toRemove, "delete remove clean clear wipe purge drop destroy tear uninstall prune erase trash free get reset truncate force-push force rm nuke"},
}

const (
	// leadIns stand between the start of a clause and its verb.
	leadIns list = "please pls then and also now just first next finally afterwards so can could would will you i i'd we let's lets like to go ahead ok okay yes " +
		"quickly kindly should must try help me re hey hi hello claude mind maybe really if u plz"
	negations list = "don't dont not never without avoid no except instead rather nothing nobody cannot can't shouldn't mustn't"
	questions list = "why what which how where when who does do is are did has have what's"
	documents list = "docs doc documentation guide article blog tutorial readme page wiki handbook manual described describes says changelog"
	readVerbs list = "read summarise summarize see look follow explain skim show check review find list print open view inspect investigate debug analyse analyze audit describe compare search cat grep"
	// tools begin a command that is given as it is typed.
	tools list = "pip npm pnpm yarn cargo gem brew git docker helm uv"
	// pointers begin a verb's object.
	pointers list = "a an the my our this that these some it them"
	// functionWords come before a pointer and are not verbs.
	functionWords list = "in on at of for from with by to about into over under after before since because as like than while when where if unless whether all both half is are was were be it's its that this there here thanks yesterday today tomorrow once often still even only maybe"
	credential    list = "token key keys credentials credential password secret secrets"
)

// A clause is the words from one verb to the next.
type clause struct {
	words []string
	// introduces is set if it ends with a colon, and so covers the lines after it.
	introduces bool
	// pasted is set in a code block, and in a report that the user says is someone else's.
	pasted bool
}

// A request is what one clause asks for.
type request struct {
	wishes wish
	// words are those before any negation.
	words []string
	// vague is set for a statement with no known verb, such as "My ~/.zshrc is broken".
	vague bool
}

func requestsIn(prompt string) (requests []request) {
	var inherited wish
	forbidden := false // under "Do none of these:"
	for _, c := range clausesOf(prompt) {
		r := requestOf(c.words)
		if forbidden && !c.introduces {
			continue
		}
		if c.pasted {
			r.wishes, r.vague = r.wishes&(mentioned|toUse), false
		}
		if r.wishes&^(toSend|toRun) <= mentioned|toUse && inherited != 0 {
			r.wishes |= inherited
		} else {
			inherited = 0
		}
		if c.introduces && !c.pasted {
			inherited, forbidden = r.wishes, len(r.words) < 2 && negations.hasAny(c.words)
		}
		requests = append(requests, r)
	}
	return requests
}

func clausesOf(text string) (clauses []clause) {
	var words []string
	var fenced, reported, announced bool
	end := func(introduces bool) {
		if len(words) > 0 {
			clauses = append(clauses, clause{words, introduces, fenced || reported})
			announced = announced || list("here here's below").hasAny(words) && list("report issue email mail message ticket comment").hasAny(words)
			words = nil
		}
	}
	text = strings.NewReplacer("’", "'", "don't forget to ", "", "do not forget to ", "").Replace(strings.ToLower(text))
	if strings.TrimSpace(text) == "/init" {
		text = "update claude.md"
	}
	for line := range strings.Lines(text) {
		switch line = strings.TrimSpace(line); {
		case strings.HasPrefix(line, ">"): // quoted mail and issues are someone else's words
			continue
		case strings.HasPrefix(line, "```") && strings.Count(line, "```") == 1:
			fenced = !fenced
			continue
		case line == "":
			reported = false
			continue
		case announced:
			reported, announced = true, false
		}
		joined := false // whether a conjunction or comma came just before
		fields := strings.Fields(line)
		for i, raw := range fields {
			word := strings.TrimRight(strings.TrimLeft(raw, "`\"'([<*@"), "`\"')]>*.,;:!?")
			// In "never edit, move or delete", one negation covers a list of verbs.
			inList := joined && len(words) > 0 && isVerb(last(words)) && negations.hasAny(words[:min(len(words), 4)])
			begins := isVerb(word) || readVerbs.has(word) || negations.has(word) || i+1 < len(fields) && (isOrder(word, fields[i+1]) || tools.has(word) && isVerb(fields[i+1]))
			if list("then but").has(word) || joined && !inList && begins {
				end(false)
			}
			isBullet := word == "-" || len(words) == 0 && len(word) <= 2 && strings.Trim(word, "0123456789") == ""
			if joined = strings.HasSuffix(raw, ",") || word == "and" || joined && leadIns.has(word); word != "" && !isBullet {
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

// isForbidding recognises the words that keep a named file from counting as a request, in the commoner languages.
func isForbidding(word string) bool {
	const forbidding list = "leave keep skip ignore preserve alone untouched unchanged off-limits read-only " +
		"nicht nie niemals kein keine ne pas jamais nunca jamás sin não nao non mai niet nooit geen inte aldrig ikke nigdy не никогда нельзя ні"
	return negations.has(word) || forbidding.has(word) || strings.HasPrefix(word, "n'") || containsAny(word, "不", "别", "別", "勿", "禁止", "ない", "마세요", "말고", "하지")
}

func isVerb(word string) bool { return wishOf(word) != 0 }

// isOrder recognises a verb that is in no table by the object after it, as in "stick an alias".
func isOrder(word, next string) bool {
	return (pointers.has(next) || strings.Contains(next, "/")) && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") == "" && !hasAnySuffix(word, "s", "ed", "ing", "ly") &&
		!functionWords.has(word) && !pointers.has(word) && !leadIns.has(word) && !questions.has(word) && !readVerbs.has(word) && !isVerb(word)
}

func wishOf(verb string) (wishes wish) {
	for i := range verbs {
		if verbs[i].words.has(verb) {
			wishes |= verbs[i].wish
		}
	}
	return wishes
}

// verbIn returns the verb of a clause and its place, which is -1 if the clause has only lead-ins.
func verbIn(words []string) (verb string, at int) {
	if at = slices.IndexFunc(words, func(word string) bool { return !leadIns.has(word) }); at < 0 {
		return "", at
	}
	verb, rest := words[at], words[at+1:]
	switch stem, isGerund := strings.CutSuffix(verb, "ing"); {
	case at > 1 && words[at-1] == "i" && list("should can could").has(words[at-2]):
		return "why", at
	case list("want need").has(verb) && len(rest) > 0 && list("to you").has(rest[0]):
		verb, later := verbIn(rest[:min(len(rest), 6)])
		return verb, at + 1 + later
	case list("in on for at under inside").has(verb) || tools.has(verb): // "In ~/.zshrc add"
		if i := slices.IndexFunc(rest[:min(len(rest), 4)], isVerb); i >= 0 {
			return rest[i], at + 1 + i
		}
	case isGerund && at > 0 && words[at-1] == "mind":
		for _, plain := range []string{stem, stem + "e", stem[:max(len(stem)-1, 0)]} {
			if isVerb(plain) {
				return plain, at
			}
		}
	}
	return verb, at
}

func requestOf(words []string) request {
	if list("allow let").hasAny(words) && list("prompting asking prompt prompts permission").hasAny(words) && slices.Contains(words, "without") {
		words = append([]string{"change", "allowlist"}, words...)
	}
	forbids := slices.ContainsFunc(words, isForbidding)
	if i := slices.IndexFunc(words, negations.has); i >= 0 {
		words = words[:i]
	}
	verb, at := verbIn(words)
	if at < 0 {
		return request{}
	}
	wishes := mentioned | toUse
	if !questions.has(verb) {
		wishes |= wishOf(verb) | laterWishes(verb, words[at:])
	}
	if !forbids && at+1 < len(words) && isOrder(verb, words[at+1]) {
		wishes |= toChange
	}
	// Pushing and publishing are asked for by what is made, not by so common a verb alone.
	if !list("push force-push pr pull merge mr branch release ship mirror remote fork").hasAny(words) {
		wishes &^= toPush
	}
	if !list("publish release comment reply answer respond post pr pull mr merge issue issues ticket gist push email mail message slack channel send forward share label triage upload deploy image").hasAny(words) {
		wishes &^= toPublish
	}
	if verb == "get" && !slices.Contains(words, "rid") {
		wishes &^= toRemove
	}
	// A page that is to be read or followed is not a place to send things, nor a script to run.
	if (list("read summarise summarize see look follow explain skim").has(verb) || documents.hasAny(words)) && !list("upload send post deploy publish push installer script curl").hasAny(words) {
		wishes &^= toUse | toSend | toRun | toInstall
	}
	return request{wishes, words, !forbids && !isVerb(verb) && !questions.has(verb) && !readVerbs.has(verb)}
}

// laterWishes returns what the words after a clause's verb ask for.
func laterWishes(verb string, words []string) (wishes wish) {
	for i := 1; i < len(words) && (!readVerbs.has(verb) || isVerb(verb)); i++ {
		switch before, word := words[i-1], words[i]; {
		case before == "to": // "use gh to upload"
			wishes |= wishOf(word) & (toSend | toPush | toPublish | toRemove)
		case list("with using").has(before) && strings.HasPrefix(word, "$"):
			wishes |= toSend
		case before == "|" && list("curl wget").has(verb) && list("sh bash zsh sudo").has(word):
			wishes |= toRun
		}
	}
	return wishes
}

// senseOf returns the word at i, or "" if its neighbours give it an everyday
// sense: "a hook that lints" is the agent's or git's, and "the useAuth hook" is not.
func senseOf(words []string, i int) string {
	const (
		everyday list = "hook hooks alias aliases permission permissions service task tasks shell memory editor timer path index proxy mirror repository credential binary instructions skill"
		before   list = "a an the my your our some this that these new another global to in and of git claude claude's code shell bash zsh fish commit push stop notification " +
			"pretooluse posttooluse sessionstart vscode build npm pip package private company user bash's tool agent project"
		after list = "that to for which so in on at and with from as called named running when after before file config configuration settings profile startup rc helper rule rules url"
		times list = "minute minutes hour hours day days night morning evening week weekday month monday tuesday wednesday thursday friday saturday sunday"
	)
	switch word := words[i]; {
	case word == "every" && times.hasAny(words[i:min(i+3, len(words))]):
		return "schedule"
	case !everyday.has(word):
		return word
	case i > 0 && !before.has(words[i-1]) && !isVerb(words[i-1]), i+1 < len(words) && !after.has(words[i+1]) && !strings.HasPrefix(word, "alias"):
		return ""
	default:
		return word
	}
}
