package scan

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// batchSize is about how many bytes of lines make one job.
const batchSize = 64 << 10

type inputLine struct {
	number int
	// data is only the start of a line that is too long.
	data    []byte
	tooLong bool
}

// A batch is the lines that had arrived at one moment, and the error that followed them, if any.
type batch struct {
	lines []inputLine
	size  int64
	err   error
}

// batchesOf leaves out blank lines. It never holds a line back while it waits for more input.
func batchesOf(r io.Reader, maxLine int) iter.Seq[batch] {
	return func(yield func(batch) bool) {
		in := bufio.NewReaderSize(r, batchSize)
		start, err := in.Peek(2)
		if err != nil && err != io.EOF {
			yield(batch{err: err})
			return
		}
		if hasUTF16BOM(start) {
			in = bufio.NewReaderSize(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), batchSize)
		}
		var b batch
		for number := 1; ; number++ {
			data, tooLong, err := readLine(in, maxLine)
			if data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte(utf8BOM))); len(data) > 0 || tooLong {
				b.lines = append(b.lines, inputLine{number, data, tooLong})
				b.size += int64(len(data))
			}
			if err != nil {
				if !errors.Is(err, io.EOF) {
					b.err = err
				}
				yield(b)
				return
			}
			if len(b.lines) > 0 && !holdsLine(in) {
				if !yield(b) {
					return
				}
				b = batch{}
			}
		}
	}
}

func holdsLine(in *bufio.Reader) bool {
	waiting, _ := in.Peek(in.Buffered()) // cannot fail
	return bytes.IndexByte(waiting, '\n') >= 0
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
		case size > limit:
			return chunks[0], true, err
		default:
			return joinChunks(chunks), false, err
		}
	}
}
