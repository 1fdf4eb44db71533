package screen

import (
	"flag"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/text/phrase"
	"github.com/airlock/airlock/internal/text/word"
)

var update = flag.Bool("update", false, "rewrite phrases.bin from the rules")

func builtinRules(yield func(ruleID, *rule) bool) {
	for g, group := range ruleGroups {
		for i := range group {
			if !yield(ruleID(g<<8|i), &group[i]) {
				return
			}
		}
	}
}

func wordFrequencies(t *testing.T) map[word.Key]int {
	list, err := os.ReadFile("testdata/common-words.txt")
	if err != nil {
		t.Fatal(err)
	}
	frequency := map[word.Key]int{}
	for line := range strings.Lines(string(list)) {
		number, words, _ := strings.Cut(line, " ")
		if perMillion, err := strconv.Atoi(number); err == nil {
			for _, key := range word.Keys(words) {
				frequency[key] = max(frequency[key], perMillion)
			}
		}
	}
	return frequency
}

func TestPhraseTableIsCurrent(t *testing.T) {
	var patterns []phrase.Pattern
	for id, r := range builtinRules {
		for _, source := range r.patterns {
			patterns = append(patterns, phrase.Pattern{Rule: uint16(id), Source: source})
		}
	}
	table, err := phrase.Compile(wordClasses[:], patterns, wordFrequencies(t))
	if err != nil {
		t.Fatal(err)
	}
	if *update {
		if err := os.WriteFile("phrases.bin", table, 0o644); err != nil {
			t.Fatal(err)
		}
	} else if string(table) != phraseTable {
		t.Fatal("phrases.bin is out of date: run go generate ./screen")
	}
}

func TestRulesJudgeTheirOwnExamples(t *testing.T) {
	for id, r := range builtinRules {
		if r.category == Unscreened || r.category == SplitPayload || id.isLearned() {
			continue // these take more than a short string; see limits_test.go, seam_test.go and learned_test.go
		}
		t.Run(r.id, func(t *testing.T) {
			matches := func(text string) bool {
				hits, _ := layer{Screener: defaults(), text: text}.sweep(nil)
				return slices.ContainsFunc(hits, func(h hit) bool { return h.rule == id })
			}
			if len(r.match) == 0 || len(r.noMatch) == 0 {
				t.Error("a rule needs examples of both kinds")
			}
			for _, text := range r.match {
				if !matches(text) {
					t.Errorf("misses %+q", text)
				}
			}
			for _, text := range r.noMatch {
				if matches(text) {
					t.Errorf("matches %+q", text)
				}
				if result := defaults().RulesOnly().Screen(text, Plain); result.Flagged() {
					t.Errorf("%+q is flagged by another rule: %+v", text, result.Findings)
				}
			}
		})
	}
}

func TestEveryRuleIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../docs/detection.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range builtinRules {
		row := "| `" + string(r.category) + "` | `" + r.id + "` |"
		if r.patterns != nil {
			row += " " + r.visible.String() + " | " + r.hidden.String() + " |"
		}
		if !strings.Contains(string(page), row) {
			t.Errorf("docs/detection.md has no row %s", row)
		}
	}
}
