package action

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/outbound"
	"github.com/airlock/airlock/screen"
)

// The limits of one proposal. LongestText counts characters.
const (
	MostLabels  = 5
	LongestText = 1500
)

// Trying again helps with neither error. Each is wrapped with a plain reason that holds no outside text.
var (
	// ErrRefused means that a proposal or an edit is not valid, or not allowed.
	ErrRefused = errors.New("the action is refused")
	// ErrStale means that the issue has changed, so that the proposal no longer fits it.
	ErrStale = errors.New("the action no longer applies")
)

func refused(reason string) error { return fmt.Errorf("%w: %s", ErrRefused, reason) }

func stale(reason string) error { return fmt.Errorf("%w: %s", ErrStale, reason) }

// A Proposal is one thing that triage would do to an issue. It is stored, shown and perhaps edited before that,
// so nothing in it is trusted when it is applied.
type Proposal struct {
	Type config.ActionType `json:"type"`
	// Labels are for add_labels, and Assignee for suggest_assignee.
	Labels   []string `json:"labels,omitempty"`
	Assignee string   `json:"assignee,omitempty"`
	// Text is the Markdown that comment and link_duplicate post.
	Text string `json:"text,omitempty"`
	// Original is the number of the older issue, for link_duplicate and close_duplicate.
	Original int `json:"original,omitzero"`
	// Reason is plain text for whoever decides, and is never posted.
	Reason string `json:"reason"`
	Basis  Basis  `json:"basis"`
}

// Basis is what a proposal rests on. An edit cannot change it.
type Basis struct {
	// Issue and Original are digests of the titles and bodies that triage read.
	Issue    string `json:"issue"`
	Original string `json:"original,omitempty"`
	// Ranking holds the only logins that can be assigned.
	Ranking []string `json:"ranking,omitempty"`
	// Unproven is true if nothing shows the proposal to be harmless, so that it waits for a person.
	Unproven bool `json:"unproven,omitzero"`
}

// An Edit is a person's change to a proposal. A zero field changes nothing.
type Edit struct {
	Labels   []string `json:"labels,omitempty"`
	Assignee string   `json:"assignee,omitempty"`
	Text     string   `json:"text,omitempty"`
}

// Digest stands for an issue's title and body in a [Basis].
func Digest(issue forge.Issue) string { return digest(issue.Title, issue.Body) }

// digest ignores what may differ between a forge's webhooks and its API.
func digest(texts ...string) string {
	hash := sha256.New()
	for _, text := range texts {
		hash.Write(fmt.Appendf(nil, "%q", strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))))
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

// Risk says how much harm a wrong action does.
type Risk string

// The risks.
const (
	Low    Risk = "low"
	Medium Risk = "medium"
	High   Risk = "high"
)

// Risk is high for a type that is not known.
func (p Proposal) Risk() Risk {
	switch p.Type {
	case config.AddLabels, config.SuggestAssignee:
		return Low
	case config.Comment, config.LinkDuplicate:
		return Medium
	}
	return High
}

// MayRunAlone reports whether p may be applied without a person's approval.
func (p Proposal) MayRunAlone(autonomy config.Autonomy) bool {
	switch {
	case p.Basis.Unproven:
		return false
	case autonomy == config.FullAuto:
		return p.Risk() != High
	}
	return autonomy == config.AutoLowRisk && p.Risk() == Low
}

// Summary is one short line of plain text, which is safe to print.
func (p Proposal) Summary() string {
	line := "Unknown action"
	switch p.Type {
	case config.AddLabels:
		line = "Add labels: " + strings.Join(p.Labels, ", ")
	case config.SuggestAssignee:
		line = "Assign " + p.Assignee
	case config.Comment:
		line = "Comment: " + p.Text
	case config.LinkDuplicate:
		line = fmt.Sprintf("Link as a possible duplicate of #%d", p.Original)
	case config.CloseDuplicate:
		line = fmt.Sprintf("Close as a duplicate of #%d", p.Original)
	}
	line = screen.Reveal(strings.Join(strings.Fields(line), " "))
	const longest = 100
	if characters := []rune(line); len(characters) > longest && p.Type != config.AddLabels { // whoever approves must see every label
		return string(characters[:longest-1]) + "…"
	}
	return line
}

// With returns p as a person has edited it, with its text filtered again. Its errors wrap [ErrRefused].
func (p Proposal) With(edit Edit, filter *outbound.Filter) (Proposal, error) {
	if len(edit.Labels) > 0 {
		p.Labels = slices.Clone(edit.Labels)
	}
	if edit.Assignee != "" {
		p.Assignee = edit.Assignee
	}
	if edit.Text != "" {
		p.Text = edit.Text
	}
	if err := p.check(); err != nil {
		return Proposal{}, err
	}
	if p.Text == "" {
		return p, nil
	}
	text, _ := filter.Clean(p.Text)
	p.Text = text.String()
	if err := p.check(); err != nil {
		return Proposal{}, fmt.Errorf("%w, once it is made harmless", err)
	}
	return p, nil
}

// check refuses what is wrong whatever the issue's state.
func (p Proposal) check() error {
	if p.Risk() == High && p.Type != config.CloseDuplicate {
		return refused("it is none of the five actions")
	}
	for _, field := range [...]struct {
		name             string
		belongs, present bool
	}{
		{"labels", p.Type == config.AddLabels, len(p.Labels) > 0},
		{"assignee", p.Type == config.SuggestAssignee, p.Assignee != ""},
		{"text", p.Type == config.Comment || p.Type == config.LinkDuplicate, strings.TrimSpace(p.Text) != ""},
		{"original", p.Type == config.LinkDuplicate || p.Type == config.CloseDuplicate, p.Original > 0},
	} {
		if field.present && !field.belongs {
			return refused(fmt.Sprintf("%s takes no %s", p.Type, field.name))
		}
		if field.belongs && !field.present {
			return refused(fmt.Sprintf("%s needs its %s", p.Type, field.name))
		}
	}
	switch {
	case len(p.Labels) > MostLabels:
		return refused(fmt.Sprintf("it has more than %d labels", MostLabels))
	case slices.Contains(p.Labels, "") || len(slices.Compact(slices.Sorted(slices.Values(p.Labels)))) < len(p.Labels):
		return refused("a label is empty or given twice")
	case utf8.RuneCountInString(p.Text) > LongestText:
		return refused(fmt.Sprintf("its text is longer than %d characters", LongestText))
	case p.Assignee != "" && !slices.Contains(p.Basis.Ranking, p.Assignee):
		return refused("the assignee is not among those that triage ranked")
	}
	return nil
}
