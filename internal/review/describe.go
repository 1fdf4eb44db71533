package review

import (
	"fmt"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/llm"
	"github.com/airlock/airlock/internal/text/word"
)

// This file puts a result into plain words, for every place that shows one.

// Count writes a number with its noun.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Short abbreviates a commit.
func Short(commit string) string { return word.Clip(commit, 8) }

// Headline is the status in a few words.
func (r *Result) Headline() string {
	findings := Count(len(r.Findings), "finding")
	if len(r.Findings) > 0 {
		findings += " (" + r.bySeverity() + ")"
	}
	switch r.Status {
	case Clean:
		return "no findings"
	case Findings:
		return findings
	case Incomplete:
		return "incomplete, with " + findings + " so far"
	case Skipped:
		return "skipped"
	}
	return "failed"
}

func (r *Result) bySeverity() string {
	var counts []string
	for _, name := range severityNames() {
		if n := len(slices.DeleteFunc(slices.Clone(r.Findings), func(f Finding) bool { return f.Severity.String() != name })); n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, name))
		}
	}
	return strings.Join(counts, ", ")
}

// Coverage says what was reviewed. It is empty if nothing was.
func (r *Result) Coverage() string {
	switch {
	case r.Status == Skipped || r.Status == Failed:
		return ""
	case r.Since == r.Head:
		return fmt.Sprintf("Nothing is new since the review of %s.", Short(r.Head))
	}
	since := ""
	if r.Since != "" {
		since = " since " + Short(r.Since)
	}
	return fmt.Sprintf("Reviewed %s in %s%s, for %s.", Count(r.ChangedLines, "changed line"), Count(r.Files, "file"), since, strings.Join(r.Agents, ", "))
}

// Omissions says which findings are not shown, and why.
func (r *Result) Omissions() (sentences []string) {
	d := r.Dropped
	if len(d.Unsafe) > 0 {
		var reasons []string
		for _, verdict := range slices.Compact(slices.Clone(d.Unsafe)) {
			reasons = append(reasons, string(verdict))
		}
		sentences = append(sentences, fmt.Sprintf("The safety audit removed %s (%s).", Count(len(d.Unsafe), "finding"), strings.Join(reasons, ", ")))
	}
	var counts []string
	for _, cause := range [...]struct {
		count int
		words string
	}{
		{d.Misquoted, "whose quote is not in the code"}, {d.Unsupported, "that the code does not support"},
		{d.BelowFloor, "below the severity floor"}, {d.Outdated, "fixed or outdated"}, {len(r.Dismissed), "dismissed"},
	} {
		if cause.count > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", cause.count, cause.words))
		}
	}
	if counts != nil {
		sentences = append(sentences, "Not shown: "+strings.Join(counts, ", ")+".")
	}
	return sentences
}

// UnreviewedByReason groups the files, with the reasons that make a review incomplete first.
func (r *Result) UnreviewedByReason() (reasons []Reason, paths map[Reason][]string) {
	paths = map[Reason][]string{}
	for _, file := range r.Unreviewed {
		switch {
		case paths[file.Reason] != nil:
		case file.Reason.isDeliberate():
			reasons = append(reasons, file.Reason)
		default:
			reasons = slices.Insert(reasons, 0, file.Reason)
		}
		paths[file.Reason] = append(paths[file.Reason], file.Path)
	}
	return reasons, paths
}

// Where names the place of a detection.
func Where(d llm.Detection) string {
	if d.Path == "" {
		return "the " + d.Source
	}
	return Place{Path: d.Path, Line: d.Line}.Location()
}

// Cost says what was used.
func Cost(s llm.Spending) string {
	text := fmt.Sprintf("%d tokens in", s.Sent())
	if s.CacheRead > 0 {
		text += fmt.Sprintf(" (%d cached)", s.CacheRead)
	}
	text += fmt.Sprintf(", %d out", s.Output)
	switch {
	case s.UnpricedTokens > 0 && s.Cost == 0:
		return text + ", price unknown"
	case s.UnpricedTokens > 0:
		return text + fmt.Sprintf(", over $%.3f", s.Cost)
	}
	return text + fmt.Sprintf(", $%.3f", s.Cost)
}
