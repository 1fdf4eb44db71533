package edit

import (
	"cmp"
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/screen"
)

// Values are settings as they are written, over the defaults.
type Values struct {
	config   config.Config
	document Document
}

// Defaults returns the values that apply without a file.
func Defaults() *Values { return &Values{config.Default(), Document{respell: respellSetting}} }

// DefaultsWith returns the values of a file that sets one key.
func DefaultsWith(key Key, value Value) *Values {
	d, err := parse(key.String()+" = "+value.written, respellSetting)
	if err != nil {
		return Defaults()
	}
	return valuesOf(*d)
}

// Values returns the settings as they are now, saved or not.
func (s *Settings) Values() *Values { return valuesOf(s.Document) }

func valuesOf(d Document) *Values {
	v := &Values{config.Default(), d}
	_ = toml.Unmarshal([]byte(d.text), &v.config) // Check reports what does not fit
	return v
}

// Show writes for a person the value of a setting, at a key that fits its pattern.
func (v *Values) Show(s Setting, key Key) string {
	if s.IsList() {
		return "[" + strings.Join(v.words(s, key), ", ") + "]"
	}
	return cmp.Or(strings.Join(v.words(s, key), ""), "not set")
}

// words returns a list's items, or one value, or nothing.
func (v *Values) words(s Setting, key Key) []string {
	value, _ := walk(&v.config, key)
	if value.Kind() == reflect.Slice {
		return itemsOf(value)
	}
	if v.document.Has(key) || !slices.Contains(s.Pattern(), AnyName) {
		return []string{textOf(value)}
	}
	return nil
}

func textOf(value reflect.Value) string {
	if marshaler, ok := reflect.TypeAssert[encoding.TextMarshaler](value); ok {
		text, _ := marshaler.MarshalText() // those of settings never fail
		return string(text)
	}
	return fmt.Sprint(value.Interface())
}

func itemsOf(list reflect.Value) (items []string) {
	for _, item := range list.Seq2() {
		items = append(items, textOf(item))
	}
	return items
}

// Names lists those that the user has chosen in a table, such as the forges in forge.
func (v *Values) Names(table Key) (names []string) {
	value, _ := walk(&v.config, table)
	for name := range value.Seq() {
		names = append(names, name.String())
	}
	slices.Sort(names)
	return names
}

// A Change is one key with another value than before.
type Change struct {
	Key      Key
	Old, New string
	// Loosens is set if airlock guards less for it.
	Loosens bool
}

// Changes compares v with later values.
func (v *Values) Changes(later *Values) (changes []Change) {
	for _, s := range Catalog() {
		for _, key := range expand(nil, s.Pattern(), v, later) {
			if change, ok := v.ChangeOf(s, key, later); ok {
				changes = append(changes, change)
			}
		}
	}
	return changes
}

// ChangeOf is [Values.Changes] for one key.
func (v *Values) ChangeOf(s Setting, key Key, later *Values) (_ Change, changed bool) {
	before, after := v.Show(s, key), later.Show(s, key)
	return Change{key, before, after, before != after && s.loosens(key, v, later)}, before != after
}

// expand returns the keys that start so, and go on as the pattern does with any names that are in use.
func expand(start, pattern Key, before, after *Values) (keys []Key) {
	if len(pattern) == 0 {
		return []Key{start}
	}
	names := pattern[:1]
	if pattern[0] == AnyName {
		names = slices.Compact(slices.Sorted(slices.Values(slices.Concat(before.Names(start), after.Names(start)))))
	}
	for _, name := range names {
		keys = append(keys, expand(append(slices.Clip(start), name), pattern[1:], before, after)...)
	}
	return keys
}

func (s Setting) loosens(key Key, before, after *Values) bool {
	old, _ := walk(&before.config, key)
	now, _ := walk(&after.config, key)
	switch {
	case s.looser == neither:
		return false
	case s.IsList():
		if s.looser == less {
			old, now = now, old
		}
		kept := slices.Sorted(slices.Values(itemsOf(old)))
		return slices.ContainsFunc(itemsOf(now), func(item string) bool {
			_, found := slices.BinarySearch(kept, item)
			return !found
		})
	case s.pattern == "screen.severity.*":
		// What a rule has by itself may be as much as high, and as little as low.
		return after.severity(key, screen.Low) < before.severity(key, screen.High)
	case s.pattern == "screen.action.*":
		was, is, category := before.config.ScreenOptions(), after.config.ScreenOptions(), screen.Category(key[2])
		return is.ActionFor(category, screen.Medium) < was.ActionFor(category, screen.Medium) || is.ActionFor(category, screen.High) < was.ActionFor(category, screen.High)
	}
	return direction(cmp.Compare(s.rank(now), s.rank(old))) == s.looser
}

func (v *Values) severity(key Key, ifUnset screen.Severity) screen.Severity {
	if severity, ok := v.config.Screen.Severity[key[2]]; ok {
		return severity
	}
	return ifUnset
}

func (s Setting) rank(value reflect.Value) float64 {
	switch duration, isDuration := reflect.TypeAssert[config.Duration](value); {
	case s.choices != "":
		return float64(max(0, slices.Index(strings.Fields(s.choices), textOf(value))))
	case isDuration:
		return duration.Seconds()
	case value.CanInt():
		return float64(value.Int())
	case value.CanFloat():
		return value.Float()
	case value.IsZero():
		return 0
	}
	return 1
}
