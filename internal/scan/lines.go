package scan

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/airlock/airlock/internal/jsonl"
	"github.com/airlock/airlock/screen"
)

// A verdict is one line of output from [Lines].
type verdict struct {
	verdictHead
	// These are appended by hand: the encoder would hold two more copies of a large text.
	Text  string `json:"text"`
	Error string `json:"error,omitempty"`
}

type verdictHead struct {
	ID       jsontext.Value   `json:"id"`
	Flagged  bool             `json:"flagged"`
	Severity screen.Severity  `json:"severity"`
	Findings []screen.Finding `json:"findings"`
}

// answers are the verdicts on one batch.
type answers struct {
	encoded      []byte
	summary      Summary
	firstProblem string
	err          error
}

// Lines reads {"id","text","format"} from each line of standard input and
// writes {"id","flagged","severity","findings","text"} for it, in order and
// without waiting for more input. Blank lines get no answer. A line that cannot
// be screened is answered as flagged, with an "error", and counts as failed.
//
// [Options.As] is the format of lines that name none. Every finding is listed,
// whatever [Options.MinSeverity] is.
func Lines(ctx context.Context, o Options) (Summary, error) {
	judge := lineJudge{screener: o.ScreenerFor(""), format: formatOf(stdinName, o.As)}
	jobs := func(yield func(job[answers]) bool) {
		for b := range batchesOf(o.Stdin, maxLineSize) {
			if !yield(job[answers]{b.size, func() answers { return judge.answer(b) }}) {
				return
			}
		}
	}
	var summary Summary
	status := startProgress(&o, "line")
	err := inOrder(ctx, jobs, func(a answers) error {
		if summary.Failed == 0 && a.firstProblem != "" {
			// Only the first: a caller that does not drain Stderr would block on a flood of them.
			status.aside(func() { fmt.Fprintln(o.Stderr, "airlock:", a.firstProblem) })
		}
		summary.add(a.summary)
		if o.Passages {
			// The answers on the terminal show the progress, and a count would erase what is being typed.
			status.stop()
		}
		status.update(summary)
		if err := writeReport(o.Stdout, a.encoded); err != nil {
			return err
		}
		return a.err
	})
	status.stop()
	if err == nil {
		summary.print(&o, "line")
	}
	return summary, err
}

// collectAfter frees the copies that reading or decoding a huge line leaves
// behind. Left to itself, the collector would let the heap double first.
func collectAfter(size int64) {
	const huge = 8 << 20
	if size > huge {
		debug.FreeOSMemory()
	}
}

type lineJudge struct {
	// screener is nil if the user allowed standard input.
	screener *screen.Screener
	format   screen.Format
}

func (j lineJudge) answer(b batch) answers {
	const verdictOverhead = 96
	var a answers
	collectAfter(b.size)
	out := make([]byte, 0, int(b.size+b.size/8)+verdictOverhead*len(b.lines))
	for _, line := range b.lines {
		v, outcome := j.judge(line)
		a.summary.count(&outcome)
		a.firstProblem = cmp.Or(a.firstProblem, v.Error)
		head, err := json.Marshal(&v.verdictHead, jsontext.AllowInvalidUTF8(true), jsontext.PreserveRawStrings(true))
		if err != nil {
			return answers{err: fmt.Errorf("answering line %d: %w", line.Number, err)}
		}
		out = append(append(out, head[:len(head)-1]...), `,"text":`...)
		out, _ = jsontext.AppendQuote(out, v.Text) // its only error says that bad UTF-8 was replaced
		if v.Error != "" {
			out, _ = jsontext.AppendQuote(append(out, `,"error":`...), v.Error)
		}
		out = append(out, "}\n"...)
	}
	// Some readers split lines at these.
	for _, separator := range [...]struct{ raw, escaped string }{{"\u2028", `\u2028`}, {"\u2029", `\u2029`}} {
		if bytes.Contains(out, []byte(separator.raw)) {
			out = bytes.ReplaceAll(out, []byte(separator.raw), []byte(separator.escaped))
		}
	}
	a.encoded = out
	if b.err != nil {
		a.err = fmt.Errorf("reading standard input: %w", b.err)
	}
	return a
}

func (j lineJudge) judge(line jsonl.Line) (verdict, fileResult) {
	r, problem := parseRequest(line, j.format)
	collectAfter(int64(len(line.Data)))
	// Until a text has been screened, its verdict is the worst.
	result, outcome := screen.Result{Severity: screen.High}, fileResult{failure: problem}
	switch {
	case problem != nil:
	case j.screener == nil:
		result, outcome.fate = screen.Result{Text: r.text}, allowed
	default:
		checked, err := screenSafely(j.screener, r.text, r.format)
		if err != nil {
			outcome.failure = failureOf(err)
			break
		}
		result = checked
		outcome = fileResult{fate: screened, flagged: slices.ContainsFunc(result.Findings, isAttack), failure: incompleteness(result)}
	}
	v := verdict{verdictHead: verdictHead{Flagged: result.Flagged(), Severity: result.Severity, Findings: result.Findings}, Text: result.Text}
	if len(r.id) > 0 {
		v.ID = bytes.ToValidUTF8(r.id, []byte("\ufffd"))
	}
	if f := outcome.failure; f != nil {
		v.Error = fmt.Sprintf("line %d: %s; %s", line.Number, f.cause, f.fix)
	}
	return v, outcome
}
