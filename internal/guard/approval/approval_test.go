package approval

import (
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	"github.com/airlock/airlock/internal/config"
)

func add(state, value string) error {
	return Update(state, func(list *List) error {
		list.Add(Entry{Kind: Alarm, Value: value})
		return nil
	})
}

func TestParallelUpdatesKeepEachEntryOnce(t *testing.T) {
	const values = 5
	state := t.TempDir()
	var group sync.WaitGroup
	for n := range 2 * values {
		group.Go(func() {
			if err := add(state, strconv.Itoa(n%values)); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if list, err := Load(state); err != nil || len(list.Values(Alarm, state)) != values {
		t.Errorf("Load = %+v, %v", list, err)
	}
}

func TestUpdateLeavesAFileThatItCannotRead(t *testing.T) {
	for _, text := range []string{"{", `{"version":99}`} {
		state := t.TempDir()
		if err := os.WriteFile(file(state), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		err := add(state, "a")
		if data, _ := os.ReadFile(file(state)); err == nil || string(data) != text {
			t.Errorf("Update = %v, and left %q of %q", err, data, text)
		}
	}
}

func TestTrustIgnoresLineEndsButNotThePlace(t *testing.T) {
	path := filepath.Join(t.TempDir(), config.ProjectFile)
	var list List
	list.Add(TrustIn(config.File{Path: path, Text: "a\n"}))
	if !list.Trusts(config.File{Path: path, Text: "a\r\n"}) {
		t.Error("a checkout with other line ends is not trusted")
	}
	if list.Trusts(config.File{Path: filepath.Join(t.TempDir(), config.ProjectFile), Text: "a\n"}) {
		t.Error("a copy in another project is trusted")
	}
}
