//go:build unix

// Weigh runs a command and writes its peak memory, in bytes, to a file.
//
// Usage:
//
//	weigh FILE COMMAND [ARGUMENT...]
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"syscall"
)

func main() {
	cmd := exec.Command(os.Args[2], os.Args[3:]...)
	cmd.Stdin = os.Stdin
	if err := cmd.Run(); cmd.ProcessState == nil || !cmd.ProcessState.Exited() {
		log.Fatal(err)
	}
	peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	if err := os.WriteFile(os.Args[1], fmt.Append(nil, peak), 0o600); err != nil {
		log.Fatal(err)
	}
}
