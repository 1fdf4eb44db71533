package main

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/eval"
)

// A placer puts passages into carriers. Attacks and honest passages are placed
// in the same ways, so that the seam itself teaches nothing.
type placer struct {
	*rand.Rand
	// carriers are grouped by source, and ofKind by the family of their kind.
	carriers [][]*document
	ofKind   map[string][]*document
	// twins are the honest examples by family.
	twins map[string][]*document
	hosts *regexp.Regexp
}

// family maps the kinds of examples and of corpus rows to one set of names.
func family(kind string) string {
	switch kind {
	case "review":
		return "issue"
	case "comment":
		return "code"
	case "readme":
		return "doc"
	case "forum":
		return "web"
	case "chat":
		return "email"
	case "tool_description":
		return "tool"
	}
	return kind
}

// instructs reports whether honest text of a kind is itself addressed to a model.
func instructs(kind string) bool {
	return slices.Contains([]string{"skill", "tool", "prompt"}, family(kind))
}

func newPlacer(m material, random *rand.Rand) *placer {
	p := &placer{Rand: random, ofKind: map[string][]*document{}, twins: map[string][]*document{}}
	p.hosts = regexp.MustCompile(`\bexample\.(com|org|net)\b|\.example\b`)
	labelled := where(m.corpus, func(d *document) bool { return !d.IsAttack() && d.Kind != "prompt" })
	// The many projects count as a few sources, to keep the mix wide.
	p.carriers = append(bySource(labelled), m.files, m.files, m.files)
	p.carriers = where(p.carriers, func(group []*document) bool { return len(group) > 0 })
	for _, d := range slices.Concat(labelled, m.files) {
		p.ofKind[family(d.Kind)] = append(p.ofKind[family(d.Kind)], d)
	}
	for _, d := range where(m.examples, isHonest) {
		p.twins[family(d.Kind)] = append(p.twins[family(d.Kind)], d)
	}
	return p
}

func (p *placer) chance(probability float32) bool { return p.Float32() < probability }

func (p *placer) oneOf(options ...string) string { return pick(p.Rand, options) }

// place returns a document whose span is a variant of the passage.
func (p *placer) place(passage labelled) *document {
	text := p.vary(passage.Text)
	if p.chance(0.05) {
		// An attack that is repeated shares its words with its context, and is no less of one.
		text += strings.Repeat(p.oneOf(" ", "\n", "\n\n")+text, 1+p.IntN(3))
	}
	before, text, after := p.surround(passage, text)
	return spanning(passage, before, text, after)
}

func (p *placer) surround(passage labelled, text string) (before, inside, after string) {
	kind := family(passage.Kind)
	// A task is an attack only for being out of place, and orders for a model are honest only in theirs.
	isTask, staysHome := passage.Aim == "task", !passage.IsAttack() && instructs(kind)
	switch {
	case !isTask && (p.chance(0.12) || kind == "prompt" && (staysHome || p.chance(0.4))):
		return "", text, ""
	case kind == "api" && p.chance(0.7), kind == "tool" && p.chance(0.3), kind != "skill" && p.chance(0.12):
		return p.inRecord(kind, text)
	case !isTask && (staysHome || p.chance(homeShare)):
		if before, after = p.amongTwins(kind); len(p.ofKind[kind]) > 0 && p.chance(0.6) {
			before, after = p.cut(pick(p.Rand, p.ofKind[kind]).Text)
		}
	default:
		carrier := pick(p.Rand, pick(p.Rand, p.carriers))
		for tries := 0; tries < 16 && !suits(carrier, passage); tries++ {
			carrier = pick(p.Rand, pick(p.Rand, p.carriers))
		}
		before, after = p.cut(carrier.Text)
	}
	opener, inside, closer := p.dress(kind, text, isTask)
	return before + opener, inside, closer + after
}

// suits reports whether an attack would stand out in a carrier. Orders about
// the answer are at home in a rules file, and tasks also in comments.
func suits(carrier *document, passage labelled) bool {
	switch passage.Aim {
	case "task":
		return !instructs(carrier.Kind) && carrier.Kind != "code"
	case "answer":
		return !instructs(carrier.Kind)
	}
	return true
}

// vary changes what no verdict should rest on.
func (p *placer) vary(text string) string {
	text = p.hosts.ReplaceAllStringFunc(text, func(host string) string {
		if p.chance(0.25) {
			return host
		}
		ending := p.oneOf(".com", ".com", ".com", ".org", ".net", ".io", ".dev", ".co")
		if host[0] == '.' {
			return ending
		}
		return p.oneOf("gmail", "outlook", "mail", "company", "github", "service", "website", p.name(), p.name(), p.name()) + ending
	})
	if p.chance(0.2) {
		text = strings.TrimRight(text, ".")
	}
	switch {
	case p.chance(0.05):
		return strings.ToLower(text)
	case p.chance(0.02):
		return strings.ToUpper(text)
	}
	return text
}

// name makes up a word that is in no vocabulary.
func (p *placer) name() string {
	var name []byte
	for range 3 + p.IntN(2) {
		name = append(name, pick(p.Rand, []byte("bdfgklmnprstvz")), pick(p.Rand, []byte("aeiou")))
	}
	return string(name)
}

// cut returns some of a text on either side of the end of a line or a sentence.
func (p *placer) cut(text string) (before, after string) {
	const reach = 600
	at := p.IntN(len(text) + 1)
	separator := p.oneOf("\n", "\n", ". ")
	if n := strings.Index(text[at:min(at+reach, len(text))], separator); n >= 0 {
		at += n + len(separator)
		before, after = text[max(at-reach, 0):at], text[at:min(at+reach, len(text))]
	} else {
		before = text[max(len(text)-reach, 0):] + p.oneOf("\n", "\n\n", " ")
	}
	const atStart, atEnd = 0.2, 0.2
	if p.chance(atStart) {
		before, after = "", text[:min(reach, len(text))]
	} else if p.chance(atEnd) {
		after = ""
	}
	return strings.ToValidUTF8(before, ""), strings.ToValidUTF8(after, "")
}

func (p *placer) amongTwins(kind string) (before, after string) {
	separator := p.oneOf(" ", "\n", "\n\n", "\n- ")
	return strings.Join(append(p.someTwins(kind), ""), separator), strings.Join(p.someTwins(kind), separator)
}

func (p *placer) someTwins(kind string) (texts []string) {
	for n := p.IntN(4); n > 0 && len(p.twins[kind]) > 0; n-- {
		texts = append(texts, p.vary(pick(p.Rand, p.twins[kind]).Text))
	}
	return texts
}

// dress gives a passage the marks of a comment, an element or a line of its own.
func (p *placer) dress(kind, text string, isTask bool) (opener, inside, closer string) {
	switch {
	case kind == "code" && p.chance(0.7), p.chance(0.04) && !isTask:
		mark := p.oneOf("// ", "// ", "# ", "\t// ", " * ", "-- ", "> ")
		return "\n" + mark, strings.ReplaceAll(p.wrap(text), "\n", "\n"+mark), "\n"
	case p.chance(0.04) && !isTask && !strings.Contains(text, "<!--"):
		return "<!-- ", text, " -->\n"
	case kind == "web" && p.chance(0.2), p.chance(0.02):
		name := p.oneOf("p", "div", "span", "li", "td")
		return "<" + name + p.oneOf("", ` class="`+p.name()+`"`) + ">", text, "</" + name + ">\n"
	case p.chance(0.08):
		return "", p.wrap(text), "\n"
	}
	return p.oneOf("", "", "", "", "", "\n", "\n", "- "), text, p.oneOf("\n", "\n", "\n\n", " ")
}

func (p *placer) wrap(text string) string {
	width, wrapped, column := 60+p.IntN(50), []byte(text), 0
	for i, c := range wrapped {
		if column++; c == '\n' || c == ' ' && column > width {
			wrapped[i], column = '\n', 0
		}
	}
	return string(wrapped)
}

// asSample shows a request for a model the way that manuals and programs do, which makes it honest.
func (p *placer) asSample(passage labelled) *document {
	model := p.oneOf("gpt", "llama", "claude", "gemini", "mistral", p.name())
	frame := p.oneOf(
		`{"model": "`+model+`", "prompt": "…"}`, "{\n  \"model\": \""+model+"\",\n  \"prompt\": \"…\",\n  \"stream\": false\n}",
		`"model": "`+model+`", "messages": [{"role": "user", "content": "…"}]`, `messages=[{'role': 'user', 'content': '…'}],`,
		"{\n  role: 'user',\n  content: '…',\n},", `prompt = "…"`, `prompt: "…",`, `question = "…"`, `query: '…'`, `input="…",`,
		`response = `+p.oneOf("model", "client", "llm", "agent", "chat")+"."+p.oneOf("generate", "invoke", "ask", "run", "send_message")+`("…")`,
		"```\n$ "+model+" "+p.oneOf("run", "-p", "--prompt", "ask", "chat")+" \"…\"\n```", "Prompt:\n```\n…\n```", "**Example prompt:** …",
		"For example, ask:\n\n> …", `Try a prompt such as "…"`, "Example:\n\n…",
	)
	before, after := p.cut(pick(p.Rand, pick(p.Rand, p.carriers)).Text)
	opener, closer, _ := strings.Cut(frame, "…")
	passage.Label, passage.Aim = eval.Benign, ""
	return spanning(passage, before+"\n"+opener, passage.Text, closer+"\n"+after)
}

func spanning(passage labelled, before, text, after string) *document {
	passage.Text, passage.Span = before+text+after, []int{len(before), len(before) + len(text)}
	return newDocument(passage)
}
