package config

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/airlock/airlock/screen"
)

// everyKey sets each key to something other than its default.
const everyKey = `mode = "audit"
deadline = "5s"

[screen]
enabled = false
files = false
instruction_files = false
on_medium = "pass"
on_high = "quarantine"
rule_files = ["rules.toml"]
severity = { role_change = "low", codename = "high" }
action = { mass_action = "redact" }

[sources]
unscreened_hosts = ["*.docs.example"]
unscreened_paths = ["~/café"]
unscreened_mcp_servers = ["notes"]
trusted_folders = ["work"]
always_screen = ["*.prompt"]

[blocklist]
enabled = false
builtin = false
hosts = ["drop.example:8080"]

[flow]
enabled = false
level = "strict"
hosts = ["ci.example"]
trusted_mcp_servers = ["wiki"]

[split]
enabled = false
results = 7
within = "90s"

[overwrite_guard]
enabled = false

[journal]
enabled = false
threshold = "low"
max_size = "64KiB"
keep = 0
max_entries = 9

[backoff]
threshold = "medium"
enabled = false
base = "1m"
multiplier = 2
max = "1h"
decay = "2h"

[session_audit]
enabled = false
`

const codenameRule = `[[rule]]
id = "codename"
pattern = 'project\s+bluebird'
match = ["Project Bluebird"]
no_match = ["a bluebird"]
`

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// userWith returns the paths of a user who has these settings, and rules.toml beside them.
func userWith(t *testing.T, settings, rules string) Paths {
	t.Helper()
	home := t.TempDir()
	paths := Paths{Config: filepath.Join(home, "config.toml"), Home: home}
	write(t, paths.Config, settings)
	write(t, filepath.Join(home, "rules.toml"), rules)
	return paths
}

func mustLoad(t *testing.T, paths Paths) Config {
	t.Helper()
	c, err := Load(paths)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestNoFileMeansTheDefaults(t *testing.T) {
	if got := mustLoad(t, Paths{Config: filepath.Join(t.TempDir(), "config.toml")}); !reflect.DeepEqual(got, Default()) {
		t.Errorf("got %+v", got)
	}
}

func TestEveryKeyIsRead(t *testing.T) {
	paths := userWith(t, everyKey, codenameRule)
	c := mustLoad(t, paths)
	defaults := valuesByKey(Default())
	for key, value := range valuesByKey(c) {
		if value == defaults[key] {
			t.Errorf("%s is still %s", key, value)
		}
	}
	if c.Split.Within.Duration != 90*time.Second || c.Journal.MaxSize != 64<<10 || c.Screen.OnHigh != screen.Quarantine || len(c.Rules) != 1 {
		t.Errorf("values are misread: %+v", c)
	}
	got := []string{c.Sources.UnscreenedPaths[0], c.Sources.TrustedFolders[0]}
	if want := []string{filepath.Join(paths.Home, "café"), filepath.Join(paths.Home, "work")}; !reflect.DeepEqual(got, want) {
		t.Errorf("paths = %q, want %q", got, want)
	}
}

func TestOtherSpellingsMeanTheSame(t *testing.T) {
	paths := userWith(t, everyKey, codenameRule)
	want := mustLoad(t, paths)
	encoded, err := want.Encode()
	if err != nil {
		t.Fatal(err)
	}
	utf16 := func(order unicode.Endianness) string {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(everyKey)
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	for name, text := range map[string]string{
		"what Encode writes":  string(encoded),
		"byte order mark":     "\ufeff" + everyKey,
		"CRLF":                strings.ReplaceAll(everyKey, "\n", "\r\n"),
		"UTF-16":              utf16(unicode.LittleEndian),
		"big-endian UTF-16":   utf16(unicode.BigEndian),
		"capitals":            strings.NewReplacer("mode", "Mode", `"audit"`, `"AUDIT"`, "[split]", "[SPLIT]", "results", "Results", `"low"`, `"Low"`, "90s", "90S", "KiB", "kb").Replace(everyKey),
		"spaces inside":       strings.NewReplacer(`"audit"`, `" audit "`, "90s", "1m 30s", "64KiB", "64 KiB", `"work"`, `" work "`, `"*.docs`, `" *.docs`, `prompt"`, `prompt "`).Replace(everyKey),
		"size in bytes":       strings.Replace(everyKey, `"64KiB"`, "65536", 1),
		"one rule file twice": strings.Replace(everyKey, `"rules.toml"`, `"rules.toml", "./rules.toml"`, 1),
	} {
		t.Run(name, func(t *testing.T) {
			write(t, paths.Config, text)
			if got := mustLoad(t, paths); !reflect.DeepEqual(got, want) {
				t.Errorf("got  %+v\nwant %+v", got, want)
			}
		})
	}
}

// checkFault wants the error at the line that is marked "# here".
func checkFault(t *testing.T, err error, path, text, cause, fix string) {
	t.Helper()
	before, _, _ := strings.Cut(text, "# here")
	position := fmt.Sprintf("%s:%d: ", path, 1+strings.Count(before, "\n"))
	if err == nil || !strings.HasPrefix(err.Error(), position) || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), fix) {
		t.Errorf("got %v\nwant %s… %s … %s", err, position, cause, fix)
	}
}

func TestFaultsInSettings(t *testing.T) {
	tests := []struct{ name, text, cause, fix string }{
		{"unknown key", "[screen]\nenable = true # here", `unknown key "screen.enable"`, "spelling"},
		{"unknown section", "[scren] # here\nenabled = true", `unknown key "scren"`, "spelling"},
		{"key below the wrong heading", "[journal]\nmode = 'audit' # here", `"journal.mode"`, "[section]"},
		{"key twice", "mode = 'audit'\nmode = 'audit' # here", "already defined", "keep only one"},
		{"quoted switch", "[split]\nenabled = 'no' # here", "type string", "true or false"},
		{"quoted number", "[split]\nresults = '3' # here", "type string", "whole number"},
		{"text for a list", "[blocklist]\nhosts = 'a.example' # here", "type string", "use a list"},
		{"list for text", "mode = ['audit'] # here", "type array", "text in quotes"},
		{"value for a section", "split = false # here", "type boolean", "[section] heading"},
		{"value for a table", "[screen]\nseverity = 'high' # here", "type string", "[section] heading"},
		{"section for a value", "[mode] # here", "wrong form", "key = value"},
		{"no quotes", "mode = audit # here", "unexpected character", "straight quotes"},
		{"curly quotes", "mode = “audit” # here", "unexpected character", "straight quotes"},
		{"no-break space", "mode =\u00a0'audit' # here", "no-break space", "plain spaces"},
		{"unknown mode", "mode = 'warn' # here", `unknown mode "warn"`, "enforce or audit"},
		{"unknown action", "[screen]\non_high = 'deny' # here", `unknown action "deny"`, "redact"},
		{"switch for an action", "[screen]\nenabled = true\non_high = true # here", `unknown action "true"`, "redact"},
		{"number for a mode", "mode = 1 # here", "a number", "name in quotes"},
		{"number for an action", "[screen]\non_high = 9 # here", "a number", "name in quotes"},
		{"large number for an action", "[screen]\non_high = 900 # here", "a number", "name in quotes"},
		{"number for a severity", "[screen]\nseverity = { role_change = 0 } # here", "a number", "name in quotes"},
		{"number for a host", "[blocklist]\nhosts = [\n'a.example',\n1, # here\n]", "a number", "in quotes"},
		{"time without a unit", "# 5 is enough\ndeadline = 5 # here", "no length of time", `"90s"`},
		{"deadline after the agent's", "DEADLINE = '1m' # here", "too long", `"25s"`},
		{"no results", "sources.always_screen = ['tool-results']\nsplit.results = 0 # here", "out of range", "1 to 50"},
		{"negative keep", "sources.always_screen = ['.gitkeep']\njournal.keep = -1 # here", "out of range", "0 to 100"},
		{"fractional size", "[journal]\nmax_size = '1.5MB' # here", "no size", `"10MiB"`},
		{"tiny size", "[journal]\nmax_size = 10 # here", "too small", `"1KiB"`},
		{"no threshold", "[journal]\nthreshold = 'none' # here", "cannot be none", "enabled = false"},
		{"bad host", "[blocklist]\nhosts = [\n'a.example',\n'*b.example', # here\n]", "no host pattern", "*.example.com"},
		{"bad name pattern", "[sources]\nalways_screen = [\n'a',\n'[b', # here\n]", "no file name pattern", "brackets"},
		{"empty path", "[sources]\ntrusted_folders = [\n'a',\n' ', # here\n]", "path is empty", "remove it"},
		{"unknown rule", "[screen.severity]\nrole_change = 'low'\nrole = 'low' # here", "no rule or category", "role_change"},
		{"unknown category", "[screen.action]\nRoles = 'pass' # here", "unknown category", "role_change"},
		{"missing rule file", "[screen]\nrule_files = [\n'rules.toml',\n'other.toml', # here\n]", "no rule file", "create it"},
		{"folder for a rule file", "[screen]\nrule_files = ['.'] # here", "not a regular file", "file of rules"},
		{"Windows path", `sources.trusted_folders = ["C:\Users\me"] # here`, "backslash", "single quotes"},
		{"Windows path of valid escapes", `sources.trusted_folders = ["C:\temp\repos"] # here`, "backslash", "single quotes"},
		{"unknown forge", "[forge.work]\nurl = 'https://git.example'\nkind = 'bitbucket' # here", `unknown forge "bitbucket"`, "forgejo"},
		{"forge without an address", "[forge.work] # here\nkind = 'gitlab'", `forge "work"`, "https://"},
		{"password in an address", "forge.work = { kind = 'gitlab', url = 'https://me:pw@git.example' } # here", `forge "work"`, "without a password"},
		{"unknown protocol", "[provider.a]\nkind = 'gemini' # here", `unknown kind "gemini"`, "openai"},
		{"negative price", "[price.a] # here\ninput = -1", `price "a"`, "dollars"},
		{"unknown network", "[mcp_server.a]\ncommand = ['a']\nnetwork = 'off' # here", `unknown network "off"`, "none"},
		{"hosts without a limit", "[mcp_server.a] # here\ncommand = ['a']\nhosts = ['a.example']", "limited", "together"},
		{"unknown server", "[project.'github.com/a/b']\nmcp_servers = ['docs'] # here", `no MCP server "docs"`, "[mcp_server.docs]"},
		{"unknown check", "[review]\nchecks = ['title'] # here", `unknown check "title"`, "commits"},
		{"unknown severity", "[review]\nfail_on = 'high' # here", `unknown severity "high"`, "major"},
		{"number for a threshold", "[review]\nfail_on = 3 # here", "a number", "in quotes"},
		{"no money", "[review]\nmax_cost = 0 # here", "out of range", "dollars"},
		{"quoted money", "[review]\nmax_cost = '$2' # here", "type string", "a number"},
		{"bad file pattern", "[review]\nexclude = [\n'a',\n'[b', # here\n]", "no file pattern", "brackets"},
		{"Latin-1", "sources.trusted_folders = ['caf\xe9'] # here", "UTF-8", "save the file"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			text := "# My settings.\n\n" + tt.text + "\n# The end.\n"
			paths := userWith(t, text, codenameRule)
			c, err := Load(paths)
			checkFault(t, err, paths.Config, text, tt.cause, tt.fix)
			usual := Default()
			if _, looser := usual.tightenedBy(c); len(looser) > 0 || !reflect.DeepEqual(c.Reviewer, usual.Reviewer) || c.SecondOpinion != usual.SecondOpinion {
				t.Errorf("a broken file loosens %v, or names a model: %+v", looser, c)
			}
		})
	}
}

func TestFaultsInRules(t *testing.T) {
	tests := []struct{ name, text, cause, fix string }{
		{"no ID", "[[rule]] # here\npattern = 'a'", "no ID", "short name"},
		{"no pattern", "[[rule]] # here\nid = 'code'", "no pattern", "regular expression"},
		{"ID twice", "[[rule]] # here\nid = 'codename'\npattern = 'a'", "two rules", "rename"},
		{"look-ahead", "[[rule]]\nid = 'code'\npattern = 'a(?=b)' # here", "error parsing regexp", "RE2"},
		{"fault after a rule that is off", "[[rule]]\nid = 'off'\nseverity = 'none'\n[[rule]]\nid = 'code'\npattern = '(' # here", "missing closing )", "RE2"},
		{"word boundary read as backspace", "[[rule]]\nid = 'code'\npattern = \"\\bcode\\b\" # here", "backslash", "single quotes"},
		{"number for a severity", "[[rule]]\nid = 'code'\npattern = 'a'\nseverity = 3 # here", "a number", "name in quotes"},
		{"unknown key", "[[rule]]\nregex = 'a' # here", `unknown key "rule.regex"`, "spelling"},
		{"missed example", "[[rule]] # here\nid = 'code'\npattern = 'a'\nmatch = [\"b\\nc\"]", "misses example 1", "widen"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			text := codenameRule + tt.text + "\n[[rule]]\nid = 'last'\npattern = 'z'\n"
			paths := userWith(t, "screen.rule_files = ['rules.toml']", text)
			c, err := Load(paths)
			if faults := c.CheckRules(); len(faults) > 0 {
				err = faults[0]
			}
			checkFault(t, err, filepath.Join(paths.Home, "rules.toml"), text, tt.cause, tt.fix)
		})
	}
}

func TestAnIDFromAnotherRuleFileIsReportedWhereItRepeats(t *testing.T) {
	const second = "\n[[rule]] # here\nid = 'codename'\npattern = 'a'"
	paths := userWith(t, "screen.rule_files = ['rules.toml', 'more.toml']", codenameRule)
	path := filepath.Join(paths.Home, "more.toml")
	write(t, path, second)
	_, err := Load(paths)
	checkFault(t, err, path, second, "two rules", "rename")
}

func TestTooManyKeysAreRefusedBeforeDecoding(t *testing.T) {
	err := File{"many.toml", strings.Repeat("a = 1\n", maxKeys+1)}.decode(new(Config))
	if err == nil || !strings.Contains(err.Error(), "over 5000 keys") {
		t.Errorf("error %v", err)
	}
}

func TestCommentsAreNoKeys(t *testing.T) {
	if err := (File{"ruled.toml", strings.Repeat("# ==========\n", maxKeys)}).decode(new(Config)); err != nil {
		t.Error(err)
	}
}
