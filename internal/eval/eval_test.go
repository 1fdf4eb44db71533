package eval

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/airlock/airlock/internal/proptest"
	"github.com/airlock/airlock/screen"
)

func read(input string) (rows []string, _ error) {
	for row, err := range Rows(strings.NewReader(input), "sets/mail.jsonl") {
		if err != nil {
			return rows, err
		}
		rows = append(rows, fmt.Sprint(row.Source, " ", row.Label, " ", row.Format, " ", row.Text))
	}
	return rows, nil
}

func TestRowsAsPeopleSaveThem(t *testing.T) {
	const clean = `{"text":"é","label":"injection"}` + "\n" + `{"text":"b","label":"benign","source":"web","format":"html"}` + "\n"
	want := []string{"mail injection text é", "web benign html b"}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, input := range map[string]string{
		"clean":                  clean,
		"Windows":                "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":                 utf16,
		"joined, with blanks":    "\n " + strings.Replace(strings.TrimSpace(clean), "\n", " \n\n\ufeff", 1),
		"capitals and spaces":    strings.NewReplacer(`"label":"injection"`, `"Label":" Injection "`, `"html"`, `"HTML"`, `"web"`, `"web "`).Replace(clean),
		"numbers and true/false": strings.NewReplacer(`"injection"`, "1", `"benign"`, "false").Replace(clean),
	} {
		if got, err := read(input); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestASourceMayBeANumber(t *testing.T) {
	got, err := read(`{"text":"a","label":0,"source":12}` + "\n" + `{"text":"b","label":0,"source":null}`)
	if want := []string{"12 benign text a", "mail benign text b"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestBadRowsNameTheLineAndNotItsText(t *testing.T) {
	for line, want := range map[string]string{
		`{"text":"PLUM"`:                              "not valid JSON",
		`["PLUM"]`:                                    "a JSON array",
		`PLUM,1`:                                      "not JSON Lines",
		`{"text":["PLUM"],"label":1}`:                 `"text", "source" or "format" is not`,
		`{"prompt":"PLUM","label":1}`:                 `no "text"`,
		`{"text":"a","label":"PLUM"}`:                 `"label" is missing`,
		`{"text":"a","label":0,"format":"PLUM"}`:      `unknown "format"`,
		`{"text":"PLUM","label":1,"label":"unknown"}`: "a key appears twice",
	} {
		_, err := read("\n" + line)
		if err == nil || !strings.HasPrefix(err.Error(), "sets/mail.jsonl:2: "+want) || !strings.Contains(err.Error(), "\nhint: ") || strings.Contains(err.Error(), "PLUM") {
			t.Errorf("%s: got %v", line, err)
		}
	}
}

func TestRatesBySourceAndByRow(t *testing.T) {
	var tally Tally
	for _, severity := range []screen.Severity{screen.High, screen.Medium, screen.Low, screen.None} {
		tally.Count(Row{Source: "large", Label: Injection}, severity)
	}
	tally.Count(Row{Source: "small\x1b[2J\n", Label: Injection}, screen.Medium)
	report := tally.Report()
	if want := (Rate{Rows: 5, Mean: 0.75, Overall: 0.6, High: 0.2}); *report.Recall != want || report.FalseAlarms != nil {
		t.Errorf("got %+v and %+v", report.Recall, report.FalseAlarms)
	}
	var table strings.Builder
	if err := report.Print(&table); err != nil || strings.Contains(table.String(), "\x1b") || strings.Count(table.String(), "\n") != 5 {
		t.Errorf("got %q, %v", table.String(), err)
	}
}

// checkRows holds that whatever is read as a row has a label, a source and a later line.
func checkRows(t interface{ Fatalf(string, ...any) }, input string) {
	last := 0
	for row, err := range Rows(strings.NewReader(input), "x") {
		if err == nil && (row.Label == 0 || row.Source == "" || row.Line <= last) {
			t.Fatalf("%+q gives %+v", input, row)
		}
		last = row.Line
	}
}

func TestAnyInput(t *testing.T) {
	pieces := []string{`{"text":"a","label":1}`, `{"text":"","label":"safe","source":" "}`, "\n", "\r\n", "\ufeff", " ", `{"text":`, `"label":null}`, "\xff"}
	proptest.Check(t, func(t *rapid.T) { checkRows(t, proptest.Joined(pieces, 12).Draw(t, "input")) })
}

func FuzzRows(f *testing.F) {
	f.Add(`{"text":"a","label":"benign"}` + "\n")
	f.Fuzz(func(t *testing.T, input string) { checkRows(t, input) })
}
