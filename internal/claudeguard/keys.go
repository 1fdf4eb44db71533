package claudeguard

import (
	"slices"
	"strings"
	"sync"
)

// A key is one of claude-guard's settings.
type key struct {
	name string
	// usual lists the values that it has come with. For a file it is the name in the hooks folder.
	usual   string
	readBy  readers
	convert converter
}

// readers says from where claude-guard really read a key, whatever its documentation said.
type readers int

const (
	everywhere readers = iota
	variableOnly
	serverOnly
	nowhere
)

func (r readers) caveat(written origin) string {
	switch {
	case r == nowhere:
		return "claude-guard ignored this key"
	case r != everywhere && written == confFile:
		return "in its file, claude-guard ignored this key"
	case r != serverOnly && written == serverEnv:
		return "it was set for claude-guard's MCP tools only"
	}
	return ""
}

func (k key) isUsual(im *importer, value string) bool {
	if k.usual != "" && im.locate(value) == im.hooks(k.usual) {
		return true
	}
	return slices.ContainsFunc(strings.Fields(k.usual), func(usual string) bool { return plainWord(usual) == plainWord(value) })
}

func keyNamed(name string) key {
	if i := slices.IndexFunc(keys(), func(k key) bool { return k.name == name }); i >= 0 {
		return keys()[i]
	}
	return key{}
}

// keys are in the order of conversion: where two set the same thing, the first wins.
var keys = sync.OnceValue(func() []key {
	severities := map[string]string{"none": "none", "low": "low", "med": "medium", "high": "high"}
	located := needless("it only says where a file is")
	shortLived := needless("airlock keeps its own short-lived state")
	noCache := needless("airlock's screen is fast enough to need no cache")
	onlyHigh := refused("airlock's back-off always counts high findings and never low ones; see backoff.threshold")
	return []key{
		{"GUARD_MODE", "enforce", everywhere, choice("mode", map[string]string{"audit": "audit"})},
		{"ENABLE_LAYER0", "true", variableOnly, toggle("blocklist.enabled")},
		{"ENABLE_LAYER1", "true", everywhere, toggle("screen.enabled")},
		{"ENABLE_LAYER2", "false", everywhere, toggle("second_opinion.enabled")},
		{"ENABLE_LAYER3", "true", nowhere, refused("airlock's MCP tools have no switch of their own; leave `airlock mcp` out of your agent instead")},
		{"ENABLE_RATE_LIMIT", "true", everywhere, toggle("backoff.enabled")},
		{"ENABLE_LAYER4", "true", nowhere, yieldingTo("ENABLE_RATE_LIMIT", toggle("backoff.enabled"))},
		{"ENABLE_FILE_SCANNING", "true", everywhere, toggle("screen.files")},

		{"BLOCKLIST_REMOTE_URL", "", everywhere, remoteList},
		{"BLOCKLIST_REMOTE_CACHE_TTL", "86400", variableOnly, seconds("remote_blocklist.refresh")},

		{"SANITIZE_HIGH", "redact", serverOnly, sanitizing("screen.on_high", "quarantine")},
		{"SANITIZE_MED", "annotate", serverOnly, sanitizing("screen.on_medium", "redact quarantine")},
		{"HIGH_THREAT_ACTION", "block", everywhere, choice("screen.on_high", actions())},

		{"LAYER1_TIMEOUT", "5", nowhere, refused("airlock's deadline covers a whole hook call; set that if you need to")},
		{"ENABLE_SCAN_CACHE", "true", everywhere, noCache},
		{"SCAN_CACHE_TTL", "300", everywhere, noCache},
		{"ENABLE_SESSION_BUFFER", "true", everywhere, toggle("split.enabled")},
		{"SESSION_BUFFER_SIZE", "5", everywhere, number("split.results")},
		{"SESSION_BUFFER_TTL", "60", everywhere, seconds("split.within")},

		{"LAYER2_MODEL", "claude-haiku-4-5-20251001", everywhere, model},
		{"LAYER2_TIMEOUT", "8 15", everywhere, seconds("second_opinion.timeout")},
		{"LAYER2_MAX_CHARS", "10000", everywhere, size("second_opinion.max_size")},
		{"LAYER2_TRIGGER_SEVERITY", "MED", everywhere, choice("second_opinion.threshold", severities)},

		{"LAYER4_TIMEOUT", "5", everywhere, shortLived},
		{"RATE_LIMIT_MAX_TIMEOUT", "43200", variableOnly, seconds("backoff.max")},
		{"RATE_LIMIT_BASE_TIMEOUT", "30", variableOnly, seconds("backoff.base")},
		{"RATE_LIMIT_MULTIPLIER", "1.5", variableOnly, number("backoff.multiplier")},
		{"RATE_LIMIT_DECAY_PERIOD", "3600", variableOnly, seconds("backoff.decay")},
		{"RATE_LIMIT_SEVERITY_HIGH", "true", everywhere, onlyHigh},
		{"RATE_LIMIT_SEVERITY_MED", "true", everywhere, needless("airlock's back-off counts medium findings only if backoff.threshold says so")},
		{"RATE_LIMIT_SEVERITY_LOW", "false", everywhere, onlyHigh},
		{"RATE_LIMIT_PERSIST", "true", everywhere, refused("airlock's back-off always outlasts a restart, and in claude-guard this only stopped the decay")},

		{"SENSITIVE_FILES", ".cursorrules,CLAUDE.md,.env", everywhere, sensitiveFiles},
		{"TRUSTED_DIRS", "", everywhere, trustedFolders},

		{"LOG_THRESHOLD", "MED", everywhere, choice("journal.threshold", map[string]string{"none": "low", "low": "low", "high": "high"})},
		{"LOG_MAX_SIZE", "10M", everywhere, size("journal.max_size")},
		{"LOG_MAX_ENTRIES", "10000", everywhere, number("journal.max_entries")},
		{"LOG_ROTATE_COUNT", "3", everywhere, number("journal.keep")},

		{"GUARD_CONFIG", "injection-guard.conf", variableOnly, located},
		{"GUARD_PATTERNS", "injection-patterns.conf", variableOnly, located},
		{"FILE_PATTERNS_FILE", "file-patterns.conf", everywhere, located},
		{"PATTERN_OVERRIDES_FILE", "pattern-overrides.conf", everywhere, located},
		{"ALLOWLIST_FILE", "allowlist.conf", everywhere, located},
		{"GUARD_ALLOWLIST", "allowlist.conf", serverOnly, located},
		{"BLOCKLIST_FILE", "blocklist.conf", variableOnly, located},
		{"GUARD_CONFIRMED", "confirmed-threats.json", variableOnly, located},
		{"LOG_FILE", "injection-guard.log", everywhere, located},
		{"QUARANTINE_DIR", "quarantine", serverOnly, located},
		{"SCAN_CACHE_FILE", "scan-cache.json", everywhere, shortLived},
		{"SESSION_BUFFER_FILE", "session-buffer.json", everywhere, shortLived},
		{"RATE_LIMIT_STATE_FILE", "rate-limit-state.json", everywhere, shortLived},
		{"PROMPTED_DIRS_FILE", "prompted-dirs.json", everywhere, shortLived},
		{"CLAUDE_SOURCE_ID", "", variableOnly, needless("airlock backs off from the host or server that sent an attack, never from you")},
	}
})
