package config

import (
	"slices"
	"strings"
)

// mostAttempts bounds the work on a file that is broken throughout.
const mostAttempts = 1000

// A salvager reads a broken file piece by piece.
type salvager struct {
	config   Config
	path     string
	paths    Paths
	attempts int
}

// salvage returns the defaults, tightened by whatever can still be read in the user's broken file.
// Nothing in it may loosen, since a fault can change what the lines around it mean.
func salvage(file File, paths Paths) Config {
	s := salvager{config: Default(), path: file.Path, paths: paths}
	heading := ""
	for rest := statements(file.Text); len(rest) > 0; {
		if isHeading(rest[0]) {
			heading, _, _ = strings.Cut(rest[0], "\n")
			rest = rest[1:]
		}
		end := slices.IndexFunc(rest, isHeading)
		if end < 0 {
			end = len(rest)
		}
		s.tryStatements(heading+"\n", rest[:end])
		rest = rest[end:]
	}
	read, usual := s.config, Default()
	c, _ := usual.tightenedBy(read)
	// Models stay out: with a line lost, text could go to another provider.
	c.Reach, c.Reviewer = usual.Reach, usual.Reviewer
	withList := c
	if withList.RemoteBlocklist = read.RemoteBlocklist; withList.settleReach(file, paths) == nil {
		c = withList
	}
	// A smaller journal would delete what the user chose to keep.
	c.Journal.MaxSize, c.Journal.Keep = max(c.Journal.MaxSize, read.Journal.MaxSize), max(c.Journal.Keep, read.Journal.Keep)
	c.Journal.Threshold, c.Backoff.Threshold = min(c.Journal.Threshold, read.Journal.Threshold), min(c.Backoff.Threshold, read.Backoff.Threshold)
	c.Backoff.Multiplier = max(c.Backoff.Multiplier, read.Backoff.Multiplier)
	c.Backoff.Base.Duration = max(c.Backoff.Base.Duration, read.Backoff.Base.Duration)
	c.Backoff.Max.Duration = max(c.Backoff.Max.Duration, read.Backoff.Max.Duration)
	c.Backoff.Decay.Duration = max(c.Backoff.Decay.Duration, read.Backoff.Decay.Duration)
	return c
}

func (s *salvager) try(text string) bool {
	if s.attempts++; s.attempts > mostAttempts {
		return false
	}
	var err error
	s.config, err = s.config.overlay(File{s.path, text}, s.paths, "")
	return err == nil
}

// tryStatements keeps the good statements of a section, and finds the bad ones by halving it.
func (s *salvager) tryStatements(heading string, section []string) {
	if len(section) == 0 || s.attempts >= mostAttempts || s.try(heading+strings.Join(section, "")) {
		return
	}
	if half := len(section) / 2; half > 0 {
		s.tryStatements(heading, section[:half])
		s.tryStatements(heading, section[half:])
	} else if key, value, _ := strings.Cut(section[0], "="); strings.HasPrefix(strings.TrimSpace(value), "[") {
		s.tryItems(heading+key, quotedItems(value))
	} else {
		firstLine, _, _ := strings.Cut(section[0], "\n")
		s.try(heading + firstLine)
	}
}

// tryItems keeps the good items of a list, and finds the bad ones by halving it.
func (s *salvager) tryItems(key string, items []string) {
	if !s.try(key+"= ["+strings.Join(items, ", ")+"]") && len(items) > 1 && s.attempts < mostAttempts {
		s.tryItems(key, items[:len(items)/2])
		s.tryItems(key, items[len(items)/2:])
	}
}

// statements cuts text before each line that looks like a heading or a key. The parser would stop at the first fault.
func statements(text string) (all []string) {
	start, offset := 0, 0
	for line := range strings.Lines(text) {
		key, _, hasValue := strings.Cut(line, "=")
		if isHeading(line) || hasValue && !strings.Contains(key, "#") && strings.Count(key, `"`)%2 == 0 && strings.Count(key, "'")%2 == 0 {
			all, start = append(all, text[start:offset]), offset
		}
		offset += len(line)
	}
	return append(all, text[start:])
}

func isHeading(line string) bool { return strings.HasPrefix(strings.TrimLeft(line, " \t"), "[") }

// quotedItems returns the strings of a list with their quotes, leaving out comments.
func quotedItems(list string) (items []string) {
	for line := range strings.Lines(list) {
		for {
			start := strings.IndexAny(line, `"'#`)
			if start < 0 || line[start] == '#' {
				break
			}
			quote := line[start : start+1]
			item, rest, isClosed := strings.Cut(line[start+1:], quote)
			if line = rest; isClosed {
				items = append(items, quote+item+quote)
			}
		}
	}
	return items
}
