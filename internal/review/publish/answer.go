package publish

import (
	"fmt"
	"strings"

	"github.com/airlock/airlock/internal/action"
	"github.com/airlock/airlock/internal/review"
	"github.com/airlock/airlock/outbound"
)

// Answer returns the comment for a result of [review.Ask]. If that has no answer, the comment gives excuse instead.
func Answer(filter *outbound.Filter, question string, result *review.Result, excuse string) outbound.Text {
	page := page{filter: filter}
	// The comment stands alone, so it says what it answers, unless that might repeat an attack.
	if len(result.Detections) == 0 && result.Answer != "" {
		first, _, _ := strings.Cut(strings.TrimSpace(question), "\n")
		page.add("> " + plain(filter.Plain(first).String()))
	}
	if result.Answer == "" {
		page.add("airlock could not answer the question: " + excuse + ".")
	}
	page.add(result.Answer)
	page.detections(result)
	if result.Answer != "" {
		page.add(fmt.Sprintf("<sub>Written by a model (%s) about %s; this is not an approval. This run: %s.</sub>",
			plain(result.Model), review.Short(result.Head), review.Cost(result.Spending)))
	}
	return page.text()
}

// Answers returns those that the thread has, oldest first.
func Answers(thread *action.Thread) (earlier []review.Exchange) {
	for _, own := range thread.Own {
		if marker, visible, _ := outbound.ReadMarker(own.Body); marker.Kind == outbound.AnswerMarker {
			earlier = append(earlier, review.Exchange{Answer: visible})
		}
	}
	return earlier
}
