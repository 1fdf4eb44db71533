package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/diff"
	"github.com/airlock/airlock/internal/llm"
	"github.com/airlock/airlock/screen"
)

// The limits of a question and of its answer, in bytes. The auditor is shown all of an answer.
const (
	longestQuestion = 16 << 10
	longestAnswer   = 8000
)

// Question is what someone asks about a change. It is treated as a stranger's text, whoever asks.
type Question struct {
	Text string
	// Place, if it has a path, is the code that is meant.
	Place Place
	// Earlier is the conversation so far, oldest first.
	Earlier []Exchange
}

// Check returns [ErrQuestion] for one that no model would be asked.
func (q Question) Check() error {
	if isBlank(q.Text) || len(q.Text) > longestQuestion {
		return ErrQuestion
	}
	return nil
}

// Exchange is an earlier question and its answer. Either may be empty.
type Exchange struct{ Question, Answer string }

// The errors of [Ask] that no model causes by failing.
var (
	ErrQuestion = errors.New("the question is empty or longer than 16 KiB\nhint: ask in a few sentences")
	ErrUnsafe   = errors.New("the safety audit withheld the answer")
)

type reply struct {
	Markdown string `json:"markdown" jsonschema:"your answer"`
}

func (r reply) Check() error {
	if isBlank(r.Markdown) {
		return errors.New("it is empty")
	}
	return nil
}

// Ask sets the Answer of result, but only to one that has passed the outbound filter and the audit.
func Ask(ctx context.Context, job Job, question Question, result *Result) error {
	if err := question.Check(); err != nil {
		return err
	}
	return perform(ctx, job, result, func(r *run) error {
		q, err := r.prepare(ctx, question)
		if err != nil {
			return err
		}
		var answer reply
		inParallel(ctx, r, Answering, []*llm.Question{q}, func(q *llm.Question) error {
			answer, err = llm.Ask[reply](ctx, r.client, r.Models.Review, q)
			return err
		})
		if err != nil {
			return err
		}
		text := r.cleaned(answer.Markdown, longestAnswer)
		inParallel(ctx, r, Auditing, []string{text}, func(text string) error {
			err = r.auditAnswer(ctx, text)
			return err
		})
		if err == nil {
			result.Answer = text
		}
		return err
	})
}

func (r *run) auditAnswer(ctx context.Context, text string) (err error) {
	verdicts := []Verdict{Injected}
	if !r.relaysAttack(text) {
		verdicts, err = r.askAuditor(ctx, "# 1. An answer to a reviewer's question about the code\n"+text+"\n")
	}
	if err == nil && verdicts[0] != Safe {
		return fmt.Errorf("%w as %s\nhint: read the change yourself", ErrUnsafe, verdicts[0])
	}
	return err
}

// prepare shows at most half a pass of the change, since the question may be about any of it or none.
func (r *run) prepare(ctx context.Context, question Question) (*llm.Question, error) {
	if err := r.readDiff(ctx); err != nil {
		return nil, err
	}
	b, err := r.readBackground(ctx, r.passSize)
	if err != nil {
		return nil, err
	}
	pieces, err := r.piecesFor(ctx, question, r.passSize/2)
	if err != nil {
		return nil, err
	}
	q := &llm.Question{Name: "answer", Tools: r.tools, Share: passShare}
	q.Instruct(prompt("answer"))
	r.guide(q, pass{pieces: pieces}.paths())
	q.Quote(b.title, b.description)
	q.Quote(b.commits...)
	q.Quote(b.discussion...)
	q.Quote(b.files)
	q.Say("This is the change, or as much of it as fits. The tools show every file as it is after the change.")
	for _, piece := range pieces {
		q.Quote(piece.quote)
	}
	share := r.passSize / 8
	q.Quote(r.openFindings(share)...)
	q.Quote(r.conversation(question.Earlier, share)...)

	if at := question.Place; at.Path != "" {
		at.Side, at.EndLine = cmp.Or(at.Side, diff.New), max(at.EndLine, at.Line)
		whole, err := r.sourceOf(ctx, at.Path)
		if err != nil {
			return nil, err
		}
		listing := llm.Listing{Path: at.Path}
		if at.Line > 0 {
			listing.About = fmt.Sprintf("(lines %d to %d of the %s file are meant)", at.Line, at.EndLine, at.Side)
			listing.Lines = whole.around([]*Finding{{Place: at}}, at.Path, share)
		}
		q.Say("The question is about this place:")
		q.Quote(r.inbound.Code("code", listing))
	}
	q.Say("Answer this:")
	q.Quote(r.inbound.Prose("question", question.Text, screen.Markdown, longestQuestion))
	return q, nil
}

// piecesFor returns the start of the change, with the files that the question names first.
func (r *run) piecesFor(ctx context.Context, question Question, size int) (pieces []piece, _ error) {
	var named, others []*diff.File
	for i := range r.files {
		switch file := &r.files[i]; {
		case r.reasonToLeaveOut(file, []team{{agents: []Agent{{}}}}) != "":
		case file.Path == question.Place.Path || strings.Contains(question.Text, path.Base(file.Path)):
			named = append(named, file)
		default:
			others = append(others, file)
		}
	}
	room := size
	for _, file := range append(named, others...) {
		more, _, err := r.piecesOf(ctx, file, size/2)
		if err != nil {
			return nil, err
		}
		for _, p := range more {
			if room -= p.quote.Size(); room < 0 {
				return pieces, nil
			}
			pieces = append(pieces, p)
		}
	}
	return pieces, nil
}

// openFindings shows those of the last review, which questions are often about.
func (r *run) openFindings(size int) []llm.Quote {
	i := slices.IndexFunc(r.History.Memories, func(m Memory) bool { return len(m.Findings) > 0 || m.Checkpoint != Checkpoint{} })
	if i < 0 {
		return nil
	}
	number := 0
	return within(size, r.History.Memories[i].Findings, func(f Finding) llm.Quote {
		number++
		return r.ownWords.Exact("findings of the last review", statement(number, &f), size/2)
	})
}

// conversation keeps the newest exchanges that fit.
func (r *run) conversation(earlier []Exchange, size int) (quotes []llm.Quote) {
	for i := len(earlier) - 1; i >= 0 && size > 0; i-- {
		question := r.inbound.Prose("earlier question", earlier[i].Question, screen.Markdown, min(size, longestQuestion/8))
		answer := r.ownWords.Prose("earlier answer", earlier[i].Answer, screen.Markdown, size)
		quotes, size = append(quotes, answer, question), size-question.Size()-answer.Size()
	}
	slices.Reverse(quotes)
	return quotes
}
