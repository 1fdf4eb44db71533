// Package markdown shows Markdown from a stranger or a model so that it stays text.
//
// Start with [Render]. Unlike a forge it hides nothing: raw HTML, comments, link definitions,
// titles and surplus table cells are all shown, because a model reads them too.
//
// Besides those of package syntax, the output uses the classes "unseen" (the name of an unseen character),
// "md-raw" (source shown as it is), "md-note" (an address, title or remark of ours), "md-task",
// "md-center" and "md-right".
package markdown

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/a-h/templ"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"

	"github.com/airlock/airlock/internal/text/tangle"
	"github.com/airlock/airlock/internal/text/word"
)

const (
	// mostFormatted bytes are parsed. A longer text is shown as it is.
	mostFormatted = 128 << 10
	// mostShown is above what any forge accepts in a comment.
	mostShown = 1 << 20
	// mostOutput stops one long link definition from being repeated thousands of times.
	mostOutput = 4 << 20
)

var sharedParser = sync.OnceValue(func() parser.Parser {
	return parser.New(parser.WithExtensions(extension.NewGFMParser()), tangle.Limit())
})

// Render shows text as GitHub-flavoured Markdown. Text too long or too tangled to format is shown as it is.
func Render(text string) templ.Component {
	return templ.ComponentFunc(func(_ context.Context, w io.Writer) error {
		text := strings.ReplaceAll(text, "\r\n", "\n")
		html, ok := formatted(text)
		if !ok {
			html = unformatted(text)
		}
		_, err := io.WriteString(w, html)
		return err
	})
}

func formatted(text string) (html string, ok bool) {
	if len(text) > mostFormatted {
		return "", false
	}
	p := page{source: []byte(text)}
	document, ok := tangle.Parse(sharedParser(), p.source, parser.NewContext())
	if !ok {
		return "", false
	}
	p.children(document)
	return p.out.String(), !p.gaveUp
}

func unformatted(text string) string {
	var p page
	shown := word.Clip(text, mostShown)
	p.rawBlock(shown)
	if rest := len(text) - len(shown); rest > 0 {
		p.element(`<p class="md-note">`, fmt.Sprintf("%d more bytes are not shown.", rest), "</p>")
	}
	return p.out.String()
}
