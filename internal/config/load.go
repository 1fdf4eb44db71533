package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/airlock/airlock/internal/textfile"
	"github.com/airlock/airlock/screen"
)

const maxFileSize = 1 << 20

// A File is a configuration file as it was read. Trust is given to its exact text.
type File struct {
	Path, Text string
}

// ReadFile reads a configuration or rule file.
func ReadFile(path string) (File, error) {
	text, err := textfile.Read(path, maxFileSize)
	return File{path, text}, err
}

// Load returns the user's settings. On an error it returns the defaults.
func Load(paths Paths) (Config, error) {
	file, err := ReadFile(paths.Config)
	if errors.Is(err, fs.ErrNotExist) {
		return Default(), nil
	} else if err != nil {
		return Default(), err
	}
	c, err := Default().overlay(file, paths, "")
	if err != nil {
		return Default(), err
	}
	return c, nil
}

// overlay returns c with the file's settings on top. Its lists are added to
// c's. If confine is set, its rule files must be in that folder.
func (c Config) overlay(file File, paths Paths, confine string) (Config, error) {
	next := c
	next.Screen.RuleFiles, next.Sources, next.Blocklist.Hosts = nil, Sources{}, nil
	next.Screen.Severity, next.Screen.Action = maps.Clone(c.Screen.Severity), maps.Clone(c.Screen.Action)
	if err := file.decode(&next); err != nil {
		return c, err
	}
	if err := next.checkRanges(file); err != nil {
		return c, err
	}
	for _, list := range [][]string{next.Screen.RuleFiles, next.Sources.UnscreenedPaths, next.Sources.TrustedFolders} {
		for i := range list {
			if list[i] = strings.TrimSpace(list[i]); list[i] == "" {
				return c, file.errorAt(`""`, "a path is empty: remove it from the list")
			}
			list[i] = paths.Expand(list[i], filepath.Dir(file.Path))
		}
	}
	for _, ruleFile := range next.Screen.RuleFiles {
		if confine != "" && !Within(Resolve(ruleFile), Resolve(confine)) {
			return c, file.errorAt("rule_files", "a rule file is outside the project: move it in, or trust this file")
		}
		rules, err := readRules(ruleFile)
		if errors.Is(err, fs.ErrNotExist) {
			return c, file.errorAt("rule_files", fmt.Sprintf("there is no rule file %s: create it or take it off the list", ruleFile))
		} else if err != nil {
			return c, err
		}
		next.Rules = slices.Concat(next.Rules, rules)
	}
	next.addLists(&c)
	if _, err := screen.New(next.ScreenOptions()); err != nil {
		return c, file.errorAt(firstQuoted(err.Error()), err.Error())
	}
	return next, nil
}

func (c *Config) addLists(base *Config) {
	c.Screen.RuleFiles = slices.Concat(base.Screen.RuleFiles, c.Screen.RuleFiles)
	c.Blocklist.Hosts = slices.Concat(base.Blocklist.Hosts, c.Blocklist.Hosts)
	c.Sources = Sources{
		UnscreenedHosts:   slices.Concat(base.Sources.UnscreenedHosts, c.Sources.UnscreenedHosts),
		UnscreenedPaths:   slices.Concat(base.Sources.UnscreenedPaths, c.Sources.UnscreenedPaths),
		UnscreenedServers: slices.Concat(base.Sources.UnscreenedServers, c.Sources.UnscreenedServers),
		TrustedFolders:    slices.Concat(base.Sources.TrustedFolders, c.Sources.TrustedFolders),
		AlwaysScreen:      slices.Concat(base.Sources.AlwaysScreen, c.Sources.AlwaysScreen),
	}
}

func (c *Config) checkRanges(file File) error {
	// The agent gives up on a hook after 30 seconds, and then lets everything through.
	const longestDeadline = 25 * time.Second
	switch {
	case c.Deadline.Duration > longestDeadline:
		return file.errorAt("deadline", "the deadline is too long: use at most \"25s\"")
	case c.Split.Results < 1 || c.Split.Results > 50:
		return file.errorAt("results", "split.results is out of range: use 1 to 50")
	case c.Journal.Keep < 0 || c.Journal.Keep > 100:
		return file.errorAt("keep", "journal.keep is out of range: use 0 to 100")
	case c.Journal.MaxSize < 1<<10:
		return file.errorAt("max_size", "journal.max_size is too small: use at least \"1KiB\"")
	case c.Journal.Threshold == screen.None:
		return file.errorAt("threshold", "journal.threshold cannot be none: use low, medium or high, or set enabled = false")
	}
	for i, name := range c.Sources.AlwaysScreen {
		c.Sources.AlwaysScreen[i] = strings.TrimSpace(name)
		if _, err := path.Match(name, ""); err != nil {
			return file.errorAt("always_screen", fmt.Sprintf("%q is no file name pattern: close its brackets", name))
		}
	}
	return nil
}

// decode fills target, and reports a fault with its line.
func (f File) decode(target any) error {
	err := toml.NewDecoder(strings.NewReader(f.Text)).DisallowUnknownFields().Decode(target)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return fmt.Errorf("%s:%d: unknown key %q: check its spelling and its [section] in docs/configuration.md", f.Path, line, strings.Join(unknown.Errors[0].Key(), "."))
	}
	if fault, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := fault.Position()
		return fmt.Errorf("%s:%d: %s", f.Path, line, plainMessage(fault))
	}
	if err != nil {
		return f.errorAt(firstQuoted(err.Error()), strings.TrimPrefix(err.Error(), "toml: "))
	}
	return nil
}

// plainMessage replaces the decoder's talk of Go types.
func plainMessage(fault *toml.DecodeError) string {
	message := strings.TrimPrefix(fault.Error(), "toml: ")
	found, ok := strings.CutPrefix(message, "cannot decode TOML ")
	if !ok {
		return message
	}
	found, _, _ = strings.Cut(found, " into ")
	wanted := "text in quotes"
	switch {
	case strings.HasSuffix(message, "bool"):
		wanted = "true or false, without quotes"
	case strings.HasSuffix(message, " int"):
		wanted = "a whole number, without quotes"
	case strings.Contains(message, "[]"), strings.HasSuffix(message, "List"):
		wanted = `a list, as in ["a", "b"]`
	}
	return fmt.Sprintf("a value of type %s does not fit here: use %s", found, wanted)
}

// errorAt returns an error for the first line that mentions word, outside a comment.
func (f File) errorAt(word, message string) error {
	number := 0
	for line := range strings.Lines(f.Text) {
		if number++; word != "" && strings.Contains(line, word) && !strings.HasPrefix(strings.TrimSpace(line), "#") {
			return fmt.Errorf("%s:%d: %s", f.Path, number, message)
		}
	}
	return fmt.Errorf("%s: %s", f.Path, message)
}

// firstQuoted returns the name that a message is about.
func firstQuoted(message string) string {
	_, rest, _ := strings.Cut(message, `"`)
	name, _, _ := strings.Cut(rest, `"`)
	return name
}

// Encode returns the settings as the text of a configuration file.
func (c *Config) Encode() ([]byte, error) { return toml.Marshal(c) }
