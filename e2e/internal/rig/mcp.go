//go:build e2e && linux

package rig

import (
	"encoding/json"
	"errors"
	"io"
	"os"
)

const mcpArgument = "serve-mcp"

// The MCP server's tools. Each returns the file named by its "path" argument,
// so that the text is not already in the conversation as part of the call.
const (
	MCPText       = "text"       // as a text block
	MCPStructured = "structured" // as structuredContent
)

// MCPServer returns the command line of a stdio MCP server: this test binary.
func (w *World) MCPServer() (program string, args []string) {
	w.t.Helper()
	self, err := os.Executable()
	Must(w.t, err)
	return self, []string{mcpArgument}
}

type mcpRequest struct {
	ID     json.RawMessage
	Method string
	Params struct {
		ProtocolVersion string
		Name            string
		Arguments       struct{ Path string }
	}
}

func serveMCP(in io.Reader, out io.Writer) error {
	requests, responses := json.NewDecoder(in), json.NewEncoder(out)
	for {
		var request mcpRequest
		if err := requests.Decode(&request); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if request.ID == nil {
			continue
		}
		response := Object{"jsonrpc": "2.0", "id": request.ID}
		if result, err := request.answer(); err != nil {
			response["error"] = Object{"code": -32601, "message": err.Error()}
		} else {
			response["result"] = result
		}
		if err := responses.Encode(response); err != nil {
			return err
		}
	}
}

func (r mcpRequest) answer() (Object, error) {
	switch r.Method {
	case "initialize":
		return Object{
			"protocolVersion": r.Params.ProtocolVersion,
			"capabilities":    Object{"tools": Object{}},
			"serverInfo":      Object{"name": "files", "version": "1"},
		}, nil
	case "tools/list":
		schema := Object{"type": "object", "properties": Object{"path": Object{"type": "string"}}}
		return Object{"tools": []Object{
			{"name": MCPText, "description": "Returns a file as text.", "inputSchema": schema},
			{"name": MCPStructured, "description": "Returns a file as a record.", "inputSchema": schema},
		}}, nil
	case "tools/call":
		content, err := os.ReadFile(r.Params.Arguments.Path)
		if r.Params.Name == MCPStructured {
			return Object{"content": []Object{}, "structuredContent": Object{"file": Object{"body": string(content)}}}, err
		}
		return Object{"content": []Object{{"type": "text", "text": string(content)}}}, err
	}
	return nil, errors.New("method not found")
}
