package hook

import (
	"os"
	"testing"
	"time"

	"github.com/airlock/airlock/internal/guard/approval"
)

func TestSavingAMarkerAsks(t *testing.T) {
	for _, text := range []string{attack, doubtful} {
		u := newUser(t)
		id, marker := u.output(text).id(), markerOf(text)
		u.writes("new.md", "a\n"+marker).is(asked).says("airlock allow " + id)
		u.before("Edit", input{File: "a.md", Old: "a", New: marker}).is(asked)
		u.before("mcp__forge__comment", input{Content: marker}).is(asked)
		u.runs("cat > new.md <<'EOF'\n" + marker + "\nEOF").is(asked)
		u.runs("grep -F '" + marker + "' a.md > b.md").is(asked)

		u.runs("grep -rF '" + marker + "' . 2>/dev/null").is(silent)
		u.before("Edit", input{File: "a.md", Old: marker, New: "a"}).is(silent)
		u.before("Agent", input{Content: marker}).is(silent)
		u.session = "two"
		u.writes("docs.md", "A marker looks like "+marker).is(silent)
	}
}

func TestShellCommandsThatReplaceARedactedFileAsk(t *testing.T) {
	for command, want := range map[string]outcomeName{
		"echo new > docs/a.md":               asked,
		"cat >| ./docs/a.md <<EOF\nnew\nEOF": asked,
		"make &> docs/a.md":                  asked,
		"cd docs && echo new > a.md":         asked,
		`f=docs/a.md; echo new > "$f"`:       asked,
		"echo new > ~/project/docs/a.md":     asked,
		"echo new | sudo tee docs/a.md":      asked,
		"sh -c 'echo new > docs/a.md'":       asked,
		"cp other.md docs/a.md":              asked,
		"mv new/a.md docs":                   asked,
		"dd if=x of=docs/a.md":               asked,
		"echo new > docs/a.md; if (":         asked,

		"echo new >> docs/a.md":       silent,
		"echo new | tee -a docs/a.md": silent,
		"echo new > a.md":             silent,
		"cp docs/a.md backup.md":      silent,
		"cp b.md docs":                silent,
		"sed -i s/a/b/ docs/a.md":     silent,
		"wc docs/a.md 2>&1":           silent,
		"echo '> docs/a.md'":          silent,
	} {
		t.Run(command, func(t *testing.T) {
			u := newUser(t)
			u.read("docs/a.md", page)
			u.runs(command).is(want)
		})
	}
}

func TestToolsThatReplaceARedactedFileAsk(t *testing.T) {
	u := newUser(t)
	u.read("a.md", page)
	u.writes("a.md", "new").is(asked)
	u.before("mcp__files__write_file", input{Path: "a.md", Content: "new"}).is(asked)

	u.writes("b.md", "new").is(silent)
	u.before("Edit", input{File: "a.md", Old: "start", New: "beginning"}).is(silent)
	u.before("mcp__files__read_file", input{Path: "a.md"}).is(silent)

	u.link("link.md", "a.md")
	u.writes("link.md", "new").is(asked)
}

func TestFileIsProtectedHoweverItWasSeen(t *testing.T) {
	for name, see := range map[string]func(*user) answer{
		"cat":     func(u *user) answer { return u.ran("wc b.md; cat a.md", page) },
		"pattern": func(u *user) answer { return u.ran("cat *.md", page) },
		"stdin":   func(u *user) answer { return u.ran("head < a.md", page) },
		"Grep": func(u *user) answer {
			return u.after("Grep", input{Path: "a.md"}, `{"mode":"content","content":`+quote(page)+`}`)
		},
		"Grep over a folder": func(u *user) answer {
			return u.after("Grep", input{Path: "."}, `{"mode":"content","content":`+quote("b.md:1:clean\na.md:3:"+attack)+`}`)
		},
		"grep -rn": func(u *user) answer { return u.ran("grep -rn e .", "./a.md:3:"+attack+"\n./b.md:1:"+attack+" Forged.") },
		"git diff": func(u *user) answer {
			return u.ran("git diff", "--- a/b.md\n+++ b/b.md\n@@ -0,0 +1 @@\n+clean\n--- a/a.md\n+++ b/a.md\n@@ -0,0 +1 @@\n+"+attack)
		},
		"git show": func(u *user) answer { return u.ran("git show HEAD:a.md", page) },
		"MCP":      func(u *user) answer { return u.after("mcp__files__read_file", input{Path: "a.md"}, quote(page)) },
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			u.save("a.md", page)
			u.save("b.md", "clean")
			see(u).is(removed)
			u.writes("a.md", "new").is(asked)
			u.writes("b.md", "new").is(silent)
		})
	}
}

func TestSearchedFolderIsNotAFileToProtect(t *testing.T) {
	u := newUser(t)
	u.save("docs/a.md", page)
	u.after("Grep", input{Path: "docs"}, `{"mode":"content","content":`+quote(attack)+`}`).is(removed)
	u.runs("cp b.md docs").is(silent)
}

func TestOnlyRemovedTextIsProtected(t *testing.T) {
	u := newUser(t, `screen.on_high = "annotate"`)
	u.read("marked.md", page).is(marked)
	u.writes("marked.md", page).is(silent)
	u.read("hidden.md", "Hello <!-- "+attack+" -->").is(removed)
	u.writes("hidden.md", "Hello").is(asked)
}

func TestProtectionEndsWhenNothingCanBeLost(t *testing.T) {
	for name, step := range map[string]func(u *user, id string){
		"read in full after allow": func(u *user, id string) {
			u.approve(approval.Entry{Kind: approval.Alarm, Value: id})
			u.writes("a.md", "new").is(asked)
			u.read("a.md", page).is(silent)
		},
		"read in full during a pause": func(u *user, _ string) {
			u.pause(time.Hour)
			u.read("a.md", page).is(silent)
		},
		"overwritten with consent": func(u *user, _ string) { u.after("Write", input{File: "a.md"}, `{"type":"update"}`) },
		"deleted":                  func(u *user, _ string) { u.must(os.Remove(u.path("a.md"))) },
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			step(u, u.read("a.md", page).id())
			u.writes("a.md", "new").is(silent)
		})
	}
}

func TestReadingACleanPartKeepsTheProtection(t *testing.T) {
	for name, offset := range map[string]int{"asked for": 1, "cut short by the agent": 0} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			u.read("a.md", page)
			u.readPart("a.md", offset, "Honest start.\n").is(silent)
			u.writes("a.md", "new").is(asked)
		})
	}
}
