// Bare is the least that acknowledges a delivery durably: it appends the body to a file, and waits for the disk.
//
// Usage:
//
//	bare FILE
//
// It logs its address as `airlock serve` does.
package main

import (
	"io"
	"log"
	"log/slog"
	"net"
	"net/http"
	"os"
)

func main() {
	file, err := os.OpenFile(os.Args[1], os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		log.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	slog.New(slog.NewJSONHandler(os.Stderr, nil)).Info("listening", "address", listener.Addr().String())
	log.Fatal(http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err == nil {
			_, err = file.Write(body)
		}
		if err != nil || file.Sync() != nil {
			w.WriteHeader(http.StatusInternalServerError)
			return
		}
		w.WriteHeader(http.StatusAccepted)
	})))
}
