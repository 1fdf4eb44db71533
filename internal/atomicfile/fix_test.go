package atomicfile

import (
	"errors"
	"io/fs"
	"strings"
	"syscall"
	"testing"
)

func TestAFaultNamesItsFixAndNoTemporaryFile(t *testing.T) {
	for cause, fix := range map[syscall.Errno]string{syscall.ENOSPC: "free some space", syscall.EROFS: "writable", syscall.EACCES: "writable"} {
		err := withFix(&fs.PathError{Op: "write", Path: ".airlock-1.tmp", Err: cause})
		if !errors.Is(err, cause) || !strings.Contains(err.Error(), fix) || strings.Contains(err.Error(), ".tmp") {
			t.Errorf("%v became %v", cause, err)
		}
	}
}
