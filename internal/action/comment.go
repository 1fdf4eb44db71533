package action

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/outbound"
)

// LinkHeading starts the text of a link_duplicate. It avoids "Duplicate of", with which GitHub marks an issue as one.
func LinkHeading(original int) string { return fmt.Sprintf("Possible duplicate: #%d.", original) }

// comment returns the bytes to post. Each part is filtered alone, so that the text cannot swallow the attribution.
func (a *attempt) comment() outbound.Text {
	var heading string
	switch {
	case a.Type == config.CloseDuplicate:
		heading = fmt.Sprintf("This is the same issue as #%d. Please follow that one.", a.Original)
	case a.Type == config.LinkDuplicate && !strings.HasPrefix(a.Text, LinkHeading(a.Original)):
		heading = LinkHeading(a.Original)
	}
	attribution := "<sub>Posted automatically by airlock's triage. No person has checked it.</sub>"
	if a.approved {
		attribution = "<sub>Proposed by airlock's triage, and approved by a person.</sub>"
	}
	var parts []outbound.Text
	for _, markdown := range [...]string{heading, a.Text, attribution} {
		part, _ := a.Filter.Clean(markdown)
		parts = append(parts, part)
	}
	return outbound.Join(parts...).WithMarker(outbound.Marker{Kind: outbound.TriageMarker, Data: []byte(a.key())})
}

// key names what a comment does. A link is the same in any words, and another run may find other ones.
func (a *attempt) key() string {
	if a.Type == config.Comment {
		return keyPrefix(a.Type) + digest(a.Text)
	}
	return keyPrefix(a.Type) + strconv.Itoa(a.Original) + "."
}

func keyPrefix(action config.ActionType) string { return string(action) + " " }

// hasPosted reports whether one of our comments has a key that starts with prefix.
func (a *attempt) hasPosted(prefix string) bool {
	return slices.ContainsFunc(a.own, func(own Own) bool {
		return own.Marker.Kind == outbound.TriageMarker && strings.HasPrefix(string(own.Marker.Data), prefix)
	})
}
