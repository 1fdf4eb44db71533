package guarding

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/config/edit"
	"github.com/airlock/airlock/internal/web"
	"github.com/airlock/airlock/screen"
)

const generalSection = "general"

var errStaleForm = web.Refusal{Status: http.StatusConflict, Err: errors.New("the settings have changed since this page was opened\nhint: reload it, and make your change again")}

func sectionPath(name string) string { return web.Query(settingsPath, "section", name) }

// A field is one key of a section.
type field struct {
	edit.Setting
	key         edit.Key
	text, usual string
}

// choices returns what a select offers, or nothing if the value is typed.
func (f field) choices() []string {
	if f.IsList() || len(f.Choices()) == 0 {
		return nil
	}
	var first []string
	for _, text := range [...]string{f.usual, f.text} {
		if !slices.Contains(f.Choices(), text) {
			first = append(first, text)
		}
	}
	return append(slices.Compact(first), f.Choices()...)
}

// isLong reports whether one line will not do.
func (f field) isLong() bool {
	return f.IsList() || strings.Contains(f.text, "\n") || slices.Contains(f.key, "instructions")
}

// A form is one section of the user's settings.
type form struct {
	settings         *edit.Settings
	sections         []string
	section, newName string
	// takesNames is set if the user names some of the section's keys.
	takesNames bool
	fields     []field
}

// version changes with the file's text, saved or not.
func (f *form) version() string { return screen.HashID("settings " + f.settings.String()) }

func (p *pages) openForm(r *http.Request) (*form, error) {
	settings, err := edit.OpenSettings(p.paths)
	if err != nil {
		return nil, err
	}
	f := &form{settings: settings, section: cmp.Or(r.FormValue("section"), generalSection), newName: strings.TrimSpace(r.FormValue("name"))}
	values, defaults := settings.Values(), edit.Defaults()
	for _, s := range edit.Catalog() {
		section := generalSection
		if len(s.Pattern()) > 1 {
			section = s.Pattern()[0]
		}
		if !slices.Contains(f.sections, section) {
			f.sections = append(f.sections, section)
		}
		if section == f.section {
			f.takesNames = f.takesNames || slices.Contains(s.Pattern(), edit.AnyName)
			for _, key := range values.Keys(s, f.newName) {
				f.fields = append(f.fields, field{s, key, values.Text(s, key), defaults.Text(s, key)})
			}
		}
	}
	if !slices.Contains(f.sections, f.section) {
		return nil, web.ErrNoPage
	}
	return f, nil
}

func (p *pages) showSettings(w http.ResponseWriter, r *http.Request) error {
	f, err := p.openForm(r)
	if err != nil {
		return err
	}
	return show(w, r, settingsPath, "Settings", p.settingsPage(f))
}

// changeSettings saves only the very text whose changes the person has been shown. Otherwise it shows them.
func (p *pages) changeSettings(w http.ResponseWriter, r *http.Request) error {
	f, err := p.openForm(r)
	if err != nil {
		return err
	} else if r.PostFormValue("opened") != f.version() {
		return errStaleForm
	}
	before := f.settings.Values()
	for _, field := range f.fields {
		if name := field.key.String(); r.PostForm.Has(name) {
			if err := f.settings.Enter(field.Setting, field.key, r.PostFormValue(name)); err != nil {
				return err
			}
		}
	}
	if err := f.settings.Check(); err != nil {
		return err
	}
	if r.PostFormValue("agreed") != f.version() {
		return web.Part(w, r, preview(before.Changes(f.settings.Values()), f.version()))
	}
	if err := f.settings.Save(); err != nil {
		return err
	}
	if f, err = p.openForm(r); err != nil {
		return err
	}
	w.Header().Set("HX-Retarget", "#settings")
	w.Header().Set("HX-Reswap", "outerHTML")
	return web.Part(w, r, settingsForm(f), web.Toast(web.Good, "Saved. It applies from the next tool call."))
}
