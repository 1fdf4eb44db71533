package shell

import (
	"strconv"
	"strings"
)

// holeMark stands on both sides of a hole. No shell word can hold it.
const holeMark = "\x00"

// A Hole is a part of a word that only running the line would tell. Holes are
// written into the word itself, so they follow it through variables and scripts.
type Hole struct {
	// Variable is the name of a variable that the line did not set.
	Variable string
	// Output is the commands whose output is substituted.
	Output Range
}

func (r Range) hole() string {
	return holeMark + strconv.Itoa(r.From) + "_" + strconv.Itoa(r.To) + holeMark
}

// HasHoles reports whether any of a word is unknown.
func HasHoles(word string) bool { return strings.Contains(word, holeMark) }

// StartsWithHole reports whether the start of a word is unknown.
func StartsWithHole(word string) bool { return strings.HasPrefix(word, holeMark) }

// Holes returns the holes of a word.
func Holes(word string) (holes []Hole) {
	Substitute(word, func(h Hole) (string, bool) {
		holes = append(holes, h)
		return "", true
	})
	return holes
}

// Substitute returns a word with the holes filled for which known has a value.
func Substitute(word string, known func(Hole) (string, bool)) string {
	return replaceHoles(word, func(hole string) string {
		var h Hole
		if name, ok := strings.CutPrefix(hole, "$"); ok {
			h.Variable = name
		} else if from, to, ok := strings.Cut(hole, "_"); ok {
			h.Output.From, _ = strconv.Atoi(from) // a word that was cut in a hole leaves an empty range
			h.Output.To, _ = strconv.Atoi(to)
		}
		if value, ok := known(h); ok {
			return value
		}
		return holeMark + hole + holeMark
	})
}

// Fill returns a word with filler in place of each hole.
func Fill(word, filler string) string {
	return replaceHoles(word, func(string) string { return filler })
}

func replaceHoles(word string, with func(hole string) string) string {
	if !HasHoles(word) {
		return word
	}
	var filled strings.Builder
	inHole := false
	for part := range strings.SplitSeq(word, holeMark) {
		if inHole {
			part = with(part)
		}
		filled.WriteString(part)
		inHole = !inHole
	}
	return filled.String()
}

// holesOnly returns an unknown value that comes from the same places as word.
func holesOnly(word string) string {
	holes := Range{}.hole()
	replaceHoles(word, func(hole string) string {
		holes += holeMark + hole + holeMark
		return ""
	})
	return holes
}

// holesAsVariables prepares text with holes for the parser, which drops NULs.
func (r *reader) holesAsVariables(script string) string {
	return replaceHoles(script, func(hole string) string {
		name := "_hole" + strconv.Itoa(len(r.variables))
		r.variables[name] = holeMark + hole + holeMark
		return "${" + name + "}"
	})
}
