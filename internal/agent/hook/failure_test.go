package hook

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/airlock/airlock/internal/guard"
)

func crash(*guard.Policy, *guard.Event, time.Time) guard.Decision { panic(attack) }

// stall never decides while the test runs.
func stall(t testing.TB) func(*guard.Policy, *guard.Event, time.Time) guard.Decision {
	over := t.Context().Done()
	return func(*guard.Policy, *guard.Event, time.Time) guard.Decision {
		<-over
		return guard.Decision{}
	}
}

func TestOwnFailureAsksBeforeAndWithholdsAfter(t *testing.T) {
	crashing, late := newUser(t), newUser(t, `deadline = "1ms"`)
	crashing.decide, late.decide = crash, stall(t)
	for cause, u := range map[string]*user{"it crashed": crashing, "it ran out of time": late} {
		u.runs("make").is(asked).says(cause, "airlock doctor")
		u.output(page).is(withheld).says(cause, "airlock doctor")
		u.failed(page).is(warned).says(cause)
		u.prompt("hello").is(warned).says(cause)
		if entries := u.journal(); len(entries) != 4 || entries[1].Action != "withhold" || entries[1].Category != "unscreened" {
			t.Errorf("journal = %+v", entries)
		}
	}
}

func TestEveryCapturedResultCanBeWithheld(t *testing.T) {
	for _, tt := range capturedResults {
		u := newUser(t)
		u.decide = crash
		whole, _ := u.planted(tt.name, tt.text)
		if a := u.sendRaw(whole).is(withheld); a.Continue != nil {
			t.Errorf("%s: the turn is ended: %s", tt.name, a.printed)
		}
	}
}

func TestWithheldUnknownResultKeepsItsShapeAndNoText(t *testing.T) {
	u := newUser(t)
	u.decide = crash
	const shape = `{"cell_type":"code","aRatherLongNameForOneOfTheFields":[1,`
	got := u.after("FutureTool", input{}, shape+quote(page)+`,"say\t`+canary+`"]}`).is(withheld).Specific.Output
	if !strings.HasPrefix(string(got), shape) {
		t.Errorf("output = %s", got)
	}
}

func TestWithheldFileIsProtectedFromOverwriting(t *testing.T) {
	u := newUser(t)
	u.decide = crash
	u.read("a.md", "Precious text.").is(withheld)
	u.decide = nil
	u.writes("a.md", "new").is(asked)
}

func TestMalformedEventIsNotTakenForClean(t *testing.T) {
	for _, malformed := range []string{"", "null", "[]", "{}", "{", attack, `{"hook_event_name":""}`, `{"tool_name":5}`, `{"a":` + strings.Repeat("[", 20_000)} {
		u := newUser(t)
		u.sendRaw(malformed).is(told).says("airlock doctor")
		u.expected = "PreToolUse"
		u.sendRaw(malformed).is(asked)
		u.expected = "PostToolUse"
		if a := u.sendRaw(malformed).is(withheld); a.Continue == nil || *a.Continue {
			t.Errorf("with no known shape to answer in, the turn must end: %s", a.printed)
		}
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = 'a'
	}
	return len(p), nil
}

func TestUnreadableResultIsWithheldInItsToolsShape(t *testing.T) {
	for cause, rest := range map[string]io.Reader{
		"not the JSON":      strings.NewReader(""),
		"could not be read": iotest.ErrReader(errors.New(attack)),
		"64 MiB":            io.MultiReader(io.LimitReader(endless{}, maxEvent), strings.NewReader(`"}}`)),
	} {
		u := newUser(t)
		start := strings.NewReader(`{"cwd":` + quote(u.project) + `,"hook_event_name":"PostToolUse","tool_name":"Bash","tool_response":{"stdout":"` + attack)
		if a := parseAnswer(t, u.print(io.MultiReader(start, rest))).is(withheld).says(cause); a.stdout() == "" || a.Continue != nil {
			t.Errorf("answer = %s", a.printed)
		}
	}
}

func TestOversizeCallAsksAndIsReadToTheEnd(t *testing.T) {
	u := newUser(t)
	start, end := strings.NewReader(`{"cwd":`+quote(u.project)+`,"hook_event_name":"PreToolUse","tool_name":"Write","tool_input":{"content":"`), strings.NewReader(`"}}`)
	parseAnswer(t, u.print(io.MultiReader(start, io.LimitReader(endless{}, maxEvent), end))).is(asked).says("64 MiB")
	if end.Len() > 0 {
		t.Error("the agent would find the pipe closed")
	}
}

func TestDamagedApprovalsApproveNothing(t *testing.T) {
	for _, damaged := range []string{"", `{"entries":[`, `{"version":99,"pause":{"from":"2000-01-01T00:00:00Z","until":"2999-01-01T00:00:00Z"}}`} {
		u := newUser(t)
		u.save("~/state/approvals.json", damaged)
		u.runs("make").is(told).says("approvals.json")
		u.runs("make").is(silent)
		u.output(page).is(removed)
	}
}

func TestDamagedSessionStillGuards(t *testing.T) {
	u := newUser(t)
	u.output(page)
	u.output(firstHalf)
	files, _ := filepath.Glob(u.path("~/state/sessions/*"))
	for _, file := range files {
		u.save(file, "\x00\xff redacted \"\n1 2 \"\n+detection \"")
	}
	u.output("ok then").is(silent)
	u.writes("b.md", "new").is(silent)
	u.writes("b.md", markerOf(page)).is(asked)
	u.read("a.md", page).is(removed)
	u.writes("a.md", "new").is(asked)
}

func TestUnwritableStateStillGuards(t *testing.T) {
	u := newUser(t, `screen.on_high = "quarantine"`)
	// Permissions would not stop root, and a file in a folder's place does.
	u.save("~/state/sessions", "")
	u.save("~/state/quarantine", "")
	u.must(os.Mkdir(u.path("~/state/journal.jsonl"), 0o700))
	u.output("ok then").is(silent)
	u.runs("make").is(silent)
	u.output(page).is(removed).says("could not save", "could not be kept")
	u.writes("a.md", markerOf(page)).is(asked)
}

func TestAShellCallWithoutACommandIsNotClean(t *testing.T) {
	call := func(tool, input string) answer {
		return newUser(t).sendRaw(`{"hook_event_name": "PreToolUse", "tool_name": "` + tool + `", "tool_input": ` + input + `}`)
	}
	for _, input := range []string{`{}`, `null`, `"make"`, `{"command": 7}`, `{"command": ["make"]}`, `{"cmd": "make"}`} {
		call("Bash", input).is(asked).says("command is missing")
	}
	call("Bash", `{"command": ""}`).is(silent)
	call("Monitor", `{"ws": {"url": "wss://a.example/feed"}}`).is(silent)
	call("Monitor", `{"ws": {"url": "wss://paste.ee/feed"}}`).is(denied)
}
