package tui

import (
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/llm"
	"github.com/airlock/airlock/internal/review"
	"github.com/airlock/airlock/internal/tui/ink"
	"github.com/airlock/airlock/internal/workbench"
)

// concerns are the reasons to read a review's facts.
func concerns(r *workbench.Review) (words []string) {
	if len(r.Result.Detections) > 0 {
		words = append(words, "possible prompt injection")
	}
	if r.Result.Status == review.Incomplete || r.Result.Status == review.Failed {
		words = append(words, string(r.Result.Status))
	}
	if r.Outdated {
		words = append(words, "of an earlier commit")
	}
	return words
}

func reviewFacts(r *workbench.Review, width int) []ink.Line {
	result := r.Result
	rows := dotted(ink.Bold.Of(result.Headline()), ink.Faint.Of(review.Short(result.Head)), ink.Faint.Of(ago(result.Time))).Wrap(width)
	if r.Outdated {
		rows = append(rows, warning("This review is of another commit than the one shown. Press r to review that.", width)...)
	}
	rows = append(rows, detections(result.Detections, width)...)
	for _, text := range result.Problems {
		rows = append(rows, problem(text, width)...)
	}
	sentences := slices.Concat([]string{result.Coverage()}, result.Omissions(), result.Notes)
	reasons, paths := result.UnreviewedByReason()
	for _, reason := range reasons {
		sentences = append(sentences, "Not reviewed ("+string(reason)+"): "+strings.Join(paths[reason], ", "))
	}
	for _, sentence := range sentences {
		if sentence != "" {
			rows = append(rows, ink.Plain.Paragraphs(sentence, width)...)
		}
	}
	if result.Spending.Calls > 0 {
		rows = append(rows, ink.Faint.Paragraphs(result.Model+": "+review.Cost(result.Spending), width)...)
	}
	return rows
}

func detections(all []llm.Detection, width int) (rows []ink.Line) {
	for _, d := range all {
		rows = append(rows, warning("Possible prompt injection in "+review.Where(d)+": text that "+d.Reason+". Read it yourself.", width)...)
	}
	return rows
}
