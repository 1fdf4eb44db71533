package journal

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/airlock/airlock/internal/statefile"
)

// Skipped counts the lines that held no entry, such as those that a killed process left unfinished.
type Skipped int

func (s Skipped) Error() string {
	return fmt.Sprintf("skipped %d damaged line(s) of the journal", int(s))
}

// Entries is what [Read] returns.
type Entries = iter.Seq2[Entry, error]

// Read yields the entries of all the journal's files, oldest first. An error
// comes last, with an empty entry. If it is a [Skipped], every entry has been read.
func Read(state string) Entries {
	return func(yield func(Entry, error) bool) {
		files, err := openAll(state)
		var skipped Skipped
		for _, file := range files {
			defer file.Close() //nolint:errcheck // only read
		}
		for i := 0; i < len(files) && err == nil; i++ {
			for lines := bufio.NewReaderSize(files[i], 64<<10); err == nil; {
				var line []byte
				if line, err = lines.ReadBytes('\n'); len(line) == 0 {
					continue
				}
				if e, ok := parse(line); !ok {
					skipped++
				} else if !yield(e, nil) {
					return
				}
			}
			if errors.Is(err, io.EOF) {
				err = nil
			}
		}
		if err == nil && skipped > 0 {
			err = skipped
		}
		if err != nil {
			yield(Entry{}, err)
		}
	}
}

func parse(line []byte) (e Entry, ok bool) {
	err := json.Unmarshal(line, &e, jsontext.AllowInvalidUTF8(true))
	return e, err == nil && e.Version != 0
}

// Subjects gives the [Entry.Subject] of each alarm, by ID. Without a journal, nothing is known.
func Subjects(state string) map[string]string {
	subjects := map[string]string{}
	for e, err := range Read(state) {
		if err == nil && e.ID != "" {
			subjects[e.ID] = e.Subject()
		}
	}
	return subjects
}

// openAll opens the files, oldest first. It holds the lock only for that long:
// no rotation comes between two files, and no hook waits for a reader.
func openAll(state string) (files []*os.File, err error) {
	path := Path(state)
	open := func() error {
		for n := mostKept; n >= 0; n-- {
			if file, err := os.Open(numbered(path, n)); err == nil {
				files = append(files, file)
			} else if !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		return nil
	}
	// Without a lock file nothing has written here, and reading must create nothing.
	if _, err := os.Stat(path + ".lock"); err != nil {
		err = open()
		return files, err
	}
	err = statefile.Locked(path, open)
	return files, err
}
