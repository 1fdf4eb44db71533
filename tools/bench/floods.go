//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/airlock/airlock/internal/text/flood"
	"github.com/airlock/airlock/screen"
)

func (b *bench) floods() error {
	const timed, weighed = 1 << 20, 32 << 20
	printHeader("Flood", "MB/s", "Screened", "Peak memory ÷ input")
	for _, f := range flood.All() {
		text := f.Text(timed)
		screened := "all"
		if !screen.Text(text, screen.Plain).Complete() {
			screened = "rest withheld"
		}
		_, peak, err := b.scanFile(f.Text(weighed))
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %.0f | %s | %.1f |\n", f.Name, speed([]string{text}, 15), screened, float64(peak)/weighed)
	}
	return nil
}

func (b *bench) scanFile(text string) (time.Duration, int64, error) {
	path := filepath.Join(b.scratch, "input.txt")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		return 0, 0, err
	}
	return b.weigh(b.command("airlock", "scan", path))
}

// weigh returns a command's time and peak memory, whatever its exit status.
// The system counts a child's peak from its parent's, so a small program starts it.
func (b *bench) weigh(cmd *exec.Cmd) (time.Duration, int64, error) {
	report := filepath.Join(b.scratch, "peak")
	cmd.Args = append([]string{"weigh", report}, cmd.Args...)
	cmd.Path = filepath.Join(b.scratch, "weigh")
	started := time.Now()
	if err := cmd.Run(); err != nil {
		return 0, 0, err
	}
	took := time.Since(started)
	text, err := os.ReadFile(report)
	if err != nil {
		return 0, 0, err
	}
	var peak int64
	_, err = fmt.Sscan(strings.TrimSpace(string(text)), &peak)
	return took, peak, err
}
