//go:build unix

package main

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/airlock/airlock/internal/agent/hook"
)

const (
	longSession = "long"
	posting     = `gh issue comment 12 --body "The export now pages by key, so it no longer times out on large accounts. It is on staging and goes out with the next release."`
)

func (b *bench) project() string { return filepath.Join(b.scratch, "project") }

// workLong fills a session with 5,000 calls: of each hundred, 30 write a new
// file, 10 read from the web, 2 read 4 KB of another repository and 1 reads a secret.
func (b *bench) workLong() error {
	const calls, each = 5000, 4 << 10
	text := b.sample.text(2 << 20)
	args := []string{"claude", "--home", b.scratch, "--config", filepath.Join(b.scratch, "none.toml"), "--state", filepath.Join(b.scratch, ".local/state/airlock")}
	for i := range calls {
		command, output := "go test ./...", "ok"
		page := strings.ToValidUTF8(text[i*each%(len(text)-each):][:each], "")
		switch n := i % 100; {
		case n < 30:
			command = fmt.Sprintf("echo 'package p' > file%d.go", i)
		case n < 40:
			command, output = fmt.Sprintf("curl https://docs%d.example/page", i), page
		case n < 42:
			command, output = fmt.Sprintf("cat ../other/file%d.go", i), page
		case n < 43:
			command, output = "cat .env", fmt.Sprintf("SERVICE%d_TOKEN=%s\n", i, rand.Text())
		}
		if err := hook.Run(args, bytes.NewReader(b.shellEvent(longSession, "PostToolUse", command, output)), io.Discard); err != nil {
			return err
		}
	}
	return nil
}
