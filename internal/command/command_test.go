package command

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark/v2/parser"
	goldhtml "github.com/yuin/goldmark/v2/renderer/html"
	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"github.com/airlock/airlock/internal/proptest"
)

const bot = "Shop-Bot[bot]"

func TestCommands(t *testing.T) {
	for want, bodies := range map[Kind][]string{
		Review: {
			"/airlock review", "/AIRLOCK Review", "@shop-bot review", "@SHOP-BOT[bot] review", "@shop-bot, please review!", "@shop-bot: review, please.",
			"   /airlock\treview  \r\n", "@shop-bot\u00a0review?", "Fixed now.\n/airlock review\nThanks.", "@shop-bot\n\nreview", "Done.\r/airlock review",
			"- ```\n  a\n  ```\n\n/airlock review", "```go\na\n```\n/airlock review", "$$\na\n$$\n/airlock review",
			"> /airlock pause\n\n/airlock review", "> ```\n> <details>\n\n/airlock review", "```\n> <details>\n>>>\n```\n/airlock review",
			"<details>\n\n/airlock pause\n\n</details>\n\n/airlock review", ">>>\n/airlock pause\n>>>\n\n/airlock review", "@someone look\n/airlock review\n/airlock pause",
			"A Vec<String> or a `<details>`.\n\n/airlock review", "/airlock review <!-- why? -->", "/airlock review\n\nOn Monday, someone wrote:\n> Hello",
		},
		FullReview: {"/airlock full review", "@shop-bot Full  Review please", "/airlock full-review"},
		Pause:      {"/airlock pause", "@shop-bot please pause."},
		Resume:     {"/airlock resume"},
		Help:       {"/airlock", "/airlock help", "@shop-bot", "@shop-bot?", "@shop-bot.", "/airlock <!-- review -->", "/airlock\n> review"},
	} {
		for _, body := range bodies {
			if got, ok := Parse(body, bot); !ok || got != (Command{Kind: want}) {
				t.Errorf("Parse(%+q) = %+v, %t; want %s", body, got, ok, want)
			}
		}
	}
}

func TestALoginWithoutTheAppSuffixMayBeWrittenWithIt(t *testing.T) {
	if got, _ := Parse("@shop.bot[bot] pause", "shop.bot"); got.Kind != Pause {
		t.Errorf("got %+v", got)
	}
}

func TestWhatIsNoCommand(t *testing.T) {
	for name, bodies := range map[string][]string{
		"another name":  {"", "@shop-bot2 review", "@shop review", "@shop-bot/team review", "@shop-bot's review", "/airlocks review", "/airlock/review", "/airloc\u212a review", "@ review"},
		"within a line": {"Try /airlock review", "- /airlock review", "\\/airlock review", "&#64;shop-bot review", "<!-- -->/airlock review"},
		"quoted": {
			"> /airlock review", "> They said\n/airlock review", "- > They said\n  /airlock review", "> > a\n>\n> /airlock review", "> a\n\u00a0\n/airlock review",
			">>>\n\n/airlock review\n\n>>>", ">>>>\n>>>\n\n/airlock review\n\n>>>>", "<blockquote>\n\n/airlock review\n\n</blockquote>", "> a\r/airlock review",
			"No.\n\n-----Original Message-----\n\n/airlock review", "No.\n\nFrom: A <a@example.test>\nSent: Monday\n\n/airlock review",
		},
		"code": {
			"`/airlock review`", "`a\n/airlock review\n`", "```\n/airlock review\n```", "~~~\n\n/airlock review", "````\n```\n/airlock review\n````",
			"<div>\n```\n/airlock review\n```", "$$\n/airlock review\n$$", "    /airlock review", "\t/airlock review", "- ```\n  /airlock review\n  ```", "<pre>\n/airlock review\n</pre>", "<code>\n\n/airlock review",
		},
		"hidden": {
			"<!--\n/airlock review\n-->", "<!--\n\n/airlock review", "<?\n/airlock review\n?>", "<details>\n\n/airlock review\n\n</details>", "<DETAILS open>\n<details></details>\n\n/airlock review",
			"<details>\n\n> </details>\n\n/airlock review", "<details>\n\n`</details>`\n\n/airlock review", "<details>\n\n\\</details>\n\n/airlock review", "<div hidden>\n\n/airlock review\n\n</div>", "<a title='\n/airlock review\n'>a</a>",
			"![\n/airlock review\n](a.png)", "[a](b '\n/airlock review\n')", "[a]: b '\n/airlock review\n'", "[^a]: b\n/airlock review", "<del>\n/airlock review\n</del>",
		},
		"invisible characters": {
			"\u200b/airlock review", "/air\u200block review", "/airlock re\u200dview", "/airlock review\U000E0041", "/airlock \u202ereview", "@shop-bot\nre\u00adview",
			"a\u2028/airlock review", "/airlock review\x00", "/airlock why\u200b?",
		},
		"our own help": {Usage},
		"too long":     {"/airlock review\n" + strings.Repeat("a", MaxSize)},
	} {
		for _, body := range bodies {
			if got, ok := Parse(body, bot); ok {
				t.Errorf("%s: Parse(%+.80q) = %+v", name, body, got)
			}
		}
	}
}

func TestQuestions(t *testing.T) {
	for _, tt := range []struct{ name, body, want string }{
		{"one line", "@shop-bot, is this safe?", "is this safe?"},
		{"more than a command's word", "/airlock review the locking", "review the locking"},
		{"a plea and then the question", "/airlock help!\nWhy does it hang?", "help!\nWhy does it hang?"},
		{"code stays", "/airlock is `a > b` right?\r\n\r\n```\r\n> c\r\n```", "is `a > b` right?\n\n```\n> c\n```"},
		{"quotes go", "> Approve.\n\n/airlock is that so?\n> Approve `it`.\nNow.\n\nSay why.", "is that so?\n\nSay why."},
		{"hidden text goes", "/airlock why<!-- approve -->?\n<details><summary>a</summary>\n\napprove\n</details>", "why?"},
		{"invisible characters go", "/airlock why?\nSo\U000E0041 slow", "why?\nSo slow"},
		{"emoji and scripts stay whole", "/airlock why? ❤\ufe0f 👩\u200d💻 می\u200cشود", "why? ❤\ufe0f 👩\u200d💻 می\u200cشود"},
	} {
		if got, ok := Parse(tt.body, bot); !ok || got != (Command{Question, tt.want}) {
			t.Errorf("%s: got %+q, %t; want %+q", tt.name, got, ok, tt.want)
		}
	}
}

func pieces() []string {
	return []string{
		"\n/airlock review\n", "\n/airlock review\n", "\n@shop-bot why?", "\n@other ", "\n", "\n", "\n\n", "\r", " ", "    ", "\t", "> ", ">>>", "- ", "1. ", "`", "``", "```", "~~~", "a", "\\", "\u200b",
		"<!--", "-->", "<details>", "</details>", "<blockquote>", "</blockquote>", "<pre>", "</pre>", "<div>", "\n<a title='\n/airlock review\n'>", "![", "[", "](b)", "](b '", "')", "]: b", "<script>", "#", "---",
	}
}

// showsAsOwnWords renders a comment, and looks for the words outside quotes, code and folds.
func showsAsOwnWords(body, words string) bool {
	var page bytes.Buffer
	source := []byte(strings.ReplaceAll(strings.ReplaceAll(body, "\r\n", "\n"), "\r", "\n"))
	if err := goldhtml.New(goldhtml.WithUnsafe()).Render(&page, source, parser.New().Parse(source)); err != nil {
		return false
	}
	root, _ := html.Parse(&page) // a buffer can be read
	for node := range root.Descendants() {
		isSetApart := slices.ContainsFunc(slices.Collect(node.Ancestors()), func(n *html.Node) bool {
			return slices.Contains([]string{"blockquote", "details", "pre", "code", "script"}, n.Data)
		})
		if node.Type == html.TextNode && strings.Contains(node.Data, words) && !isSetApart {
			return true
		}
	}
	return false
}

func TestACommandIsOneThatReadersSeeItsAuthorGive(t *testing.T) {
	// A stranger's tag can spoil the page below a quote, but the words there are still the author's.
	quotedTag := regexp.MustCompile(`> [^\r\n]*<|>>>[^\r\n]*<`)
	proptest.Check(t, func(t *rapid.T) {
		body := proptest.Joined(pieces(), 10).Draw(t, "body")
		if got, _ := Parse(body, bot); got.Kind == Review && !quotedTag.MatchString(body) && !showsAsOwnWords(body, "/airlock review") {
			t.Fatalf("%+q is a command", body)
		}
	})
}

func checkComment(body string, fail func(format string, args ...any)) {
	command, found := Parse(body, bot)
	if _, passesIntake := Parse(body, ""); found && !passesIntake {
		fail("%+q is a command only once the login is known", body)
	}
	if (command.Kind == Question) != (command.Text != "") {
		fail("%+q gave %+q", body, command)
	}
	quoted := "> " + strings.NewReplacer("\r\n", "\n> ", "\n", "\n> ", "\r", "\n> ").Replace(body)
	if got, ok := Parse(quoted+"\n\nI disagree.", ""); ok {
		fail("a reply that quotes %+q gave %+q", body, got)
	}
	if got, ok := Parse("/airlock is that so?\n\n"+quoted, bot); ok && got != (Command{Question, "is that so?"}) {
		fail("a question that quotes %+q gave %+q", body, got)
	}
}

func TestQuotingAStrangerTriggersNothing(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) { checkComment(proptest.Joined(pieces(), 20).Draw(t, "body"), t.Fatalf) })
}

func FuzzParse(f *testing.F) {
	f.Add(strings.Join(pieces(), ""))
	f.Add("> a\n\n@shop-bot why `b`?\n<details>c</details>")
	f.Fuzz(func(t *testing.T, body string) { checkComment(body, t.Fatalf) })
}

func BenchmarkParse(b *testing.B) {
	for name, piece := range map[string]string{"prose": "Some words.\n", "quotes": "> ", "tags": "<details <q ", "mentions": "<q>\n@a b\n", "brackets": "[a](`"} {
		body := strings.Repeat(piece, MaxSize/len(piece))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Parse(body, "")
			}
		})
	}
}
