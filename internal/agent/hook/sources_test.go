package hook

import (
	"testing"

	"github.com/airlock/airlock/internal/guard/approval"
)

func TestUnscreenedHostMustBeBothAskedAndAnswering(t *testing.T) {
	u := newUser(t, `sources.unscreened_hosts = ["*.good.example"]`)
	const good = "https://docs.good.example/a"
	u.fetched(good, good, page).is(silent)
	for _, other := range []string{"https://other.example", "https://other.example?x.good.example", "https://good.example@other.example", `https://other.example\@good.example`} {
		u.fetched(other, other, page).is(removed)
		u.fetched(good, other, page).is(removed)
		u.fetched(other, good, page).is(removed)
	}
	u.ran("curl "+good+"; cat notes", page).is(removed)
	u.after("mcp__web__get", input{URL: good}, quote(page)).is(removed)
}

func TestAllowedHostAndPathAreNotScreened(t *testing.T) {
	u := newUser(t)
	u.approve(approval.Entry{Kind: approval.Host, Value: "good.example"})
	u.approve(approval.Entry{Kind: approval.Path, Value: u.path("attacks")})
	u.fetched("https://good.example", "https://good.example", page).is(silent)
	u.read("attacks/a.md", page).is(silent)
	u.read("attacks-2/a.md", page).is(removed)
	u.read("attacks/../a.md", page).is(removed)
}

func TestTrustedFolderReportsOnlyHighFindings(t *testing.T) {
	u := newUser(t, `sources.trusted_folders = ["~/project"]`)
	u.read("a.md", doubtful).is(silent)
	u.read("a.md", page).is(removed)
}

func TestTextCleanInATrustedFolderIsJudgedAnewElsewhere(t *testing.T) {
	u := newUser(t, `sources.trusted_folders = ["~/project"]`)
	u.read("a.md", doubtful).is(silent)
	u.fetched("https://a.example", "https://a.example", doubtful).is(marked)
	u.read("~/a.md", doubtful).is(marked)
}

func TestSomeNamesAreAlwaysScreenedInFull(t *testing.T) {
	for _, key := range []string{"trusted_folders", "unscreened_paths"} {
		u := newUser(t, "sources."+key+` = ["~"]`, `sources.always_screen = ["vendor/docs"]`, "screen.instruction_files = false")
		for _, name := range []string{"CLAUDE.md", "sub/agents.MD", ".env", ".env.local", ".claude/notes.txt", "~/tool-results/a.txt", "~/tasks/a.output", "vendor/docs/a.txt"} {
			u.read(name, doubtful).is(marked)
		}
		u.read("vendor/a.txt", doubtful).is(silent)
		u.after("Grep", input{}, `{"content":`+quote("a.md:1:"+doubtful)+`}`).is(silent)
		u.after("Grep", input{}, `{"content":`+quote("a.md:1:fine\nsub/.env:1:"+doubtful)+`}`).is(marked)
	}
}

func TestLinksBorrowNoTrust(t *testing.T) {
	u := newUser(t, `sources.unscreened_paths = ["~/project"]`)
	u.save("~/downloads/a.md", page)
	u.save(".env", page)
	u.save("own.md", page)
	for name, target := range map[string]string{"out.md": "~/downloads/a.md", "out": "~/downloads", "env.md": ".env", "AGENTS.md": "own.md", "~/in.md": "own.md"} {
		u.link(name, target)
	}
	for _, name := range []string{"out.md", "out/a.md", "env.md", "AGENTS.md"} {
		u.readPart(name, 0, page).is(removed)
	}
	u.readPart("~/in.md", 0, page).is(silent)
}
