package workbench_test

import (
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/workbench"
)

func TestAutoAcceptYieldsToThePerson(t *testing.T) {
	p := start(t, setup{Settings: "[review]\nauto_accept = 'major'\n"})
	major, _ := p.twoFindings()
	p.wantDecisions("accepted", "undecided")
	equal(p, len(p.posted()), 0)
	equal(p, kinds(got(p.Preview(p.ctx, p.ID, workbench.Draft))), []workbench.PostKind{workbench.OnLine, workbench.SummaryPost})
	p.decide(major, workbench.Undecided)
	p.Restart()
	p.wantDecisions("undecided", "undecided")
}

func TestAutoAcceptNeedsVerification(t *testing.T) {
	p := start(t, setup{Settings: "[review]\nauto_accept = 'major'\nverify = false\n"})
	p.twoFindings()
	p.wantDecisions("undecided", "undecided")
}

func TestABodyCannotSwallowTheRestOfATemplate(t *testing.T) {
	p := start(t, setup{Settings: "[review]\ncomment_template = '{body} Ask the **team**.'\n"})
	major, _ := p.twoFindings()
	p.must(p.Edit(p.ctx, p.ID, major, workbench.Wording{Title: "A fault", Body: "```go\nopen"}))
	p.decide(major, workbench.Accepted)
	if body := got(p.Preview(p.ctx, p.ID, workbench.Draft)).Posts[1].Body; !strings.Contains(body, "open\n```\n") || !strings.Contains(body, "Ask the **team**.\n\n") {
		t.Errorf("got %q", body)
	}
}

func TestAProjectHasItsOwnHandling(t *testing.T) {
	p := start(t, setup{Settings: `[review]
fail_on = "major"
comment_template = "{body}"
[project."*/acme/*"]
comment_template = "{title} ({severity}, {agent}, {file} {line})\n\n{body}\n\n/approve"
publish_mode = "Immediate"
approval_gate = "off"
`})
	major, _ := p.twoFindings()
	equal(p, got(p.Open(p.ctx, p.ID)).Mode, workbench.Immediate)
	equal(p, got(p.Gate(p.ctx, p.ID)), workbench.Gate{})
	p.must(p.Edit(p.ctx, p.ID, major, workbench.Wording{Title: "Not {body}", Body: "Nor {title}."}))
	p.publish(workbench.Immediate)
	posted := strings.Join(p.posted(), "\n")
	p.holds(posted, true, "Not {body} (major, bug, `cart.go` 9)\n\nNor {title}.", "An automated finding by airlock.")
	p.holds(posted, false, "\n/approve")
}
