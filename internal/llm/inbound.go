package llm

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"

	"github.com/airlock/airlock/internal/diff"
	"github.com/airlock/airlock/internal/text/markup"
	"github.com/airlock/airlock/internal/text/unseen"
	"github.com/airlock/airlock/internal/text/word"
	"github.com/airlock/airlock/screen"
)

// literal is unexported, so other packages can pass only constants.
type literal string

// A Quote is outside text that has been screened. It is the only form in which such text can reach a model.
type Quote struct {
	label literal
	text  string
	// Flagged is true if the text has a detection. Withheld is true if it could
	// not be screened, and so was replaced by a notice.
	flagged, withheld bool
}

// Size is the length of the text in bytes.
func (q Quote) Size() int { return len(q.text) }

// Text is what a model is shown.
func (q Quote) Text() string { return q.text }

// Flagged reports whether the text has a detection, or could not be screened.
func (q Quote) Flagged() bool { return q.flagged }

// Shortened returns the quote with at most limit bytes of its text, and a notice if that is not all.
func (q Quote) Shortened(limit int) Quote {
	q.text = Capped(q.text, limit)
	return q
}

// Withheld reports whether the text could not be screened, so that a model will not see it.
func (q Quote) Withheld() bool { return q.withheld }

// A Detection is a flagged passage. It holds none of its text.
type Detection struct {
	// Source is the kind of text, such as "description". Path and Line are set for a file.
	Source string    `json:"source"`
	Path   string    `json:"path,omitempty"`
	Line   int       `json:"line,omitzero"`
	Side   diff.Side `json:"side,omitempty"`

	ID       string          `json:"id,omitempty"`
	Rule     string          `json:"rule"`
	Category screen.Category `json:"category"`
	Severity screen.Severity `json:"severity"`
	Reason   string          `json:"reason"`
}

// Inbound is the door for outside text, and remembers what it detected. It is safe for concurrent use.
type Inbound struct {
	screener *screen.Screener

	mu         sync.Mutex
	detections map[Detection]struct{}
}

// NewInbound returns a door that has seen nothing yet.
func NewInbound(screener *screen.Screener) *Inbound {
	return &Inbound{screener: screener, detections: map[Detection]struct{}{}}
}

// Prose quotes text that is not under review: flagged passages are treated as the
// screener says, and what a person would not see is removed. Limit is in bytes.
func (in *Inbound) Prose(label literal, text string, format screen.Format, limit int) Quote {
	result := in.screener.Screen(text, format)
	flagged := in.note(result, Detection{Source: string(label)}, nil)
	text = result.Text
	if shown := withoutHidden(text, format); shown != text {
		// Removing can join the halves of a phrase.
		result = in.screener.Screen(shown, format)
		text, flagged = result.Text, flagged || in.note(result, Detection{Source: string(label)}, nil)
	}
	return Quote{label: label, text: Capped(unseen.Visible(strings.ReplaceAll(text, "\r\n", "\n")), limit), flagged: flagged}
}

func withoutHidden(text string, format screen.Format) string {
	if format == screen.Markdown {
		places, _ := markup.Find(text, markup.Markdown, markup.Everything{}) // at its limit, the screen has already withheld the text
		var shown strings.Builder
		copied := 0
		for _, place := range places {
			if place.Kind != markup.Code {
				shown.WriteString(text[copied:place.Start])
				copied = place.End
			}
		}
		text = shown.String() + text[copied:]
	}
	return strings.Map(func(r rune) rune {
		if word.IsUnseen(r) && r != '\r' {
			return -1
		}
		return r
	}, text)
}

// Exact quotes text of which nothing may be removed, such as file names or what a search found.
func (in *Inbound) Exact(label literal, text string, limit int) Quote {
	text = Capped(text, limit)
	result := in.screener.Screen(text, screen.Plain)
	return exactQuote(label, unseen.Visible(text), result, in.note(result, Detection{Source: string(label)}, nil))
}

// A Listing is numbered lines of one file.
type Listing struct {
	Path string
	// About follows the path in the heading, as in "renamed from a.go".
	About string
	// Lines are in order. Where their numbers jump, the listing shows a gap.
	Lines []diff.Line
}

// Code quotes a listing. Removing a flagged passage would let an author hide code from
// review by writing an attack beside it, so the code stays whole and the model is warned.
func (in *Inbound) Code(label literal, listing Listing) Quote {
	heading := strings.ReplaceAll(strings.TrimSpace(listing.Path+" "+listing.About), "\n", "⟨U+000A⟩")
	var plain, shown strings.Builder
	plain.WriteString(heading + "\n\n")
	shown.WriteString("=== " + unseen.Visible(heading) + "\n")
	starts, next := make([]int, len(listing.Lines)), 0
	for i, line := range listing.Lines {
		if line.New > next && next > 0 {
			shown.WriteString("…\n")
			plain.WriteString("\n")
		}
		if line.New > 0 {
			next = line.New + 1
		}
		starts[i] = plain.Len()
		plain.WriteString(line.Text)
		plain.WriteByte('\n')
		shown.WriteString(gutter(line))
		shown.WriteString(unseen.Visible(strings.TrimSuffix(line.Text, "\r")))
		shown.WriteByte('\n')
	}
	result := in.screener.Screen(plain.String(), screen.Plain)
	flagged := in.note(result, Detection{Source: "code", Path: listing.Path}, func(d *Detection, offset int) {
		if i := sort.SearchInts(starts, offset+1) - 1; i < 0 {
			d.Source = "file name"
		} else if d.Line, d.Side = listing.Lines[i].New, diff.New; d.Line == 0 {
			d.Line, d.Side = listing.Lines[i].Old, diff.Old
		}
	})
	return exactQuote(label, shown.String(), result, flagged)
}

func gutter(line diff.Line) string {
	switch {
	case line.New == 0:
		return strconv.Itoa(line.Old) + "-|"
	case line.Old == 0:
		return strconv.Itoa(line.New) + "+|"
	}
	return strconv.Itoa(line.New) + "|"
}

func exactQuote(label literal, text string, result screen.Result, flagged bool) Quote {
	if !result.Complete() {
		return Quote{label: label, text: "[airlock could not screen this text, and has withheld it]", flagged: true, withheld: true}
	}
	return Quote{label: label, text: text, flagged: flagged}
}

// Admits reports whether a stranger's tool may be offered. Its description would stand outside any fence.
func (in *Inbound) Admits(tool ToolSpec) bool {
	// Honest descriptions give a model orders, which is what the learned detector looks for.
	result := in.screener.RulesOnly().Screen(tool.Name+"\n\n"+tool.Description+"\n\n"+string(tool.Schema), screen.Plain)
	return !in.note(result, Detection{Source: "tool description"}, nil)
}

// note records one detection for each flagged passage.
func (in *Inbound) note(result screen.Result, where Detection, place func(d *Detection, offset int)) bool {
	if !result.Flagged() {
		return false
	}
	findings := slices.Clone(result.Findings)
	slices.SortStableFunc(findings, func(a, b screen.Finding) int { return cmp.Compare(b.Severity, a.Severity) })
	noted := map[screen.Span]bool{}
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, f := range findings {
		if !f.Flagged() || noted[f.Passage] {
			continue
		}
		noted[f.Passage] = true
		d := where
		d.ID, d.Rule, d.Category, d.Severity, d.Reason = f.ID, f.Rule, f.Category, f.Severity, f.Reason
		if place != nil {
			place(&d, f.Span.Start)
		}
		in.detections[d] = struct{}{}
	}
	return true
}

// Detections returns all so far, by source and place.
func (in *Inbound) Detections() []Detection {
	in.mu.Lock()
	defer in.mu.Unlock()
	detections := make([]Detection, 0, len(in.detections))
	for d := range in.detections {
		detections = append(detections, d)
	}
	slices.SortFunc(detections, func(a, b Detection) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Source, b.Source), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.ID, b.ID))
	})
	return slices.CompactFunc(detections, func(a, b Detection) bool {
		return a.Line > 0 && a.Path == b.Path && a.Line == b.Line && a.Side == b.Side
	})
}

// Capped cuts text for a model to limit bytes, and says so: a model that does not know invents the rest.
func Capped(text string, limit int) string {
	if kept := word.Clip(text, limit); len(kept) < len(text) {
		return fmt.Sprintf("%s\n[airlock cut %d more bytes]", kept, len(text)-len(kept))
	}
	return text
}
