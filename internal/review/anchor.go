package review

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/airlock/airlock/internal/diff"
	"github.com/airlock/airlock/internal/text/unseen"
)

// longestQuote is in lines. A longer one is anchored at its start.
const longestQuote = 20

// side is where a comment on these lines goes: on the old one only if no line was added and some were removed.
func (v view) side() diff.Side {
	if len(v.on(diff.Old)) == len(v) && len(v.on(diff.New)) < len(v) {
		return diff.Old
	}
	return diff.New
}

// anchor returns the lines that a comment on v is placed on.
func (v view) anchor() view {
	if v.side() == diff.New {
		v = v.on(diff.New)
	} else { // a forge takes only removed lines on the old side
		v = v[slices.IndexFunc(v, diff.Line.Changed):]
		if kept := slices.IndexFunc(v, func(line diff.Line) bool { return !line.Changed() }); kept > 0 {
			v = v[:kept]
		}
	}
	return v[:min(len(v), longestQuote)]
}

func (v view) place(path string) Place {
	if !utf8.ValidString(path) { // JSON could not bring it back
		path = unseen.Visible(path)
	}
	side := v.side()
	return Place{Path: path, Side: side, Line: v[0].On(side), EndLine: v[len(v)-1].On(side), Code: v.code()}
}

func (v view) code() string { return hash(newHaystack(v).text) }

func (v view) text() string {
	texts := make([]string, len(v))
	for i, line := range v {
		texts[i] = unseen.Visible(strings.TrimSuffix(line.Text, "\r"))
	}
	return strings.Join(texts, "\n")
}
