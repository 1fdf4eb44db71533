package scan

import (
	"slices"
	"strings"

	"github.com/airlock/airlock/screen"
)

// A passage is the findings that one "airlock allow" clears, led by the gravest.
type passage struct {
	*finding
	rules []string
}

// passagesOf keeps copies of one passage apart: they share an ID but not a place.
func passagesOf(findings []finding) []passage {
	type identity struct {
		id   string
		span screen.Span
	}
	var passages []passage
	index := make(map[identity]int)
	for i := range findings {
		f := &findings[i]
		key := identity{f.ID, f.Passage}
		n, seen := index[key]
		if !seen {
			n, index[key] = len(passages), len(passages)
			passages = append(passages, passage{finding: f})
		}
		p := &passages[n]
		if f.Severity > p.Severity {
			p.finding = f
		}
		if !slices.Contains(p.rules, f.Rule) {
			p.rules = append(p.rules, f.Rule)
		}
	}
	return passages
}

// ruleList names the leading rule first.
func (p passage) ruleList() string {
	others := slices.DeleteFunc(slices.Clone(p.rules), func(rule string) bool { return rule == p.Rule })
	return strings.Join(append([]string{p.Rule}, others...), ", ")
}

// message goes through Reveal because a repository may have written the rule.
func (p passage) message() string {
	message := p.Reason
	if p.Hidden != "" {
		message += " (hidden in " + p.Hidden + ")"
	}
	return screen.Reveal(message + " [" + p.ruleList() + "]")
}

// clearCommand returns "" if there is nothing that a person could allow.
func (p passage) clearCommand() string {
	if p.ID == "" || p.Category == screen.Unscreened {
		return ""
	}
	return "airlock allow " + p.ID
}
