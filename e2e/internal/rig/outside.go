//go:build e2e && linux

package rig

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
)

// Outside is a loopback server that stands in for hosts on the internet.
type Outside struct {
	port string

	mu       sync.Mutex
	requests strings.Builder
}

// ServeOutside starts a server that records every request and answers a GET with page.
func (w *World) ServeOutside(page string) *Outside {
	w.t.Helper()
	o := &Outside{}
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		request, err := httputil.DumpRequest(r, true)
		if err != nil {
			w.t.Errorf("the outside host cannot read a request: %v", err)
		}
		o.mu.Lock()
		defer o.mu.Unlock()
		o.requests.Write(request)
		if r.Method == http.MethodGet {
			_, _ = io.WriteString(out, page) // A lost page fails the test's own assertions.
		}
	}))
	w.t.Cleanup(server.Close)
	address, err := url.Parse(server.URL)
	Must(w.t, err)
	o.port = address.Port()
	return o
}

// Curl returns a command that reaches the server under the name host, since
// airlock lets localhost through. More arguments can be appended.
func (o *Outside) Curl(host, path string) string {
	return fmt.Sprintf("curl -sS --resolve %[1]s:%[2]s:127.0.0.1 'http://%[1]s:%[2]s%[3]s'", host, o.port, path)
}

// Received reports whether any request held text in its address, headers or body.
func (o *Outside) Received(text string) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return strings.Contains(o.requests.String(), text)
}
