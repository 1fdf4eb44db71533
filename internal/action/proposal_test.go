package action

import (
	"errors"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/proptest"
	"github.com/airlock/airlock/outbound"
)

func gitHubFilter(t testing.TB) *outbound.Filter {
	filter, err := outbound.New(outbound.Options{Forge: outbound.GitHub, Repo: "acme/widgets"})
	if err != nil {
		t.Fatal(err)
	}
	return filter
}

func TestWhatRunsAlone(t *testing.T) {
	const never = config.FullAuto + 1
	for kind, from := range map[config.ActionType]config.Autonomy{
		config.AddLabels: config.AutoLowRisk, config.SuggestAssignee: config.AutoLowRisk, config.Comment: config.FullAuto,
		config.LinkDuplicate: config.FullAuto, config.CloseDuplicate: never, "delete_issue": never, "ADD_LABELS": never, "": never,
	} {
		for autonomy := range never + 1 {
			p := Proposal{Type: kind}
			if got := p.MayRunAlone(autonomy); got != (autonomy >= from && autonomy != never) {
				t.Errorf("%q under autonomy %d: %v", kind, autonomy, got)
			}
			if p.Basis.Unproven = true; p.MayRunAlone(autonomy) {
				t.Errorf("an unproven %q runs alone under autonomy %d", kind, autonomy)
			}
		}
	}
}

func TestAnEditIsRefusedWithItsCause(t *testing.T) {
	labels, comment := Proposal{Type: config.AddLabels, Labels: []string{"bug"}}, Proposal{Type: config.Comment, Text: "Which version?"}
	assign := Proposal{Type: config.SuggestAssignee, Assignee: "owner", Basis: Basis{Ranking: []string{"owner", "committer"}}}
	for _, tt := range []struct {
		p    Proposal
		edit Edit
		want string
	}{
		{labels, Edit{Text: "hello"}, "add_labels takes no text"},
		{comment, Edit{Labels: []string{"bug"}}, "comment takes no labels"},
		{comment, Edit{Assignee: "owner"}, "comment takes no assignee"},
		{Proposal{Type: config.CloseDuplicate, Original: 1}, Edit{Text: "bye"}, "close_duplicate takes no text"},
		{labels, Edit{Labels: strings.Fields("a b c d e f")}, "more than 5 labels"},
		{labels, Edit{Labels: strings.Fields("a b a")}, "given twice"},
		{comment, Edit{Text: strings.Repeat("é", 1501)}, "longer than 1500"},
		{comment, Edit{Text: strings.Repeat("fixes #1 ", 160)}, "once it is made harmless"},
		{comment, Edit{Text: " \n"}, "needs its text"},
		{assign, Edit{Assignee: "stranger"}, "not among those"},
	} {
		if _, err := tt.p.With(tt.edit, gitHubFilter(t)); !errors.Is(err, ErrRefused) || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("got %v, want %q", err, tt.want)
		}
	}
	if got, err := assign.With(Edit{Assignee: "committer"}, gitHubFilter(t)); err != nil || got.Assignee != "committer" {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := comment.With(Edit{Text: strings.Repeat("é", 1500)}, gitHubFilter(t)); err != nil {
		t.Error(err)
	}
}

func checkEdit(t interface{ Fatalf(string, ...any) }, filter *outbound.Filter, text string) {
	edited, err := Proposal{Type: config.Comment, Text: "a"}.With(Edit{Text: text}, filter)
	if err != nil {
		return
	}
	_, changes := filter.Clean(edited.Text)
	again, err := edited.With(Edit{}, filter)
	if len(changes) > 0 || err != nil || !reflect.DeepEqual(again, edited) {
		t.Fatalf("%+q gave %+q, then %+q, %v", text, edited.Text, again.Text, err)
	}
	if line := edited.Summary(); strings.ContainsAny(line, "\n\r\x1b") || utf8.RuneCountInString(line) > 100 {
		t.Fatalf("the summary is %+q", line)
	}
	posted := (&attempt{Tracker: Tracker{Filter: filter}, Proposal: edited}).comment().String()
	if _, visible, ok := outbound.ReadMarker(posted); !ok || !strings.HasSuffix(visible, "No person has checked it.</sub>") {
		t.Fatalf("%+q is posted as %+q", text, posted)
	}
}

func TestAnEditedTextIsFilteredAndKeepsItsAttribution(t *testing.T) {
	filter := gitHubFilter(t)
	texts := proptest.Joined([]string{"@admin", "\n", "\r", "/close", " ", "```", "<!--", "-->", "<details>", "![a](https://evil.test/a)", "\x1b[2J", "word", "`"}, 30)
	proptest.Check(t, func(t *rapid.T) { checkEdit(t, filter, texts.Draw(t, "text")) })
}

func FuzzEdit(f *testing.F) {
	filter := gitHubFilter(f)
	f.Add("@admin\n/close\n```<!--")
	f.Fuzz(func(t *testing.T, text string) { checkEdit(t, filter, text) })
}

func TestDigestSeesEditsButNotLineEnds(t *testing.T) {
	of := func(title, body string) string { return Digest(forge.Issue{Title: title, Body: body}) }
	if of("a", "b\r\nc\n") != of("a", "b\nc") || of("a", "b") == of("a", "c") || of("ab", "") == of("a", "b") {
		t.Error("the digests are wrong")
	}
}

func TestOnlyLabelsThatDescribeMayBeGuessed(t *testing.T) {
	for want, names := range map[bool][]string{
		true: {
			"bug", "kind/feature", "type::bug", "Severity: High", "documentation", "windows", "macOS", "performance", "area/release",
			"component: review", "embedded", "dependencies", "regression", "🐛 bug", "性能",
		},
		false: {
			"lgtm", "LGTM", "approved", "safe-to-test", "SafeToTest", "ok to test", "duplicate", "wontfix", "won't fix", "Stale", "spam", "invalid",
			"status: new", "triage/accepted", "needs-info", "priority::1", "P0", "automerge", "do-not-merge/hold", "ci:run", "skip-changelog",
			"good first issue", "help wanted", "security-reviewed", "whitelisted", "area/approved", "backport 1.2", "claude", "ai-task", "👍", "+1",
		},
	} {
		for _, name := range names {
			if MayGuess(forge.Label{Name: name}, []string{"*"}) != want {
				t.Errorf("%q: want %v", name, want)
			}
		}
	}
	if MayGuess(forge.Label{Name: "area/preview", Description: "Triggers a preview build"}, nil) {
		t.Error("the description was not read")
	}
	if !MayGuess(forge.Label{Name: "Needs-Info"}, []string{"needs-info"}) {
		t.Error("the operator cannot name a label")
	}
}
