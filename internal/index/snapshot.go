package index

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"

	"github.com/airlock/airlock/internal/atomicfile"
	"github.com/airlock/airlock/internal/search"
	"github.com/airlock/airlock/internal/statefile"
	"github.com/airlock/airlock/internal/store"
)

// snapshotVersion must change with the sets, and with how a file is cut into passages.
const snapshotVersion = 1

// A snapshot is a line with this header, a line with a set's exported fields, a line with the CRC-32 of those two,
// and then the set's words, which have their own.
type header struct {
	Version int
	Model   string
	Mark    store.Mark
	Read    int64
}

// snapshots is the folder that holds them.
type snapshots string

const issuesSuffix, filesSuffix = ".issues", ".files"

func (s snapshots) issues(id string) string { return s.stem(id) + issuesSuffix }

func (s snapshots) files(id string) string { return s.stem(id) + filesSuffix }

func (s snapshots) stem(id string) string {
	sum := sha256.Sum256([]byte(id))
	return filepath.Join(string(s), hex.EncodeToString(sum[:16]))
}

func writeSnapshot(path string, h header, from set) error {
	var content bytes.Buffer
	err := errors.Join(json.MarshalWrite(&content, h), content.WriteByte('\n'), json.MarshalWrite(&content, from), content.WriteByte('\n'))
	if err == nil {
		fmt.Fprintln(&content, crc32.ChecksumIEEE(content.Bytes()))
		_, err = from.text().index.WriteTo(&content)
	}
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), statefile.FolderMode)
	}
	if err == nil {
		err = atomicfile.Write(path, content.Bytes(), statefile.FileMode)
	}
	if err != nil {
		return fmt.Errorf("the index was not saved: %w\nhint: set XDG_CACHE_HOME to a folder that you can write to", err)
	}
	return nil
}

// readSnapshot reads only the header if into is nil.
func readSnapshot(path, model string, into set) (h header, err error) {
	file, err := os.Open(path)
	if err != nil {
		return h, err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	content, sum := bufio.NewReader(file), crc32.NewIEEE()
	if err := readLine(content, sum, &h); err != nil || into == nil {
		return h, err
	}
	if h.Version != snapshotVersion || h.Model != model || h.Read < 1 || h.Read > h.Mark.Revision {
		return h, errors.New("the snapshot is of another kind")
	}
	var written uint32
	if err := errors.Join(readLine(content, sum, into), readLine(content, io.Discard, &written)); err != nil {
		return h, err
	} else if written != sum.Sum32() {
		return h, search.ErrSnapshot
	}
	into.text().index, err = search.Read(content)
	return h, err
}

func readLine[T any](content *bufio.Reader, sum io.Writer, into T) error {
	line, err := content.ReadBytes('\n')
	if err == nil {
		_, err = sum.Write(line)
	}
	if err != nil {
		return err
	}
	return json.Unmarshal(line, into)
}

// sweep deletes the snapshots of repositories that are gone, and those that may know an issue which has been removed.
// Another replica may have done either, and this one may never be asked about that repository again.
func (s snapshots) sweep(from *store.Store) error {
	entries, err := os.ReadDir(string(s))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	removals, err := from.Removals(context.Background())
	if err != nil {
		return err
	}
	leastRead := make(map[string]int64, 2*len(removals))
	for _, removal := range removals {
		leastRead[s.issues(removal.RepositoryID)], leastRead[s.files(removal.RepositoryID)] = removal.Revision, 0
	}
	for _, entry := range entries {
		path := filepath.Join(string(s), entry.Name())
		if suffix := filepath.Ext(path); suffix != issuesSuffix && suffix != filesSuffix {
			continue
		}
		least, isKnown := leastRead[path]
		if h, unreadable := readSnapshot(path, "", nil); !isKnown || unreadable != nil || h.Read < least {
			err = errors.Join(err, discard(path))
		}
	}
	return err
}

func discard(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
