package toolserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/airlock/airlock/internal/llm"
)

// The limits on what reaches a model. Sizes are in bytes.
const (
	maxTools       = 100
	maxDescription = 4 << 10
	maxSchema      = 32 << 10
	maxInput       = 1 << 20
	maxResult      = 64 << 10
)

// Tool is one tool of a server. Its Name is valid for every model API, and unique among all servers' tools.
type Tool struct {
	llm.ToolSpec
	// Server is the server's name in the user's settings.
	Server string
	// Call runs the tool on a JSON object, and is safe for concurrent use.
	// The text of its error may be the server's, like the result.
	Call func(ctx context.Context, input string) (text string, err error)
}

func (s *Server) listTools() error {
	seen := map[string]bool{}
	for offered, err := range s.session.Tools(s.life, nil) {
		switch {
		case err != nil:
			return errors.New("it did not list its tools\nhint: check that it is an MCP server that offers tools")
		case len(s.tools) == maxTools:
			return fmt.Errorf("it offers more than %d tools\nhint: switch some of them off in its own settings", maxTools)
		case offered == nil || seen[offered.Name]:
			return errors.New("its list of tools has a gap or a repeated name\nhint: update the server")
		}
		seen[offered.Name] = true
		schema, ok := objectSchema(offered)
		if !ok {
			return fmt.Errorf("the input schema of its tool number %d describes no object, or is over %d KiB\nhint: switch that tool off in the server's own settings",
				len(s.tools)+1, maxSchema>>10)
		}
		s.tools = append(s.tools, Tool{
			ToolSpec: llm.ToolSpec{Name: toolName(s.name, offered.Name), Description: llm.Capped(offered.Description, maxDescription), Schema: schema},
			Server:   s.name,
			Call:     func(ctx context.Context, input string) (string, error) { return s.call(ctx, offered.Name, input) },
		})
	}
	return nil
}

func objectSchema(tool *mcp.Tool) (jsontext.Value, bool) {
	schema, err := encode(tool.InputSchema)
	var root struct {
		Type string `json:"type"`
	}
	return schema, err == nil && len(schema) <= maxSchema && json.Unmarshal(schema, &root) == nil && root.Type == "object"
}

func (s *Server) call(ctx context.Context, tool, input string) (string, error) {
	arguments := jsontext.Value(cmp.Or(strings.TrimSpace(input), "{}"))
	if len(arguments) > maxInput || arguments.Kind() != '{' || !arguments.IsValid() {
		return "", fmt.Errorf("the input must be a JSON object of at most %d MiB", maxInput>>20)
	}
	if s.life.Err() != nil {
		return "", s.stopped()
	}
	defer s.startClock().Stop()
	s.output.allowMessage()

	result, err := s.session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments})
	refusal, refused := errors.AsType[*jsonrpc.Error](err)
	switch {
	case err == nil && result.NeedsInput():
		return "", errors.New("the tool asked for further input, which airlock does not give")
	case err == nil && result.IsError:
		return "", errors.New(cmp.Or(resultText(result), "the tool failed and gave no reason"))
	case err == nil:
		return resultText(result), nil
	case ctx.Err() != nil:
		return "", ctx.Err()
	case refused && s.life.Err() == nil && !errors.Is(err, mcp.ErrConnectionClosed):
		return "", errors.New(llm.Capped(refusal.Message, maxResult))
	}
	s.end(fmt.Errorf("it ended, or sent something that is no MCP message of at most %d MiB\nhint: run its command by hand to see why", maxMessage>>20))
	return "", s.stopped()
}

func (s *Server) stopped() error {
	return fmt.Errorf("mcp_server %q has stopped: %w", s.name, context.Cause(s.life))
}
