package reviewing

import (
	"net/http"
	"net/url"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/forge/forgetest"
	"github.com/airlock/airlock/internal/review/reviewtest"
	"github.com/airlock/airlock/internal/workbench/workbenchtest"
)

const (
	// hostileName is a legal name for a branch and a file.
	hostileName = "\"'><planted>&x=1#\u202e"
	hostile     = hostileName + "\x1b[2J</textarea></title></pre><script>planted()</script><img src=//planted.example onerror=planted()>" +
		"<b hx-post=/planted hx-trigger=load> [a](javascript:planted()) ![b](http://planted.example/b.png)"
)

// The crawl follows all that a GET can reach, so it also shows that none of that posts or spends anything.
func TestHostileTextIsInertOnEveryPage(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("no file or branch can have such a name here")
	}
	t.Parallel()
	path := hostileName + "/" + hostileName + ".js"
	s := start(t, workbenchtest.Setup{Clone: true, Proposal: forgetest.Proposal{
		Title: hostile, Description: hostile, Author: hostileName, Base: map[string]string{path: "old // " + hostile + "\n"},
		Head: map[string]string{path: "run()\nnew // " + hostile + strings.Repeat("\n// "+hostile, 2*chunkRows) + "\n"},
	}})
	s.Clone.Git("branch", hostileName)
	s.Forge.Comment(s.Ref, hostileName, hostile)
	s.Plays(reviewtest.Script{
		Review: reviewtest.Says(reviewtest.Claim{Path: path, Line: 1, Quote: "run()", Title: hostile, Body: hostile, Suggestion: "<planted>"}),
		Answer: reviewtest.Replies(hostile),
	})
	s.Reviewed(s.ID)
	s.tab("/findings").one(".finding").press("e").one("form").use("title", hostileName, "body", hostile, "suggestion", "<planted>")
	s.write("comment", path, "new", "2", "2").use("body", hostile)
	s.post(s.write("comment", path, "old", "1", "1").attr("data-keep"), "body", hostile)
	s.write("question", path, "new", "2", "2").use("body", hostile)
	s.Until(func() bool { return len(s.tab("/chat").all("progress")) == 0 })
	calls := len(s.Model.Requests())

	queue := []string{home, home + "?text=" + url.QueryEscape(hostile), home + "/projects?search=" + url.QueryEscape(hostile)}
	showedIt := map[string]bool{}
	for i := 0; i < len(queue); i++ {
		if i == 1 {
			s.post(home + "/layout?split=1")
		}
		page := s.get(queue[i])
		route, _, _ := strings.Cut(queue[i], "?")
		showedIt[route] = showedIt[route] || strings.Contains(page.text(), "<planted>")
		for _, e := range page.all("*") {
			checkInert(t, queue[i], e)
			for _, name := range []string{"href", "hx-get", "data-from"} {
				if next, _, _ := strings.Cut(e.attr(name), "#"); strings.HasPrefix(next, home) && !slices.Contains(queue, next) {
					queue = append(queue, next)
				}
			}
		}
	}
	for _, page := range []string{"", "/local", "/change", "/change/files", "/change/rows", "/change/findings", "/change/finding/edit", "/change/comment/edit", "/change/chat", "/change/publish"} {
		if !showedIt[home+page] {
			t.Errorf("%s did not show the text", home+page)
		}
	}
	if writes := s.Forge.Writes(); len(writes) > 0 || len(s.Model.Requests()) != calls {
		t.Errorf("reading made %d calls to the model, and the writes %+v", len(s.Model.Requests())-calls, writes)
	}
	if w := s.send(http.MethodGet, PathOf(hostile), nil); strings.Contains(w.Body.String(), "<planted") {
		t.Errorf("an error has live markup:\n%s", w.Body)
	}
}

func checkInert(t *testing.T, page string, e node) {
	t.Helper()
	isAsset := strings.HasPrefix(e.attr("src"), "/assets/")
	if e.Data == "planted" || (e.Data == "script" || e.Data == "img") && !isAsset {
		t.Errorf("%s has the element %s", page, e.Data)
	}
	for name, value := range e.attributes() {
		isRequest := name == "hx-get" || name == "hx-post" || name == "action" || name == "data-from" || name == "data-keep"
		if strings.HasPrefix(name, "on") || name == "style" || isRequest && !strings.HasPrefix(value, home) || name == "href" && strings.Contains(value, "script:") {
			t.Errorf("%s has %s=%q", page, name, value)
		}
	}
	// A field must hold the very characters, since they are sent back.
	if e.Data != "textarea" {
		for child := range e.ChildNodes() {
			if strings.ContainsAny(child.Data, "\x1b\u202e") {
				t.Errorf("%s has an unseen character in %s: %+q", page, e.Data, child.Data)
			}
		}
	}
}
