package scan

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/airlock/airlock/screen"
)

type jsonFile struct {
	Path     string        `json:"path"`
	Findings []jsonFinding `json:"findings"`
}

type jsonFinding struct {
	Line   int `json:"line"`
	Column int `json:"column"`
	screen.Finding
}

type jsonError struct {
	Path  string `json:"path"`
	Cause string `json:"cause"`
	Fix   string `json:"fix"`
}

// jsonReport lists the files that have findings, then the errors and the totals.
type jsonReport struct {
	*document
	errors []jsonError
}

func newJSONReport(o *Options) *jsonReport {
	d := newDocument(o.Stdout)
	d.tokens(jsontext.BeginObject)
	encodeMember(d, "version", o.Version)
	d.tokens(jsontext.String("files"), jsontext.BeginArray)
	return &jsonReport{document: d}
}

func (r *jsonReport) add(file *fileResult) error {
	if file.failure != nil {
		r.errors = append(r.errors, jsonError{file.name, file.failure.cause, file.failure.fix})
	}
	if len(file.findings) == 0 {
		return nil
	}
	entry := jsonFile{Path: file.name}
	for _, f := range file.findings {
		entry.Findings = append(entry.Findings, jsonFinding{f.start.line, f.start.column, f.Finding})
	}
	encode(r.document, entry)
	return r.flush()
}

func (r *jsonReport) finish(summary Summary) error {
	r.tokens(jsontext.EndArray)
	encodeMember(r.document, "errors", r.errors)
	encodeMember(r.document, "totals", summary)
	r.tokens(jsontext.EndObject)
	return r.flush()
}
