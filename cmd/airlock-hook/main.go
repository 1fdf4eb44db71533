// Airlock-hook is "airlock hook" alone, for agents that start it on every tool call.
package main

import (
	"fmt"
	"os"

	"github.com/airlock/airlock/internal/agent/hook"
)

func main() {
	if err := hook.Run(os.Args[1:], os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "airlock-hook:", err)
		os.Exit(1)
	}
}
