// Package config reads airlock's settings.
//
// Start with [Load] for the user's file and [Config.WithProject] for a
// project's. Every setting is optional, and the defaults are safe.
package config

import (
	"slices"
	"time"

	"github.com/airlock/airlock/internal/address"
	"github.com/airlock/airlock/screen"
)

// Config is every setting. docs/configuration.md describes each.
type Config struct {
	Mode         Mode      `toml:"mode" json:"mode"`
	Deadline     Duration  `toml:"deadline" json:"deadline"`
	Screen       Screen    `toml:"screen" json:"screen"`
	Sources      Sources   `toml:"sources" json:"sources"`
	Blocklist    Blocklist `toml:"blocklist" json:"blocklist"`
	Flow         Flow      `toml:"flow" json:"flow"`
	Split        Split     `toml:"split" json:"split"`
	Overwrite    Switch    `toml:"overwrite_guard" json:"overwrite_guard"`
	Journal      Journal   `toml:"journal" json:"journal"`
	Backoff      Backoff   `toml:"backoff" json:"backoff"`
	SessionAudit Switch    `toml:"session_audit" json:"session_audit"`

	Reach
	Reviewer

	// Rules are the contents of Screen.RuleFiles.
	Rules []screen.Rule `toml:"-" json:"-"`
}

// Switch turns a layer on or off.
type Switch struct {
	Enabled bool `toml:"enabled" json:"enabled"`
}

// Screen says what is looked for and what is done about it.
type Screen struct {
	Enabled          bool                              `toml:"enabled" json:"enabled"`
	Files            bool                              `toml:"files" json:"files"`
	InstructionFiles bool                              `toml:"instruction_files" json:"instruction_files"`
	OnMedium         screen.Action                     `toml:"on_medium" json:"on_medium"`
	OnHigh           screen.Action                     `toml:"on_high" json:"on_high"`
	RuleFiles        []string                          `toml:"rule_files" json:"rule_files"`
	Severity         map[string]screen.Severity        `toml:"severity" json:"severity"`
	Action           map[screen.Category]screen.Action `toml:"action" json:"action"`
}

// Sources says which sources are screened less, or always in full.
type Sources struct {
	UnscreenedHosts   address.List `toml:"unscreened_hosts" json:"unscreened_hosts"`
	UnscreenedPaths   []string     `toml:"unscreened_paths" json:"unscreened_paths"`
	UnscreenedServers []string     `toml:"unscreened_mcp_servers" json:"unscreened_mcp_servers"`
	TrustedFolders    []string     `toml:"trusted_folders" json:"trusted_folders"`
	AlwaysScreen      []string     `toml:"always_screen" json:"always_screen"`
}

// Blocklist says which addresses no tool may use.
type Blocklist struct {
	Enabled bool         `toml:"enabled" json:"enabled"`
	Builtin bool         `toml:"builtin" json:"builtin"`
	Hosts   address.List `toml:"hosts" json:"hosts"`
}

// Flow says how the flow gate judges tool calls.
type Flow struct {
	Enabled        bool         `toml:"enabled" json:"enabled"`
	Level          Level        `toml:"level" json:"level"`
	Hosts          address.List `toml:"hosts" json:"hosts"`
	TrustedServers []string     `toml:"trusted_mcp_servers" json:"trusted_mcp_servers"`
}

// Split says how far apart the parts of one payload may be.
type Split struct {
	Enabled bool     `toml:"enabled" json:"enabled"`
	Results int      `toml:"results" json:"results"`
	Within  Duration `toml:"within" json:"within"`
}

// Journal says what is recorded and for how long.
type Journal struct {
	Enabled   bool            `toml:"enabled" json:"enabled"`
	Threshold screen.Severity `toml:"threshold" json:"threshold"`
	MaxSize   Size            `toml:"max_size" json:"max_size"`
	// MaxEntries is 0 for no limit.
	MaxEntries int `toml:"max_entries" json:"max_entries"`
	Keep       int `toml:"keep" json:"keep"`
}

// Backoff says how long a source that keeps sending attacks is left alone.
type Backoff struct {
	Enabled    bool            `toml:"enabled" json:"enabled"`
	Threshold  screen.Severity `toml:"threshold" json:"threshold"`
	Base       Duration        `toml:"base" json:"base"`
	Multiplier float64         `toml:"multiplier" json:"multiplier"`
	Max        Duration        `toml:"max" json:"max"`
	Decay      Duration        `toml:"decay" json:"decay"`
}

// Default returns the settings that apply without a file.
func Default() Config {
	return Config{
		Mode:         Enforce,
		Deadline:     Duration{10 * time.Second},
		Screen:       Screen{Enabled: true, Files: true, InstructionFiles: true, OnMedium: screen.Annotate, OnHigh: screen.Redact},
		Blocklist:    Blocklist{Enabled: true, Builtin: true},
		Flow:         Flow{Enabled: true},
		Split:        Split{Enabled: true, Results: 5, Within: Duration{5 * time.Minute}},
		Overwrite:    Switch{Enabled: true},
		Journal:      Journal{Enabled: true, Threshold: screen.Medium, MaxSize: 10 << 20, Keep: 3},
		Backoff:      Backoff{Enabled: true, Threshold: screen.High, Base: Duration{30 * time.Second}, Multiplier: 1.5, Max: Duration{12 * time.Hour}, Decay: Duration{time.Hour}},
		SessionAudit: Switch{Enabled: true},
		Reach:        defaultReach(),
		Reviewer:     Reviewer{Review: defaultReview(), UI: UI{DiffView: UnifiedView, FileTree: true}, Serve: defaultServe(), Triage: defaultTriage()},
	}
}

// ScreenOptions returns the settings that package screen takes.
func (c *Config) ScreenOptions() screen.Options {
	return screen.Options{
		Rules: c.Rules, Severities: c.Screen.Severity,
		OnMedium: c.Screen.OnMedium, OnHigh: c.Screen.OnHigh, Actions: c.Screen.Action,
	}
}

// Patterns returns all that is blocked.
func (b Blocklist) Patterns() address.List {
	if !b.Enabled {
		return nil
	}
	patterns := b.Hosts
	if b.Builtin {
		// Anonymous paste sites: anyone can leave orders there, or collect what is sent.
		for _, host := range [...]string{"*.0paste.com", "*.controlc.com", "*.ghostbin.com", "*.hastebin.com", "*.paste.ee", "*.pastebin.ws", "*.rentry.co"} {
			if pattern, err := address.ParsePattern(host); err == nil {
				patterns = append(slices.Clip(patterns), pattern)
			}
		}
	}
	return patterns
}
