package edit

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func dotted(key string) Key { return strings.Split(key, ".") }

type change func(*Document) error

func set(key string) change {
	return func(d *Document) error { return d.Set(dotted(key), ValueOf("new")) }
}

func unset(key string) change { return func(d *Document) error { return d.Unset(dotted(key)) } }

func addToA(d *Document) error { return d.Append(dotted("a"), "x", "y") }

func remove(key, item string) change {
	return func(d *Document) error { _, err := d.Remove(dotted(key), item); return err }
}

func TestChangesKeepTheRest(t *testing.T) {
	addRule := func(d *Document) error { return d.AddTables("rule", []Field{{"id", ValueOf("b")}}) }
	removeRule := func(d *Document) error { _, err := d.RemoveTable("rule", "id", "b"); return err }
	tests := []struct {
		name, before string
		change       change
		after        string
	}{
		{"a value is replaced beside its comment", "a  =\t\"old\"  # why\n", set("a"), "a  =\t'new'  # why\n"},
		{"a value of several lines is replaced", "a = \"\"\"\n[b]\n\"\"\"\nc = 1", set("a"), "a = 'new'\nc = 1"},
		{"a new key joins its table", "[a]\n  b = 1\n\n# next\n[c]\n", set("a.d"), "[a]\n  b = 1\n  d = 'new'\n\n# next\n[c]\n"},
		{"a top key goes above the first heading's comment", "# file\n\n# table\n[a]\n", set("b"), "# file\n\nb = 'new'\n\n# table\n[a]\n"},
		{"a new table goes last", "a = 1", set("b.c.d"), "a = 1\n\n[b.c]\nd = 'new'\n"},
		{"an empty file", "", set("a.b"), "[a]\nb = 'new'\n"},
		{"dotted keys stay dotted", "a.b = 1\n[c]\n", set("a.d"), "a.b = 1\na.d = 'new'\n[c]\n"},
		{"an inline table grows", "a = { b = 1 } # c\n", set("a.d"), "a = { b = 1, d = 'new' } # c\n"},
		{"a parent table comes after its child", "[a.b]\nc = 1\n", set("a.d"), "[a.b]\nc = 1\n\n[a]\nd = 'new'\n"},
		{"a key in a comment or a string is none", "# a = 1\nb = 'a = 2'\n", set("a"), "# a = 1\nb = 'a = 2'\na = 'new'\n"},
		{"letter case counts", "A = 1\n", set("a"), "A = 1\na = 'new'\n"},

		{"a line goes", "[a]\n# b\nb = 1 # one\nc = 2\n", unset("a.b"), "[a]\n# b\nc = 2\n"},
		{"a heading goes with its last key", "z = 1\n\n[a]\nb = 1\n", unset("a.b"), "z = 1\n"},
		{"but not with a comment", "[a]\n# c\nb = 1\n", unset("a.b"), "[a]\n# c\n"},
		{"a table goes with those in it", "[a]\nb = 1\n[z]\ny = 1\n[a.c]\nd = 1\n", unset("a"), "[z]\ny = 1\n"},
		{"the first of an inline table", "a = { b = 1, c = 2 }\n", unset("a.b"), "a = { c = 2 }\n"},
		{"the last of an inline table", "a = { b = 1, c = 2 }\n", unset("a.c"), "a = { b = 1 }\n"},
		{"an absent key", "a = 1\n", unset("b"), "a = 1\n"},

		{"a list of one line", "a = [\"w\"] # c\n", addToA, "a = [\"w\", 'x', 'y'] # c\n"},
		{"an empty list", "a = []\n", addToA, "a = ['x', 'y']\n"},
		{"a list of several lines", "a = [\n\t'w' # ], c\n]\n", addToA, "a = [\n\t'w', # ], c\n\t'x',\n\t'y',\n]\n"},
		{"an absent list", "", addToA, "a = ['x', 'y']\n"},
		{"an item goes with its line", "a = [\n  'v', # c\n  'w',\n]\n", remove("a", "v"), "a = [\n  'w',\n]\n"},
		{"an item goes each time", "a = ['v', 'w', 'v']\n", remove("a", "v"), "a = ['w']\n"},

		{"a repeated table is added", "[[rule]]\nid = 'a'\n", addRule, "[[rule]]\nid = 'a'\n\n[[rule]]\nid = 'b'\n"},
		{"and removed", "[[rule]]\nid = 'a'\n\n[[rule]]\nid = 'b'\n\n# c\n[[rule]]\n", removeRule, "[[rule]]\nid = 'a'\n\n# c\n[[rule]]\n"},
	}
	for _, tt := range tests {
		for _, newline := range []string{"\n", "\r\n"} {
			before, after := strings.ReplaceAll(tt.before, "\n", newline), tt.after
			if before != tt.before {
				after = strings.ReplaceAll(after, "\n", newline)
			}
			d, err := Parse(before)
			if err == nil {
				err = tt.change(d)
			}
			if err != nil || d.String() != after {
				t.Errorf("%s: got %q, %v; want %q", tt.name, d, err, after)
			}
		}
	}
}

func TestAChangeThatDoesNotFitChangesNothing(t *testing.T) {
	for before, change := range map[string]change{"a = 1\n": set("a.b"), "[a]\n": set("a"), "[[a]]\n": set("a.b.c"), "a = 'text'\n": addToA, "a = [[]]\n": addToA} {
		d, err := Parse(before)
		if err != nil {
			t.Fatal(err)
		}
		if err := change(d); err == nil || d.String() != before {
			t.Errorf("%q became %q, with the error %v", before, d, err)
		}
	}
}

func TestSaveKeepsTheEncoding(t *testing.T) {
	for before, after := range map[string]string{
		"\xef\xbb\xbfa=1":         "\xef\xbb\xbfa=2",
		"\xff\xfea\x00=\x001\x00": "\xff\xfea\x00=\x002\x00",
		"\xfe\xff\x00a\x00=\x001": "\xfe\xff\x00a\x00=\x002",
	} {
		file := openWith(t, before)
		must(t, file.Set(Key{"a"}, ValueOf(2)))
		must(t, file.Save())
		if got, _ := os.ReadFile(file.Path); string(got) != after {
			t.Errorf("%q became %q, want %q", before, got, after)
		}
	}
}

func TestSaveLosesNoOtherChange(t *testing.T) {
	file := openWith(t, "a = 1\n")
	must(t, file.Set(Key{"a"}, ValueOf(2)))
	must(t, os.WriteFile(file.Path, []byte("b = 1\n"), 0o600))
	if err := file.Save(); err == nil || !strings.Contains(err.Error(), "meanwhile") {
		t.Errorf("Save() = %v", err)
	}
}

func openWith(t *testing.T, content string) *File {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config.toml")
	must(t, os.WriteFile(path, []byte(content), 0o600))
	file, err := open(path, func(key Key) Key { return key })
	must(t, err)
	return file
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
