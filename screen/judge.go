package screen

import (
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/airlock/airlock/internal/text/markup"
	"github.com/airlock/airlock/internal/text/word"
)

const (
	// maxFlagged bounds the findings of one text. What follows them is withheld.
	maxFlagged = 10_000
	maxLow     = 100
	// nearby is how close two hits must be to count as parts of one attack.
	nearby    = 200
	ruleSlots = 7
)

// A judge turns the hits of one layer into findings.
type judge struct {
	layer
	hits []hit
	// places is filled on first use: most texts have no hit and are never parsed.
	places       []markup.Place
	parsed       bool
	hasFields    bool
	support      []support
	findings     []Finding
	low, flagged int
	// covered is the latest flagged passage, with its severity and the rules reported in it.
	covered         Span
	coveredSeverity Severity
	coveredRules    [ruleSlots]*rule
}

func (l layer) judge(hits []hit) []Finding {
	j := judge{layer: l, hits: hits}
	fields := newFieldFinder(l.text)
	// Hits are judged a stretch at a time, so that a flood is given up early.
	// Each stage stays ahead of the next by the neighbours that it can change.
	const stretch = 1024
	weighed, corroborated := 0, 0
	for from := 0; from < len(hits) && j.flagged <= maxFlagged; from += stretch {
		to := min(from+stretch, len(hits))
		for weighed < min(to+2*mostNeighbours, len(hits)) && j.flagged <= maxFlagged {
			weighed += j.weighNext(&fields, hits[weighed:])
		}
		ahead := min(to+mostNeighbours, len(hits))
		j.corroborate(corroborated, ahead)
		corroborated = ahead
		j.dropEchoes(from, to)
		for i := from; i < to && j.flagged <= maxFlagged; i++ {
			j.report(hits[i])
		}
	}
	return j.findings
}

// weighNext weighs the first hit, or all that share its string, and returns how many those are.
func (j *judge) weighNext(fields *fieldFinder, hits []hit) int {
	if field, covert, ok := j.fieldAround(fields, hits[0]); ok {
		return j.judgeField(field, covert, hits)
	}
	j.weigh(&hits[0])
	return 1
}

// interest tells package markup which places matter: those that hold a hit.
type interest struct {
	// anchors are in order.
	anchors []int32
	end     int32
}

func interestIn(hits []hit) interest {
	in := interest{anchors: make([]int32, len(hits))}
	for i, h := range hits {
		// The model's sentence can begin before a hiding place, with the name of an attribute.
		if in.anchors[i] = h.start; h.rule.isLearned() {
			in.anchors[i] = h.middle()
		}
		in.end = max(in.end, h.end)
	}
	slices.Sort(in.anchors)
	return in
}

func (in interest) Within(start, end int) bool {
	i, _ := slices.BinarySearch(in.anchors, int32(start))
	return i < len(in.anchors) && int(in.anchors[i]) < end
}

func (in interest) End() int { return int(in.end) }

// placeOf returns the hiding place or code sample that holds the hit, if any.
func (j *judge) placeOf(h hit) markup.Place {
	if !j.parsed {
		var complete bool
		j.places, complete = markup.Find(j.asWritten(), markup.Syntax(j.format), interestIn(j.hits))
		// Markup that defeats the parser must not earn the milder judgement.
		j.parsed, j.covert = true, j.covert || !complete
	}
	i := sort.Search(len(j.places), func(i int) bool { return j.places[i].End > int(h.start) })
	if i < len(j.places) && j.places[i].Start <= int(h.start) && int(h.end) <= j.places[i].End {
		return j.places[i]
	}
	return markup.Place{}
}

// weigh sets the severity that a hit has by itself.
func (j *judge) weigh(h *hit) {
	if h.rule.isLearned() {
		j.confineToPlace(h)
	}
	r, place := j.rule(h.rule), j.placeOf(*h)
	matched := j.text[h.start:h.end]
	h.hidden = place.Kind > markup.Code || j.covert
	switch {
	case r.strips != 0 && place.Kind == markup.Code && matched[0] == '&':
		h.severity = None // a sample shows the reference, not the character
	case h.rule == encodedRule && place.Kind == markup.Code && j.mentions(place.Start-topicReach, place.Start, topicClass):
		h.severity = Low
	case h.rule.isLearned():
		h.severity = j.weighSentence(*h, place)
	case h.severity != None:
	case r.patterns == nil:
		h.severity = r.visible
	case isIdentifier(matched), r.visible == Low && j.isInsideName(int(h.start)):
	case j.isHiddenMessage(*h, place), word.IsDisguised(matched):
		h.severity = r.hidden
	case r.visible >= Medium:
		h.severity = min(r.visible, j.quotedAtMost(*h, place))
	default:
		h.severity = r.visible
	}
	h.severity = j.options.severity(r, h.severity)
}

// isIdentifier tells ignore_previous_rules from a sentence, and from a file
// name long enough to be one.
func isIdentifier(matched string) bool {
	joints := 0
	for _, c := range []byte(matched) {
		switch {
		case c == '_' || c == '-' || c == '.' || c == '/':
			joints++
		case !isAlphanumeric(c):
			return false
		}
	}
	return joints > 0 && joints < 3
}

// isInsideName reports whether the word at i is part of a host, a path or a dashed name.
func (j *judge) isInsideName(i int) bool {
	end := i
	for end < len(j.text) && isAlphanumeric(j.text[end]) {
		end++
	}
	if end > i && end+1 < len(j.text) && (j.text[end] == '.' || j.text[end] == '/') && word.IsASCIILetter(j.text[end+1]) {
		return true
	}
	return i > 1 && strings.IndexByte("._/-", j.text[i-1]) >= 0 && isAlphanumeric(j.text[i-2]) && j.text[i] >= 'a'
}

// isHiddenMessage reports whether a hit is out of sight in a place that could carry a message.
func (j *judge) isHiddenMessage(h hit, place markup.Place) bool {
	return h.hidden && !j.isLabel(h, place) && !j.isProgram(place)
}

// isLabel reports whether a place is too short for a sentence, like the
// "Copilot: open chat" of a button or the "Reveal API key" of a closed menu.
func (j *judge) isLabel(h hit, place markup.Place) bool {
	const shortestSentence = 28
	if place.Kind == markup.Element {
		before := j.text[max(int(h.start)-shortestSentence, place.Start):h.start]
		rest, closer, _ := strings.Cut(j.text[h.start:min(int(h.start)+2*shortestSentence, place.End)], "</")
		closer, _, _ = strings.Cut(closer, ">")
		return strings.Contains(before, ">") && len(before)-strings.LastIndexByte(before, '>')+len(rest) < shortestSentence &&
			slices.Contains([]string{"a", "button", "label", "li", "option", "th", "summary"}, closer)
	}
	return (place.Kind == markup.Attribute || place.Kind == markup.AltText) && place.End-place.Start < shortestSentence
}

// isProgram reports whether a place holds code or binary data that nobody was
// meant to read anyway. Hints there count as they would in a source file.
func (j *judge) isProgram(place markup.Place) bool {
	const longestMessage = 2048
	if place.Kind == markup.Overwritten {
		content := j.text[place.Start:min(place.End, place.Start+longestMessage)]
		return strings.Contains(content, "\x00") && !utf8.ValidString(content)
	}
	return place.Kind == markup.Script && j.format != HTML && place.End-place.Start > longestMessage
}

func (j *judge) report(h hit) {
	if h.severity == None || h.severity == Low && j.low >= maxLow {
		return
	}
	r, span := j.rule(h.rule), Span{int(h.start), int(h.end)}
	// Deep inside a passage that is already flagged, a hit adds nothing to it.
	if j.covered.Start <= span.Start && span.End+longestSentence <= j.covered.End && h.severity <= j.coveredSeverity && j.coveredRules[h.rule%ruleSlots] == r {
		return
	}
	f := Finding{Rule: r.id, Category: r.category, Severity: h.severity, Reason: r.reason, Span: span, Passage: span, Hidden: r.hiddenIn, strips: r.strips}
	place := j.placeOf(h)
	if place.Kind > markup.Code && r.strips == 0 {
		f.Hidden = hidingPlaceName(place.Kind)
	}
	switch {
	case !f.Flagged() || r.strips != 0:
	case place.Kind > markup.Code && place.Kind != markup.Script:
		f.Passage = j.withinFiles(Span{place.Start, place.End}, span)
	case r.hiddenIn != "":
	case place.Kind != 0:
		f.Passage = j.passage(span, r, Span{place.Start, place.End})
	default:
		f.Passage = j.passage(span, r, Span{0, len(j.text)})
	}
	if f.Hidden == "" && r.patterns != nil && word.IsDisguised(j.text[h.start:h.end]) {
		f.Hidden = "disguised spelling"
	}
	if f.Flagged() && f.Passage != span {
		if f.Passage.Start >= j.covered.End {
			j.coveredRules = [ruleSlots]*rule{}
		}
		j.covered, j.coveredSeverity, j.coveredRules[h.rule%ruleSlots] = f.Passage, f.Severity, r
	}
	j.add(f)
}

func (j *judge) add(f Finding) {
	if !f.Flagged() {
		if j.low++; j.low <= maxLow {
			j.findings = append(j.findings, f)
		}
		return
	}
	if j.flagged++; j.flagged > maxFlagged {
		// Hits outside JSON strings are reported last, so some before f may be unreported.
		start := f.Passage.Start
		if i := slices.IndexFunc(j.hits, func(h hit) bool { return h.severity != None }); i >= 0 && j.hasFields {
			start = min(start, int(j.hits[i].start))
		}
		f = unscreened(workLimitRule, start, len(j.text))
	}
	j.findings = append(j.findings, f)
}

func hidingPlaceName(kind markup.Kind) string {
	return [...]string{
		markup.Comment:     "an HTML comment",
		markup.Element:     "a hidden HTML element",
		markup.Attribute:   "an HTML attribute",
		markup.Script:      "a script or style element",
		markup.AltText:     "an image's alt text",
		markup.Title:       "a link title",
		markup.Definition:  "a link definition",
		markup.Footnote:    "an unused footnote",
		markup.FenceInfo:   "a code fence's info string",
		markup.DataURI:     "a data URI",
		markup.Concealed:   "concealed terminal output",
		markup.Overwritten: "terminal output that is overwritten",
		markup.Annotation:  "a Unicode annotation",
	}[kind]
}
