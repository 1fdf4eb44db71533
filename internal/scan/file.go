package scan

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/airlock/airlock/internal/jsonl"
	"github.com/airlock/airlock/screen"
)

// fate is what became of a file.
type fate uint8

const (
	unread fate = iota
	screened
	ignored
	allowed
	skipped
)

// A fileResult keeps no reference to the file's content, so many can wait their turn.
type fileResult struct {
	name     string
	fate     fate
	flagged  bool
	findings []finding
	failure  *failure
}

type finding struct {
	screen.Finding
	start, end position
	// excerpt is nil unless passages may be shown.
	excerpt *excerpt
}

func screenFile(name string, data []byte, screener *screen.Screener, o *Options) fileResult {
	text, result, err := screenBytes(data, screener, formatOf(name, o.As))
	if err != nil {
		return fileResult{name: name, failure: failureOf(err)}
	}
	file := fileResult{
		name:    name,
		fate:    screened,
		flagged: slices.ContainsFunc(result.Findings, isAttack),
		failure: incompleteness(result),
	}
	lowest := o.MinSeverity
	if lowest == screen.None {
		lowest = screen.Medium
	}
	for _, f := range result.Findings {
		if f.Severity < lowest {
			continue
		}
		listed := finding{Finding: f}
		if o.Passages && o.Output == Text && f.Category != screen.Unscreened {
			listed.excerpt = newExcerpt(text, f.Passage, f.Span)
		}
		file.findings = append(file.findings, listed)
	}
	locate(text, file.findings)
	return file
}

// screenBytes also returns the text that the spans refer to.
func screenBytes(data []byte, screener *screen.Screener, format screen.Format) (string, screen.Result, error) {
	raw := freeze(data)
	if !jsonl.HasUTF16BOM(data) {
		result, err := screenRaw(raw, screener, format)
		return raw, result, err
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return "", screen.Result{}, err
	}
	text := freeze(decoded)
	result, err := screenSafely(screener, text, format)
	if err != nil || result.Flagged() {
		return text, result, err
	}
	// The mark can lie, and many tools give a model the bytes as they are.
	if asIs, err := screenRaw(raw, screener, format); err != nil || slices.ContainsFunc(asIs.Findings, isAttack) {
		return raw, asIs, err
	}
	return text, result, nil
}

// screenRaw overlooks the odd characters that binary data holds by chance.
func screenRaw(text string, screener *screen.Screener, format screen.Format) (screen.Result, error) {
	result, err := screenSafely(screener, text, format)
	if len(result.Findings) > 0 && strings.Contains(text, "\x00") && !utf8.ValidString(text) {
		result.Findings = slices.DeleteFunc(result.Findings, func(f screen.Finding) bool {
			return f.Category == screen.UnicodeObfuscation
		})
	}
	return result, err
}

func formatOf(name string, forced *screen.Format) screen.Format {
	if forced != nil {
		return *forced
	}
	switch strings.ToLower(filepath.Ext(name)) {
	case ".md", ".markdown", ".mdx":
		return screen.Markdown
	case ".html", ".htm":
		return screen.HTML
	}
	return screen.Plain
}
