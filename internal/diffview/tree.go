package diffview

import (
	"cmp"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/diff"
)

// An Entry is a line of the file tree.
type Entry struct {
	// Name is the end of Path. Folders that hold only one folder are joined, as in "internal/web".
	Name, Path string
	// Depth counts from 0. A folder holds the deeper entries that follow it.
	Depth int
	// File is an index into the files given to [Tree], or -1 for a folder.
	File int
}

// IsFolder reports whether the entry holds others.
func (e Entry) IsFolder() bool { return e.File < 0 }

// Tree lists files under their folders, in the order in which they are drawn: by name, folders first.
func Tree(files []diff.File) []Entry {
	leaves := make([]Entry, len(files))
	for i := range files {
		leaves[i] = Entry{Path: files[i].Path, File: i}
	}
	slices.SortStableFunc(leaves, func(a, b Entry) int { return foldersFirst(a.Path, b.Path) })
	return appendFolder(nil, leaves, 0, 0)
}

func foldersFirst(a, b string) int {
	shared := sharedFolder(a, b)
	nameA, _, isFolderA := strings.Cut(a[shared:], "/")
	nameB, _, isFolderB := strings.Cut(b[shared:], "/")
	switch {
	case isFolderA == isFolderB:
		return cmp.Compare(nameA, nameB)
	case isFolderA:
		return -1
	}
	return 1
}

// sharedFolder returns the length, with its last slash, of the deepest folder that holds both paths.
func sharedFolder(a, b string) (length int) {
	for i := 0; i < len(a) && i < len(b) && a[i] == b[i]; i++ {
		if a[i] == '/' {
			length = i + 1
		}
	}
	return length
}

// appendFolder lists sorted leaves whose paths agree up to from.
func appendFolder(entries, leaves []Entry, from, depth int) []Entry {
	for len(leaves) > 0 {
		first := leaves[0]
		rest := first.Path[from:]
		slash := strings.IndexByte(rest, '/')
		if slash < 0 {
			first.Name, first.Depth = rest, depth
			entries, leaves = append(entries, first), leaves[1:]
			continue
		}
		count := 1
		for count < len(leaves) && strings.HasPrefix(leaves[count].Path[from:], rest[:slash+1]) {
			count++
		}
		end := from + sharedFolder(rest, leaves[count-1].Path[from:])
		entries = append(entries, Entry{Name: first.Path[from : end-1], Path: first.Path[:end-1], Depth: depth, File: -1})
		entries, leaves = appendFolder(entries, leaves[:count], end, depth+1), leaves[count:]
	}
	return entries
}
