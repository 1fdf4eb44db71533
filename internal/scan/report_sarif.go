package scan

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/sarif"
	"github.com/airlock/airlock/screen"
)

// sarifReport writes one result for each passage. The results come first in the
// run, because only then are the rules and the failures known.
type sarifReport struct {
	*document
	tool          sarif.Tool
	notifications []sarif.Notification
	workingDir    string
}

func newSARIFReport(o *Options) *sarifReport {
	d := newDocument(o.Stdout)
	d.tokens(jsontext.BeginObject)
	encodeMember(d, "$schema", sarif.Schema)
	encodeMember(d, "version", sarif.Version)
	d.tokens(jsontext.String("runs"), jsontext.BeginArray, jsontext.BeginObject)
	encodeMember(d, "columnKind", sarif.ColumnKind)
	d.tokens(jsontext.String("results"), jsontext.BeginArray)
	workingDir, _ := os.Getwd() // without one, absolute paths stay absolute
	return &sarifReport{document: d, tool: sarif.NewTool(o.Version), workingDir: workingDir}
}

func (r *sarifReport) add(file *fileResult) error {
	uri := URIOf(file.name, r.workingDir)
	if file.failure != nil {
		r.notifications = append(r.notifications, sarif.Notification{
			Level:     "error",
			Message:   sarif.Message{Text: file.failure.cause + "; " + file.failure.fix},
			Locations: sarif.At(uri, sarif.Region{}),
		})
	}
	for _, p := range passagesOf(file.findings) {
		message := "This text " + p.message() + "."
		if command := p.clearCommand(); command != "" {
			message += " If it is harmless, run: " + command
		}
		region := sarif.Region{StartLine: p.start.line, StartColumn: p.start.column, EndLine: p.end.line, EndColumn: p.end.column}
		encode(r.document, sarif.Result{
			RuleID:              p.Rule,
			RuleIndex:           r.tool.RuleIndex(p.Rule, "Text that "+screen.Reveal(p.Reason), "security", string(p.Category)),
			Level:               SARIFLevel(p.Severity),
			Message:             sarif.Message{Text: message},
			Locations:           sarif.At(uri, region),
			PartialFingerprints: sarif.Fingerprints{Passage: p.ID},
		})
	}
	return r.flush()
}

func (r *sarifReport) finish(summary Summary) error {
	r.tokens(jsontext.EndArray)
	encodeMember(r.document, "tool", r.tool)
	encodeMember(r.document, "invocations", []sarif.Invocation{{ExecutionSuccessful: summary.Failed == 0, Notifications: r.notifications}})
	r.tokens(jsontext.EndObject, jsontext.EndArray, jsontext.EndObject)
	return r.flush()
}

// SARIFLevel returns the level of a result.
func SARIFLevel(severity screen.Severity) string {
	switch severity {
	case screen.High:
		return "error"
	case screen.Medium:
		return "warning"
	default:
		return "note"
	}
}

// URIOf is relative wherever it can be, because code hosts resolve it against the checkout.
func URIOf(name, workingDir string) string {
	if relative, ok := config.Relative(name, workingDir); ok {
		name = relative
	}
	uri := url.URL{Path: filepath.ToSlash(filepath.Clean(name))}
	if filepath.IsAbs(name) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	return uri.String()
}
