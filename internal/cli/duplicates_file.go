package cli

import (
	"bufio"
	"bytes"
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
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/airlock/airlock/internal/search"
)

const (
	candidatesPerIssue = 10
	maxIssueLine       = 64 << 20
	issueLineHint      = "\nhint: " + `give one issue a line, such as {"id":1,"created":"2024-05-01T12:00:00Z","title":"…","body":"…"}`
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
	// A bufio.Scanner would search a long line again after each of the decoder's short reads.
	limited := &io.LimitedReader{R: transform.NewReader(r, unicode.BOMOverride(transform.Nop))}
	lines := bufio.NewReader(limited)
	answers := jsontext.NewEncoder(w, jsontext.AllowInvalidUTF8(true), jsontext.PreserveRawStrings(true))
	seen := issueHistory{index: search.New(), places: map[string]int64{}}
	for number := 1; ; number++ {
		limited.N = maxIssueLine + 1
		line, end := lines.ReadBytes('\n')
		if end != nil && !errors.Is(end, io.EOF) {
			return fmt.Errorf("%s: %w", name, end)
		}
		if len(line) > maxIssueLine {
			return fmt.Errorf("%s:%d: the line is over the limit of %d MiB\nhint: shorten the body; only its start counts", name, number, maxIssueLine>>20)
		}
		// Files that were joined have a mark at the start of each.
		if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))); len(line) > 0 {
			id, issue, err := parseIssueLine(line)
			if err != nil {
				return fmt.Errorf("%s:%d: %w", name, number, err)
			}
			if err := json.MarshalEncode(answers, seen.add(id, issue)); err != nil {
				return err
			}
		}
		if end != nil || ctx.Err() != nil {
			return ctx.Err()
		}
	}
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
	// The decoder's own messages quote the input.
	err = json.Unmarshal(line, &fields, jsontext.AllowInvalidUTF8(true), json.MatchCaseInsensitiveNames(true))
	syntax, malformed := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case line[0] == '[':
		err = errors.New("a JSON array, not JSON Lines\nhint: convert it with `jq -c '.[]'`")
	case line[0] != '{':
		err = errors.New("not JSON Lines" + issueLineHint)
	case errors.Is(err, jsontext.ErrDuplicateName):
		err = errors.New("a key appears twice\nhint: give each key once")
	case malformed:
		err = fmt.Errorf("not valid JSON at byte %d"+issueLineHint, syntax.ByteOffset+1)
	case err != nil:
		err = errors.New(`"created", "title" or "body" is not a string` + issueLineHint)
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
