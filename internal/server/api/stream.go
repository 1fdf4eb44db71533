package api

import (
	"bytes"
	"fmt"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/airlock/airlock/internal/desk"
)

// follow reads the database, because another replica may be doing the work.
func (a *API) follow(d desk.Desk, w http.ResponseWriter, r *http.Request) error {
	// A browser connects again by itself, and then a revoked identity is noticed.
	const interval, longestSilence, longestStream = 250 * time.Millisecond, 15 * time.Second, 5 * time.Minute
	id := desk.ByID{ID: r.PathValue("id")}
	run, err := d.Progress(r.Context(), id)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no")
	controller, end := http.NewResponseController(w), time.Now().Add(longestStream)
	_, _ = controller.SetReadDeadline(time.Time{}), controller.SetWriteDeadline(end.Add(longestSilence)) // a writer without deadlines needs none lifted
	var last []byte
	for spoke := time.Now(); err == nil && time.Now().Before(end); run, err = d.Progress(r.Context(), id) {
		if encoded, _ := json.Marshal(run); !bytes.Equal(encoded, last) {
			fmt.Fprintf(w, "event: run\ndata: %s\n\n", encoded)
			last, spoke = encoded, time.Now()
		} else if time.Since(spoke) > longestSilence {
			fmt.Fprint(w, ": still here\n\n")
			spoke = time.Now()
		}
		if run.State.IsFinal() {
			fmt.Fprint(w, "event: end\ndata: {}\n\n")
			break
		}
		_ = controller.Flush() // a caller who has left ends the context
		select {
		case <-time.After(interval):
		case <-r.Context().Done():
			return nil
		case <-a.Closing:
			return nil
		}
	}
	return nil
}
