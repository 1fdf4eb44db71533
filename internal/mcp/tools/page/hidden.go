package page

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/airlock/airlock/internal/text/markup"
)

// surelyHides knows only what holds whatever the window's size, the colours and the other style sheets are.
func surelyHides(element string, attributes []markup.Attr) bool {
	find := func(name string) (string, bool) {
		for _, a := range attributes {
			if strings.EqualFold(a.Name, name) {
				return a.Value, true
			}
		}
		return "", false
	}
	id, _ := find("id")
	style, _ := find("style")
	until, hidden := find("hidden")
	_, popover := find("popover")
	_, open := find("open")
	return hidden && !strings.EqualFold(until, "until-found") && !isStreamed(id) ||
		popover || markup.RemovesBox(style) || element == "dialog" && !open || element == "select"
}

// isStreamed knows the ID of a part that React sends late and hidden, for a script to move into place.
func isStreamed(id string) bool { return strings.Contains(id, "S:") }

// places are in order and do not overlap.
type places []markup.Place

// cover reports whether an offset is in a place, and forgets those before it.
func (p *places) cover(offset int) bool {
	for len(*p) > 0 && (*p)[0].End <= offset {
		*p = (*p)[1:]
	}
	return len(*p) > 0 && (*p)[0].Start <= offset
}

func union(a, b []markup.Place) (joined []markup.Place) {
	all := slices.Concat(a, b)
	slices.SortFunc(all, func(a, b markup.Place) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	for _, place := range all {
		if last := len(joined) - 1; last >= 0 && place.Start < joined[last].End {
			joined[last].End = max(joined[last].End, place.End)
		} else {
			joined = append(joined, place)
		}
	}
	return joined
}

func hasUnclosedNav(source string) bool {
	open := 0
	_, source, _ = strings.Cut(source, "<")
	for tag := range strings.SplitSeq(source, "<") {
		switch start := tag[:min(len(tag), len("/nav"))]; {
		case strings.EqualFold(start, "nav>"), strings.EqualFold(start, "nav "):
			open++
		case strings.EqualFold(start, "/nav"):
			open--
		}
	}
	return open > 0
}

// length counts the characters that are not spaces.
func length(text string) (n int) {
	for _, r := range text {
		if !isSpace(r) {
			n++
		}
	}
	return n
}

// FromXHTML gives each empty element its end tag. As HTML, <script/> would take the rest of the page with it.
func FromXHTML(source string) string {
	void := strings.Fields("area base br col embed hr img input link meta param source track wbr")
	var out strings.Builder
	tokens := html.NewTokenizer(strings.NewReader(source))
	for {
		kind := tokens.Next()
		raw := string(tokens.Raw())
		if name, _ := tokens.TagName(); kind == html.SelfClosingTagToken && !slices.Contains(void, string(name)) {
			tokens.NextIsNotRawText()
			raw = strings.TrimSuffix(raw, "/>") + "></" + string(name) + ">"
		}
		if out.WriteString(raw); kind == html.ErrorToken {
			return out.String()
		}
	}
}
