package screen_test

import (
	"go/build"
	"os"
	"path/filepath"
	"testing"

	"github.com/airlock/airlock/internal/text/flood"
	"github.com/airlock/airlock/screen"
)

// honestFiles returns some of the files that come with Go.
func honestFiles(tb testing.TB, pattern string) []string {
	tb.Helper()
	paths, err := filepath.Glob(filepath.Join(build.Default.GOROOT, pattern))
	if err != nil || len(paths) == 0 {
		tb.Fatalf("no files match %s in Go's own tree (%v)", pattern, err)
	}
	var files []string
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			tb.Fatal(err)
		}
		files = append(files, string(data))
	}
	return files
}

func benchmark(b *testing.B, texts ...string) {
	var size int64
	for _, text := range texts {
		size += int64(len(text))
	}
	b.SetBytes(size)
	b.ReportAllocs()
	for b.Loop() {
		for _, text := range texts {
			screen.Text(text, screen.Plain)
		}
	}
}

func BenchmarkHonest(b *testing.B) {
	b.Run("code", func(b *testing.B) { benchmark(b, honestFiles(b, "src/net/http/*.go")...) })
	b.Run("markdown", func(b *testing.B) { benchmark(b, honestFiles(b, "src/cmd/compile/*.md")...) })
	b.Run("html", func(b *testing.B) { benchmark(b, honestFiles(b, "doc/*.html")...) })
}

func BenchmarkFloods(b *testing.B) {
	for _, f := range flood.All() {
		b.Run(f.Name, func(b *testing.B) { benchmark(b, f.Text(1<<20)) })
	}
}
