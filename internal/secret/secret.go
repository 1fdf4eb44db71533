// Package secret finds credentials in text by their shape.
//
// Start with [Find] or [Mask]. A secret is recognised by a provider's token
// format, by a private key's armour, or by where it stands: in a URL, an
// Authorization header, or an assignment to a name that [IsCredentialName]
// accepts. Checksums are not verified and no provider is asked.
//
// A secret that was encoded or split, or a password that stands alone, has no
// shape and is not found. Time is linear in the input.
package secret

import (
	"cmp"
	"slices"
	"strings"
)

// Kinds that callers tell apart. Every other kind names a provider's token,
// such as "github-token".
const (
	KindPrivateKey = "private-key"

	// These three are known only from their surroundings, so they are less
	// certain than the rest.
	KindURLPassword   = "url-password"
	KindAuthorization = "authorization"
	KindCredential    = "credential"
)

const maskPrefix = "[secret:"

// Match locates one secret: text[Start:End] is its value, without the name,
// quotes or scheme around it.
type Match struct {
	Kind       string
	Start, End int
}

// Find returns the secrets in text, in order and without overlap.
func Find(text string) []Match {
	return mergeOverlaps(scan(text, sharedIndex()))
}

// Mask replaces each secret in text with "[secret:KIND]".
func Mask(text string) string {
	matches := Find(text)
	if len(matches) == 0 {
		return text
	}
	var masked strings.Builder
	masked.Grow(len(text))
	copied := 0
	for _, m := range matches {
		masked.WriteString(text[copied:m.Start])
		masked.WriteString(maskPrefix)
		masked.WriteString(m.Kind)
		masked.WriteByte(']')
		copied = m.End
	}
	masked.WriteString(text[copied:])
	return masked.String()
}

// mergeOverlaps joins matches that overlap, so that no part of either is left
// in view, and keeps the kind that says most.
func mergeOverlaps(matches []Match) []Match {
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Compare(a.Start, b.Start) })
	merged := matches[:0]
	for _, m := range matches {
		if len(merged) == 0 || merged[len(merged)-1].End <= m.Start {
			merged = append(merged, m)
			continue
		}
		last := &merged[len(merged)-1]
		last.End = max(last.End, m.End)
		if specificity(m.Kind) > specificity(last.Kind) {
			last.Kind = m.Kind
		}
	}
	return merged
}

func specificity(kind string) int {
	switch kind {
	case KindCredential:
		return 0
	case KindURLPassword, KindAuthorization:
		return 1
	case KindPrivateKey:
		return 3
	}
	return 2
}
