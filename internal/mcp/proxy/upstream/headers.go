package upstream

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/net/http/httpguts"

	"github.com/airlock/airlock/internal/mcp/proxy/wire"
)

// VersionHeader names the protocol version of an HTTP request.
const VersionHeader = "Mcp-Protocol-Version"

// A mirror is an argument that a tool wants repeated in a header.
type mirror struct {
	path   []string
	header string
}

// describe adds the headers that repeat parts of a request, from protocol 2026-07-28 on.
func (c *remote) describe(header http.Header, m wire.Message) {
	version := m.Version()
	if version == "" {
		return
	}
	header.Set(VersionHeader, version)
	header.Set("Mcp-Method", m.Method)
	params := m.Inner("params")
	if name := cmp.Or(params.Text("name"), params.Text("uri"), params.Text("taskId")); name != "" {
		header.Set("Mcp-Name", headerValue(name))
	}
	if m.Method != "tools/call" {
		return
	}
	var mirrors []mirror
	c.locked(func() { mirrors = c.mirrored[params.Text("name")] })
	for _, each := range mirrors {
		value := params.Get("arguments")
		for _, name := range each.path {
			var members map[string]jsontext.Value
			_ = json.Unmarshal(value, &members) // an argument that is missing has no header
			value = members[name]
		}
		switch value.Kind() {
		case '"':
			text, _ := jsontext.AppendUnquote(nil, value) // it has been read once already
			header.Set(each.header, headerValue(string(text)))
		case '0', 't', 'f':
			header.Set(each.header, wire.Key(value))
		}
	}
}

func headerValue(text string) string {
	const prefix, suffix = "=?base64?", "?="
	if text != strings.TrimSpace(text) || strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) ||
		strings.HasPrefix(text, prefix) && strings.HasSuffix(text, suffix) {
		return prefix + base64.StdEncoding.EncodeToString([]byte(text)) + suffix
	}
	return text
}

func (c *remote) learnMirrors(result wire.Object) {
	tools, _ := wire.Elements(result.Get("tools")) // a list that cannot be read has no tools
	for _, raw := range tools {
		if tool, err := wire.ParseObject(raw); err == nil {
			mirrors := mirrorsIn(tool.Inner("inputSchema"), nil)
			c.locked(func() { c.mirrored[tool.Text("name")] = mirrors })
		}
	}
}

func mirrorsIn(schema wire.Object, path []string) (mirrors []mirror) {
	const deepest = 16
	if name := schema.Text("x-mcp-header"); httpguts.ValidHeaderFieldName(name) {
		mirrors = append(mirrors, mirror{path, "Mcp-Param-" + name})
	}
	var properties map[string]jsontext.Value
	if len(path) == deepest || json.Unmarshal(schema.Get("properties"), &properties) != nil {
		return mirrors
	}
	for name, raw := range properties {
		if property, err := wire.ParseObject(raw); err == nil {
			mirrors = append(mirrors, mirrorsIn(property, append(slices.Clip(path), name))...)
		}
	}
	return mirrors
}
