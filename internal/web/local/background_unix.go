//go:build unix

package local

import (
	"os/signal"
	"syscall"
)

// keepRunningInBackground makes a read of the terminal fail in a job started with "&". Otherwise it would stop the server.
func keepRunningInBackground() { signal.Ignore(syscall.SIGTTIN) }
