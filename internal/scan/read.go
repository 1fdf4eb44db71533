package scan

import (
	"bytes"
	"errors"
	"io"
	"os"
	"syscall"
	"unsafe"

	"github.com/airlock/airlock/screen"
)

const (
	readChunk = 256 << 10
	utf8BOM   = "\ufeff"
)

// readRegular reads a regular file of at most limit bytes.
func readRegular(path string, limit int64) ([]byte, error) {
	// Without O_NONBLOCK, a file that has just become a pipe would hang the open.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // only read
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errNotRegular
	}
	return readAtMost(file, info.Size(), limit)
}

// readDescriptor reads a pipe that the shell has opened already, as in <(command).
func readDescriptor(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // only read
	return readStream(file)
}

func readStream(r io.Reader) ([]byte, error) {
	var size int64
	if file, ok := r.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			size = info.Size()
		}
	}
	return readAtMost(r, size, screen.MaxSize)
}

// readAtMost allocates once if the expected size is right, and never holds more than limit+1 bytes of a longer input.
func readAtMost(r io.Reader, expected, limit int64) ([]byte, error) {
	if expected > limit {
		return nil, errTooLarge
	}
	var chunks [][]byte
	// The spare byte shows whether the input ends where it should.
	for size, left := expected+1, limit+1; left > 0; size = min(readChunk, left) {
		chunk, err := fill(r, make([]byte, 0, size))
		chunks = append(chunks, chunk)
		left -= int64(len(chunk))
		switch ended := errors.Is(err, io.EOF); {
		case ended && left > 0:
			return joinChunks(chunks), nil
		case !ended && err != nil:
			return nil, err
		}
	}
	return nil, errTooLarge
}

// fill is not io.ReadFull, which would make a source that was cut off look like one that ended.
func fill(r io.Reader, chunk []byte) ([]byte, error) {
	for len(chunk) < cap(chunk) {
		n, err := r.Read(chunk[len(chunk):cap(chunk)])
		chunk = chunk[:len(chunk)+n]
		if err != nil {
			return chunk, err
		}
	}
	return chunk, nil
}

func joinChunks(chunks [][]byte) []byte {
	if len(chunks) == 1 {
		return chunks[0]
	}
	return bytes.Join(chunks, nil)
}

// freeze makes a string of data without copying it. Nothing may change data afterwards.
func freeze(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }
