// Package threats turns the journal into passages for a person to judge, and records the judgements.
//
// Start with [Load]. A confirmed passage is of high severity from then on, and
// a dismissed one raises no alarm. To import an alarm as already judged, with
// no such effect, set [journal.Entry.Review].
package threats

import (
	"errors"
	"fmt"
	"time"

	"github.com/airlock/airlock/internal/guard/approval"
	"github.com/airlock/airlock/internal/guard/journal"
	"github.com/airlock/airlock/screen"
)

// ErrEveryday is the refusal of a text that honest writing could hold too.
var ErrEveryday = errors.New("the text is too short or too everyday to be matched safely")

// Confirm makes a text of high severity wherever it appears. The ID has the
// form that [screen.HashID] gives, and may be confirmed with several texts.
func Confirm(state, id, text string) error {
	needed := screen.Distinctive
	if screen.Text(text, screen.Plain).Flagged() {
		needed = leastRarity
	}
	wording := wordingOf(journal.Excerpt(text, screen.Span{End: len(text)}), needed)
	if wording == "" {
		return ErrEveryday
	}
	return confirm(state, id, wording)
}

// Confirm makes the passage of high severity. If it is too short or everyday to
// be looked for everywhere, that holds only where a rule flags this very passage.
func (a *Alarm) Confirm(state string) (everywhere bool, _ error) {
	wording := wordingOf(a.Excerpt, leastRarity)
	return wording != "", confirm(state, a.ID, wording)
}

func confirm(state, id, wording string) error {
	return judge(state, id, func(j *approval.Judgements) { j.Confirm(screen.Threat{ID: id, Text: wording}) })
}

// Dismiss stops the alarm, and notes what it was for.
func (a *Alarm) Dismiss(state string) error {
	return judge(state, a.ID, func(j *approval.Judgements) {
		j.Allow(approval.Entry{Kind: approval.Alarm, Value: a.ID, About: a.Subject(), Added: time.Now().UTC().Truncate(time.Second)})
	})
}

// Undo takes back a confirmation or a dismissal.
func Undo(state, id string) error {
	return judge(state, id, func(j *approval.Judgements) { j.Forget(id) })
}

func judge(state, id string, change func(*approval.Judgements)) error {
	if !screen.IsID(id) {
		return fmt.Errorf("that is not an alarm's ID\nhint: an ID has %d hexadecimal digits", screen.IDLength)
	}
	return approval.Judge(state, change)
}
