package guarding

import (
	"cmp"
	"strings"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/guard/journal"
	"github.com/airlock/airlock/internal/secret"
	"github.com/airlock/airlock/internal/threats"
	"github.com/airlock/airlock/internal/web"
	"github.com/airlock/airlock/screen"
)

func severityTone(s screen.Severity) web.Tone {
	return map[screen.Severity]web.Tone{screen.High: web.Bad, screen.Medium: web.Warn}[s]
}

func statusTone(s threats.Status) web.Tone {
	return map[threats.Status]web.Tone{threats.Confirmed: web.Info, threats.Dismissed: web.Good}[s]
}

// pastTense names an action of the journal for a person.
func pastTense(action string) string {
	return cmp.Or(map[string]string{
		"pass": "let through", "annotate": "marked", "redact": "removed", "quarantine": "quarantined", "warn": "warned about",
		"withhold": "withheld", "ask": "asked about", "deny": "refused",
	}[action], action)
}

// deed says what was done, or in audit mode what would have been.
func deed(e *journal.Entry) string {
	if e.Mode == config.Audit {
		return "would be " + pastTense(e.Action)
	}
	return pastTense(e.Action)
}

// headline says what an alarm is for.
func headline(e *journal.Entry) string {
	switch {
	case e.Reason == "":
		return "A passage that you confirmed"
	case e.IsPassage():
		return "A passage that " + web.Text(e.Reason)
	case e.Category == "backoff":
		return "Back-off: it " + web.Text(e.Reason)
	case e.IsCall() && e.Category != string(screen.Unscreened):
		return "A call that " + web.Text(e.Reason)
	}
	return strings.TrimSuffix(web.Sentence(e.Reason), ".")
}

func counted(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return web.Number(n) + " " + many
}

func sentences(err error) string {
	message, hint, _ := strings.Cut(secret.Mask(err.Error()), "\nhint: ")
	return web.Sentence(message) + " " + web.Sentence(hint)
}
