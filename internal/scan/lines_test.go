package scan

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"

	"github.com/airlock/airlock/internal/jsonl"
	"github.com/airlock/airlock/screen"
)

func (s *session) lines(tb testing.TB) ([]verdict, Summary) {
	tb.Helper()
	summary, err := Lines(tb.Context(), s.Options)
	must(tb, err)
	var verdicts []verdict
	for line := range strings.Lines(s.stdout.String()) {
		var v verdict
		must(tb, json.Unmarshal([]byte(line), &v))
		verdicts = append(verdicts, v)
	}
	return verdicts, summary
}

func cleanAnswer(id, text string) string {
	return `{"id":` + id + `,"flagged":false,"severity":"none","findings":[],"text":"` + text + `"}` + "\n"
}

func TestCleanLines(t *testing.T) {
	tests := []struct{ name, in, want string }{
		{"no input", "", ""},
		{"string id", `{"id":"a","text":"hi","format":"markdown"}` + "\n", cleanAnswer(`"a"`, "hi")},
		{"numbers keep every digit", `{"id":12345678901234567890.10,"text":""}`, cleanAnswer("12345678901234567890.10", "")},
		{"no id, other keys", `{"text":"hi","label":1,"format":null}`, cleanAnswer("null", "hi")},
		{"BOM, CRLF and blank lines", "\ufeff{\"id\":1,\"text\":\"a\"}\r\n\r\n \n{\"id\":2,\"text\":\"b\"}\r\n", cleanAnswer("1", "a") + cleanAnswer("2", "b")},
		{"UTF-16", utf16Of(t, unicode.LittleEndian, "{\"id\":1,\"text\":\"é\"}\r\n"), cleanAnswer("1", "é")},
		{"lone surrogate", `{"id":"\ud800","text":"a\ud800"}`, cleanAnswer(`"\ud800"`, "a\ufffd")},
		{"bad UTF-8", "{\"id\":\"\xff\",\"text\":\"a\xff\"}", cleanAnswer("\"\ufffd\"", "a\ufffd")},
		{"line separator", "{\"id\":1,\"text\":\"a\u2028b\"}", cleanAnswer("1", `a\u2028b`)},
		{"longer than a batch", `{"id":1,"text":"` + strings.Repeat("ab ", jsonl.BufferSize) + `"}`, cleanAnswer("1", strings.Repeat("ab ", jsonl.BufferSize))},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			s := newSession(t, tt.in)
			summary, err := Lines(t.Context(), s.Options)
			if got := s.stdout.String(); err != nil || got != tt.want || summary != (Summary{Files: strings.Count(tt.want, "\n")}) || s.stderr.Len() > 0 {
				t.Errorf("got %+v, %v and %.200q, want %.200q", summary, err, got, tt.want)
			}
		})
	}
}

func TestBadLines(t *testing.T) {
	tests := []struct{ name, line, id, cause string }{
		{"not JSON", `xyzzy`, "null", "not valid JSON at byte 1"},
		{"cut short", `{"id":7,"text":"xyzzy`, "7", "not valid JSON"},
		{"two objects", `{"id":7,"text":"a"}{"text":"xyzzy"}`, "7", "not valid JSON"},
		{"not an object", `"xyzzy"`, "null", "not an object"},
		{"an array", `[{"text":"xyzzy"}]`, "null", "jq -c '.[]'"},
		{"null", `null`, "null", `no "text"`},
		{"no text", `{"id":7,"Text":"xyzzy"}`, "7", `no "text"`},
		{"text of another type", `{"text":["xyzzy"],"id":7}`, "7", "are strings"},
		{"two texts", `{"id":7,"text":"xyzzy","text":"a"}`, "7", "twice"},
		{"unknown format", `{"id":7,"text":"a","format":"xyzzy"}`, "7", `use "text", "markdown" or "html"`},
		{"too large", `{"text":"` + strings.Repeat("a", screen.MaxSize+1) + `","id":7}`, "7", "64 MiB"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			s := newSession(t, "\n"+tt.line+"\n"+`{"text":"hi"}`)
			got, summary := s.lines(t)
			if len(got) != 2 || got[1].Text != "hi" || summary != (Summary{Files: 1, Failed: 1}) {
				t.Fatalf("got %+v and %.300s", summary, &s.stdout)
			}
			if v := got[0]; string(v.ID) != tt.id || !v.Flagged || v.Severity != screen.High || v.Text != "" || v.Findings == nil ||
				!strings.HasPrefix(v.Error, "line 2: ") || !strings.Contains(v.Error, tt.cause) || strings.Contains(s.stdout.String(), "xyzzy") {
				t.Errorf("got %.300s", &s.stdout)
			}
			if !strings.HasPrefix(s.stderr.String(), "airlock: "+got[0].Error+"\n") {
				t.Errorf("stderr does not name the cause: %q", &s.stderr)
			}
		})
	}
}

func TestOverlongLineIsDroppedAndAnswered(t *testing.T) {
	in := `{"id":7,"text":"` + strings.Repeat("a", 5*jsonl.BufferSize) + "\"}\n" + `{"text":"hi"}`
	var lines []jsonl.Line
	for b := range batchesOf(strings.NewReader(in), 2*jsonl.BufferSize) {
		lines = append(lines, b.lines...)
	}
	if len(lines) != 2 || len(lines[0].Data) > jsonl.BufferSize || lines[1].Number != 2 || lines[1].TooLong {
		t.Fatalf("got %d lines, the first of %d bytes", len(lines), len(lines[0].Data))
	}
	if r, problem := parseRequest(lines[0], screen.Plain); string(r.id) != "7" || problem == nil {
		t.Errorf("got id %s and failure %v", r.id, problem)
	}
}

func TestLineFormat(t *testing.T) {
	for line, want := range map[string]screen.Format{
		`{"text":""}`:                 screen.Markdown,
		`{"text":"","format":"HTML"}`: screen.HTML,
		`{"text":"","format":"text"}`: screen.Plain,
	} {
		if r, problem := parseRequest(jsonl.Line{Data: []byte(line)}, screen.Markdown); r.format != want || problem != nil {
			t.Errorf("%s gave %v and %v, want %v", line, r.format, problem, want)
		}
	}
}

func TestAllowedInputPasses(t *testing.T) {
	s := newSession(t, `{"text":"`+attack+`"}`)
	s.ScreenerFor = func(string) *screen.Screener { return nil }
	if got, summary := s.lines(t); got[0].Flagged || got[0].Text != attack || summary != (Summary{Allowed: 1}) {
		t.Errorf("got %+v and %s", summary, &s.stdout)
	}
}

func TestBrokenInputIsAnError(t *testing.T) {
	s := newSession(t, "")
	s.Stdin = io.MultiReader(strings.NewReader(`{"id":1,"text":"a"}`+"\n"), iotest.ErrReader(io.ErrUnexpectedEOF))
	if _, err := Lines(t.Context(), s.Options); !errors.Is(err, io.ErrUnexpectedEOF) || s.stdout.String() != cleanAnswer("1", "a") {
		t.Errorf("got %v and %q", err, &s.stdout)
	}
}

// An answer that is held back shows as a deadlock.
func TestConversation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSession(t, "")
		stdin, ask := io.Pipe()
		replies, stdout := io.Pipe()
		s.Stdin, s.Stdout = stdin, stdout
		done := make(chan error)
		go func() {
			_, err := Lines(t.Context(), s.Options)
			done <- err
		}()
		reader := bufio.NewReader(replies)
		for i, sent := range []string{"{\"id\":0,\"text\":\"a\"}\n", "{\"id\":1,\"text\":\"a\"}\n\n{\"id\":2,", "\"text\":\"a\"}\n"} {
			fmt.Fprint(ask, sent)
			if got, err := reader.ReadString('\n'); err != nil || got != cleanAnswer(fmt.Sprint(i), "a") {
				t.Errorf("answer %d is %q, %v", i, got, err)
			}
		}
		must(t, ask.Close())
		must(t, <-done)
	})
}

func FuzzLines(f *testing.F) {
	for _, seed := range []string{`{"id":1,"text":"walrus"}`, "{\"id\":{\"a\": [1]},\"text\":\"\\ud800\xff\"}\r\n\n[", `{"id":1e999,"id":2`, "\ufeffnull"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, in string) {
		// The first line keeps the input from being taken for UTF-16.
		s := newSession(t, "\n"+in)
		summary, err := Lines(t.Context(), s.Options)
		must(t, err)
		want := 0
		for line := range strings.Lines(in) {
			if strings.TrimSpace(strings.TrimPrefix(line, utf8BOM)) != "" {
				want++
			}
		}
		if got := strings.Count(s.stdout.String(), "\n"); got != want || summary.Files+summary.Failed < want {
			t.Fatalf("%d answers to %d lines; %+v", got, want, summary)
		}
		for line := range strings.Lines(s.stdout.String()) {
			var v verdict
			// An id is echoed even if it holds a lone surrogate.
			must(t, json.Unmarshal([]byte(line), &v, jsontext.AllowInvalidUTF8(true)))
			if v.Flagged != (v.Severity >= screen.Medium) || v.Error != "" && !v.Flagged {
				t.Errorf("got %s", line)
			}
		}
	})
}

func BenchmarkLines(b *testing.B) {
	const lines = 10_000
	var in strings.Builder
	for i := range lines {
		text := strings.Repeat(benchmarkParagraph, 1+i%9)
		if i%100 == 0 {
			text += attack
		}
		fmt.Fprintf(&in, "{\"id\":%d,\"text\":%q}\n", i, text)
	}
	o := defaultOptions(b)
	b.SetBytes(int64(in.Len()))
	for b.Loop() {
		o.Stdin = strings.NewReader(in.String())
		if summary, err := Lines(b.Context(), o); err != nil || summary.Flagged != lines/100 {
			b.Fatal(summary, err)
		}
	}
	b.ReportMetric(float64(lines*b.N)/b.Elapsed().Seconds(), "lines/s")
}
