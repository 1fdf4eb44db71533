package scan

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/airlock/airlock/internal/jsonl"
	"github.com/airlock/airlock/screen"
)

// maxLineSize fits the longest text even if all that is not ASCII is written as escapes.
const maxLineSize = 3*screen.MaxSize + 1<<20

const requestAdvice = `send one object a line, such as {"id":1,"text":"hello"}`

// A request is one line of input to [Lines].
type request struct {
	id     jsontext.Value
	text   string
	format screen.Format
}

// parseRequest returns the line's id even with a failure, if it can be made out.
func parseRequest(line jsonl.Line, format screen.Format) (request, *failure) {
	if line.TooLong {
		return request{id: salvageID(line.Data)}, failureOf(errTooLarge)
	}
	if bytes.HasPrefix(line.Data, []byte("[")) {
		return request{}, &failure{"a JSON array, not an object", "convert it with `jq -c '.[]'`"}
	}
	var fields struct {
		ID     jsontext.Value `json:"id"`
		Text   *largeString   `json:"text"`
		Format string         `json:"format"`
	}
	if err := json.Unmarshal(line.Data, &fields, jsontext.AllowInvalidUTF8(true)); err != nil {
		return request{id: salvageID(line.Data)}, decodingFailure(err)
	}
	r := request{id: fields.ID, format: format}
	switch {
	case fields.Text == nil:
		return r, &failure{`no "text"`, requestAdvice}
	case fields.Format != "" && r.format.UnmarshalText([]byte(fields.Format)) != nil:
		return r, &failure{`unknown "format"`, `use "text", "markdown" or "html"`}
	case len(*fields.Text) > screen.MaxSize:
		return r, failureOf(errTooLarge)
	}
	r.text = string(*fields.Text)
	return r, nil
}

// A largeString is decoded with one copy, where the library would hold three.
type largeString string

func (s *largeString) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	quoted, err := decoder.ReadValue()
	if err != nil {
		return err
	}
	if quoted.Kind() != '"' {
		return errors.New("not a string")
	}
	text, _ := jsontext.AppendUnquote(make([]byte, 0, len(quoted)), quoted) // its only error says that bad UTF-8 was replaced
	*s = largeString(freeze(text))
	return nil
}

// salvageID returns the id of a bad line if it comes before the first syntax error.
func salvageID(line []byte) jsontext.Value {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(line), jsontext.AllowInvalidUTF8(true))
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return nil
	}
	for {
		name, err := decoder.ReadToken()
		if err != nil || name.Kind() != '"' {
			return nil
		}
		isID := name.String() == "id"
		value, err := decoder.ReadValue()
		if err != nil {
			return nil
		}
		if isID {
			return value.Clone()
		}
	}
}

// decodingFailure does not use the decoder's message, which quotes the input.
func decodingFailure(err error) *failure {
	if errors.Is(err, jsontext.ErrDuplicateName) {
		// The caller might use the copy that was not screened.
		return &failure{"a key appears twice", "give each key once"}
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return &failure{fmt.Sprintf("not valid JSON at byte %d", syntax.ByteOffset+1), requestAdvice}
	}
	return &failure{`not an object whose "text" and "format" are strings`, requestAdvice}
}
