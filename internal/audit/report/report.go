// Package report writes the result of an audit as text, JSON or SARIF.
//
// Start with [Write]. A model may read a report, so a file's name that could
// carry a message is shown only on a terminal.
package report

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/airlock/airlock/internal/audit"
	"github.com/airlock/airlock/internal/audit/survey"
	"github.com/airlock/airlock/internal/sarif"
	"github.com/airlock/airlock/internal/scan"
	"github.com/airlock/airlock/screen"
)

// Options say how to report.
type Options struct {
	Output scan.Output
	// Folder is what was audited, as the user named it.
	Folder string
	// MinSeverity is the lowest severity listed. What was not audited is always listed.
	MinSeverity screen.Severity
	// Terminal says that a person reads a text report, and Color that it may be coloured.
	Terminal, Color bool
	Version         string
}

// Totals counts the findings, listed or not.
type Totals struct {
	Files  int `json:"files"`
	High   int `json:"high"`
	Medium int `json:"medium"`
	Low    int `json:"low"`
	// Unread are among those above.
	Unread int `json:"unread"`
}

// Count adds up a result.
func Count(result survey.Result) Totals {
	var bySeverity [screen.High + 1]int
	unread := 0
	for _, f := range result.Findings {
		if bySeverity[f.Severity]++; f.Rule == audit.Unread {
			unread++
		}
	}
	return Totals{result.Files, bySeverity[screen.High], bySeverity[screen.Medium], bySeverity[screen.Low], unread}
}

func (t Totals) String() string {
	files := "files"
	if t.Files == 1 {
		files = "file"
	}
	line := fmt.Sprintf("%d %s audited: %d high, %d medium, %d low", t.Files, files, t.High, t.Medium, t.Low)
	if t.Unread > 0 {
		line += fmt.Sprintf("; %d could not be read or followed to the end", t.Unread)
	}
	return line
}

// Write writes the whole report.
func Write(out io.Writer, result survey.Result, o Options) error {
	var listed []audit.Finding
	for _, f := range result.Findings {
		if f.Severity < o.MinSeverity && f.Rule != audit.Unread {
			continue
		}
		if !o.Terminal || o.Output != scan.Text {
			f.File = audit.SafeName(f.File)
		}
		f.File = screen.Reveal(filepath.Join(o.Folder, filepath.FromSlash(f.File)))
		listed = append(listed, f)
	}
	var err error
	switch o.Output {
	case scan.JSON:
		err = writeJSON(out, asJSON(listed, Count(result), o.Version))
	case scan.SARIF:
		err = writeJSON(out, asSARIF(listed, o.Version))
	default:
		_, err = io.WriteString(out, asText(listed, scan.Painter(o.Color)))
	}
	if err != nil {
		return fmt.Errorf("writing the report: %w", err)
	}
	return nil
}

func writeJSON[T any](out io.Writer, value T) error {
	return json.MarshalEncode(jsontext.NewEncoder(out, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true)), value)
}

// asText gives a finding of low severity one line: most repositories have some.
func asText(findings []audit.Finding, painter scan.Painter) string {
	var text strings.Builder
	for _, f := range findings {
		text.WriteString(painter.Headline(fmt.Sprintf("%s:%d", f.File, f.Line), f.Severity, f.What))
		if f.Severity == screen.Low {
			continue
		}
		if text.WriteString(painter.Detail(f.Rule.Why())); f.ID != "" {
			text.WriteString(painter.Detail("airlock allow " + f.ID))
		}
	}
	return text.String()
}

type jsonReport struct {
	Version  string        `json:"version"`
	Findings []jsonFinding `json:"findings"`
	Totals   Totals        `json:"totals"`
}

type jsonFinding struct {
	audit.Finding
	Why string `json:"why"`
}

func asJSON(findings []audit.Finding, totals Totals, version string) jsonReport {
	report := jsonReport{Version: version, Totals: totals}
	for _, f := range findings {
		report.Findings = append(report.Findings, jsonFinding{f, f.Rule.Why()})
	}
	return report
}

type sarifLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool        sarif.Tool         `json:"tool"`
	ColumnKind  string             `json:"columnKind"`
	Results     []sarif.Result     `json:"results"`
	Invocations []sarif.Invocation `json:"invocations"`
}

func asSARIF(findings []audit.Finding, version string) sarifLog {
	workingDir, _ := os.Getwd() // without one, absolute paths stay absolute
	run, invocation := sarifRun{Tool: sarif.NewTool(version), ColumnKind: sarif.ColumnKind}, sarif.Invocation{ExecutionSuccessful: true}
	for _, f := range findings {
		id, message := "audit."+string(f.Rule), strings.ToUpper(f.What[:1])+f.What[1:]+". "+f.Rule.Why()
		if f.ID != "" {
			message += " If it is harmless, run: airlock allow " + f.ID
		}
		run.Results = append(run.Results, sarif.Result{
			RuleID: id, RuleIndex: run.Tool.RuleIndex(id, f.Rule.Why(), "security"), Level: scan.SARIFLevel(f.Severity), Message: sarif.Message{Text: message},
			Locations:           sarif.At(scan.URIOf(f.File, workingDir), sarif.Region{StartLine: f.Line, EndLine: f.Line}),
			PartialFingerprints: sarif.Fingerprints{Finding: f.ID},
		})
		invocation.ExecutionSuccessful = invocation.ExecutionSuccessful && f.Rule != audit.Unread
	}
	run.Invocations = []sarif.Invocation{invocation}
	return sarifLog{sarif.Schema, sarif.Version, []sarifRun{run}}
}
