package web

import (
	"fmt"
	"net/url"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/text/unseen"
)

// Text returns outside text with the characters named that would hide or reorder it. templ does the escaping.
func Text(text string) string { return unseen.Visible(text) }

// Sentence makes one of an error's message or hint.
func Sentence(text string) string {
	if text = strings.TrimSpace(Text(text)); text == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(text)
	// A name or a path keeps its case.
	if word, _, _ := strings.Cut(text, " "); word != "airlock" && !strings.ContainsAny(word, "./_:") {
		first = unicode.ToUpper(first)
	}
	return string(first) + strings.TrimSuffix(text[size:], ".") + "."
}

// Dollars keeps the digits that matter in a small sum.
func Dollars(amount float64) string {
	if amount > 0 && amount < 0.1 {
		return fmt.Sprintf("$%.4f", amount)
	}
	return fmt.Sprintf("$%.2f", amount)
}

// Number groups thousands.
func Number(n int) string { return humanize.Comma(int64(n)) }

// Millis writes a length of time.
func Millis(millis float64) string {
	switch {
	case millis < 10:
		return fmt.Sprintf("%.1f ms", millis)
	case millis < 1000:
		return fmt.Sprintf("%.0f ms", millis)
	case millis < 100_000:
		return fmt.Sprintf("%.1f s", millis/1000)
	}
	return fmt.Sprintf("%.0f min", millis/60_000)
}

func ago(t time.Time) string {
	if time.Since(t).Abs() < 10*time.Second {
		return "just now"
	}
	return humanize.Time(t)
}

// Query returns a path with the values that are not empty. They come as name, value, name, value.
func Query(path string, pairs ...string) string {
	values := url.Values{}
	for i := 0; i+1 < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			values.Set(pairs[i], pairs[i+1])
		}
	}
	return strings.TrimSuffix(path+"?"+values.Encode(), "?")
}

// SeverityTone is the colour of a review's finding.
func SeverityTone(severity config.Severity) Tone {
	switch {
	case severity >= config.Major:
		return Bad
	case severity == config.Minor:
		return Warn
	}
	return Info
}
