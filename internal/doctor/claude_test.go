package doctor

import (
	"slices"
	"testing"
)

func TestOnlySomeFaultsMakeClaudeCodeSkipAFile(t *testing.T) {
	const report = `Invalid settings
- /home/a b/.claude/settings.json › permissions.allow: Invalid permission rule "bash(" was skipped: Malformed Tool(content) rule.
- /home/a b/.claude/settings.json › permissions.allow: Non-string value in allow array was removed
- /home/a b/.claude/settings.json › cleanupPeriodDays: Expected number, but received string
- /home/a b/.claude/settings.json › env.now do this: Expected string, but received object
- /etc/claude-code/managed-settings.json › model: Expected string, but received number
`
	if got, want := fatalKeys(report, "/home/a b/.claude/settings.json"), []string{"cleanupPeriodDays", "a key with an odd name"}; !slices.Equal(got, want) {
		t.Errorf("fatalKeys = %q, want %q", got, want)
	}
}
