package markup

import "strings"

// A tagName is the name of an element, in lower case, and how HTML treats it.
type tagName struct {
	text   string
	traits trait
}

type trait uint16

const (
	// known names are HTML's own, and no placeholder or type parameter.
	known trait = 1 << iota
	// special elements stop the end tag of an inline element around them.
	special
	// scope elements stop every end tag but their table's.
	scope
	list
	tablePart
	// optional elements are in every page, with or without their tags.
	optional
	// formatting elements go on after the end of their parent.
	formatting
	foreign
	void
	rawText
	// unseen elements never show their content.
	unseen
	endsParagraph
	// startsBlock and verbatim are Markdown's: an HTML block that ends at a blank line, or at an end tag.
	startsBlock
	verbatim

	section = known | special | endsParagraph | startsBlock
)

func (n tagName) is(t trait) bool { return n.traits&t != 0 }

func paragraphName() tagName { return tagName{"p", section} }

func nameOf(text string) tagName {
	var buffer [16]byte
	if folded := fold(buffer[:], text); folded == nil {
		text = strings.ToLower(text)
	} else if string(folded) != text {
		text = string(folded) // a fraction of what ToLower allocates for a short name
	}
	if len(text) == 2 && text[0] == 'h' && '1' <= text[1] && text[1] <= '6' {
		return tagName{"h1", section} // the end tag of any heading ends any other
	}
	return tagName{text, traitsOf(text)}
}

func traitsOf(name string) trait {
	switch name {
	case "address", "article", "aside", "blockquote", "center", "dd", "details", "dialog", "div", "dl", "dt", "fieldset",
		"figcaption", "figure", "footer", "form", "header", "li", "main", "menu", "nav", "p", "search", "section", "summary":
		return section
	case "ol", "ul":
		return section | list
	case "table":
		return section | scope
	case "caption", "td", "th":
		return known | special | startsBlock | tablePart | scope
	case "tbody", "tfoot", "thead", "tr":
		return known | special | startsBlock | tablePart
	case "body", "head", "html":
		return known | startsBlock | optional
	case "legend", "optgroup", "option":
		return known | startsBlock
	case "pre":
		return known | special | endsParagraph | verbatim
	case "button", "marquee", "object":
		return known | special | scope
	case "template":
		return special | scope | unseen
	case "a", "b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u":
		return known | formatting
	case "span", "sub", "sup":
		return known
	case "math", "svg":
		return foreign
	case "hr":
		return section | void
	case "base", "col", "link", "param", "track":
		return startsBlock | void
	case "br", "img", "meta", "wbr":
		return known | void
	case "area", "embed", "input", "source":
		return void
	case "script", "style", "textarea":
		return known | rawText | verbatim
	case "title":
		return rawText | startsBlock
	case "iframe", "noframes":
		return known | rawText | unseen | startsBlock
	case "noembed", "noscript":
		return known | rawText | unseen
	case "audio", "canvas", "datalist", "desc", "metadata", "rp", "video":
		return unseen
	}
	return 0
}
