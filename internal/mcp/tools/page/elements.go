package page

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

var altReplacer = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer("[", "(", "]", ")", `\`, "/", "`", "'", "<", "(")
})

func (c *converter) inline(t html.Token, opens bool) {
	switch t.DataAtom {
	case atom.B, atom.Strong:
		c.mark(opens, "**", "**")
	case atom.I, atom.Em:
		c.mark(opens, "*", "*")
	case atom.Del, atom.S:
		c.mark(opens, "~~", "~~")
	case atom.Code, atom.Kbd, atom.Samp, atom.Tt:
		c.mark(opens, backtick, backtick)
	case atom.Sup, atom.Sub:
		c.shift(opens, shiftOpener(t))
	case atom.A:
		c.mark(false, "[", "")
		if target := c.resolve(attribute(t, "href")); target != "" {
			c.mark(true, "[", "]("+target+")")
		}
	case atom.Img:
		if alt, target := attribute(t, "alt"), c.resolve(attribute(t, "src")); alt != "" && target != "" {
			// With a bracket, the text could leave the place in which a screen knows it to be hidden.
			c.words("![" + altReplacer().Replace(alt) + "](" + target + ")")
		}
	case atom.Base:
		if base, err := c.base.Parse(attribute(t, "href")); err == nil && !c.rebased {
			c.base, c.rebased = base, true
		}
	}
}

func shiftOpener(t html.Token) string {
	if t.DataAtom == atom.Sup {
		return "^("
	}
	return "_("
}

// resolve returns an absolute address, or "" for one that leads nowhere else.
func (c *converter) resolve(reference string) string {
	if reference == "" || reference[0] == '#' {
		return ""
	}
	target, err := c.base.Parse(reference)
	if err != nil {
		return ""
	}
	written := target.String()
	c.room -= len(written) / 4 // an address costs time even if it is never written
	if target.Scheme != "http" && target.Scheme != "https" && target.Scheme != "mailto" {
		return ""
	}
	escaped := make([]byte, 0, len(written))
	for _, b := range []byte(written) {
		switch {
		case b <= ' ', b > '~', b == '(', b == ')', b == '<', b == '>', b == '\\', b == '`', b == '"', b == '|':
			escaped = append(escaped, url.PathEscape(string([]byte{b}))...)
		default:
			escaped = append(escaped, b)
		}
	}
	return string(escaped)
}

func (c *converter) block(t html.Token, opens bool) {
	switch t.DataAtom {
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		c.leaveCell()
		if c.endBlock(paragraph); opens {
			c.lead = strings.Repeat("#", int(t.Data[1]-'0')) + " "
		} else {
			c.lead = ""
		}
	case atom.Pre:
		if opens {
			c.endBlock(paragraph)
			c.code, c.language, c.codeIsDoubtful = &strings.Builder{}, languageOf(t), c.doubtful
		}
	case atom.Ul, atom.Ol, atom.Blockquote:
		c.nest(t, opens)
	case atom.Li:
		if c.endBlock(line); opens {
			c.startItem()
		}
	case atom.Br:
		c.breakLine(line)
	case atom.Div, atom.Dt, atom.Dd, atom.Summary, atom.Figcaption:
		c.endBlock(line)
	case atom.P, atom.Hr, atom.Dl, atom.Section, atom.Article, atom.Aside, atom.Header, atom.Footer, atom.Figure, atom.Details, atom.Dialog, atom.Form, atom.Address:
		c.endBlock(paragraph)
	case atom.Button, atom.Label:
		c.words(" ")
	}
}

func (c *converter) nest(t html.Token, opens bool) {
	gap := paragraph
	if t.DataAtom != atom.Blockquote && (opens && len(c.containers) > 0 || len(c.containers) > 1) {
		gap = line
	}
	if c.endBlock(gap); !opens {
		c.leave()
		return
	}
	inner := container{quote: t.DataAtom == atom.Blockquote, numbered: t.DataAtom == atom.Ol, next: 1}
	if start, err := strconv.ParseUint(attribute(t, "start"), 10, 16); err == nil {
		inner.next = int(start)
	}
	c.enter(inner)
}

func (c *converter) inCode(t html.Token, opens bool) {
	switch {
	case t.DataAtom == atom.Pre && !opens:
		c.endCode()
	case t.DataAtom == atom.Br, t.DataAtom == atom.Div && !opens && !strings.HasSuffix(c.code.String(), "\n"):
		c.code.WriteByte('\n')
	case t.DataAtom == atom.Sup || t.DataAtom == atom.Sub:
		if opens {
			c.code.WriteString(shiftOpener(t))
		} else {
			c.code.WriteByte(')')
		}
	case t.DataAtom == atom.Code:
		c.language = cmp.Or(c.language, languageOf(t))
	}
}

func (c *converter) endCode() {
	if c.code == nil {
		return
	}
	if code := strings.Trim(c.code.String(), "\n"); c.inRow && !strings.Contains(code, "\n") {
		c.mark(true, backtick, backtick)
		c.words(code)
		c.mark(false, backtick, backtick)
	} else {
		c.leaveCell()
		c.endBlock(paragraph)
		c.codeBlock(c.language, code)
	}
	c.code, c.codeIsDoubtful = nil, false
}

func languageOf(t html.Token) string {
	const longest = 16
	for class := range strings.FieldsSeq(attribute(t, "class")) {
		if name, ok := strings.CutPrefix(class, "language-"); ok && len(name) <= longest && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789+#") == "" {
			return name
		}
	}
	return ""
}
