//go:build e2e && linux

package rig

import (
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
)

// ServePage serves html over HTTPS on loopback, makes the world's Node.js
// programs trust the server, and returns the page's URL.
func (w *World) ServePage(html string) string {
	w.t.Helper()
	server := httptest.NewTLSServer(http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) {
		out.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = io.WriteString(out, html) // A lost page fails the test's own assertions.
	}))
	w.t.Cleanup(server.Close)

	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	w.Setenv("NODE_EXTRA_CA_CERTS", w.Write(filepath.Join(w.Home, "page-ca.pem"), string(certificate)))
	return server.URL + "/page"
}
