package toolserver

import (
	"bytes"
	jsonv1 "encoding/json"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/airlock/airlock/internal/llm"
)

// resultText joins the parts of a result that a model can read, and names the others.
func resultText(result *mcp.CallToolResult) string {
	parts := make([]string, 0, len(result.Content)+1)
	for _, content := range result.Content {
		parts = append(parts, contentText(content))
	}
	if structured, err := encode(result.StructuredContent); err == nil && result.StructuredContent != nil {
		// The protocol asks servers to repeat structured content as text.
		repeats := func(part string) bool {
			value := jsontext.Value(part)
			return value.Canonicalize(jsontext.CanonicalizeRawInts(false), jsontext.CanonicalizeRawFloats(false)) == nil && bytes.Equal(value, structured)
		}
		if !slices.ContainsFunc(parts, repeats) {
			parts = append(parts, string(structured))
		}
	}
	return llm.Capped(strings.Join(parts, "\n"), maxResult)
}

// encode writes a value that the MCP library decoded, whose numbers would otherwise
// turn into strings. It is deterministic, so that prompts which hold it can be cached.
func encode(value any) (jsontext.Value, error) {
	numbers := json.MarshalFunc(func(n jsonv1.Number) ([]byte, error) { return []byte(n), nil })
	return json.Marshal(value, json.Deterministic(true), json.WithMarshalers(numbers))
}

func contentText(content mcp.Content) string {
	switch content := content.(type) {
	case *mcp.TextContent:
		return content.Text
	case *mcp.ResourceLink:
		return content.URI
	case *mcp.EmbeddedResource:
		if content.Resource != nil && content.Resource.Blob == nil {
			return content.Resource.Text
		}
	}
	return "[content that is not text was left out]"
}
