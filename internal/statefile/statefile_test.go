package statefile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
)

func TestLockedLosesNoChange(t *testing.T) {
	const writers = 16
	path := filepath.Join(t.TempDir(), "new", "tally")
	var group sync.WaitGroup
	for range writers {
		group.Go(func() {
			err := Locked(path, func() error {
				tally, _ := os.ReadFile(path) // the first writer finds none
				runtime.Gosched()
				return os.WriteFile(path, append(tally, '|'), FileMode)
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if tally, err := os.ReadFile(path); len(tally) != writers {
		t.Errorf("%d of %d changes are left (%v)", len(tally), writers, err)
	}
}

func TestLockedReportsAFailureAndUnlocks(t *testing.T) {
	path, failure := filepath.Join(t.TempDir(), "file"), errors.New("failure")
	for range 2 {
		if err := Locked(path, func() error { return failure }); !errors.Is(err, failure) {
			t.Errorf("got %v", err)
		}
	}
}

func TestAppendEndsAnUnfinishedLine(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	for _, lines := range []string{"one\n", "tw", "three\n"} {
		if err := Append(path, []byte(lines)); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); string(got) != "one\ntw\nthree\n" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestStateIsForTheOwnerOnly(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no permission bits")
	}
	folder := filepath.Join(t.TempDir(), "state")
	path := filepath.Join(folder, "file")
	if err := Locked(path, func() error { return Append(path, []byte("line\n")) }); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]fs.FileMode{folder: 0o700, path: 0o600, path + ".lock": 0o600} {
		if info, err := os.Stat(name); err != nil {
			t.Error(err)
		} else if got := info.Mode().Perm(); got != want {
			t.Errorf("%s has mode %v, want %v", name, got, want)
		}
	}
}
