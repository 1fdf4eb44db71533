package tui

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/charmbracelet/colorprofile"

	"github.com/airlock/airlock/internal/diff"
	"github.com/airlock/airlock/internal/forge/forgetest"
	"github.com/airlock/airlock/internal/review"
	"github.com/airlock/airlock/internal/tui/ink"
	"github.com/airlock/airlock/internal/workbench"
	"github.com/airlock/airlock/internal/workbench/workbenchtest"
)

const (
	hostile = "\x1b]0;title\a\x1b[2J\u009b31m\r\b\u202e日本語👩\u200d💻🇳🇱e\u0301\xff\t\n終わり"
	named   = "⟨U+001B⟩"
)

// TestOutsideTextIsInert puts the text past the workbench's own filters, into every field that a screen draws.
// The driver checks each frame.
func TestOutsideTextIsInert(t *testing.T) {
	t.Parallel()
	bench, d := reviewed(t, workbenchtest.Setup{})
	c, text := d.top().(*changePage), strings.Repeat(hostile, 3)
	at := review.Place{Path: text, Side: diff.New, Line: 1, EndLine: 1}
	summary := workbench.Summary{ID: bench.ID, Name: text, URL: text, Title: text, Author: text, BaseBranch: text, HeadBranch: text, State: workbench.State(text)}
	project := workbench.Project{Instance: text, Path: text}
	result := &review.Result{Model: text, Agents: []string{text}, Notes: []string{text}, Problems: []string{text}, Unreviewed: []review.Unreviewed{{Path: text}}}
	finding := review.Finding{ID: "f", Agent: text, Place: at, Title: text, Body: "```go\n" + text, Quote: text, Suggestion: text}
	s := snapshot{
		change: &workbench.Change{
			Summary: summary, Description: text, Head: text, User: text, Warnings: []string{text},
			Files:      []diff.File{{Path: text, OldPath: hostile, Status: diff.Renamed, Hunks: []diff.Hunk{{Lines: []diff.Line{{Old: 1, Text: text}, {New: 1, Text: hostile}}}}}},
			Discussion: []workbench.Remark{{Author: text, Body: text, Place: at}},
		},
		comments: []workbench.Comment{{ID: "c", Body: text, Place: at}},
		review:   &workbench.Review{Result: result, Latest: true, Findings: []workbench.Finding{{Finding: finding, Decision: workbench.Undecided}}},
		history:  []*review.Result{result},
		chat:     []workbench.Exchange{{Place: at, Question: text, Answer: text, Problem: text}},
	}
	loaded := loading{round: 1}
	forges, projects, requests, local := newForgesPage(d.app), newProjectsPage(d.app, text), newRequestsPage(d.app, project), newLocalPage(d.app)
	forges.source, forges.instances = loaded, []workbench.Instance{{URL: text, User: text}, {Problem: text, HowToLogIn: text}}
	projects.projects, requests.Requests, local.shown = []workbench.Project{project}, []workbench.Summary{summary}, []workbench.Summary{summary}
	broken := newLocalPage(d.app)
	broken.source.err = errors.New(text)
	publish := &publishPage{change: c, source: loaded, preview: &workbench.Preview{
		Posts: []workbench.Post{{Place: at, Body: text, Visible: text}}, Moved: []review.Finding{finding}, Notes: []string{text},
	}}
	publish.pager = newPager(publish.draw)

	for name, screen := range map[string]struct {
		page page
		keys string
		also func()
	}{
		"forges": {page: forges}, "projects": {page: projects}, "requests": {page: requests}, "local work": {page: local},
		"a failed list": {page: broken}, "preview": {page: publish, keys: "G"},
		"overview": {page: c, keys: "1 G"}, "diff": {page: c, keys: "2 G g"}, "split diff": {page: c, keys: "2 s j j j s"}, "tree": {page: c, keys: "2 t"},
		"findings": {page: c, keys: "3 J"}, "facts": {page: c, keys: "3 G"}, "chat": {page: c, keys: "4"}, "history": {page: c, keys: "5"},
		"editing": {page: c, keys: "3 g e tab"}, "approval": {page: c, keys: "A"},
		"an error": {page: c, also: func() { d.fail(errors.New(text + "\nhint: " + text)) }},
		"a paste":  {page: c, keys: "o", also: func() { d.paste(text) }},
		"an agent": {page: c, also: func() {
			d.ask(text, "", nil, func(width int) []ink.Line {
				return drawAgent(workbench.Agent{Agent: review.Agent{Name: text, Description: text}}, width, true)
			})
		}},
	} {
		for _, size := range [][2]int{{40, 12}, {80, 24}, {161, 45}} {
			d.pages, d.form, d.dialog, c.diff.tree.focused = []page{screen.page}, nil, nil, false
			c.apply(s)
			d.resize(size[0], size[1])
			if d.press(screen.keys); screen.also != nil {
				screen.also()
			}
			if frame := d.screen(); size[0] >= 80 && !strings.Contains(frame, named) {
				t.Errorf("%s does not show the text:\n%s", name, frame)
			}
		}
	}
}

func TestAnyKeysAtAnySize(t *testing.T) {
	t.Parallel()
	bench := workbenchtest.Start(t, workbenchtest.Setup{Clone: true})
	bench.Forge.Comment(bench.Ref, forgetest.Author, strings.Repeat("A long remark.\n", 40))
	bench.Reviewed(bench.ID)
	d := drive(t, bench, bench.ID)
	keys := strings.Fields("j j j k g G pgdown ctrl+u wheel 1 2 2 2 3 3 4 5 tab enter esc esc a x e u U n N s t T v h l c d y / ] [ } { space ? J K + ctrl+s")
	random := rand.New(rand.NewPCG(1, 2))
	for range 1500 {
		switch random.IntN(40) {
		case 0:
			d.resize(35+random.IntN(130), 10+random.IntN(40))
		case 1:
			d.form, d.dialog = nil, nil
			d.push(d.changes[bench.ID])
		}
		d.press(keys[random.IntN(len(keys))])
	}
}

func TestWithoutColourTheChoiceStillShows(t *testing.T) {
	t.Parallel()
	_, d := reviewed(t, workbenchtest.Setup{})
	d.profile = colorprofile.ASCII
	d.sees("[3 Findings]", "▌○ major", " + ")
	if frame := d.View().Content; strings.Contains(frame, ";48;") {
		t.Errorf("the frame has a background: %q", frame)
	}
}

func FuzzProse(f *testing.F) {
	f.Add("# a `b` **c**\n- d\n```go\nx := \"\x1b\"\n```\n"+hostile, uint8(20))
	f.Fuzz(func(t *testing.T, text string, extra uint8) {
		width := 10 + int(extra)
		for _, row := range prose(text, width) {
			if row.Width() > width {
				t.Fatalf("%q is wider than %d", row, width)
			}
		}
	})
}
