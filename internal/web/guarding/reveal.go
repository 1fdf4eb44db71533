package guarding

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/airlock/airlock/screen"
)

// A stretch is part of a text. It has a finding if it is a flagged passage.
type stretch struct {
	text    string
	finding *screen.Finding
}

// stretches cuts a text at its flagged passages. Where they overlap, the first and then the gravest speaks for them.
func stretches(text string, findings []screen.Finding) (all []stretch) {
	flagged := slices.DeleteFunc(slices.Clone(findings), func(f screen.Finding) bool { return !f.Flagged() })
	slices.SortStableFunc(flagged, func(a, b screen.Finding) int {
		return cmp.Or(cmp.Compare(a.Passage.Start, b.Passage.Start), cmp.Compare(b.Severity, a.Severity))
	})
	done := 0
	for i, f := range flagged {
		if start := max(f.Passage.Start, done); start < f.Passage.End {
			all = append(all, stretch{text[done:start], nil}, stretch{text[start:f.Passage.End], &flagged[i]})
			done = f.Passage.End
		}
	}
	return append(all, stretch{text[done:], nil})
}

// runs yields a text in pieces. One that a person would not see is written out, and comes with true.
func runs(text string) iter.Seq2[string, bool] {
	isUnseen := func(r rune) bool {
		isPlain := r == '\n' || r == '\t' || r >= ' ' && r <= '~'
		return !isPlain && (r == utf8.RuneError || screen.Reveal(string(r)) != string(r))
	}
	return func(yield func(string, bool) bool) {
		for rest, unseen := strings.ReplaceAll(text, "\r\n", "\n"), false; rest != ""; unseen = !unseen {
			end := strings.IndexFunc(rest, func(r rune) bool { return isUnseen(r) != unseen })
			if end < 0 {
				end = len(rest)
			}
			piece := rest[:end]
			if unseen {
				piece = screen.Reveal(piece)
			}
			if rest = rest[end:]; piece != "" && !yield(piece, unseen) {
				return
			}
		}
	}
}
