package markdown

import (
	"html"
	"net/url"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/text"
	"golang.org/x/net/idna"

	"github.com/airlock/airlock/internal/text/unseen"
)

func (p *page) labelledLink(n *ast.Link) {
	destination, label := n.Destination.Value(p.source), ""
	if only, ok := n.FirstChild().(*ast.Text); ok && n.ChildCount() == 1 {
		label = only.Value.Value(p.source)
	}
	if !n.HasChildren() || n.ChildCount() == 1 && n.FirstChild().Kind() == ast.KindText && strings.TrimSpace(label) == "" {
		// With nothing to point at, the reader could not find the address.
		p.link(destination, destination, func() { p.text(destination) })
	} else {
		p.link(destination, label, func() { p.children(n) })
	}
	p.title(n.Title)
}

// link writes a label and where it leads. plainLabel is the label's text, or empty if it is formatted.
func (p *page) link(destination, plainLabel string, writeLabel func()) {
	address, live := webAddress(destination)
	if !live || p.inLink {
		writeLabel()
		if destination != plainLabel && destination != "mailto:"+plainLabel {
			p.note("(" + destination + ")")
		}
		return
	}
	href := markup(html.EscapeString(address.String()))
	p.markup(`<a href="` + href + `" title="` + href + `" rel="noreferrer noopener nofollow" target="_blank">`)
	p.inLink = true
	writeLabel()
	p.inLink = false
	p.markup("</a>")
	if !beginsWithHost(plainLabel, address.Host) {
		p.note("(" + address.Host + ")")
	}
}

func (p *page) title(title text.MultiLineValue) {
	if !title.IsEmpty() {
		p.note("“" + title.Value(p.source) + "”")
	}
}

// webAddress accepts only an absolute http or https address whose host a browser reads as we do.
// The host comes back in ASCII, in which look-alike letters show.
func webAddress(destination string) (*url.URL, bool) {
	if _, name, _ := unseen.Cut(destination); name != "" {
		return nil, false
	}
	address, err := url.Parse(destination)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.User != nil {
		return nil, false
	}
	host, err := idna.Lookup.ToASCII(address.Hostname())
	if err != nil || host == "" {
		return nil, false
	}
	if port := address.Port(); port != "" {
		host += ":" + port
	}
	address.Host = host
	return address, true
}

// beginsWithHost reports whether label reads as an address on host. A host further in could be a path's disguise.
func beginsWithHost(label, host string) bool {
	label = strings.TrimPrefix(strings.TrimPrefix(label, "https://"), "http://")
	rest, ok := strings.CutPrefix(label, host)
	return ok && (rest == "" || strings.ContainsAny(rest[:1], "/?#") && !strings.ContainsAny(rest, " \t"))
}
