package secret

import (
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// fromGoRoot reads files that every Go installation has.
func fromGoRoot(tb testing.TB, pattern string) string {
	tb.Helper()
	root, err := exec.CommandContext(tb.Context(), "go", "env", "GOROOT").Output()
	if err != nil {
		tb.Fatal(err)
	}
	paths, err := filepath.Glob(filepath.Join(strings.TrimSpace(string(root)), pattern))
	if err != nil || len(paths) == 0 {
		tb.Fatalf("no files match %s: %v", pattern, err)
	}
	var all strings.Builder
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			tb.Fatal(err)
		}
		all.Write(data)
	}
	return all.String()
}

func benchmarkFind(b *testing.B, name, text string) {
	b.Helper()
	b.Run(name, func(b *testing.B) {
		b.SetBytes(int64(len(text)))
		for b.Loop() {
			Find(text)
		}
	})
}

func BenchmarkOrdinary(b *testing.B) {
	benchmarkFind(b, "prose", fromGoRoot(b, "src/testdata/Isaac.Newton-Opticks.txt"))
	benchmarkFind(b, "code", fromGoRoot(b, "src/net/http/*.go"))
	benchmarkFind(b, "code about keys", fromGoRoot(b, "src/crypto/tls/*.go"))
	benchmarkFind(b, "base64", base64.StdEncoding.EncodeToString([]byte(randomFiller(1)(allBytes(), 1<<20))))
}

// BenchmarkFlood runs each flood at two sizes: equal speeds show linear time.
func BenchmarkFlood(b *testing.B) {
	for _, unit := range []string{
		"key", "key ", "token=", "TOKEN=$", `password="`, "password: a ", "ghp_", "glpat-", "sk-", "+AKIA", "eyJ", "eyJaaaaaaaaaaaaaaa.", "a://", "a://a:b@",
		"bearer ", "authorization:", " -u ", "mysql ", " login -p ", "8Q~", ":AA", "Private-Lines:", "hooks.slack.com/services/",
		armour("BEGIN", keyLabel), armour("END", keyLabel),
	} {
		for _, size := range []int{64 << 10, 1 << 20} {
			benchmarkFind(b, fmt.Sprintf("%q/%dKB", unit, size>>10), strings.Repeat(unit, size/len(unit)))
		}
	}
}

// BenchmarkFirstUse is what a new process pays before its first scan.
func BenchmarkFirstUse(b *testing.B) {
	for b.Loop() {
		new(index).build()
	}
}

func TestCleanTextCostsNoAllocation(t *testing.T) {
	text := strings.Repeat("The key is to pass each token on: see https://example.com/auth.\n", 50)
	if n := testing.AllocsPerRun(10, func() { Mask(text) }); n != 0 {
		t.Errorf("Mask allocates %v times, want 0", n)
	}
}
