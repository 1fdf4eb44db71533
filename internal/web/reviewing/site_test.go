package reviewing

import (
	"cmp"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/airlock/airlock/internal/web"
	"github.com/airlock/airlock/internal/workbench/workbenchtest"
)

// A site is the pages on a bench, and a visitor who uses only the addresses that they offer.
type site struct {
	*workbenchtest.Bench
	t       testing.TB
	handler http.Handler
	cookies []*http.Cookie
}

func start(t testing.TB, setup workbenchtest.Setup) *site {
	s := &site{Bench: workbenchtest.Start(t, setup), t: t}
	s.mount()
	return s
}

func (s *site) mount() {
	mux := http.NewServeMux()
	Mount(mux, s.Workbench)
	s.handler = web.Serve(mux)
}

func (s *site) send(method, path string, form url.Values) *httptest.ResponseRecorder {
	r := httptest.NewRequest(method, path, strings.NewReader(form.Encode()))
	if method == http.MethodPost {
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		r.Header.Set("HX-Request", "true")
	}
	for _, cookie := range s.cookies {
		r.AddCookie(cookie)
	}
	w := httptest.NewRecorder()
	s.handler.ServeHTTP(w, r)
	s.cookies = append(w.Result().Cookies(), s.cookies...)
	return w
}

func (s *site) parse(w *httptest.ResponseRecorder) node {
	s.t.Helper()
	root, err := html.Parse(w.Body)
	if err != nil {
		s.t.Fatal(err)
	}
	page := node{root, s}
	if w.Code >= http.StatusBadRequest {
		s.t.Fatalf("status %d: %s", w.Code, page.text())
	}
	return page
}

func (s *site) get(path string) node {
	s.t.Helper()
	return s.parse(s.send(http.MethodGet, path, nil))
}

func (s *site) post(path string, pairs ...string) node {
	s.t.Helper()
	return s.parse(s.send(http.MethodPost, path, values(pairs)))
}

func values(pairs []string) url.Values {
	form := url.Values{}
	for pair := range slices.Chunk(pairs, 2) {
		form.Add(pair[0], pair[1])
	}
	return form
}

func (s *site) tab(page string, pairs ...string) node {
	s.t.Helper()
	return s.get(s.path(page, pairs...))
}

func (s *site) path(page string, pairs ...string) string {
	return web.Query(changeRoot+page, append(pairs, "id", s.ID)...)
}

func (s *site) refuses(status int, reason, method, path string, pairs ...string) {
	s.t.Helper()
	if w := s.send(method, path, values(pairs)); w.Code != status || !strings.Contains(w.Body.String(), reason) {
		s.t.Errorf("%s %s: got %d, want %d and %q:\n%s", method, path, w.Code, status, reason, w.Body)
	}
}

// write opens the form for lines of a file, as the script does.
func (s *site) write(what, path, side, first, last string) node {
	s.t.Helper()
	place := values([]string{"write", what, "path", path, "side", side, "line", first, "end", last})
	return s.get(s.tab("/files").one("#diff").attr("data-compose") + "&" + place.Encode()).one("form")
}

type node struct {
	*html.Node
	site *site
}

func (n node) attributes() map[string]string {
	all := map[string]string{}
	for _, attribute := range n.Attr {
		all[attribute.Key] = attribute.Val
	}
	return all
}

func (n node) attr(name string) string { return n.attributes()[name] }

// all finds elements by TAG, #ID, .CLASS, [ATTRIBUTE or [ATTRIBUTE=VALUE.
func (n node) all(selector string) (found []node) {
	for each := range n.Descendants() {
		e, rest := node{each, n.site}, selector[1:]
		name, value, hasValue := strings.Cut(rest, "=")
		matches := map[byte]bool{
			'#': e.attr("id") == rest, '.': slices.Contains(strings.Fields(e.attr("class")), rest),
			'[': slices.Contains(slices.Collect(maps.Keys(e.attributes())), name) && (!hasValue || e.attr(name) == value),
		}
		if each.Type == html.ElementNode && (matches[selector[0]] || each.Data == selector || selector == "*") {
			found = append(found, e)
		}
	}
	return found
}

func (n node) one(selector string) node {
	n.site.t.Helper()
	found := n.all(selector)
	if len(found) == 0 {
		n.site.t.Fatalf("no %s in: %s", selector, n.text())
	}
	return found[0]
}

func (n node) raw() string {
	var text strings.Builder
	for each := range n.Descendants() {
		if each.Type == html.TextNode {
			text.WriteString(each.Data)
		}
	}
	return text.String()
}

func (n node) text() string { return strings.Join(strings.Fields(n.raw()), " ") }

func (n node) shows(texts ...string) node {
	n.site.t.Helper()
	for _, text := range texts {
		if !strings.Contains(n.text(), text) {
			n.site.t.Errorf("%q is missing from: %s", text, n.text())
		}
	}
	return n
}

func (n node) lacks(text string) node {
	n.site.t.Helper()
	if strings.Contains(n.text(), text) {
		n.site.t.Errorf("%q is in: %s", text, n.text())
	}
	return n
}

// use sends the request of a link, a button or a form.
func (n node) use(pairs ...string) node {
	n.site.t.Helper()
	if path := n.attr("hx-post"); path != "" {
		return n.site.post(path, pairs...)
	}
	return n.site.get(cmp.Or(n.attr("hx-get"), n.attr("data-from"), n.attr("href")))
}

func (n node) press(key string) node {
	n.site.t.Helper()
	return n.one("[data-key=" + key).use()
}
