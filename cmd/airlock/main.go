// Airlock screens untrusted text for prompt injection and guards coding agents.
package main

import (
	"os"

	"github.com/airlock/airlock/internal/cli"
)

func main() { os.Exit(cli.Main()) }
