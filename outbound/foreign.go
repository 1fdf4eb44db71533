package outbound

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	gfm "github.com/yuin/goldmark/v2/extension/ast"

	"github.com/airlock/airlock/internal/text/word"
)

// foreignBlocks disarms the blocks that only some forges have. Each can run over
// the start of a fence or shift its indentation, and so turn code into prose.
func (d *document) foreignBlocks() []edit {
	edits := slices.Concat(d.frontMatter(), d.brokenTables(), d.emptyItems())
	if d.lastCode == 0 {
		return edits
	}
	for line := range lines(d.text) {
		i := skip(d.text[:line.end], line.start, isContainerMark)
		marks, rest := d.text[line.start:i], d.text[i:line.end]
		if quote := line.start + strings.Index(marks, ">>>"); d.forge == GitLab && quote >= line.start && d.isProse(quote) && (rest == "" || strings.HasPrefix(rest, "[!")) {
			edits = append(edits, insert(Markup, quote+1, " "))
		}
		b := d.blockAt(i)
		// A formula after a tab stops Gitea's parser, and then all of the text is shown as prose.
		isSafe := func(opener, closer string) bool {
			return !strings.Contains(marks, "\t") && d.isWholeFormula(b, opener, closer)
		}
		switch {
		case !d.isProse(i), marks != "" && !isOneOf(marks[len(marks)-1], " \t>"):
		case b.is(ast.KindHTMLBlock) && (strings.HasPrefix(rest, "```") || strings.HasPrefix(rest, "~~~")):
			edits = append(edits, edit{span{i, i}, `\`, Markup, true})
		case d.forge == GitHub:
		case isOneOf(at(rest, 0), ":~") && isBlank(at(rest, 1)): // a definition list
			edits = append(edits, insert(Markup, i, `\`))
		case d.forge == Gitea && strings.HasPrefix(rest, "$$") && !isSafe("$$", "$$"):
			edits = append(edits, replace(Markup, span{i, i + 2}, `\$\$`))
		case d.forge == Gitea && strings.HasPrefix(rest, `\[`) && !isSafe(`\[`, `\]`):
			edits = append(edits, replace(Markup, span{i, i + 2}, "&#91;"))
		}
	}
	return edits
}

// brokenTables settles that a table whose header does not fit its columns is none. Parsers differ,
// and a table cuts code spans at its bars and hides surplus cells.
func (d *document) brokenTables() []edit {
	var edits []edit
	for _, b := range d.blocks {
		if b.is(gfm.KindTable) && (len(b.codeSpans) > 0 || b.start < d.lastCode) && d.isIrregular(b) {
			edits = append(edits, insert(Markup, find(d.text, find(d.text, b.start, "\n"), "-"), `\`))
		}
		if !b.is(ast.KindParagraph) && !b.is(ast.KindHeading) || !strings.Contains(b.in(d.text), "|") && len(b.codeSpans) == 0 {
			continue
		}
		for _, row := range b.node.(ast.BlockNode).Source()[1:] {
			if line := d.text[row.Start:row.Stop]; isDelimiterRow(line) {
				edits = append(edits, insert(Markup, row.Start+strings.IndexByte(line, '-'), `\`))
			}
		}
	}
	return edits
}

// isIrregular reports whether a table's header lacks cells, or a row has left the table's list or quote.
func (d *document) isIrregular(table block) bool {
	if len(table.node.FirstChild().LastChild().(ast.BlockNode).Source()) == 0 {
		return true
	}
	var margins []string
	for row := range strings.Lines(table.in(d.text)) {
		margins = append(margins, row[:len(row)-len(strings.TrimLeft(row, " \t>"))])
	}
	return table.node.Parent().Kind() != ast.KindDocument && len(slices.Compact(margins[1:])) > 1
}

// emptyItems fills the first line of a list item if code comes later. Parsers differ on what follows an empty one.
func (d *document) emptyItems() []edit {
	var edits []edit
	for _, item := range d.items {
		marker := skip(d.text, item, func(c byte) bool { return isSpace(c) || c == '>' })
		end := skip(d.text, skip(d.text, marker, word.IsDigit)+1, isBlank)
		if startsTaskBox(d.text[min(end, len(d.text)):]) {
			end = skip(d.text, end+len("[ ]"), isBlank)
		}
		if end < d.lastCode && d.text[end] == '\n' {
			edits = append(edits, replace(Markup, span{skipBack(d.text, end, isBlank), end}, " &nbsp;"))
		}
	}
	return edits
}

func startsTaskBox(text string) bool {
	return at(text, 0) == '[' && isOneOf(at(text, 1), " xX~") && at(text, 2) == ']'
}

func (d *document) isWholeFormula(b *block, opener, closer string) bool {
	formula, opens := strings.CutPrefix(strings.TrimSpace(b.in(d.text)), opener)
	formula, closes := strings.CutSuffix(formula, closer)
	return opens && closes && len(formula) < 1<<12 && !containsAnyOf(formula, opener, closer, "`") && !strings.HasSuffix(formula, "$")
}

// frontMatter keeps a forge from folding the first lines away as metadata.
func (d *document) frontMatter() []edit {
	start := skip(d.text, 0, isSpace)
	end := find(d.text, start, "\n")
	first := strings.TrimSpace(d.text[start:end])
	mark := first[:min(len(first), len("---"))]
	// For Gitea any number of dashes will do, and it needs no second row.
	isDashes := first != "" && strings.Trim(first, "-") == ""
	isClosed := isListed(mark, "--- +++ ;;;") && containsAnyOf(d.text[end:], mark, "\n...")
	switch {
	case d.forge == GitHub || !d.isProse(start) || !isClosed && (!isDashes || d.forge != Gitea):
		return nil
	case isDashes && mark == "---":
		return []edit{replace(Markup, span{start, end}, "***")}
	}
	return []edit{insert(Markup, start, `\`)}
}

// isDelimiterRow reports whether some parser could take line for the row under a table's header.
func isDelimiterRow(line string) bool {
	return strings.Trim(line, " \t\n|:->") == "" && strings.Contains(line, "-") && strings.ContainsAny(line, "|:")
}
