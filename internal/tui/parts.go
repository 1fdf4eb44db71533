package tui

import (
	"fmt"
	"strings"
	"time"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/tui/ink"
	"github.com/airlock/airlock/internal/workbench"
)

// longestRow is as wide as prose is set, because longer rows are hard to read.
const longestRow = 110

// problem draws an error's text, with its hint set apart.
func problem(text string, width int) []ink.Line {
	cause, fix, _ := strings.Cut(text, "\nhint: ")
	rows := ink.Hang((ink.Red | ink.Bold).Of("✗ "), ink.Red.Paragraphs(cause, width-2))
	if fix != "" {
		rows = append(rows, ink.Hang(ink.Faint.Of("  hint: "), ink.Plain.Paragraphs(fix, width-8))...)
	}
	return rows
}

func warning(text string, width int) []ink.Line {
	return ink.Hang((ink.Yellow | ink.Bold).Of("! "), ink.Yellow.Paragraphs(text, width-2))
}

// empty says in the middle of a pane that there is nothing, and what to do next.
func empty(headline, next string, width, height int) []ink.Line {
	rows := append(ink.Bold.Paragraphs(headline, width-4), ink.Faint.Paragraphs(next, min(width-4, 64))...)
	return centred(rows, width, height)
}

func centred(rows []ink.Line, width, height int) []ink.Line {
	block := make([]ink.Line, max(height-len(rows), 0)*2/5)
	for _, row := range rows {
		block = append(block, ink.Join(ink.Space((width-row.Width())/2), row))
	}
	return block
}

// waiting stands in for what has not been loaded, and is nil once it has.
func (a *app) waiting(l loading, width, height int) []ink.Line {
	switch {
	case l.ready():
		return nil
	case l.err != nil:
		rows := append(problem(l.err.Error(), width-2), nil, ink.Join(ink.Space(2), hint("ctrl+r", "try again")))
		return ink.Hang(ink.Space(1), rows)
	}
	return centred([]ink.Line{a.spinning("Loading")}, width, height)
}

// chosen draws one row of a list. The bar shows the choice where there is no colour.
func chosen(row ink.Line, selected bool, width int) ink.Line {
	if !selected {
		return ink.Join(ink.Space(1), row)
	}
	return ink.Join(ink.Accent.Of("▌"), row).Fit(width).On(ink.OnSelected)
}

// framed fills a rectangle with a box and its rows.
func framed(box ink.Box, rows []ink.Line, width, height int) []ink.Line {
	if box.Border == ink.Plain {
		box.Border = ink.Border
	}
	return box.Around(ink.Fill(rows, height-2), width)
}

func tabs(names []string, current int) ink.Line {
	line := ink.Space(1)
	for i, name := range names {
		if i == current {
			line = ink.Join(line, (ink.Accent | ink.Bold | ink.OnSelected).Of("["+name+"]"))
		} else {
			line = ink.Join(line, ink.Faint.Of(" "+name+" "))
		}
	}
	return line
}

// dotted joins the parts that are not empty.
func dotted(parts ...ink.Line) (line ink.Line) {
	for _, part := range parts {
		if len(line) > 0 && len(part) > 0 {
			line = ink.Join(line, ink.Border.Of(" · "))
		}
		line = ink.Join(line, part)
	}
	return line
}

// tag is text if it applies, and otherwise nothing.
func tag(applies bool, style ink.Style, text string) ink.Line {
	if !applies {
		return nil
	}
	return style.Of(text)
}

func ago(t time.Time) string {
	const day = 24 * time.Hour
	switch age := time.Since(t); {
	case t.IsZero():
		return ""
	case age < time.Minute:
		return "just now"
	case age < time.Hour:
		return fmt.Sprintf("%dm ago", age/time.Minute)
	case age < day:
		return fmt.Sprintf("%dh ago", age/time.Hour)
	case age < 60*day:
		return fmt.Sprintf("%dd ago", age/day)
	}
	return t.Format("Jan 2006")
}

func stateOf(s workbench.Summary) ink.Line {
	switch {
	case s.State == workbench.Merged:
		return ink.Purple.Of("merged")
	case s.State == workbench.Closed:
		return ink.Red.Of("closed")
	case s.Draft:
		return ink.Faint.Of("draft")
	}
	return ink.Green.Of(string(s.State))
}

func severityOf(s config.Severity) ink.Line {
	style := ink.Faint
	switch s {
	case config.Critical:
		style = ink.Red | ink.Bold
	case config.Major:
		style = ink.Orange | ink.Bold
	case config.Minor:
		style = ink.Yellow
	}
	return style.Of(s.String())
}

func hostOf(url string) string {
	return strings.TrimPrefix(strings.TrimPrefix(url, "https://"), "http://")
}
