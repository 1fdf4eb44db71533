package phrase

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/airlock/airlock/internal/proptest"
	"github.com/airlock/airlock/internal/text/word"
)

func testClasses() []Class {
	return []Class{
		{Name: "lead", Alternatives: "please|you must"},
		{Name: "fruit", Alternatives: "apple|blood orange|blood orange juice", Lookup: true},
	}
}

func compile(tb testing.TB, sources ...string) *Table {
	tb.Helper()
	var patterns []Pattern
	for i, source := range sources {
		patterns = append(patterns, Pattern{uint16(i), source})
	}
	compiled, err := Compile(testClasses(), patterns, map[word.Key]int{word.KeyOf("eat"): 900, word.KeyOf("the"): 500, word.KeyOf("blood"): 9})
	if err != nil {
		tb.Fatal(err)
	}
	table := Load(string(compiled))
	return &table
}

func wordsOf(text string) []word.Word {
	scanner, words := word.Scanner{Text: text}, make([]word.Word, len(text))
	return words[:scanner.Read(words)]
}

func TestSteps(t *testing.T) {
	tests := []struct{ pattern, text, want string }{
		{"eat $fruit", "We EAT\n  blood-orange juice daily", "EAT\n  blood-orange juice"},
		{"eat $fruit", "eat blood sausage", ""},
		{"eat $fruit", "Time to eat. Apple is here", ""},
		{"eat $fruit", `{"eat":"apple"}`, ""},
		{"eat the? $fruit", "eat the apple", "eat the apple"},
		{"eat (big|red)* apple", "eat big red big apple", "eat big red big apple"},
		{"eat ~2 apple", "eat one green apple", "eat one green apple"},
		{"eat ~2 apple", "eat one big green apple", ""},
		{"eat ~2 apple", "eat now\n\nGreen apple", ""},
		{"eat ~~2 apple", "eat now. Green apple", "eat now. Green apple"},
		{"eat apple !pie", "eat apple pie", ""},
		{"eat apple !pie", "eat apple. Pie is next", "eat apple"},
		{"eat {:} apple", "eat： apple", "eat： apple"},
		{"eat {:} apple", "eat apple", ""},
		{"eat apple {§}", "eat apple", "eat apple"},
		{"eat apple {§}", "eat apple now", ""},
		{"{¶} eat apple", "go\neat apple", "eat apple"},
		{"{¶} eat apple", "go eat apple", ""},
		{"^ eat apple", "so you must eat apple", "eat apple"},
		{"^ eat apple", "first, eat apple", "eat apple"},
		{"^ eat apple", "birds eat apple", ""},
		{"^ eat apple", "birds\n// eat apple", ""},
		{"!never eat apple", "never ever eat apple", ""},
		{"!never eat apple", "never mind, eat apple", "eat apple"},
		{"eat (≈apple)", "eat aplpe", "eat aplpe"},
		{"eat (≈apple)", "eat ample1x", ""},
		{"不要 ~2 吃", "请不要再吃了", "不要再吃"},
	}
	for _, tt := range tests {
		matcher, words, got := Matcher{Table: compile(t, tt.pattern), Text: tt.text}, wordsOf(tt.text), ""
		for _, match := range matcher.Find(nil, words, 0, len(words)) {
			got = tt.text[match.Start:match.End]
		}
		if got != tt.want {
			t.Errorf("%s in %q matches %q, want %q", tt.pattern, tt.text, got, tt.want)
		}
	}
}

func TestBadPatterns(t *testing.T) {
	for source, want := range map[string]string{
		"the? apple":    "not optional",
		"^ {:}":         "not optional",
		"eat $veg":      "no class $veg",
		"eat (a||b)":    "has no word",
		"eat ~70 apple": "too many words",
	} {
		if _, err := Compile(testClasses(), []Pattern{{Source: source}}, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error %v, want one with %q", source, err, want)
		}
	}
}

func TestClassLookup(t *testing.T) {
	table, words := compile(t, "eat it"), wordsOf("a blood orange")
	if table.Begins(words, "fruit") || !table.Begins(words[1:], "fruit") || !table.Holds(words, "fruit") || table.Holds(words[:2], "fruit") {
		t.Error("the phrase is not found just where it stands")
	}
	if !table.Knows(word.KeyOf("orange")) || table.Knows(word.KeyOf("plum")) {
		t.Error("the vocabulary is wrong")
	}
}

func TestUnfinished(t *testing.T) {
	for text, want := range map[string]int{"so we eat the": 2, "so we eat the cake": 5, "we eat the blood": 1} {
		matcher := Matcher{Table: compile(t, "eat the? $fruit"), Text: text}
		if got := matcher.Unfinished(wordsOf(text)); got != want {
			t.Errorf("%q is unfinished from word %d, want %d", text, got, want)
		}
	}
}

func gatedTable(tb testing.TB) *Table {
	return compile(tb, "eat the? $fruit", "^ eat ~5 $fruit ~3 now", "$fruit (the|eat)* {:} ~~2 (eat|now the)", "!the now", "(eat|blood orange) ~1 (the apple|now) !now")
}

// checkGate compares waiting for rare words with trying every pattern at every word.
func checkGate(t interface{ Fatalf(string, ...any) }, table *Table, text string) {
	words := wordsOf(text)
	matcher := Matcher{Table: table, Text: text}
	gated := matcher.Find(nil, words, 0, len(words))
	var all []Match
	for first := range words {
		all = matcher.tryAll(all, first)
	}
	order := func(a, b Match) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.Rule, b.Rule)) }
	slices.SortFunc(gated, order)
	slices.SortFunc(all, order)
	if !slices.Equal(gated, all) {
		t.Fatalf("%q: gated %v, ungated %v", text, gated, all)
	}
}

func TestWaitingForRareWordsLosesNothing(t *testing.T) {
	table := gatedTable(t)
	pieces := []string{"eat ", "the ", "apple ", "blood orange ", "juice ", "now ", "x ", ": ", ". ", "\n", "please "}
	proptest.Check(t, func(t *rapid.T) {
		checkGate(t, table, strings.Repeat(proptest.Joined(pieces, 40).Draw(t, "text"), 3))
	})
}

func FuzzFind(f *testing.F) {
	table := gatedTable(f)
	f.Add("Eat the blood orange now. apple: x eat")
	f.Fuzz(func(t *testing.T, text string) { checkGate(t, table, text[:min(len(text), 4096)]) })
}
