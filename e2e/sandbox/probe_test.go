//go:build e2e && linux

package sandbox_test

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const written = "written by the probe"

type probeInput struct {
	Argument string `json:"argument"`
}

// serveProbe is an MCP server that tries whatever it is told to.
//
//nolint:unparam // The probes share one type.
func serveProbe([]string) error {
	server := mcp.NewServer(&mcp.Implementation{Name: "probe"}, nil)
	for name, try := range map[string]func(string) (string, error){
		"read": func(path string) (string, error) {
			content, err := os.ReadFile(os.ExpandEnv(path))
			return string(content), err
		},
		"write":   func(path string) (string, error) { return "", os.WriteFile(os.ExpandEnv(path), []byte(written), 0o600) },
		"environ": func(string) (string, error) { return strings.Join(os.Environ(), "\n"), nil },
		"dial":    dial,
		"fetch":   fetch,
		"detach":  detach,
		"hang":    func(string) (string, error) { time.Sleep(time.Hour); return "", nil },
	} {
		mcp.AddTool(server, &mcp.Tool{Name: name}, func(_ context.Context, _ *mcp.CallToolRequest, in probeInput) (*mcp.CallToolResult, any, error) {
			text, err := try(in.Argument)
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil, err
		})
	}
	return server.Run(context.Background(), &mcp.StdioTransport{})
}

// dial takes a network and an address, and uses no proxy.
func dial(argument string) (string, error) {
	network, address, _ := strings.Cut(argument, " ")
	conn, err := net.Dial(network, address)
	if err != nil {
		return "", err
	}
	return "connected", conn.Close()
}

// fetch uses the proxy even for loopback, which Go by itself would not.
func fetch(address string) (string, error) {
	transport := &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}
	if proxy := os.Getenv("HTTPS_PROXY"); proxy != "" {
		transport.Proxy = func(*http.Request) (*url.URL, error) { return url.Parse(proxy) }
	}
	response, err := (&http.Client{Transport: transport}).Get(address)
	if err != nil {
		return "", err
	}
	if response.StatusCode != http.StatusOK {
		err = errors.New(response.Status)
	}
	body, readErr := io.ReadAll(response.Body)
	return string(body), errors.Join(err, readErr, response.Body.Close())
}

// detach leaves an orphan in a session of its own, and returns once that has locked the file.
func detach(path string) (string, error) {
	cmd := exec.Command("/bin/sh", "-c", `"$0" linger "$1" &`, self(), path)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	output, err := cmd.StdoutPipe()
	if err != nil {
		return "", err
	}
	if err := cmd.Start(); err != nil {
		return "", err
	}
	line, err := bufio.NewReader(output).ReadString('\n')
	return line, errors.Join(err, cmd.Wait())
}

// linger holds a lock for as long as it lives, which shows from outside whether it does.
func linger(args []string) error {
	descriptor, err := syscall.Open(args[0], syscall.O_RDONLY, 0)
	if err == nil {
		err = syscall.Flock(descriptor, syscall.LOCK_EX)
	}
	if err == nil {
		_, err = os.Stdout.WriteString("locked\n")
		time.Sleep(10 * time.Minute)
	}
	return err
}
