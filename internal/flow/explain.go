package flow

import (
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/session"
)

// Report is what a session knows. It holds names, and no content.
type Report struct {
	Project    string     `json:"project"`
	Sources    []string   `json:"sources"`
	Detections []string   `json:"detections"`
	Secrets    []string   `json:"secrets"`
	Private    []string   `json:"private"`
	Hosts      []Named    `json:"hosts"`
	Remotes    []Named    `json:"remotes"`
	Files      []Labelled `json:"files"`
	Decisions  []Decision `json:"decisions"`
}

// Named is a host or repository, and where its name comes from.
type Named struct {
	Place string `json:"place"`
	From  string `json:"from"`
}

// Labelled is a file and what the session knows of it.
type Labelled struct {
	Path   string `json:"path"`
	Label  string `json:"label"`
	Detail string `json:"detail"`
}

// Decision is a question that was asked.
type Decision struct {
	ID   string `json:"id,omitempty"`
	Flow string `json:"flow"`
	// Approved is set if the call then ran.
	Approved bool `json:"approved"`
}

// Explain returns what the gate has recorded of a session.
func Explain(s *session.Session) Report {
	r := Report{
		Project: last(s.Values(startedFact)), Sources: s.Values(sourceFact), Detections: s.Values(session.Detection),
		Secrets: s.Values(secretFact), Private: s.Values(privateFact),
	}
	for _, row := range facts(s, hostFact, 2) {
		r.Hosts = append(r.Hosts, Named{row[0], row[1]})
	}
	for _, row := range facts(s, remoteFact, 2) {
		r.Remotes = append(r.Remotes, Named{row[1], row[0]})
	}
	for _, row := range facts(s, labelFact, 3) {
		if row[0] != localPageLabel {
			r.Files = append(r.Files, Labelled{strings.TrimPrefix(row[1], ":"), row[0], row[2]})
		}
	}
	for _, row := range facts(s, askedFact, 3) {
		if d := (Decision{row[1], row[2], s.Has(fact(approvedFact, ranKey(row)))}); !slices.Contains(r.Decisions, d) {
			r.Decisions = append(r.Decisions, d)
		}
	}
	return r
}

// ranKey is what records that an asked call ran: the question's ID or, if no yes can last, the call's.
func ranKey(asked []string) string {
	if asked[1] == "" {
		return asked[0]
	}
	return asked[1]
}
