package session

import (
	"bytes"
	"encoding/binary"
	"os"
	"sync"
	"testing"
)

func numbered(from, to int) (tagged []Tagged) {
	for i := from; i < to; i++ {
		t := Tagged{Sample: Sample([]byte("a readable value")), Tag: uint16(i)}
		binary.BigEndian.PutUint32(t.Sample[12:], uint32(i))
		tagged = append(tagged, t)
	}
	return tagged
}

// count returns how many of the samples a new process finds, with the right tags.
func count(state string, tagged []Tagged) (found int) {
	var samples []Sample
	for _, t := range tagged {
		samples = append(samples, t.Sample)
	}
	Open(state, "one").Prints("test").Find(samples, func(i int, tag uint16) {
		if tagged[i].Tag == tag {
			found++
		}
	})
	return found
}

func TestPrintsCanBeSearchedButNotRead(t *testing.T) {
	state := t.TempDir()
	var files [2][]byte
	for i, id := range []string{"one", "two"} {
		prints := Open(state, id).Prints("test")
		prints.Add(numbered(0, 10))
		prints.Add(numbered(5, 10))
		files[i], _ = os.ReadFile(prints.path)
	}
	if got := count(state, numbered(0, 1000)); got != 10 {
		t.Errorf("found %d, want 10", got)
	}
	if len(files[0]) != keySize+10*recordSize || bytes.Contains(files[0], []byte("read")) || bytes.Equal(files[0][keySize:], files[1][keySize:]) {
		t.Errorf("the files are %x and %x", files[0], files[1])
	}
}

func TestParallelWritersShareOneKey(t *testing.T) {
	state := t.TempDir()
	var writers sync.WaitGroup
	for i := range 16 {
		writers.Go(func() { Open(state, "one").Prints("test").Add(numbered(10*i, 10*i+10)) })
	}
	writers.Wait()
	if got := count(state, numbered(0, 160)); got != 160 {
		t.Errorf("found %d of 160", got)
	}
}

func TestHalfARecordSpoilsNoOther(t *testing.T) {
	state := t.TempDir()
	prints := Open(state, "one").Prints("test")
	prints.Add(numbered(0, 5))
	if err := appendBytes(prints.path, []byte{1, 2, 3}); err != nil {
		t.Fatal(err)
	}
	prints.Add(numbered(5, 9))
	if got := count(state, numbered(0, 9)); got != 9 {
		t.Errorf("found %d of 9", got)
	}
}

func TestAFullSetSaysThatItForgot(t *testing.T) {
	state := t.TempDir()
	prints := Open(state, "one").Prints("test")
	if !prints.Add(numbered(0, maxPrints)) || prints.Add(numbered(maxPrints, maxPrints+1)) {
		t.Error("the set is full at the wrong size")
	}
	if older, newer := count(state, numbered(0, 9)), count(state, numbered(maxPrints-8, maxPrints+1)); older != 0 || newer != 9 {
		t.Errorf("found %d older and %d newer samples", older, newer)
	}
}
