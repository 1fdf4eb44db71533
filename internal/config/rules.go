package config

import (
	"strings"

	"github.com/airlock/airlock/screen"
)

type ruleFile struct {
	Rules []struct {
		ID       string           `toml:"id"`
		Category string           `toml:"category"`
		Severity *screen.Severity `toml:"severity"`
		Reason   string           `toml:"reason"`
		Pattern  string           `toml:"pattern"`
		Match    []string         `toml:"match"`
		NoMatch  []string         `toml:"no_match"`
	} `toml:"rule"`
}

func readRules(path string) ([]screen.Rule, error) {
	file, err := ReadFile(path)
	if err != nil {
		return nil, err
	}
	var written ruleFile
	if err := file.decode(&written); err != nil {
		return nil, err
	}
	var rules []screen.Rule
	for _, w := range written.Rules {
		rule := screen.Rule{
			ID: strings.TrimSpace(w.ID), Category: screen.Category(strings.ToLower(strings.TrimSpace(w.Category))),
			Reason: w.Reason, Pattern: w.Pattern, Match: w.Match, NoMatch: w.NoMatch,
		}
		if w.Severity != nil {
			if rule.Severity = *w.Severity; rule.Severity == screen.None {
				continue
			}
		}
		rules = append(rules, rule)
	}
	if _, err := screen.New(screen.Options{Rules: rules}); err != nil {
		return nil, file.errorAt(firstQuoted(err.Error()), err.Error())
	}
	return rules, nil
}
