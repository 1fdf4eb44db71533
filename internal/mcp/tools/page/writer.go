package page

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/airlock/airlock/internal/backticks"
)

// A gap is what separates two pieces of text. The widest one that was asked for is written.
type gap uint8

const (
	none gap = iota
	space
	line
	paragraph
)

const (
	backtick = "`"
	// deepest bounds the indentation, which every line repeats.
	deepest = 8

	labelStart, labelEnd = "⟦possibly hidden: ", "⟧"
)

// A writer writes Markdown. Gaps and marks wait for text, so empty elements leave nothing.
type writer struct {
	out []byte
	// room is the size past which nothing more is written.
	room int
	gap  gap
	// lead starts the next line, after its indentation.
	lead       string
	marks      []mark
	containers []container
	tooDeep    int
	// inRow keeps everything on the line of a table's row.
	inRow bool
	// doubtful text gets a label, and labelled says that one is open.
	doubtful, labelled bool
}

// A mark is an open inline element. Its text starts at start, once it has any.
type mark struct {
	opener, closer string
	start          int
}

// A container is an open list or quotation.
type container struct {
	quote, numbered, written bool
	next                     int
	// bullet is that of the latest item, and due is set until it is written.
	bullet string
	due    bool
}

func isSpace(r rune) bool {
	return r == ' ' || r == '\n' || r == '\t' || r == '\f' || r == '\r' || r == '\u00a0'
}

// unforged keeps doubtful text from ending its own label.
func (w *writer) unforged(text string) string {
	if !w.doubtful {
		return text
	}
	return strings.ReplaceAll(text, labelEnd, "]")
}

func (w *writer) endLabel() {
	if !w.labelled {
		return
	}
	// Nothing may follow a fence or a row on its line.
	if !w.inRow && (bytes.HasSuffix(w.out, []byte("```")) || bytes.HasSuffix(w.out, []byte("|"))) {
		w.out = append(w.out, '\n')
	}
	w.out, w.labelled = append(w.out, labelEnd...), false
}

func (w *writer) words(text string) {
	text = w.unforged(text)
	for text != "" {
		rest := strings.TrimLeftFunc(text, isSpace)
		if len(rest) < len(text) {
			w.gap = max(w.gap, space)
		}
		end := strings.IndexFunc(rest, isSpace)
		if end < 0 {
			end = len(rest)
		}
		if word := rest[:end]; w.inRow && word != "" {
			w.write(strings.ReplaceAll(word, "|", `\|`))
		} else if word != "" {
			w.write(word)
		}
		text = rest[end:]
	}
}

func (w *writer) isFull() bool { return len(w.out) > w.room }

func (w *writer) write(text string) {
	if w.isFull() {
		return
	}
	if w.gap >= line || len(w.out) == 0 {
		w.startLine()
	} else if w.gap == space {
		w.out = append(w.out, ' ')
	}
	if w.doubtful && !w.labelled {
		w.out, w.labelled = append(w.out, labelStart...), true
	}
	for i := range w.marks {
		if m := &w.marks[i]; m.start == 0 {
			w.out = append(w.out, m.opener...)
			m.start = len(w.out)
		}
	}
	w.out, w.gap = append(w.out, text...), none
}

func (w *writer) startLine() {
	if w.out = append(w.out, '\n'); w.gap == paragraph {
		for _, c := range w.containers {
			if c.quote && c.written {
				w.out = append(w.out, '>')
			}
		}
		w.out = append(w.out, '\n')
	}
	for i := range w.containers {
		switch c := &w.containers[i]; {
		case c.quote:
			w.out, c.written = append(w.out, "> "...), true
		case c.due:
			w.out, c.due = append(w.out, c.bullet...), false
		default:
			w.out = append(w.out, strings.Repeat(" ", len(c.bullet))...)
		}
	}
	if w.lead != "" {
		w.out, w.lead = append(w.out, strings.TrimSpace(w.lead)+" "...), ""
	}
}

// mark opens or closes an inline element. One of each kind is open at most, and none inside code.
func (w *writer) mark(opens bool, opener, closer string) {
	at := slices.IndexFunc(w.marks, func(m mark) bool { return m.opener == opener })
	inCode := slices.ContainsFunc(w.marks, func(m mark) bool { return m.opener == backtick })
	if opens && at < 0 && !inCode {
		w.marks = append(w.marks, mark{opener: opener, closer: closer})
	} else if !opens && at >= 0 {
		w.closeFrom(at)
	}
}

// shift opens or closes raised or lowered text. Unlike a mark it nests and counts in code, as it changes the meaning.
func (w *writer) shift(opens bool, opener string) {
	if opens {
		if len(w.marks) < 2*deepest {
			w.marks = append(w.marks, mark{opener: opener, closer: ")"})
		}
		return
	}
	for at, m := range slices.Backward(w.marks) {
		if m.opener == opener {
			w.closeFrom(at)
			return
		}
	}
}

func (w *writer) closeMarks() { w.closeFrom(0) }

func (w *writer) closeFrom(at int) {
	for _, m := range slices.Backward(w.marks[at:]) {
		if m.start == 0 {
			continue
		}
		if inner := string(w.out[m.start:]); m.opener == backtick && strings.Contains(inner, backtick) {
			fence := strings.Repeat(backtick, backticks.LongestRun(inner))
			w.out = append(w.out[:m.start], fence+" "+inner+" "+fence...)
		}
		w.out = append(w.out, m.closer...)
	}
	w.marks = w.marks[:at]
}

func (w *writer) breakLine(g gap) {
	if w.inRow {
		g = space
	}
	w.gap = max(w.gap, g)
}

// endBlock keeps the marks that have no text yet, such as a link around a heading.
func (w *writer) endBlock(g gap) {
	if len(w.marks) > 0 && w.marks[0].start > 0 {
		w.closeMarks()
	}
	w.breakLine(g)
}

func (w *writer) enter(c container) {
	if len(w.containers) == deepest {
		w.tooDeep++
	} else {
		w.containers = append(w.containers, c)
	}
}

func (w *writer) leave() {
	if w.tooDeep > 0 {
		w.tooDeep--
	} else if len(w.containers) > 0 {
		w.containers = w.containers[:len(w.containers)-1]
	}
}

func (w *writer) startItem() {
	if len(w.containers) == 0 {
		return
	}
	c := &w.containers[len(w.containers)-1]
	if c.bullet, c.due = "- ", true; c.numbered {
		c.bullet = strconv.Itoa(c.next) + ". "
		c.next++
	}
}

func (w *writer) codeBlock(language, code string) {
	if strings.TrimSpace(code) == "" {
		return
	}
	w.closeMarks()
	fence := strings.Repeat(backtick, max(3, backticks.LongestRun(code)+1))
	if w.doubtful && !w.labelled {
		w.write("")
		w.gap = line
	}
	w.write(fence + language)
	for text := range strings.SplitSeq(code+"\n"+fence, "\n") {
		w.gap = line
		w.write(text)
	}
	w.gap = paragraph
}
