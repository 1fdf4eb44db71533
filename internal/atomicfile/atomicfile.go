// Package atomicfile replaces a file so that a reader, or a crash, sees either
// the old content or the new and never a mixture.
//
// It does not lock: of two concurrent writers, the later one wins.
package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"time"
)

// Write replaces the content of the file at path, whose folder must exist.
// A new file gets exactly perm; an existing one keeps its mode. If path is a
// symbolic link, the link stays and its target is replaced or created.
func Write(path string, data []byte, perm fs.FileMode) error {
	if err := write(path, data, perm); err != nil {
		return fmt.Errorf("write %s: %w", path, withFix(err))
	}
	return nil
}

// withFix words the faults that a person can mend, without the name of the temporary file.
func withFix(err error) error {
	cause, ok := errors.AsType[syscall.Errno](err)
	switch {
	case ok && (cause == syscall.ENOSPC || cause == syscall.EDQUOT):
		return fmt.Errorf("%w: free some space, and try again", cause)
	case ok && (cause == syscall.EROFS || cause.Is(fs.ErrPermission)):
		return fmt.Errorf("%w: make its folder writable", cause)
	}
	return err
}

func write(path string, data []byte, perm fs.FileMode) error {
	target, err := Target(path)
	if err != nil {
		return err
	}
	if info, err := os.Stat(target); err == nil {
		// Renaming over a device such as /dev/null would destroy it.
		if !info.Mode().IsRegular() {
			return errors.New("not a regular file")
		}
		perm = info.Mode().Perm()
	}

	temp, err := os.CreateTemp(filepath.Dir(target), ".airlock-*.tmp")
	if err != nil {
		return err
	}
	err = errors.Join(fill(temp, data, perm), temp.Close())
	if err == nil {
		err = rename(temp.Name(), target)
	}
	if err != nil {
		_ = os.Remove(temp.Name()) // The first error is the one to report.
	}
	return err
}

// Target returns the file that [Write] would replace: path with its symbolic
// links followed, even when the last of them leads to no file yet.
func Target(path string) (string, error) {
	const maxLinks = 40
	for range maxLinks {
		// Split does not clean, so ".." after a linked folder keeps its meaning.
		folder, name := filepath.Split(path)
		folder, err := filepath.EvalSymlinks(folder)
		if err != nil {
			return "", err
		}
		path = filepath.Join(folder, name)

		info, err := os.Lstat(path)
		if errors.Is(err, fs.ErrNotExist) || err == nil && info.Mode()&fs.ModeSymlink == 0 {
			return path, nil
		}
		if path, err = os.Readlink(path); err != nil {
			return "", err
		}
		if !filepath.IsAbs(path) {
			path = folder + string(filepath.Separator) + path
		}
	}
	return "", errors.New("too many levels of symbolic links")
}

func fill(file *os.File, data []byte, perm fs.FileMode) error {
	if _, err := file.Write(data); err != nil {
		return err
	}
	if err := file.Chmod(perm); err != nil {
		return err
	}
	return file.Sync()
}

// rename retries on Windows, which refuses to replace a file while a reader
// or a virus scanner has it open.
func rename(from, to string) error {
	err := os.Rename(from, to)
	for wait := time.Millisecond; err != nil && runtime.GOOS == "windows" && wait < time.Second; wait *= 2 {
		time.Sleep(wait)
		err = os.Rename(from, to)
	}
	return err
}
