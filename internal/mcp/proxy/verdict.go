package proxy

import (
	"fmt"
	"slices"
	"time"

	"github.com/airlock/airlock/internal/agent/jsonstrings"
	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/guard"
	"github.com/airlock/airlock/internal/guard/journal"
	"github.com/airlock/airlock/internal/mcp/pins"
	"github.com/airlock/airlock/screen"
)

// A verdict holds the reasons to withhold a definition.
type verdict struct {
	malformed, unpinned, flagged bool
	// passages are the IDs of what was flagged.
	passages []string
}

func (v verdict) withholds() bool { return v.malformed || v.unpinned || v.flagged }

// screening is what the screen's verdicts depend on.
type screening struct {
	policy    *guard.Policy
	enforcing bool
}

func (f *filter) judge(policy *guard.Policy, e *entry) verdict {
	under := screening{policy, policy.Enforcing(time.Now())}
	if e.err != nil {
		if under.enforcing {
			f.tellOnce(fmt.Sprintf("airlock withheld a malformed definition of %s.", f.title()))
		}
		return verdict{malformed: under.enforcing}
	}
	if f.screenedUnder != under || len(f.screened) > 4*mostDefinitions {
		f.screened, f.screenedUnder = map[string]verdict{}, under
	}
	v, known := f.screened[string(e.JSON)]
	if !known {
		v = f.screenDefinition(*policy, e)
		f.screened[string(e.JSON)] = v
	}
	v.unpinned = under.enforcing && (f.pinsFault != nil || f.record != nil && f.record.Withholds(e.Definition))
	return v
}

// screenDefinition uses the learned detector too: poisoning is worded in too many ways for the rules alone.
func (f *filter) screenDefinition(policy guard.Policy, e *entry) verdict {
	// A withheld tool must not lock out the others, and a model's opinion on each would outlast the client's patience.
	policy.Backoff.Enabled, policy.SecondOpinion.Enabled = false, false
	value, err := jsonstrings.Read(jsonstrings.NewDecoder(e.raw), e.raw)
	if err != nil {
		return verdict{malformed: true}
	}
	// A schema has no pictures: whatever it calls data, the model reads.
	texts := textsOf(value, nil, false)
	call := f.callOf(e.Name)
	if e.Kind == pins.Instructions {
		call = f.callOf("instructions")
	}
	event := f.event(guard.AfterTool, call)
	event.Indivisible = true
	decision := decide(&policy, event, texts)
	v := verdict{flagged: len(decision.Replacements) > 0}
	for i, replacement := range decision.Replacements {
		// A forged marker must not have the user allow some other passage.
		forged := screen.MarkerIDs(texts[i].content)
		v.passages = append(v.passages, slices.DeleteFunc(screen.MarkerIDs(replacement), func(id string) bool { return slices.Contains(forged, id) })...)
	}
	f.tell(decision.ForUser)
	if v.flagged {
		f.tell(fmt.Sprintf("airlock therefore withholds all of %s of %s.", e.Title(), f.title()))
	}
	return v
}

// recordChanges writes a journal entry for each reason why a definition differs from its pin.
func (f *filter) recordChanges(policy *guard.Policy, tool string, reasons []string) {
	var entries []journal.Entry
	for _, reason := range reasons {
		entries = append(entries, journal.Entry{
			Time: time.Now().UTC(), Session: f.session, Project: policy.Project, Mode: policy.Mode, Tool: tool,
			Source: "mcp:" + f.Name, Action: "withhold", Severity: screen.Medium, Category: "changed_definition", Reason: reason,
		})
	}
	if err := journal.Write(f.Paths.State, policy.Journal, entries); err != nil {
		f.tellOnce("airlock could not save its record of this: " + err.Error())
	}
}

// observe pins a listing, and tells of what differs from the pins.
func (f *filter) observe(policy *guard.Policy, listing pins.Listing) {
	const mostShown, mostRecorded = 5, 100
	if f.NoPins {
		return
	}
	changes := f.pin(listing)
	if f.record == nil || policy.Approvals.Pause.Active(time.Now()) {
		return
	}
	var reasons []string
	for _, change := range changes[:min(len(changes), mostRecorded)] {
		reasons = append(reasons, fmt.Sprintf("differs from the server's pins (%s); to review it: airlock mcp pins accept %s", change.Summary(), f.store.Handle()))
	}
	f.recordChanges(policy, f.callOf(plural(listing.Kind)).Tool, reasons)
	deed := "airlock withheld"
	if policy.Mode == config.Audit {
		deed = "airlock (audit mode) would have withheld"
	}
	waiting := slices.DeleteFunc(slices.Clone(listing.Definitions), func(d pins.Definition) bool { return !f.record.Withholds(d) })
	for _, d := range waiting[:min(len(waiting), mostShown)] {
		f.tellOnce(fmt.Sprintf("%s %s of %s: it is new or has changed since first use.\n  To see what waits and accept it: airlock mcp pins accept %s",
			deed, d.Title(), f.title(), f.store.Handle()))
	}
}
