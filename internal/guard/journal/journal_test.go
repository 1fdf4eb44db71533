package journal

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/screen"
)

func write(t *testing.T, state string, keep, n int) {
	t.Helper()
	settings := config.Journal{Enabled: true, Threshold: screen.Medium, MaxSize: 1 << 10, Keep: keep}
	if err := Write(state, settings, []Entry{{Severity: screen.High, ID: strconv.Itoa(n)}}); err != nil {
		t.Error(err)
	}
}

// numbersIn returns the IDs in a file, with -1 for a line that is no entry.
func numbersIn(t *testing.T, path string) (numbers []int) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil || len(data) > 1<<10 {
		t.Fatalf("%s has %d bytes: %v", path, len(data), err)
	}
	for line := range strings.Lines(string(data)) {
		entry := Entry{ID: "-1"}
		_ = json.Unmarshal([]byte(line), &entry) // the ID tells
		n, _ := strconv.Atoi(entry.ID)
		numbers = append(numbers, n)
	}
	return numbers
}

func TestRotationKeepsTheNewestInOrder(t *testing.T) {
	const entries = 50
	state := t.TempDir()
	for n := range entries {
		write(t, state, 2, n)
	}
	kept := slices.Concat(numbersIn(t, Path(state)+".2"), numbersIn(t, Path(state)+".1"), numbersIn(t, Path(state)))
	for i, n := range kept {
		if n != entries-len(kept)+i {
			t.Fatalf("kept %v", kept)
		}
	}
	if _, err := os.Stat(Path(state) + ".3"); err == nil {
		t.Error("a third old file is kept")
	}
}

func TestParallelWritersLoseNothingWhileItRotates(t *testing.T) {
	const writers = 100
	state := t.TempDir()
	var group sync.WaitGroup
	for n := range writers {
		group.Go(func() { write(t, state, writers, n) })
	}
	group.Wait()
	older, _ := filepath.Glob(Path(state) + ".[0-9]*")
	var all []int
	for _, path := range append(older, Path(state)) {
		all = append(all, numbersIn(t, path)...)
	}
	if slices.Sort(all); len(all) != writers || all[0] != 0 || len(slices.Compact(all)) != writers {
		t.Errorf("found %v", all)
	}
}

func TestTornLastLineSpoilsNoOther(t *testing.T) {
	state := t.TempDir()
	if err := os.WriteFile(Path(state), []byte(`{"version":1,"ti`), 0o600); err != nil {
		t.Fatal(err)
	}
	write(t, state, 1, 7)
	if got := numbersIn(t, Path(state)); !slices.Equal(got, []int{-1, 7}) {
		t.Errorf("found %v", got)
	}
}

func TestExcerpt(t *testing.T) {
	token := "gh" + "p_" + "R8x2LmQ9vT4kWz7NcB1yHs5JdF3gPa6UeX0o"
	const masked = "[secret:github-token]"
	padding := strings.Repeat(" ", longestField-10)
	for _, tt := range []struct {
		name, text string
		start      int
		want       string
	}{
		{"a secret is masked", "a " + token + " b", 0, "a " + masked + " b"},
		{"so is one that starts before the span", token + " b", 10, masked + " b"},
		{"and one that the limit cuts", padding + token, 0, padding + masked + "\u2026"},
		{"no character is cut in half", padding + "123456789\u00e9", 0, padding + "123456789\u2026"},
	} {
		if got := Excerpt(tt.text, screen.Span{Start: tt.start, End: len(tt.text)}); got != tt.want {
			t.Errorf("%s: Excerpt = %q, want %q", tt.name, got, tt.want)
		}
	}
}
