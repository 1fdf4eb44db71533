package edit

import (
	"fmt"
	"slices"
	"strings"
)

// Keys returns those that fit a setting's pattern with the names in use. If the pattern takes one name, so does newName, unless it is empty.
func (v *Values) Keys(s Setting, newName string) []Key {
	keys, fresh := expand(nil, s.Pattern(), v, v), s.Pattern()
	if at := slices.Index(fresh, AnyName); at >= 0 && newName != "" && !slices.Contains(fresh[at+1:], AnyName) && !slices.Contains(v.Names(fresh[:at]), newName) {
		fresh[at] = newName
		keys = append(keys, fresh)
	}
	return keys
}

// Text writes a value as a form's field holds it: a list has an item a line, and what is not set is empty.
func (v *Values) Text(s Setting, key Key) string { return strings.Join(v.words(s, key), "\n") }

func typedLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// Enter takes back a field that [Values.Text] has filled. One that reads as before changes nothing, and an empty one means the default.
func (s *Settings) Enter(setting Setting, key Key, text string) error {
	words := typedLines(text)
	switch {
	case slices.Equal(words, typedLines(s.Values().Text(setting, key))):
		return nil
	case len(words) == 0:
		return s.Unset(key)
	case !setting.IsList():
		words = []string{strings.ReplaceAll(text, "\r\n", "\n")}
	}
	value, err := setting.Value(words...)
	if err != nil {
		if !strings.Contains(err.Error(), setting.pattern) {
			err = fmt.Errorf("%s: %w", key, err)
		}
		return err
	}
	if setting.IsList() && s.amend(key, words) {
		return nil
	}
	return s.Set(key, value)
}

// amend tries to reach a list by taking out and adding items, which keeps the comments between the others.
func (s *Settings) amend(key Key, wanted []string) bool {
	present := s.Strings(key)
	for _, item := range present {
		if !slices.Contains(wanted, item) {
			if _, err := s.Remove(key, item); err != nil {
				return false
			}
		}
	}
	added := slices.DeleteFunc(slices.Clone(wanted), func(item string) bool { return slices.Contains(present, item) })
	return (len(added) == 0 || s.Append(key, added...) == nil) && slices.Equal(s.Strings(key), wanted)
}
