package git

import (
	"bytes"
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// repair clears away the locks and half-written packs of a git that was killed, since a lock that stays fails the fetch.
// It empties a clone that a crash or a full disk has damaged: git would not fetch again what it believes it has.
func repair(gitDir string, format objectFormat) error {
	isSound := true
	_ = filepath.WalkDir(gitDir, func(path string, file fs.DirEntry, err error) error {
		switch {
		case err != nil || file.IsDir():
		case strings.HasSuffix(file.Name(), ".lock") || strings.HasPrefix(file.Name(), "tmp_") || strings.HasPrefix(file.Name(), ".tmp-"):
			_ = os.Remove(path)
		case strings.HasSuffix(file.Name(), ".idx"):
			isSound = isSound && matchesItsPack(path, format)
		case file.Name() == "packed-refs" || filepath.Base(filepath.Dir(path)) == "fetched":
			isSound = isSound && holdsRefs(path, format)
		}
		return nil //nolint:nilerr // Git reports a folder that cannot be read.
	})
	if isSound {
		return nil
	}
	// The refs go first: if this is interrupted, none may promise objects that are gone.
	remove := func(name string) error { return os.RemoveAll(filepath.Join(gitDir, name)) }
	return cmp.Or(remove("packed-refs"), remove("refs"), remove("objects"))
}

// matchesItsPack makes git's own quick check: an index ends with its pack's checksum, and then with its own.
func matchesItsPack(index string, format objectFormat) bool {
	size := 20
	if format == "sha256" {
		size = 32
	}
	ofIndex, ofPack := lastBytes(index, 2*size), lastBytes(strings.TrimSuffix(index, ".idx")+".pack", size)
	return ofPack != nil && bytes.HasPrefix(ofIndex, ofPack)
}

// lastBytes returns nil if the file lacks that many.
func lastBytes(path string, n int) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close() //nolint:errcheck // It is only read.
	end := make([]byte, n)
	info, err := file.Stat()
	if err == nil {
		_, err = file.ReadAt(end, info.Size()-int64(n))
	}
	if err != nil {
		return nil
	}
	return end
}

func holdsRefs(path string, format objectFormat) bool {
	content, err := os.ReadFile(path)
	for line := range strings.Lines(string(content)) {
		id, _, _ := strings.Cut(strings.Trim(line, "^\n"), " ")
		if id != "#" && formatOf(id) != format {
			return false
		}
	}
	return err == nil && bytes.HasSuffix(content, []byte("\n"))
}
