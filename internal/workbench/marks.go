package workbench

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/airlock/airlock/internal/diff"
)

// fingerprint leaves out line numbers, so that a mark outlasts a rebase that only moves the file's hunks.
func (v *view) fingerprint(file *diff.File) string {
	sum := sha256.New()
	fmt.Fprintf(sum, "%q\n", []string{file.OldPath, string(file.Status), file.OldMode, file.Mode, v.Versions[file.Path]})
	for _, hunk := range file.Hunks {
		for _, line := range hunk.Lines {
			fmt.Fprintln(sum, line.Old == 0, line.New == 0, line.Text)
		}
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// Viewed returns the paths that were marked, and whose diff is still the same.
func (w *Workbench) Viewed(ctx context.Context, id string) (map[string]bool, error) {
	_, v, err := w.open(ctx, id)
	if err != nil {
		return nil, err
	}
	marks, _, err := viewedFiles.load(ctx, w, v.Subject)
	viewed := map[string]bool{}
	for i := 0; i < len(v.Files) && len(marks) > 0; i++ {
		if mark, ok := marks[digest(v.Files[i].Path)]; ok && mark == v.fingerprint(&v.Files[i]) {
			viewed[v.Files[i].Path] = true
		}
	}
	return viewed, err
}

// SetViewed marks a file, or takes the mark away.
func (w *Workbench) SetViewed(ctx context.Context, id, path string, viewed bool) error {
	_, v, err := w.open(ctx, id)
	if err != nil {
		return err
	}
	switch file := v.file(path); {
	case file == nil:
		return noSuch("file")
	case viewed:
		return viewedFiles.save(ctx, w, v.Subject, digest(path), v.fingerprint(file))
	}
	return viewedFiles.remove(ctx, w, v.Subject, digest(path))
}

// SaveText keeps half-typed text under a key of the screen's choice. An empty text removes it.
func (w *Workbench) SaveText(ctx context.Context, id, key, text string) error {
	const longestKey, longestText = 2 << 10, 1 << 20
	switch _, v, err := w.open(ctx, id); {
	case err != nil:
		return err
	case len(key) > longestKey || len(text) > longestText:
		return refusal{ErrInvalid, "that is too long to keep", "keep it under 1 MiB"}
	case text == "":
		return texts.remove(ctx, w, v.Subject, hex.EncodeToString([]byte(key)))
	default: // a key may hold a file's name, which may hold any bytes
		return texts.save(ctx, w, v.Subject, hex.EncodeToString([]byte(key)), text)
	}
}

// SavedTexts returns a change's half-typed texts by key.
func (w *Workbench) SavedTexts(ctx context.Context, id string) (map[string]string, error) {
	_, v, err := w.open(ctx, id)
	if err != nil {
		return nil, err
	}
	stored, _, err := texts.load(ctx, w, v.Subject)
	saved := map[string]string{}
	for name, text := range stored {
		key, _ := hex.DecodeString(name) // SaveText wrote it
		saved[string(key)] = text
	}
	return saved, err
}
