package scan

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/airlock/airlock/screen"
)

// A failure says why something was not screened. It holds none of the input.
type failure struct{ cause, fix string }

const splitAdvice = "split it into smaller parts and scan those"

var (
	errTooLarge   = errors.New("over the size limit")
	errNotRegular = errors.New("not a regular file")
	errCrashed    = errors.New("screening crashed")
)

func failureOf(err error) *failure {
	switch {
	case errors.Is(err, errTooLarge):
		return &failure{fmt.Sprintf("not screened: it is over the limit of %d MiB", screen.MaxSize>>20), splitAdvice}
	case errors.Is(err, errNotRegular):
		return &failure{"not screened: it is a pipe, socket or device", "send its content to standard input instead"}
	case errors.Is(err, errCrashed):
		return &failure{"not screened: airlock crashed on it", "report this as a bug in airlock"}
	case errors.Is(err, fs.ErrNotExist):
		return &failure{"no such file or folder", "check the spelling and the current folder"}
	case errors.Is(err, fs.ErrPermission):
		return &failure{"permission denied", "give yourself read access, or leave it out of the scan"}
	}
	// The path would be printed raw, and is in the report already.
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return &failure{"cannot be read: " + screen.Reveal(err.Error()), "check that other programs can read it"}
}

// incompleteness returns nil if all of a text was screened.
func incompleteness(result screen.Result) *failure {
	for _, f := range result.Findings {
		if f.Category == screen.Unscreened {
			return &failure{"not screened to the end: it " + f.Reason, splitAdvice}
		}
	}
	return nil
}

// screenSafely keeps a crash on one text from costing the results of the others.
func screenSafely(screener *screen.Screener, text string, format screen.Format) (result screen.Result, err error) {
	defer func() {
		if recover() != nil {
			err = errCrashed
		}
	}()
	return screener.Screen(text, format), nil
}

// isAttack reports whether a finding flags what was read, and not merely what was left unread.
func isAttack(f screen.Finding) bool { return f.Flagged() && f.Category != screen.Unscreened }
