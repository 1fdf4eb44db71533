package flow

import (
	"strings"
	"time"

	"github.com/airlock/airlock/internal/session"
)

// StepKind says what a session did or learnt.
type StepKind uint8

// The kinds of step, and what their text is.
const (
	Began       StepKind = iota + 1 // the project
	ReadOutside                     // the source
	Flagged                         // none
	SawSecret                       // the secret's name
	SawPrivate                      // the data's name
	Questioned                      // the flow
)

// A Step is one thing of a [Report], with its place in time. Sessions of earlier versions have no times.
type Step struct {
	Time time.Time
	Kind StepKind
	Text string
	// ID is a passage's or a question's.
	ID string
	// Approved is set if the call that was asked about then ran.
	Approved bool
}

// Steps returns what the gate has recorded of a session, the oldest first.
func Steps(s *session.Session) (steps []Step) {
	plain := map[session.Kind]StepKind{startedFact: Began, sourceFact: ReadOutside, secretFact: SawSecret, privateFact: SawPrivate}
	// A question may be put many times, and a yes is to the latest.
	latest := map[string]int{}
	for when, f := range s.History() {
		switch f.Kind {
		case session.Detection:
			steps = append(steps, Step{Time: when, Kind: Flagged, ID: f.Value})
		case askedFact:
			if row := strings.SplitN(f.Value, "\t", 3); len(row) == 3 {
				latest[ranKey(row)] = len(steps)
				steps = append(steps, Step{Time: when, Kind: Questioned, ID: row[1], Text: row[2]})
			}
		case approvedFact:
			if i, ok := latest[f.Value]; ok {
				steps[i].Approved = true
			}
		default:
			if kind := plain[f.Kind]; kind != 0 {
				steps = append(steps, Step{Time: when, Kind: kind, Text: f.Value})
			}
		}
	}
	return steps
}
