package index

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// What a mention adds to a file's score. Files that fit it equally well share that.
const (
	forPath = 1.0
	forStem = 0.5
)

const (
	shortestStem = 4
	// mostCompared limits the work for an issue that names index.js a thousand times, in a repository that has as many.
	mostCompared = 50_000
)

// A mention is a word that may name a file.
type mention struct {
	// name has forward slashes.
	name string
	// line is 0 if none is given.
	line int
}

// mentions returns each such word once, with the first line that is given for it.
func mentions(text string) (found []mention) {
	isPart := func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(`_-./\`, r)
	}
	places := map[string]int{}
	for text != "" {
		text = strings.TrimLeftFunc(text, func(r rune) bool { return !isPart(r) })
		rest := strings.TrimLeftFunc(text, isPart)
		name := strings.TrimRight(strings.ReplaceAll(text[:len(text)-len(rest)], `\`, "/"), "./-")
		if text = rest; name == "" {
			continue
		}
		place, isKnown := places[name]
		if !isKnown {
			place = len(found)
			places[name], found = place, append(found, mention{name: name})
		}
		if found[place].line == 0 {
			found[place].line = lineAfter(rest)
		}
	}
	return found
}

// lineAfter reads the line that compilers, stack traces and links put after a path.
func lineAfter(rest string) int {
	for _, sign := range [...]string{":line ", ":", "(", "#L", `", line `, " on line ", " line "} {
		if after, ok := strings.CutPrefix(rest, sign); ok {
			after = after[:min(len(after), 7)]
			line, _ := strconv.Atoi(after[:len(after)-len(strings.TrimLeft(after, "0123456789"))]) // no digits, no line
			return line
		}
	}
	return 0
}

// addMentions gives each file the best that any mention earns it.
func (s *fileSet) addMentions(found ranking, mentioned []mention) {
	extra := map[string]float64{}
	give := func(names []string, worth float64, line int) {
		for _, name := range names {
			if each := worth / float64(len(names)); each > extra[name] {
				if extra[name] = each; line > 0 {
					found.lines[name] = line
				}
			}
		}
	}
	compared := 0
	for _, m := range mentioned {
		if compared += len(s.byStem[stem(m.name)]); compared > mostCompared {
			break
		}
		if names := s.atPath(m.name); names != nil {
			give(names, forPath, m.line)
		} else if !strings.Contains(m.name, "/") {
			for _, word := range slices.Compact(slices.Sorted(strings.SplitSeq(m.name, "."))) {
				compared += len(s.byStem[stem(word)])
				give(s.withStem(word, found), forStem, 0)
			}
		}
	}
	for name, worth := range extra {
		found.scores[name] += worth
	}
}

// atPath returns the files that share the longest ending with a path, which may be from the reporter's own disk.
func (s *fileSet) atPath(mentioned string) (names []string) {
	if !strings.ContainsAny(mentioned, "./") {
		return nil
	}
	parts, longest := backward(path.Clean(mentioned)), 1
	isDependency := slices.ContainsFunc(parts, func(part string) bool {
		return part == "node_modules" || part == "site-packages" || part == "dist-packages" || part == "vendor"
	})
	for _, name := range s.byStem[stem(mentioned)] {
		own, shared := backward(name), 0
		for shared < min(len(own), len(parts)) && own[shared] == parts[shared] {
			shared++
		}
		// The name alone will not do if the folders disagree: it is then more likely a library's file.
		if shared == 1 && (isDependency || len(own) > 1 && len(parts) > 1) || shared < longest {
			continue
		} else if shared > longest {
			names, longest = nil, shared
		}
		names = append(names, name)
	}
	if i := slices.Index(names, mentioned); i >= 0 {
		return names[i : i+1]
	}
	return names
}

func backward(name string) []string {
	parts := strings.Split(strings.ToLower(name), "/")
	slices.Reverse(parts)
	return parts
}

// withStem returns the files that are named after a word. An everyday word counts only for those whose text nearly fits.
func (s *fileSet) withStem(word string, found ranking) []string {
	if utf8.RuneCountInString(word) < shortestStem {
		return nil
	}
	names := s.byStem[stem(word)]
	if isCompound := strings.ContainsAny(word, "_-") || strings.ContainsFunc(word[1:], unicode.IsUpper) && word != strings.ToUpper(word); isCompound {
		return names
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return found.scores[name] < leastFit*0.8 })
}
