package scan

import (
	"fmt"
	"strings"
)

// Summary counts files, or for [Lines], lines.
type Summary struct {
	// Files were screened, whole or in part.
	Files int `json:"files"`
	// Flagged have a finding of medium or high severity.
	Flagged int `json:"flagged"`
	// Failed could not be screened to the end.
	Failed int `json:"failed"`
	// Ignored were left out by git's ignore files.
	Ignored int `json:"ignored"`
	// Allowed were left out because the user allowed their path.
	Allowed int `json:"allowed"`
	// Skipped are pipes, devices and links that were not followed.
	Skipped int `json:"skipped"`
}

func (s *Summary) count(file *fileResult) {
	switch file.fate {
	case screened:
		s.Files++
	case ignored:
		s.Ignored++
	case allowed:
		s.Allowed++
	case skipped:
		s.Skipped++
	}
	if file.flagged {
		s.Flagged++
	}
	if file.failure != nil {
		s.Failed++
	}
}

func (s *Summary) add(other Summary) {
	s.Files += other.Files
	s.Flagged += other.Flagged
	s.Failed += other.Failed
	s.Ignored += other.Ignored
	s.Allowed += other.Allowed
	s.Skipped += other.Skipped
}

// print stays silent after a clean run that no person is watching.
func (s *Summary) print(o *Options, unit string) {
	if o.Progress || s.Flagged > 0 || s.Failed > 0 {
		fmt.Fprintln(o.Stderr, s.describe(unit))
	}
}

func (s *Summary) describe(unit string) string {
	if s.Files != 1 {
		unit += "s"
	}
	var line strings.Builder
	fmt.Fprintf(&line, "airlock: %d %s scanned, %d flagged", s.Files, unit, s.Flagged)
	for _, part := range []struct {
		count int
		label string
	}{
		{s.Failed, "failed"},
		{s.Ignored, "ignored by git"},
		{s.Allowed, "allowed"},
		{s.Skipped, "skipped (links or special files)"},
	} {
		if part.count > 0 {
			fmt.Fprintf(&line, ", %d %s", part.count, part.label)
		}
	}
	return line.String()
}
