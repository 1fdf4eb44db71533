package syntax

import "strings"

// Resume forgets what came before, and guesses from the lines that follow a gap whether they begin inside a comment or string.
// Those lines are still to be passed to [Lexer.Line]. A wrong guess lasts until the next call.
func (l *Lexer) Resume(lines []string) {
	*l = Lexer{language: l.language}
	if l.language == nil {
		return
	}
	first := len(lines)
	for i := range l.language.regions {
		if r := &l.language.regions[i]; r.guessable {
			if line, ok := r.closedIn(lines[:first]); ok {
				l.inside, first = r, line
			}
		}
	}
}

// closedIn returns the line that seems to close the region without its having been opened.
func (r *region) closedIn(lines []string) (int, bool) {
	starred := r.open == "/*" && len(lines) > 0
	previous := ""
	for i, line := range lines {
		line = strings.TrimSpace(line)
		before, after, closes := strings.Cut(line, r.close)
		switch {
		case closes && r.open == r.close:
			return i, strings.Trim(after, ")]},;") == "" && !leadsToString(before, previous)
		case strings.Contains(before, r.open):
			return 0, false
		case closes:
			return i, after == ""
		}
		starred = starred && (line == "*" || strings.HasPrefix(line, "* "))
		if line != "" {
			previous = line
		}
	}
	return len(lines), starred
}

// leadsToString reports whether a quote is likelier to open than to close, by what is before it on its line or the one above.
func leadsToString(before, previous string) bool {
	if before == "" {
		return previous == "" || strings.ContainsAny(previous[len(previous)-1:], ":=(,+")
	}
	inComment := strings.Contains(before, "//") || strings.HasPrefix(before, "#")
	return inComment || strings.ContainsAny(before[len(before)-1:], " \t=(,:[{+") || strings.ContainsAny(before, "=(")
}
