package guarding

import (
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"
)

// form returns what a browser would send for a section that nobody has touched.
func (s *site) form(section string) url.Values {
	form := url.Values{}
	for field := range s.get(settingsPath+"?section="+section).all("id", "settings")[0].Descendants() {
		switch name := attribute(field, "name"); field.Data {
		case "input":
			form.Set(name, attribute(field, "value"))
		case "textarea":
			form.Set(name, strings.ReplaceAll(textOf(field), "\n", "\r\n"))
		case "option":
			if name = attribute(field.Parent, "name"); !form.Has(name) || field.Attr[len(field.Attr)-1].Key == "selected" {
				form.Set(name, attribute(field, "value"))
			}
		}
	}
	return form
}

func (s *site) settings() string {
	text, _ := os.ReadFile(s.paths.Config)
	return string(text)
}

// agree asks what a form would change, and adds the person's yes to it.
func (s *site) agree(form url.Values, shown ...string) {
	s.t.Helper()
	before, preview := s.settings(), s.ask(http.StatusOK, settingsPath, form)
	if s.shows(preview, shown...); s.settings() != before {
		s.t.Error("it was saved before it was shown")
	}
	form.Set("agreed", attribute(preview.all("name", "agreed")[0], "value"))
}

const handWritten = `# Mine.
mode = "enforce" # for now

[blocklist]
hosts = [
  "a.example", # seen in May
  "b.example",
]

[review]
instructions = """
  Mind the locks.

Be brief."""

[forge.work]
kind = "gitlab"
url = "https://git.example"
`

func TestUntouchedFormsChangeNothing(t *testing.T) {
	for _, settings := range []string{"", handWritten} {
		s := newSite(t, settings)
		for _, link := range s.get(settingsPath).all("href", settingsPath+"?") {
			_, section, _ := strings.Cut(attribute(link, "href"), "=")
			s.shows(s.ask(http.StatusOK, settingsPath, s.form(section+"&name=new")), "That is how it is already")
		}
	}
}

func TestSavingKeepsCommentsAndNamesWhatLoosens(t *testing.T) {
	s := newSite(t, handWritten)
	form := s.form("blocklist")
	form.Set("blocklist.hosts", "a.example\r\n\r\n c.example \r\n")
	s.agree(form, "[a.example, b.example] → [a.example, c.example] loosens the guard", "Save, and guard less")
	s.shows(s.ask(http.StatusOK, settingsPath, form), "Saved.")
	if want := strings.Replace(handWritten, `"b.example"`, "'c.example'", 1); s.settings() != want {
		t.Errorf("the file is\n%s", s.settings())
	}

	form = s.form("forge&name=home")
	form.Set("forge.home.kind", "gitea")
	form.Set("forge.home.url", "https://gitea.example")
	form.Set("forge.work.kind", "")
	form.Set("forge.work.url", "")
	s.agree(form, "forge.home.kind not set → gitea", "forge.work.kind gitlab → not set")
	if s.ask(http.StatusOK, settingsPath, form); !strings.Contains(s.settings(), "gitea.example") || strings.Contains(s.settings(), "work") {
		t.Errorf("the file is\n%s", s.settings())
	}
}

func TestOnlyWhatWasShownIsSaved(t *testing.T) {
	s := newSite(t, handWritten)
	form := s.form(generalSection)
	form.Set("deadline", "3s")
	s.agree(form, "→ 3s")
	form.Set("mode", "audit")
	s.shows(s.ask(http.StatusOK, settingsPath, form), "enforce → audit loosens the guard")

	for key, value := range map[string]string{"mode": "off", "deadline": "soon"} {
		wrong := s.form(generalSection)
		wrong.Set(key, value)
		s.shows(s.ask(http.StatusUnprocessableEntity, settingsPath, wrong), key)
	}
	if s.settings() != handWritten {
		t.Errorf("the file is\n%s", s.settings())
	}

	s.agree(form)
	must(t, os.WriteFile(s.paths.Config, []byte("# Changed elsewhere.\n"), 0o600))
	s.ask(http.StatusConflict, settingsPath, form)
	must(t, os.WriteFile(s.paths.Config, []byte("mode = "), 0o600))
	s.shows(s.ask(http.StatusUnprocessableEntity, settingsPath, nil), "text editor")
}
