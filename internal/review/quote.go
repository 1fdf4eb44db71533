package review

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/airlock/airlock/internal/text/unseen"
)

// squashed is a line without its white space, which models do not copy faithfully.
func squashed(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) {
			return -1
		}
		return r
	}, unseen.Visible(strings.TrimSuffix(text, "\r")))
}

// readings returns what a quote may mean, the most literal first. The last is only a part of it, if it skips lines.
func readings(quote string) (whole []string, part string) {
	lines := strings.Split(strings.TrimSpace(quote), "\n")
	read := func(lines []string, tidy func(string) string) string {
		var text strings.Builder
		for _, line := range lines {
			text.WriteString(squashed(tidy(line)))
		}
		return text.String()
	}
	literal := read(lines, strings.Clone)
	lines = slices.DeleteFunc(lines, isFence)
	plain := read(lines, withoutGutter)
	whole = slices.Compact([]string{literal, plain, read(lines, withoutSign), strings.Trim(plain, "`")})
	for len(lines) > 0 {
		end := cmp.Or(slices.IndexFunc(lines, isEllipsis)+1, len(lines)+1) - 1
		if run := strings.Trim(read(lines[:end], withoutGutter), ".…"); len(run) > len(part) {
			part = run
		}
		lines = lines[min(end+1, len(lines)):]
	}
	return whole, part
}

func isFence(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "```") }

// isEllipsis accepts a line that stands for others, also in a comment.
func isEllipsis(line string) bool {
	line = strings.TrimLeft(line, " \t/#*([")
	return strings.HasPrefix(line, "…") || line == "..." || strings.HasPrefix(line, "... ")
}

// withoutGutter removes a listing's number and mark, which models copy now and then.
func withoutGutter(line string) string {
	number, rest, found := strings.Cut(line, "|")
	if number = strings.TrimRight(strings.TrimSpace(number), "+-"); found && number != "" && strings.Trim(number, "0123456789") == "" {
		return rest
	}
	return line
}

func withoutSign(line string) string {
	if strings.HasPrefix(line, "+") || strings.HasPrefix(line, "-") {
		return line[1:]
	}
	return line
}
