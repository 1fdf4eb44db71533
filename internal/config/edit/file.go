package edit

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/airlock/airlock/internal/atomicfile"
	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/statefile"
)

// A File is a document and the place that it came from.
type File struct {
	Document
	Path  string
	saved string
}

// open reads a file. One that does not exist is empty.
func open(path string, respell func(Key) Key) (*File, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	document, err := parse(text, respell)
	if err != nil {
		return nil, fmt.Errorf("%s: %w\nhint: mend the file in a text editor first", path, err)
	}
	return &File{*document, path, text}, nil
}

func readText(path string) (string, error) {
	file, err := config.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return file.Text, err
}

// Changed reports whether there is anything to save.
func (f *File) Changed() bool { return f.text != f.saved }

// Save replaces the file in one step, unless something else has changed it since it was read.
func (f *File) Save() error {
	if !f.Changed() {
		return nil
	}
	if now, err := readText(f.Path); err != nil {
		return err
	} else if now != f.saved {
		return fmt.Errorf("%s was changed by something else meanwhile\nhint: start again", f.Path)
	}
	old, _ := os.ReadFile(f.Path) // a new file is plain UTF-8
	data, err := encodingOf(string(old)).NewEncoder().Bytes([]byte(f.text))
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(f.Path), statefile.FolderMode); err != nil {
		return err
	}
	if err := atomicfile.Write(f.Path, data, statefile.FileMode); err != nil {
		return err
	}
	f.saved = f.text
	return nil
}

func encodingOf(content string) encoding.Encoding {
	switch {
	case strings.HasPrefix(content, "\xef\xbb\xbf"):
		return unicode.UTF8BOM
	case strings.HasPrefix(content, "\xff\xfe"):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case strings.HasPrefix(content, "\xfe\xff"):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return encoding.Nop
}
