package hook

import (
	"os"
	"testing"
	"time"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/guard"
)

func TestAuditModeOnlyTellsTheUser(t *testing.T) {
	u := newUser(t, `mode = "audit"`, `screen.on_high = "quarantine"`, blocklist)
	u.output("ok").is(silent)
	u.read("a.md", page).is(told).says("would have removed")
	u.writes("a.md", page).is(silent)
	u.output(doubtful).is(told).says("would have marked")
	u.failed(page).is(told).says("would have warned")
	u.fetches("https://bad.example").is(told).says("would have refused")
	u.runs("airlock pause 1h").is(told).says("would have asked")
	u.save("CLAUDE.md", page)
	u.prompt("hello").is(told)

	entries := u.journal()
	if len(entries) != 6 || entries[0].Mode != config.Audit {
		t.Errorf("journal = %+v", entries)
	}
	if _, err := os.Stat(guard.QuarantineFolder(u.paths.State)); err == nil {
		t.Error("something was quarantined")
	}
}

func TestFailureChangesNothingInAuditModeOrAPause(t *testing.T) {
	audited, paused := newUser(t, `mode = "audit"`), newUser(t)
	paused.pause(time.Hour)
	for _, u := range []*user{audited, paused} {
		for _, u.expected = range []string{"PreToolUse", "PostToolUse", "PostToolUseFailure"} {
			if a := u.sendRaw("{").is(told); a.Continue != nil {
				t.Errorf("the turn is ended: %s", a.printed)
			}
		}
		u.decide = crash
		u.runs("make").is(told)
		u.read("a.md", page).is(told)
		u.decide = nil
		u.writes("a.md", page).is(silent)
	}
}

func TestPauseStopsTheGuardUntilItExpires(t *testing.T) {
	u := newUser(t, blocklist)
	u.pause(30 * time.Minute)
	u.output(page).is(silent)
	u.fetches("https://bad.example").is(silent)
	u.prompt("hello").is(told).says("airlock pause off")
	u.prompt("hello").is(silent)

	for _, by := range []time.Duration{31 * time.Minute, -time.Hour} {
		u.skipAhead(by)
		u.output(page).is(removed)
		u.fetches("https://bad.example").is(denied)
	}
}

func TestPauseStillProtectsTheGuardAndTheUsersText(t *testing.T) {
	u := newUser(t)
	u.read("a.md", page)
	u.pause(time.Hour)
	u.runs("airlock pause 24h").is(asked)
	u.writes("b.md", markerOf(page)).is(asked)
}

func TestAgentCannotApproveForItself(t *testing.T) {
	u := newUser(t)
	u.runs("airlock allow a.example").is(asked)
	u.runs("echo {} > ~/state/approvals.json").is(asked)
	u.writes(u.paths.Config, `mode = "audit"`).is(asked)
	u.before("Read", input{File: "~/state/journal.jsonl"}).is(asked)

	u.runs("airlock scan . && airlock allow list").is(silent)
	u.before("Read", input{File: u.paths.Config}).is(silent)
}
