package triage

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/airlock/airlock/internal/action"
	"github.com/airlock/airlock/internal/search"
	"github.com/airlock/airlock/outbound"
)

// longestComment leaves room for the attribution within [action.LongestText].
const longestComment = action.LongestText - 200

// plain shows outside text as one line. It keeps no code span, in which a mention would still call a bot.
func (r *run) plain(text string) string { return outbound.Escape(r.Filter.Plain(text).String()) }

func (r *run) link(m Match) string {
	heading := action.LinkHeading(m.Number)
	if m.Quote == "" {
		return heading
	}
	return fitting(heading, fmt.Sprintf("- Here: “%s”\n- In #%d: “%s”", r.plain(m.Quote), m.Number, r.plain(m.OlderQuote)))
}

// comment is empty unless there is something to ask, or something to point to that is more than a guess.
func (r *run) comment() (text, reason string) {
	var asked, issues, files []string
	for _, request := range r.report.Missing {
		asked = append(asked, r.plain(request))
	}
	for _, m := range slices.Concat(r.report.Duplicates, r.report.Related) {
		if !m.Confirmed && (r.answer != nil || m.Score < search.Likely) {
			continue
		}
		state := ""
		if !m.Open {
			state = " (closed)"
		}
		issues = append(issues, fmt.Sprintf("#%d%s", m.Number, state))
	}
	if len(asked)+len(issues) == 0 {
		return "", ""
	}
	const mostNamed = 3
	for _, f := range r.report.Files {
		if len(files) == mostNamed || r.answer != nil && !f.Confirmed {
			continue
		}
		name := r.plain(f.Path)
		if f.URL != "" {
			name = "[" + name + "](<" + f.URL + ">)"
		}
		files = append(files, name)
	}
	reason = "Earlier issues are about the same thing."
	if len(asked) > 0 {
		reason = "The report lacks details."
	}
	return fitting(list("Could you add the following?", asked), list("Related issues:", issues), list("Files that may be involved:", files)), reason
}

func list(heading string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	return heading + "\n\n- " + strings.Join(items, "\n- ")
}

// fitting joins the blocks for which there is room. Cutting one could cut a link or a quote.
func fitting(blocks ...string) string {
	var kept []string
	room := longestComment
	for _, block := range blocks {
		if size := utf8.RuneCountInString(block) + len("\n\n"); block != "" && size <= room {
			kept, room = append(kept, block), room-size
		}
	}
	return strings.Join(kept, "\n\n")
}
