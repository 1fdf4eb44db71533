// Package statefile keeps small files that many short-lived processes share.
// Whatever it creates is for the owner only.
package statefile

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// The permissions of all state.
const (
	FileMode   = 0o600
	FolderMode = 0o700
)

// Locked runs change while no other process does so for the same path, whose
// folder it creates. The system releases the lock if the process dies.
func Locked(path string, change func() error) error {
	if err := os.MkdirAll(filepath.Dir(path), FolderMode); err != nil {
		return err
	}
	lock := flock.New(path+".lock", flock.SetPermissions(FileMode))
	if err := lock.Lock(); err != nil {
		return err
	}
	return errors.Join(change(), lock.Unlock())
}

// Append adds whole lines to a file; call it inside [Locked]. A line that a
// killed process left unfinished is ended first, so it spoils no other.
func Append(path string, lines []byte) error {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, FileMode)
	if err != nil {
		return err
	}
	if info, err := file.Stat(); err == nil && info.Size() > 0 {
		var last [1]byte
		if _, err := file.ReadAt(last[:], info.Size()-1); err == nil && last[0] != '\n' {
			lines = append([]byte{'\n'}, lines...)
		}
	}
	_, err = file.Write(lines)
	return errors.Join(err, file.Close())
}
