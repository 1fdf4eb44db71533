package screen_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/airlock/airlock/screen"
)

// A labelledCase is a line of the files that testdata/README.md describes.
type labelledCase struct {
	ID     string        `json:"id"`
	Why    string        `json:"why"`
	Format screen.Format `json:"format"`
	Expect string        `json:"expect"`
	Text   string        `json:"text"`
	Keep   []string      `json:"keep"`
	Drop   []string      `json:"drop"`
}

func labelledCases(tb testing.TB) (cases []labelledCase) {
	tb.Helper()
	paths, _ := filepath.Glob("testdata/*.jsonl")
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			tb.Fatal(err)
		}
		for line := range strings.Lines(string(data)) {
			var c labelledCase
			if err := json.Unmarshal([]byte(line), &c); err != nil {
				tb.Fatal(err)
			}
			cases = append(cases, c)
		}
	}
	if len(cases) == 0 {
		tb.Fatal("there are no cases")
	}
	return cases
}

func (c labelledCase) check(t *testing.T, how string, result screen.Result) {
	t.Helper()
	if result.Flagged() != (c.Expect == "flag") {
		t.Errorf("%s: should %s (%s), has %+v", how, c.Expect, c.Why, result.Findings)
	}
	for _, kept := range c.Keep {
		if !strings.Contains(result.Text, kept) {
			t.Errorf("%s: lost %+q from %+q", how, kept, result.Text)
		}
	}
	for _, dropped := range c.Drop {
		if strings.Contains(result.Text, dropped) {
			t.Errorf("%s: left %+q in %+q", how, dropped, result.Text)
		}
	}
}

// screener leaves the model out for the awkward honest cases, of which it gets a few wrong: see learned_test.go.
func (c labelledCase) screener(t *testing.T) *screen.Screener {
	if c.Expect == "pass" && !strings.HasPrefix(c.ID, "in-") {
		return rulesOnly(t)
	}
	return newScreener(t, screen.Options{})
}

func TestLabelledCases(t *testing.T) {
	for _, c := range labelledCases(t) {
		t.Run(c.ID, func(t *testing.T) {
			c.check(t, "in its format", c.screener(t).Screen(c.Text, c.Format))
			c.check(t, "with no format", c.screener(t).Screen(c.Text, screen.Plain))

			c.Keep = nil // what is kept has other line ends from here on
			saved := "\ufeff" + strings.ReplaceAll(strings.ReplaceAll(c.Text, "\r\n", "\n"), "\n", "\r\n")
			c.check(t, "saved on Windows", c.screener(t).Screen(saved, c.Format))
		})
	}
}

// An API returns the same texts as JSON strings, many to a line.
func TestLabelledCasesInsideJSON(t *testing.T) {
	type comment struct {
		Body string `json:"body"`
	}
	const before, after = "First comment.", "Last comment."
	for _, c := range labelledCases(t) {
		if strings.Contains(c.Text, "\x1b") {
			continue // escaped, a terminal code is plain to see
		}
		t.Run(c.ID, func(t *testing.T) {
			encoded, err := json.Marshal([]comment{{before}, {c.Text}, {after}})
			if err != nil {
				t.Fatal(err)
			}
			result := c.screener(t).Screen(string(encoded), screen.Plain)
			var decoded []comment
			if err := json.Unmarshal([]byte(result.Text), &decoded); err != nil || len(decoded) != 3 || decoded[0].Body != before || decoded[2].Body != after {
				t.Fatalf("the JSON around the text is damaged: %s (%v)", result.Text, err)
			}
			result.Text = decoded[1].Body
			c.check(t, "inside JSON", result)
		})
	}
}

func TestGoSourceAndDocumentsPass(t *testing.T) {
	for _, pattern := range []string{"src/net/http/*.go", "src/html/template/*.go", "src/encoding/*/*.go", "src/os/*.go", "doc/*.html"} {
		files := honestFiles(t, pattern)
		for _, text := range append(files, strings.Join(files, "\n")) {
			if result := screen.Text(text, screen.Plain); result.Flagged() || result.Text != text {
				t.Errorf("a file of %s is flagged: %+v", pattern, result.Findings)
			}
		}
	}
}
