package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/airlock/airlock/internal/jsonl"
	"github.com/airlock/airlock/internal/search"
)

const (
	candidatesPerIssue = 10
	maxIssueLine       = 64 << 20
	issueLineAdvice    = `give one issue a line, such as {"id":1,"created":"2024-05-01T12:00:00Z","title":"…","body":"…"}`
	issueLineHint      = "\nhint: " + issueLineAdvice
)

// rankFile answers each issue of a JSON Lines file, or of standard input for "-", with the best earlier ones.
func rankFile(cmd *cobra.Command, p place, path string) error {
	if path == "-" {
		if isTerminal(cmd.InOrStdin()) {
			return usageError(cmd, "name a file of issues as JSON Lines, or send one to standard input")
		}
		return rankLines(cmd.Context(), cmd.InOrStdin(), "stdin", cmd.OutOrStdout())
	}
	if err := p.requireFile(path); err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return fmt.Errorf("%s is a folder\nhint: name a file of issues as JSON Lines", p.short(path))
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // it was only read
	return rankLines(cmd.Context(), file, p.short(path), cmd.OutOrStdout())
}

// rankLines answers each line before it reads the next, and stops at the first bad one.
func rankLines(ctx context.Context, r io.Reader, name string, w io.Writer) error {
	answers := jsontext.NewEncoder(w, jsontext.AllowInvalidUTF8(true), jsontext.PreserveRawStrings(true))
	seen := issueHistory{index: search.New(), places: map[string]int64{}}
	for line, err := range jsonl.Lines(r, maxIssueLine) {
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if line.TooLong {
			return fmt.Errorf("%s:%d: the line is over the limit of %d MiB\nhint: shorten the body; only its start counts", name, line.Number, maxIssueLine>>20)
		}
		id, issue, err := parseIssueLine(line.Data)
		if err != nil {
			return fmt.Errorf("%s:%d: %w", name, line.Number, err)
		}
		if err := cmp.Or(json.MarshalEncode(answers, seen.add(id, issue)), ctx.Err()); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// An issueHistory numbers issues in the order of their lines, whatever their own ids are.
type issueHistory struct {
	index  *search.Index
	ids    []jsontext.Value
	places map[string]int64
	latest time.Time
}

type rankedIssue struct {
	ID         jsontext.Value   `json:"id"`
	Candidates []issueCandidate `json:"candidates"`
}

type issueCandidate struct {
	ID    jsontext.Value `json:"id"`
	Score float64        `json:"score"`
}

func (h *issueHistory) add(id jsontext.Value, issue search.Document) rankedIssue {
	if earlier, ok := h.places[string(id)]; ok {
		h.index.Remove(earlier)
	}
	h.ids = append(h.ids, id)
	issue.ID = int64(len(h.ids))
	h.places[string(id)] = issue.ID
	query := issue
	if issue.Created.Before(h.latest) {
		query.Created = time.Time{} // a time that is out of order must not hide earlier lines
	} else {
		h.latest = issue.Created
	}
	ranked := rankedIssue{ID: id}
	for _, hit := range h.index.Duplicates(query, candidatesPerIssue) {
		ranked.Candidates = append(ranked.Candidates, issueCandidate{h.ids[hit.ID-1], hit.Score})
	}
	h.index.Put(issue)
	return ranked
}

func parseIssueLine(line []byte) (id jsontext.Value, issue search.Document, err error) {
	var fields struct {
		ID      jsontext.Value `json:"id"`
		Created string         `json:"created"`
		Title   *string        `json:"title"`
		Body    *string        `json:"body"`
	}
	switch err = jsonl.Decode(line, &fields, `"created", "title" or "body" is not a string`, issueLineAdvice); {
	case err != nil:
	case fields.ID.Kind() != '0' && fields.ID.Kind() != '"':
		err = errors.New(`"id" is missing, or is neither a number nor a string` + issueLineHint)
	case fields.Title == nil && fields.Body == nil:
		err = errors.New(`no "title" and no "body"` + issueLineHint)
	default:
		issue.Title, issue.Body = *cmp.Or(fields.Title, new("")), *cmp.Or(fields.Body, new(""))
		issue.Created, err = parseCreated(fields.Created)
	}
	return fields.ID, issue, err
}

// parseCreated takes RFC 3339 and the near forms that trackers export. A time with no zone is UTC.
func parseCreated(text string) (time.Time, error) {
	text = strings.Replace(strings.ToUpper(strings.TrimSpace(text)), " ", "T", 1)
	if text == "" {
		return time.Time{}, nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", time.DateOnly} {
		if created, err := time.Parse(layout, text); err == nil {
			return created, nil
		}
	}
	return time.Time{}, errors.New(`"created" is not a time` + "\nhint: write it like 2024-05-01T12:00:00Z, or leave it out")
}
