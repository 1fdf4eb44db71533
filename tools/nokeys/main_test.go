package main

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func encodePEM(label string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: label, Bytes: der}))
}

// checkout makes a repository that tracks some files and not others.
func checkout(t *testing.T, tracked, untracked map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	write := func(files map[string]string) {
		for name, text := range files {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	if err := os.Mkdir(filepath.Join(dir, "sub"), 0o700); err != nil {
		t.Fatal(err)
	}
	write(tracked)
	must(git(t.Context(), dir, "init"))
	must(git(t.Context(), dir, "add", "--force", "."))
	write(untracked)
	return dir
}

func TestRun(t *testing.T) {
	edwards := ed25519.NewKeyFromSeed([]byte(rand.Text() + rand.Text())[:ed25519.SeedSize])
	edwardsKey := encodePEM("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(edwards)))
	publicKey := encodePEM("PUBLIC KEY", must(x509.MarshalPKIXPublicKey(edwards.Public())))
	curveKey := encodePEM("EC PRIVATE KEY", must(x509.MarshalECPrivateKey(must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)))))
	rsaKey := encodePEM("RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(must(rsa.GenerateKey(rand.Reader, 2048))))
	header, _, _ := strings.Cut(rsaKey, "\n")

	tests := []struct {
		name               string
		tracked, untracked map[string]string
		want               string
		status             int
	}{
		{
			name:    "every key is named by file and line",
			tracked: map[string]string{"a key.pem": edwardsKey + curveKey, "sub/account.json": "{\n\"key\": " + strconv.Quote(rsaKey) + "}"},
			want:    "a key.pem:1: private key\na key.pem:4: private key\nsub/account.json:2: private key\n",
			status:  exitFound,
		},
		{
			name:    "a header, a public key and a password pass",
			tracked: map[string]string{"README.md": "Keys start with " + header + ".\n", "key.pub": publicKey, ".env": "DB_PASSWORD=hunter2\n"},
		},
		{name: "an untracked key passes", untracked: map[string]string{"local.pem": rsaKey}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			var stdout, stderr strings.Builder
			status := run(t.Context(), filepath.Join(checkout(t, tt.tracked, tt.untracked), "sub"), &stdout, &stderr)
			if status != tt.status || stdout.String() != tt.want {
				t.Errorf("got status %d and %q (%q), want %d and %q", status, &stdout, &stderr, tt.status, tt.want)
			}
		})
	}
}

func TestOutsideACheckoutIsNotClean(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(dir))
	var stdout, stderr strings.Builder
	if status := run(t.Context(), dir, &stdout, &stderr); status != exitIncomplete || !strings.Contains(stderr.String(), "git rev-parse") {
		t.Errorf("got status %d and %q, want %d and git's complaint", status, &stderr, exitIncomplete)
	}
}
