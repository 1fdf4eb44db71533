package outbound

import (
	"fmt"
	"strings"

	"github.com/airlock/airlock/internal/backticks"
	"github.com/airlock/airlock/internal/text/word"
)

// Escape turns plain text into one line of Markdown that shows it as it is,
// apart from its `code spans`. The result still has to be cleaned.
func Escape(text string) string {
	text = oneLine(text)
	var out strings.Builder
	closers := backtickRuns(text)
	firstNonDigit := skip(text, 0, word.IsDigit)
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '`' {
			ticks := skip(text, i, isBacktick) - i
			end := i + ticks
			if later := closers[ticks][1:]; len(later) > 0 {
				end = later[0] + ticks
				out.WriteString(text[i:end])
			} else {
				out.WriteString(strings.Repeat("\\`", ticks))
			}
			for run := range strings.FieldsFuncSeq(text[i:end], func(r rune) bool { return r != '`' }) {
				closers[len(run)] = closers[len(run)][1:]
			}
			i = end - 1
			continue
		}
		before, after := at(text, i-1), at(text, i+1)
		if isOneOf(c, `\*[]<~|$`) ||
			c == '_' && (!isAlnum(before) || !isAlnum(after)) ||
			c == '&' && (after == '#' || at(text, skip(text, i+1, isAlnum)) == ';') ||
			c == '#' && !isAlnum(after) && !isAlnum(before) ||
			i == 0 && isOneOf(c, ">-+=:") || i > 0 && i == firstNonDigit && isOneOf(c, ".)") && !isAlnum(after) {
			out.WriteByte('\\')
		}
		out.WriteByte(c)
	}
	return out.String()
}

// backtickRuns lists where the runs of each length start.
func backtickRuns(text string) map[int][]int {
	runs := map[int][]int{}
	for i := find(text, 0, "`"); i < len(text); {
		end := skip(text, i, isBacktick)
		runs[end-i] = append(runs[end-i], i)
		i = find(text, end, "`")
	}
	return runs
}

// Code returns a code span that shows text on one line.
func Code(text string) string {
	text = strings.NewReplacer("\r\n", " ", "\n", " ", "\r", " ").Replace(text)
	if text == "" {
		text = " "
	}
	ticks := strings.Repeat("`", backticks.LongestRun(text)+1)
	// A renderer takes one space off each end, unless there is nothing else.
	if first, last := text[0], text[len(text)-1]; first == '`' || last == '`' || first == ' ' && last == ' ' && strings.Trim(text, " ") != "" {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// CodeBlock returns a fence that text cannot close.
func CodeBlock(text string) string { return fenced("", text) }

func fenced(info, code string) string {
	fence := strings.Repeat("`", max(3, backticks.LongestRun(code)+1))
	if code != "" && !strings.HasSuffix(code, "\n") {
		code += "\n"
	}
	return fence + info + "\n" + code + fence
}

// Suggestion returns a block that offers code in place of the line that is
// commented on and the linesAbove before it. It reports false, with a zero Text,
// if the code cannot be posted exactly. Gitea cannot apply a suggestion, so there
// the result is an ordinary code block, and false.
func (f *Filter) Suggestion(code string, linesAbove int) (Text, bool) {
	const gitLabMostLines = 100
	var info string
	switch {
	case linesAbove < 0, f.forge == GitLab && linesAbove > gitLabMostLines:
		return Text{}, false
	case f.forge == GitLab:
		info = fmt.Sprintf("suggestion:-%d+0", linesAbove)
	case f.forge == GitHub:
		info = "suggestion"
	}
	text, changes := f.Clean(fenced(info, code))
	if len(changes) > 0 {
		return Text{}, false
	}
	return text, info != ""
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
