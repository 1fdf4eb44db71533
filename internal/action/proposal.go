package action

import (
	"github.com/airlock/airlock/internal/config"
)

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
}

// An Edit is a person's change to a proposal. A zero field changes nothing.
type Edit struct {
	Labels   []string `json:"labels,omitempty"`
	Assignee string   `json:"assignee,omitempty"`
	Text     string   `json:"text,omitempty"`
}
