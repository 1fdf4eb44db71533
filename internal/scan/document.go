package scan

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A document writes one JSON value piece by piece, so a report is never held whole.
type document struct {
	out     io.Writer
	pending bytes.Buffer
	encoder *jsontext.Encoder
	err     error
}

func newDocument(out io.Writer) *document {
	d := &document{out: out}
	// A file name need not be UTF-8.
	d.encoder = jsontext.NewEncoder(&d.pending, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	return d
}

func (d *document) tokens(tokens ...jsontext.Token) {
	for _, token := range tokens {
		d.err = errors.Join(d.err, d.encoder.WriteToken(token))
	}
}

func encode[T any](d *document, value T) {
	d.err = errors.Join(d.err, json.MarshalEncode(d.encoder, value))
}

func encodeMember[T any](d *document, name string, value T) {
	d.tokens(jsontext.String(name))
	encode(d, value)
}

// flush writes what the encoder has released, and reports any error so far.
func (d *document) flush() error {
	if d.err != nil {
		return d.err
	}
	defer d.pending.Reset()
	return writeReport(d.out, appendInertJSON(nil, d.pending.Bytes()))
}
