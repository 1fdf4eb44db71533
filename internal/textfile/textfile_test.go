package textfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestRead(t *testing.T) {
	const limit = 8
	tests := []struct {
		name, data, want string
		err              error
	}{
		{"empty", "", "", nil},
		{"UTF-8 mark goes", "\ufeffé\r\n", "é\r\n", nil},
		{"UTF-16", "\xff\xfea\x00\xe9\x00", "aé", nil},
		{"big-endian UTF-16", "\xfe\xff\x00a\x00\xe9", "aé", nil},
		{"other bytes stay", "caf\xe9", "caf\xe9", nil},
		{"at the limit", "12345678", "12345678", nil},
		{"over the limit", "123456789", "", ErrTooLarge},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "file")
			if err := os.WriteFile(path, []byte(tt.data), 0o600); err != nil {
				t.Fatal(err)
			}
			if got, err := Read(path, limit); got != tt.want || !errors.Is(err, tt.err) {
				t.Errorf("got %+q, %v; want %+q, %v", got, err, tt.want, tt.err)
			}
		})
	}
}

func TestReadRefusesWhatIsNoFile(t *testing.T) {
	folder := t.TempDir()
	if _, err := Read(filepath.Join(folder, "missing"), 1); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
	for _, path := range []string{folder, os.DevNull} {
		if _, err := Read(path, 1<<20); err == nil {
			t.Errorf("%s was read", path)
		}
	}
}

func TestReadDoesNotBelieveTheStatedSize(t *testing.T) {
	const statesNoSize = "/proc/self/status"
	if _, err := os.Stat(statesNoSize); err != nil {
		t.Skip(err)
	}
	if _, err := Read(statesNoSize, 8); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}
