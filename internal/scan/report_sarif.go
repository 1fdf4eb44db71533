package scan

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/screen"
)

// sarifReport writes one result for each passage. The results come first in the
// run, because only then are the rules and the failures known.
type sarifReport struct {
	*document
	driver        sarifDriver
	notifications []sarifNotification
	workingDir    string
}

func newSARIFReport(o *Options) *sarifReport {
	d := newDocument(o.Stdout)
	d.tokens(jsontext.BeginObject)
	encodeMember(d, "$schema", sarifSchema)
	encodeMember(d, "version", sarifVersion)
	d.tokens(jsontext.String("runs"), jsontext.BeginArray, jsontext.BeginObject)
	encodeMember(d, "columnKind", "unicodeCodePoints")
	d.tokens(jsontext.String("results"), jsontext.BeginArray)
	workingDir, _ := os.Getwd() // without one, absolute paths stay absolute
	return &sarifReport{
		document:   d,
		driver:     sarifDriver{Name: "airlock", Version: o.Version, InformationURI: "https://github.com/airlock/airlock"},
		workingDir: workingDir,
	}
}

func (r *sarifReport) add(file *fileResult) error {
	artifact := sarifArtifactLocation{uriOf(file.name, r.workingDir)}
	if file.failure != nil {
		r.notifications = append(r.notifications, sarifNotification{
			Level:     "error",
			Message:   sarifMessage{file.failure.cause + "; " + file.failure.fix},
			Locations: []sarifLocation{{sarifPhysicalLocation{ArtifactLocation: artifact}}},
		})
	}
	for _, p := range passagesOf(file.findings) {
		message := "This text " + p.message() + "."
		if command := p.clearCommand(); command != "" {
			message += " If it is harmless, run: " + command
		}
		region := sarifRegion{p.start.line, p.start.column, p.end.line, p.end.column}
		encode(r.document, sarifResult{
			RuleID:              p.Rule,
			RuleIndex:           r.ruleIndex(p.finding),
			Level:               sarifLevel(p.Severity),
			Message:             sarifMessage{message},
			Locations:           []sarifLocation{{sarifPhysicalLocation{artifact, region}}},
			PartialFingerprints: sarifFingerprints{p.ID},
		})
	}
	return r.flush()
}

func (r *sarifReport) finish(summary Summary) error {
	r.tokens(jsontext.EndArray)
	encodeMember(r.document, "tool", sarifTool{r.driver})
	encodeMember(r.document, "invocations", []sarifInvocation{{summary.Failed == 0, r.notifications}})
	r.tokens(jsontext.EndObject, jsontext.EndArray, jsontext.EndObject)
	return r.flush()
}

// ruleIndex lists a rule when it is first met.
func (r *sarifReport) ruleIndex(f *finding) int {
	if i := slices.IndexFunc(r.driver.Rules, func(rule sarifRule) bool { return rule.ID == f.Rule }); i >= 0 {
		return i
	}
	r.driver.Rules = append(r.driver.Rules, sarifRule{
		ID:               f.Rule,
		ShortDescription: sarifMessage{"Text that " + screen.Reveal(f.Reason)},
		Properties:       sarifRuleProperties{slices.Compact([]string{"security", string(f.Category)})},
	})
	return len(r.driver.Rules) - 1
}

func sarifLevel(severity screen.Severity) string {
	switch severity {
	case screen.High:
		return "error"
	case screen.Medium:
		return "warning"
	default:
		return "note"
	}
}

// uriOf is relative wherever it can be, because code hosts resolve it against the checkout.
func uriOf(name, workingDir string) string {
	if relative, ok := config.Relative(name, workingDir); ok {
		name = relative
	}
	uri := url.URL{Path: filepath.ToSlash(filepath.Clean(name))}
	if filepath.IsAbs(name) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	return uri.String()
}
