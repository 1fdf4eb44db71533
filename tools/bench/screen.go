//go:build unix

package main

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/airlock/airlock/screen"
)

const peerFolder = "tools/bench"

// speed returns the MB/s of the best of some passes, with the collector on the same core.
func speed(files []string, passes int) float64 {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	best := time.Duration(math.MaxInt64)
	for range passes {
		started := time.Now()
		for _, file := range files {
			screen.Text(file, screen.Plain)
		}
		best = min(best, time.Since(started))
	}
	return float64(total(files)) / best.Seconds() / 1e6
}

func peerSpeed(files []string) (float64, error) {
	if _, err := os.Stat(peerFolder + "/node_modules"); err != nil {
		if _, err := output(exec.Command("npm", "install", "--prefix", peerFolder, "--ignore-scripts", "--no-package-lock")); err != nil {
			return 0, err
		}
	}
	input, err := json.Marshal(files)
	if err != nil {
		return 0, err
	}
	cmd := exec.Command("node", peerFolder+"/vard.mjs")
	cmd.Stdin = bytes.NewReader(input)
	text, err := output(cmd)
	if err != nil {
		return 0, err
	}
	seconds, err := strconv.ParseFloat(text, 64)
	return float64(total(files)) / seconds / 1e6, err
}

func (b *bench) screen() error {
	printHeader("Text, a file at a time", "Size", "screen MB/s", "vard MB/s", "Ratio")
	for _, k := range append([]kind{{"**Mixed (all below)**", b.sample.mixed()}}, b.sample.kinds...) {
		// The two take turns, so that a busy moment on the machine is not held against one of them.
		var peer, own float64
		for range 3 {
			turn, err := peerSpeed(k.files)
			if err != nil {
				return err
			}
			peer, own = max(peer, turn), max(own, speed(k.files, 20))
		}
		fmt.Printf("| %s | %s | %.0f | %.1f | %.1f |\n", k.name, size(total(k.files)), own, peer, own/peer)
	}
	return nil
}
