package tui

import (
	"strings"

	"github.com/airlock/airlock/internal/syntax"
	"github.com/airlock/airlock/internal/tui/ink"
)

// prose sets Markdown for reading. It is not a renderer, on purpose: only the marks of code, bold and headings go,
// so comments, link targets and all else that a browser would hide stay in sight.
func prose(text string, width int) (rows []ink.Line) {
	width = min(width, longestRow)
	var fence string
	var lexer syntax.Lexer
	for _, line := range ink.Lines(strings.TrimSpace(text)) {
		trimmed := strings.TrimSpace(line)
		words := strings.TrimLeft(trimmed, "#")
		switch {
		case fence != "" && strings.HasPrefix(trimmed, fence) && strings.Trim(trimmed, "`") == "":
			fence = ""
		case fence != "":
			rows = append(rows, ink.Hang(ink.Border.Of("▏ "), coloured(&lexer, line).Fold(width-2))...)
		case strings.HasPrefix(trimmed, "```") && !strings.Contains(strings.TrimLeft(trimmed, "`"), "`"):
			name := strings.TrimLeft(trimmed, "`")
			fence = strings.TrimSuffix(trimmed, name)
			var known bool
			if lexer, known = syntax.ForName(name); !known && name != "" {
				rows = append(rows, ink.Faint.Paragraphs(name, width)...)
			}
		case words != trimmed && strings.HasPrefix(words, " "):
			rows = append(rows, emphasised(words[1:], ink.Bold).Wrap(width)...)
		case strings.HasPrefix(line, "- ") || strings.HasPrefix(line, "* "):
			rows = append(rows, ink.Hang(ink.Faint.Of("• "), emphasised(line[2:], ink.Plain).Wrap(width-2))...)
		default:
			rows = append(rows, emphasised(line, ink.Plain).Wrap(width)...)
		}
	}
	return rows
}

func emphasised(text string, style ink.Style) ink.Line {
	return between(text, "`", func(code string) ink.Line { return (style | ink.Cyan).Of(code) }, func(rest string) ink.Line {
		return between(rest, "**", ink.Bold.Of, style.Of)
	})
}

// between draws what lies inside each pair of marks in one way, and the rest in another.
func between(text, mark string, inside, outside func(string) ink.Line) (line ink.Line) {
	for {
		before, rest, _ := strings.Cut(text, mark)
		marked, after, closed := strings.Cut(rest, mark)
		if !closed {
			return append(line, outside(text)...)
		}
		line, text = append(append(line, outside(before)...), inside(marked)...), after
	}
}

func coloured(lexer *syntax.Lexer, code string) (line ink.Line) {
	for _, span := range lexer.Line(nil, code) {
		line = append(line, styleOf(span.Kind).Of(span.Text)...)
	}
	return line
}

func styleOf(kind syntax.Kind) ink.Style {
	return [...]ink.Style{
		syntax.Plain: ink.Plain, syntax.Keyword: ink.Red, syntax.String: ink.Cyan, syntax.Comment: ink.Faint,
		syntax.Number: ink.Accent, syntax.Type: ink.Orange, syntax.Function: ink.Purple,
	}[kind]
}

// snippet draws code that is not part of the diff, behind a sign.
func snippet(code, path string, sign ink.Line, ground ink.Style, width int) (rows []ink.Line) {
	lexer := syntax.ForFile(path)
	for _, line := range ink.Lines(strings.TrimSuffix(code, "\n")) {
		rows = append(rows, folded(coloured(&lexer, line), sign, nil, ground, width)...)
	}
	return rows
}
