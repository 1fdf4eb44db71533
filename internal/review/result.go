package review

import (
	"slices"
	"time"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/llm"
)

// FormatVersion is the version of a [Result] as JSON.
const FormatVersion = 1

// Status is how a review ended.
type Status string

// Only Clean means that the code was reviewed and nothing was found.
const (
	Clean    Status = "clean"
	Findings Status = "findings"
	// Incomplete means that some of the work could not be done. Its findings stand.
	Incomplete Status = "incomplete"
	Skipped    Status = "skipped"
	// Failed means that there is nothing to rely on or to publish.
	Failed Status = "failed"
)

// Result is a finished review. Every finding in it has passed the audit and the outbound filter.
type Result struct {
	Version int       `json:"version"`
	ID      string    `json:"id"`
	Time    time.Time `json:"time"`
	// Subject names what was reviewed: a request's address, or a folder and a branch.
	Subject string `json:"subject"`
	Status  Status `json:"status"`
	// Base and Head are the ends of the change. Since is set if only what followed that commit was reviewed.
	Base   string   `json:"base,omitempty"`
	Head   string   `json:"head,omitempty"`
	Since  string   `json:"since,omitempty"`
	Model  string   `json:"model,omitempty"`
	Agents []string `json:"agents"`
	// Files and ChangedLines count what this run reviewed.
	Files        int `json:"files"`
	ChangedLines int `json:"changed_lines"`

	Memory
	Unreviewed []Unreviewed    `json:"unreviewed"`
	Detections []llm.Detection `json:"detections"`
	Dropped    Dropped         `json:"dropped"`
	// Notes are for the change's author. Problems are for whoever ran the review, and are never posted.
	Notes    []string     `json:"notes"`
	Problems []string     `json:"problems"`
	Spending llm.Spending `json:"spending"`
	// Causes are the errors behind Problems, for [errors.Is]. They are not stored, and their text is not masked.
	Causes []error `json:"-"`
	// Answer is set, and nothing was reviewed, if this is the result of [Ask].
	Answer string `json:"answer,omitempty"`

	// MaxComments and FailOn are the settings that publishing needs.
	MaxComments int             `json:"max_comments"`
	FailOn      config.Severity `json:"fail_on,omitzero"`
}

// Memory is what one review hands to the next.
type Memory struct {
	// Checkpoint is the last review that was complete.
	Checkpoint Checkpoint `json:"checkpoint,omitzero"`
	Unfinished Unfinished `json:"unfinished,omitzero"`
	// Findings are those that are open, the worst first.
	Findings  []Finding `json:"findings"`
	Dismissed []Finding `json:"dismissed"`
}

// Checkpoint says up to where, and with which settings, a change has been reviewed.
type Checkpoint struct {
	Base     string `json:"base"`
	Head     string `json:"head"`
	Settings string `json:"settings"`
}

// Unreviewed is a changed file that no model has read in full.
type Unreviewed struct {
	Path   string `json:"path"`
	Reason Reason `json:"reason"`
}

// Reason says why a file was not reviewed.
type Reason string

// The first four are left out on purpose. The others make a review [Incomplete].
const (
	Excluded    Reason = "excluded"
	Binary      Reason = "binary"
	Submodule   Reason = "submodule"
	NoAgent     Reason = "no agent for it"
	TooLarge    Reason = "too large"
	Unscreened  Reason = "could not be screened"
	OverBudget  Reason = "over budget"
	ModelFailed Reason = "the model failed"
)

func (r Reason) isDeliberate() bool {
	return slices.Contains([]Reason{Excluded, Binary, Submodule, NoAgent}, r)
}

// Dropped counts the findings that are not reported, by cause.
type Dropped struct {
	// Misquoted findings quote code that is not there, and Unsupported ones failed verification.
	Misquoted   int `json:"misquoted"`
	Unsupported int `json:"unsupported"`
	BelowFloor  int `json:"below_min_severity"`
	// Outdated findings are from an earlier review, and their code has changed or no longer has the fault.
	Outdated int `json:"outdated"`
	// Unsafe holds the audit's verdict on each finding that it removed.
	Unsafe []Verdict `json:"unsafe"`
}

// Reaches reports whether an open finding is at least that severe.
func (r *Result) Reaches(severity config.Severity) bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Severity >= severity })
}

// Reopen takes back the dismissal of a finding. One that is given in full becomes open again.
func (r *Result) Reopen(id string, full ...Finding) {
	r.Dismissed = slices.DeleteFunc(r.Dismissed, func(f Finding) bool { return f.ID == id })
	r.Findings = append(r.Findings, full...)
	if slices.SortStableFunc(r.Findings, WorstFirst); r.Status == Clean && len(r.Findings) > 0 {
		r.Status = Findings
	}
}

// Dismiss closes the open findings that match.
func (r *Result) Dismiss(matches func(Finding) bool) {
	r.Findings = slices.DeleteFunc(r.Findings, func(f Finding) bool {
		if !matches(f) {
			return false
		}
		r.Dismissed = append(r.Dismissed, f.Brief())
		return true
	})
	if r.Status == Findings && len(r.Findings) == 0 {
		r.Status = Clean
	}
}
