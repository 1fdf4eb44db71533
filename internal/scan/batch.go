package scan

import (
	"io"
	"iter"

	"github.com/airlock/airlock/internal/jsonl"
)

// A batch is the lines that had arrived at one moment, and the error that followed them, if any.
type batch struct {
	lines []jsonl.Line
	size  int64
	err   error
}

// batchesOf never holds a line back while it waits for more input.
func batchesOf(r io.Reader, maxLine int) iter.Seq[batch] {
	return func(yield func(batch) bool) {
		var b batch
		for line, err := range jsonl.Lines(r, maxLine) {
			if b.err = err; err == nil {
				b.lines, b.size = append(b.lines, line), b.size+int64(len(line.Data))
			}
			if !line.More {
				if !yield(b) {
					return
				}
				b = batch{}
			}
		}
	}
}
