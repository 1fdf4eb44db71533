// Package jsonl reads JSON Lines as people save them: with byte order marks, in UTF-16, with CRLF or blank lines.
//
// Start with [Lines], and decode each with [Decode].
package jsonl

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// BufferSize is how much is read at a time.
const BufferSize = 64 << 10

// A Line is one that is not blank.
type Line struct {
	// Number counts from 1.
	Number int
	// Data is the caller's to keep. It is only the start of a line that is too long.
	Data    []byte
	TooLong bool
	// More is set if the next line has arrived, so that asking for it cannot wait.
	More bool
}

// Lines yields each line as soon as it has arrived, and ends at the first error of r.
func Lines(r io.Reader, limit int) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		in := bufio.NewReaderSize(r, BufferSize)
		start, err := in.Peek(2)
		if err != nil && !errors.Is(err, io.EOF) {
			yield(Line{}, err)
			return
		}
		if HasUTF16BOM(start) {
			in = bufio.NewReaderSize(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), BufferSize)
		}
		for number := 1; ; number++ {
			data, tooLong, err := readLine(in, limit)
			if data = trim(data); (len(data) > 0 || tooLong) && !yield(Line{number, data, tooLong, holdsLine(in)}, nil) {
				return
			}
			if err != nil {
				if !errors.Is(err, io.EOF) {
					yield(Line{}, err)
				}
				return
			}
		}
	}
}

// HasUTF16BOM reports whether data starts with the byte order mark of UTF-16.
func HasUTF16BOM(data []byte) bool {
	return bytes.HasPrefix(data, []byte{0xff, 0xfe}) || bytes.HasPrefix(data, []byte{0xfe, 0xff})
}

// trim drops a mark from any line, since files that were joined have one at the start of each.
func trim(line []byte) []byte { return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))) }

func holdsLine(in *bufio.Reader) bool {
	waiting, _ := in.Peek(in.Buffered()) // cannot fail
	for line := range bytes.Lines(waiting) {
		if len(trim(line)) > 0 {
			return line[len(line)-1] == '\n'
		}
	}
	return false
}

// readLine consumes all of a line that is over the limit, and returns its start.
func readLine(in *bufio.Reader, limit int) (line []byte, tooLong bool, err error) {
	var chunks [][]byte
	for size := 0; ; {
		chunk, err := in.ReadSlice('\n')
		if size += len(chunk); size <= limit || len(chunks) == 0 {
			chunks = append(chunks, bytes.Clone(chunk))
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case size > limit || len(chunks) == 1:
			return chunks[0], size > limit, err
		default:
			return bytes.Join(chunks, nil), false, err
		}
	}
}

// Decode reads an object, whose keys may be in any letter case. The hint says what a line should be, and wrongType
// is the cause to give if a value does not fit. Unlike the decoder's own errors, these never quote the input.
func Decode[T any](line []byte, fields *T, wrongType, hint string) error {
	switch {
	case bytes.HasPrefix(line, []byte("[")):
		return errors.New("a JSON array, not JSON Lines\nhint: convert it with `jq -c '.[]'`")
	case !bytes.HasPrefix(line, []byte("{")):
		return fmt.Errorf("not JSON Lines\nhint: %s", hint)
	}
	err := json.Unmarshal(line, fields, jsontext.AllowInvalidUTF8(true), json.MatchCaseInsensitiveNames(true))
	switch syntax, malformed := errors.AsType[*jsontext.SyntacticError](err); {
	case errors.Is(err, jsontext.ErrDuplicateName):
		return errors.New("a key appears twice\nhint: give each key once")
	case malformed:
		return fmt.Errorf("not valid JSON at byte %d\nhint: %s", syntax.ByteOffset+1, hint)
	case err != nil:
		return fmt.Errorf("%s\nhint: %s", wrongType, hint)
	}
	return nil
}
