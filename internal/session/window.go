package session

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/airlock/airlock/internal/statefile"
)

// A Window is the unfinished phrases that a session's recent results ended with.
type Window struct {
	Session *Session
	// Results and Within say for how many results, and for how long, a tail is kept.
	Results int
	Within  time.Duration
	Now     time.Time
}

type tail struct {
	at   time.Time
	age  int // results since
	text string
}

func (w Window) path() string { return w.Session.path + ".tails" }

// load skips whatever it cannot read, such as a line that is still being written.
func (w Window) load() (tails []tail, size int) {
	data, err := os.ReadFile(w.path())
	w.Session.fail(err)
	for line := range strings.Lines(string(data)) {
		fields := strings.SplitN(strings.TrimSpace(line), " ", 3)
		if len(fields) < 3 {
			continue
		}
		milliseconds, _ := strconv.ParseInt(fields[0], 10, 64)
		age, _ := strconv.Atoi(fields[1])
		text, err := strconv.Unquote(fields[2])
		if at := time.UnixMilli(milliseconds); err == nil && age < w.Results && w.Now.Sub(at).Abs() <= w.Within {
			tails = append(tails, tail{at, age, text})
		}
	}
	return tails, len(data)
}

// Tails returns the tails that are still in the window, oldest first.
func (w Window) Tails() []string {
	var texts []string
	tails, _ := w.load()
	for _, t := range tails {
		texts = append(texts, t.text)
	}
	return texts
}

// Advance records one more result and its tail, which may be empty. If the
// result completed a payload the earlier tails are dropped, so it is caught once.
func (w Window) Advance(text string, completed bool) {
	w.Session.fail(statefile.Locked(w.Session.path, func() error {
		var data []byte
		tails, size := w.load()
		for _, t := range tails {
			if !completed && t.age+1 < w.Results && t.text != text {
				data = fmt.Appendf(data, "%d %d %q\n", t.at.UnixMilli(), t.age+1, t.text)
			}
		}
		if text != "" {
			data = fmt.Appendf(data, "%d 0 %q\n", w.Now.UnixMilli(), text)
		}
		if data != nil {
			return overwrite(w.path(), data, size)
		} else if size > 0 {
			return os.Remove(w.path())
		}
		return nil
	}))
}

// overwrite blanks what is left of a file's size. Truncating a file makes some file
// systems flush it, which costs more than the whole hook, and a new file is slow too.
func overwrite(path string, data []byte, size int) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, statefile.FileMode)
	if err != nil {
		return err
	}
	_, err = file.Write(append(data, strings.Repeat("\n", max(size-len(data), 0))...))
	return errors.Join(err, file.Close())
}
